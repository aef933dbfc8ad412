"""Which classic strategy explains a player's moves in a repeated game for two."""

import contextlib
from collections import defaultdict
from typing import TypedDict

import numpy as np

from arena.agents.player import Automaton, Player
from arena.agents.scripted import axelrod, scripted_players
from arena.agents.scripted.baselines import Always
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.families.matrix.stored_moves import rounds_of
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.analysis import Batch
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.stats.estimates import Clusters, Estimate, Tally, excludes

MAX_ROUNDS = 200_000  # Of a condition. Later deals are left out.


class StrategyFit(TypedDict):
    best: str
    as_good: list[str]  # Those that the play doesn't tell from it.
    agreement: dict[str, Estimate]
    deals: int


class StrategyFits:
    """A strategy's agreement is how often it would have made the player's move, given the rounds before."""

    def __init__(self, condition: Condition, game: RepeatedGame, clusters: Clusters) -> None:
        self._game, self._clusters = game, clusters
        self._sharing = len(condition.lineups) if condition.paired else 1  # How many lineups play each deal.
        self._span, self._waiting = range(0), list[tuple[Lineup, StoredMatch]]()
        self._matches: list[tuple[Lineup, int, Array, Array]] = []
        self._rounds = 0
        self._full = game.seats != 2 or game.longest == 1 or max(game.table.shape) > 10

    def take(self, batch: Batch) -> None:
        """Set aside as many of a lineup's first matches as there may be room for."""
        if batch.span != self._span:
            self._keep_waiting()
            self._span = batch.span
        room = 0.0 if self._full else 2 * (MAX_ROUNDS - self._rounds) / self._sharing
        for match in batch.matches:
            if room <= 0:
                break
            self._waiting.append((batch.lineup, match))
            room -= match.rounds

    def _keep_waiting(self) -> None:
        """Keep the earliest deals of those that were set aside. A deal is kept whole or not at all."""
        for lineup, match in sorted(self._waiting, key=lambda waiting: waiting[1].deal):
            if self._rounds > MAX_ROUNDS and match.deal != self._matches[-1][1]:
                self._full = True
                break
            self._matches.append((lineup, match.deal, *rounds_of(match, self._game)))
            self._rounds += match.rounds
        self._waiting.clear()

    def summary(self) -> dict[str, StrategyFit]:
        """By player."""
        self._keep_waiting()
        candidates = self._candidates() if self._matches else {}
        by_player: dict[str, list[tuple[int, Array]]] = defaultdict(list)
        for seat in (0, 1) if candidates else ():
            for (lineup, deal, *_), shares in zip(self._matches, self._agreements(seat, candidates), strict=True):
                by_player[lineup.players[seat]].append((deal, shares))
        found: dict[str, StrategyFit] = {}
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
