"""A player's fingerprint: how often it cooperates at the start, and after each outcome of the round before."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix.known_play import mean_length
from arena.families.matrix.rounds import first_deals
from arena.families.matrix.stored_moves import rounds_of
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.tallies import Seat, SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.stats.estimates import ALPHA, SHARE, Clusters, Estimate, Estimates, Tally, certain, clipped
from arena.stats.samples import Sample

OCCASIONS = ("start", "cc", "cd", "dc", "dd")  # The player's own move comes first.
_NEVER = 1e-12  # An occasion that comes less often in a match is rounding.


def has_fingerprints(game: RepeatedGame) -> bool:
    return game.seats == 2 and game.longest > 1 and game.table.cooperation is not None


def occasions_by_cell(game: RepeatedGame) -> Array:
    """By seat and occasion: 1 for the start, or else for the cell that was played, which follow it in the last axis."""
    roles, table = game.table.cooperation, np.zeros((2, len(OCCASIONS), 1 + len(game.table.cells)))
    assert roles is not None
    table[:, 0, 0] = 1
    for first, second in np.ndindex(2, 2):
        cell = 1 + roles[0][first] * game.table.shape[1] + roles[1][second]
        table[0, 1 + 2 * first + second, cell] = table[1, 1 + 2 * second + first, cell] = 1
    return table


class Fingerprints:
    """Counts the moves that were chosen after those that were carried out, over the first deals."""

    def __init__(self, condition: Condition, game: RepeatedGame, clusters: Clusters) -> None:
        self._game, self._clusters, self._occasions = game, clusters, occasions_by_cell(game)
        self._counted = math.ceil(first_deals(condition) / clusters.size)  # In clusters.
        # By seat: cooperative moves and all moves, by occasion and cluster.
        self._counts: dict[Seat, Array] = defaultdict(lambda: np.zeros((2, len(OCCASIONS), self._counted)))

    def take(self, lineup: Lineup, matches: Sequence[StoredMatch]) -> None:
        table = self._game.table
        for match in matches:
            if (cluster := match.deal // self._clusters.size) >= self._counted:
                break
            chosen, played = rounds_of(match, self._game)
            before = np.append(0, 1 + played[:, 0] * table.shape[1] + played[:, 1])[:-1]
            for seat, (moves, roles) in enumerate(zip(chosen.T, table.cooperation or (), strict=True)):
                counted = np.array([moves == roles[0], moves >= 0])
                self._counts[lineup, seat][..., cluster] += counted @ self._occasions[seat][:, before].T

    def of(self, name: str, tallies: SeatTallies) -> Estimates:
        """An occasion that never came has no estimate."""
        seats, whole = tallies.seats[name], tallies.of_player("cooperation", name)
        has_one_move = whole.scale.bounds in ((0, 0), (1, 1))
        is_certain = all(tallies.is_certain(lineup) for lineup, _ in seats)
        voids = [tallies.sample("payoff", [seat]).missing for seat in seats]
        fingerprint: Estimates = {}
        for number, occasion in enumerate(OCCASIONS):
            parts = [self._sample(seat, number, void, tallies) for seat, void in zip(seats, voids, strict=True)]
            sample = Sample.pooled(self._clusters, parts)
            if not is_certain and sample.scale.low == sample.scale.high:  # Luck could have brought the occasion about.
                sample = replace(sample, scale=SHARE)
            estimate = sample.estimate()
            fingerprint[occasion] = estimate and (
                certain(estimate["mean"]) if has_one_move else clipped(estimate, SHARE.bounds)
            )
        return fingerprint

    def _sample(self, seat: Seat, occasion: int, voids: Array, tallies: SeatTallies) -> Sample:
        """A void match might have had the occasion in every round."""
        clusters = self._clusters
        cooperated, made = np.pad(self._counts[seat][:, occasion], [(0, 0), (0, clusters.count - self._counted)])
        sample = tallies.with_luck(seat[0], Sample.of(Tally.of_sums(clusters, cooperated, made), SHARE))
        rounds = mean_length(self._game) - 1 if occasion else 1
        return sample.with_missing(rounds * voids * (np.arange(clusters.count) < self._counted), SHARE.bounds)


def expected_counts(game: RepeatedGame, chosen_after: Array) -> dict[str, Array]:
    """What an exact run stores: by seat, how often it cooperates and doesn't on each occasion.

    `chosen_after` counts each chosen cell at the start and after each cell that was played. Any axes may come first.
    """
    moves = np.indices(game.table.shape).reshape(2, -1)
    cooperates = moves == [[roles[0]] for roles in game.table.cooperation or ()]
    counts = np.einsum("...bc,sob,ksc->ko...s", chosen_after, occasions_by_cell(game), [cooperates, ~cooperates])
    return {
        f"{kind}.{occasion}": by_seat
        for kind, by_occasion in zip(("cooperated", "declined"), counts, strict=True)
        for occasion, by_seat in zip(OCCASIONS, by_occasion, strict=True)
    }


def exact_fingerprint(name: str, tallies: SeatTallies) -> Estimates:
    """From those counts. Each has half of the level, and the ends of their intervals bound the share."""

    def share(occasion: str) -> Estimate | None:
        yes, no = (
            tallies.of_player(f"{kind}.{occasion}", name).estimate(ALPHA / 2) for kind in ("cooperated", "declined")
        )
        if yes is None or no is None or yes["mean"] + no["mean"] < _NEVER:
            return None
        mean, (yes, no) = yes["mean"] / (yes["mean"] + no["mean"]), (clipped(n, (0, math.inf)) for n in (yes, no))
        low = yes["low"] / (yes["low"] + no["high"]) if no["high"] else 1.0
        high = yes["high"] / (yes["high"] + no["low"]) if yes["high"] else 0.0
        return clipped(Estimate(mean=mean, low=min(low, mean), high=max(high, mean)), SHARE.bounds)

    return {occasion: share(occasion) for occasion in OCCASIONS}
