"""Which classic strategy explains a player's moves in a repeated game for two."""

import contextlib
import itertools
from collections import defaultdict
from typing import TypedDict

import numpy as np
from scipy.special import betainc

from arena.agents.player import Automaton, Player
from arena.agents.scripted import axelrod, scripted_players
from arena.agents.scripted.baselines import Always
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.families.matrix.stored_moves import rounds_of
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.analysis import Batch
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.stats.estimates import ALPHA, SHARE, Clusters, Estimate, Tally, excludes
from arena.stats.samples import Sample

MAX_ROUNDS = 200_000  # Of a condition. Later deals are left out.
_STRETCH = 256  # The most rounds whose states are held at once.


class StrategyFit(TypedDict):
    best: str
    as_good: list[str]  # Those that the play doesn't tell from it.
    agreement: dict[str, Estimate]
    deals: int


def _is_beaten(lead: Sample) -> bool:
    """Whether one strategy agrees better than another: on average, or, by the sign test, in most deals."""
    gaps = lead.seen.means.round(9)
    wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
    return excludes(lead.estimate()) or (wins > 0 and bool(betainc(wins, losses + 1, 0.5) < ALPHA / 2))


class StrategyFits:
    """Scores strategies by their agreement: how often each would have made a player's move, given the rounds before."""

    def __init__(self, condition: Condition, game: RepeatedGame, clusters: Clusters) -> None:
        self._game, self._clusters = game, clusters
        self._sharing = len(condition.lineups) if condition.paired else 1  # How many lineups play each deal.
        self._span, self._waiting = range(0), list[tuple[Lineup, StoredMatch]]()
        self._matches: list[tuple[Lineup, int, Array, Array]] = []  # With the deal, and moves chosen and played.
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

    def summary(self, tallies: SeatTallies) -> dict[str, StrategyFit]:
        """The fit of each player who chose any move."""
        self._keep_waiting()
        candidates = self._candidates() if self._matches else {}
        by_player: dict[str, list[tuple[int, Array]]] = defaultdict(list)
        for seat in (0, 1) if candidates else ():
            for (lineup, deal, *_), shares in zip(self._matches, self._agreements(seat, candidates), strict=True):
                by_player[lineup.players[seat]].append((deal, shares))
        fits = {player: self._fit([*candidates], rows, tallies, player) for player, rows in by_player.items()}
        return {player: fit for player, fit in fits.items() if fit}

    def _fit(
        self, names: list[str], rows: list[tuple[int, Array]], tallies: SeatTallies, player: str
    ) -> StrategyFit | None:
        """One player's fit, from the deal of each of its matches and the named strategies' agreements in it."""
        deals, by_match = map(np.array, zip(*rows, strict=True))
        is_certain = all(tallies.is_certain(lineup) for lineup in tallies.condition.lineups if player in lineup.players)
        payoff = tallies.of_player("payoff", player)
        samples = {}
        for name, shares in zip(names, by_match.T, strict=True):
            tally = Tally(self._clusters).add(deals, shares)
            if not tally.weights.any():
                return None
            samples[name] = (
                Sample.constant(tally.mean, tally) if is_certain else Sample.of(tally, SHARE).with_luck_of(payoff)
            )
        best, *others = sorted(samples, key=lambda name: -samples[name].seen.mean)
        return StrategyFit(
            best=best,
            as_good=[name for name in others if not _is_beaten(samples[best] - samples[name])],
            agreement={name: estimate for name in (best, *others) if (estimate := samples[name].estimate())},
            deals=len(set(deals.tolist())),
        )

    def _candidates(self) -> dict[str, list[Automaton]]:
        game = self._game
        players: dict[str, Player] = {
            name: kind() for name, kind in scripted_players().items() if kind.__module__ == axelrod.__name__
        }
        if not game.table.cooperation:
            shared = [label for label in game.table.actions[0] if label in game.table.actions[1]]
            players = {f"always:{label}": Always(label) for label in shared} | players
        automata = {}
        for name, player in players.items():
            with contextlib.suppress(InputError):
                automata[name] = [automaton for seat in (0, 1) if (automaton := player.automaton(game, seat))]
        return automata

    def _agreements(self, seat: int, candidates: dict[str, list[Automaton]]) -> Array:
        """The seat's agreement by match and strategy. All the automata run at once, as one table of states."""
        automata = [by_seat[seat] for by_seat in candidates.values()]
        offsets = np.cumsum([0, *(len(automaton.probabilities) for automaton in automata[:-1])])
        moves = np.concatenate([np.argmax(automaton.probabilities, axis=1) for automaton in automata])
        following = np.concatenate([np.add(automata[index].successors, offset) for index, offset in enumerate(offsets)])
        _, _, chosen_by_match, played_by_match = zip(*self._matches, strict=True)
        chosen, played = np.concatenate(chosen_by_match), np.concatenate(played_by_match)
        lengths = np.array([len(rounds) for rounds in chosen_by_match])
        starts = lengths.cumsum() - lengths
        cells = played[:, 0] * self._game.table.shape[1] + played[:, 1]
        states = np.tile(offsets, (len(lengths), 1))
        agreed, made = np.zeros(states.shape), np.zeros((len(lengths), 1))
        # In each stretch of rounds, the same matches are still going.
        for first, stop in itertools.pairwise(np.union1d(lengths, range(0, lengths.max(), _STRETCH))):
            going = np.flatnonzero(lengths >= stop)
            rounds = np.arange(first, stop)[:, None, None] + starts[going, None]  # By round and match.
            path = [states[going]]
            for cell in cells[rounds]:
                path.append(following[path[-1], cell])
            states[going] = path.pop()
            agreed[going] += (moves[np.array(path)] == chosen[rounds, seat]).sum(axis=0)
            made[going] += (chosen[rounds, seat] >= 0).sum(axis=0)
        return np.asarray(agreed / np.where(made, made, np.nan))
