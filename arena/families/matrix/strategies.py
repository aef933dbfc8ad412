"""Which classic strategy explains a player's moves in a repeated game for two."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.agents.player import Automaton, Player
from arena.agents.scripted import axelrod, scripted_players
from arena.agents.scripted.baselines import Always
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.matrix.repeated import RepeatedGame
from arena.record.design import Lineup
from arena.record.history import StoredMatch, rounds_of
from arena.stats.estimates import Clusters, Tally, excludes

MAX_ROUNDS = 200_000  # Of a condition. Later deals are left out.


class StrategyFits:
    """A strategy's agreement is how often it would have made the player's move, given the rounds before."""

    def __init__(self, game: RepeatedGame, clusters: Clusters) -> None:
        self._game, self._clusters = game, clusters
        self._matches: list[tuple[Lineup, int, Array, Array]] = []
        self._rounds = 0
        self._full = game.seats != 2 or game.longest == 1 or max(game.table.shape) > 10

    def take(self, batch: Sequence[tuple[Lineup, StoredMatch]]) -> None:
        """Matches in the order of their deals. A deal is taken whole or not at all."""
        for lineup, result in batch if not self._full else ():
            self._full = self._rounds > MAX_ROUNDS and result.deal != self._matches[-1][1]
            if self._full:
                break
            self._matches.append((lineup, result.deal, *rounds_of(result, self._game)))
            self._rounds += result.rounds

    @property
    def room(self) -> int:
        return 0 if self._full else MAX_ROUNDS - self._rounds

    def summary(self) -> dict[str, dict[str, Any]]:
        """By player."""
        candidates = self._candidates() if self._matches else {}
        by_player: dict[str, list[tuple[int, Array]]] = defaultdict(list)
        for seat in (0, 1) if candidates else ():
            for (lineup, deal, *_), shares in zip(self._matches, self._agreements(seat, candidates), strict=True):
                by_player[lineup.players[seat]].append((deal, shares))
        found = {}
        for name, rows in by_player.items():
            deals, shares = np.array([deal for deal, _ in rows]), np.array([own for _, own in rows]).T
            agreement = [Tally(self._clusters).add(deals, own).estimate((0, 1)) for own in shares]
            ranked = sorted(
                ((at, each) for at, each in enumerate(agreement) if each), key=lambda item: -item[1]["mean"]
            )
            if ranked:
                best, names = ranked[0][0], [*candidates]
                gaps = {
                    at: Tally(self._clusters).add(deals, shares[best] - shares[at]).estimate((-1, 1))
                    for at, _ in ranked[1:]
                }
                found[name] = {
                    "best": names[best],
                    "as_good": [names[at] for at, gap in gaps.items() if not excludes(gap)],
                    "agreement": {names[at]: each for at, each in ranked},
                    "deals": len(set(deals.tolist())),
                }
        return found

    def _candidates(self) -> dict[str, list[Automaton]]:
        game = self._game
        players: dict[str, Player] = {
            name: kind() for name, kind in scripted_players().items() if kind.__module__ == axelrod.__name__
        }
        if not game.table.cooperation:
            players = {
                f"always:{label}": Always(label) for label in game.table.actions[0] if label in game.table.actions[1]
            } | players
        found = {}
        for name, player in players.items():
            with contextlib.suppress(InputError):
                found[name] = [each for seat in (0, 1) if (each := player.automaton(game, seat))]
        return found

    def _agreements(self, seat: int, candidates: dict[str, list[Automaton]]) -> Array:
        """By match and strategy."""
        automata = [own[seat] for own in candidates.values()]
        offsets = np.cumsum([0, *(len(each.probabilities) for each in automata[:-1])])
        moves = np.concatenate([np.argmax(each.probabilities, axis=1) for each in automata])
        following = np.concatenate(
            [np.add(each.successors, offset) for each, offset in zip(automata, offsets, strict=True)]
        )
        lengths = np.array([len(chosen) for *_, chosen, _ in self._matches])
        starts, chosen, played = (
            lengths.cumsum() - lengths,
            *(np.concatenate([each[at] for each in self._matches]) for at in (2, 3)),
        )
        states = np.tile(offsets, (len(lengths), 1))
        agreed, made = np.zeros(states.shape), np.zeros((len(lengths), 1))
        for index in range(lengths.max()):
            going = np.flatnonzero(lengths > index)
            now = starts[going, None] + index
            agreed[going] += moves[states[going]] == chosen[now, seat]
            made[going] += chosen[now, seat] >= 0
            states[going] = following[states[going], played[now, seat], played[now, 1 - seat]]
        return np.asarray(agreed / np.where(made, made, np.nan))
