"""How cooperation changes in the course of a match."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix.stored_moves import rounds_of
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.stats.estimates import SHARE, Clusters, Estimate, Tally, certain
from arena.stats.samples import Sample

_POINTS = 20  # Longer matches are cut into this many stretches.
_MATCHES, _DEALS = 1000, 8  # It reads about so many matches, and at least so many deals.


class Stretch(TypedDict):
    rounds: list[int]  # The first and the last.
    deals: int
    cooperation: Estimate


def stretches_of(game: RepeatedGame) -> list[range]:
    """The rounds of each stretch, from 0. Where chance ends a match, they reach to twice its mean length."""
    usual = game.longest if game.continuation is None else min(game.longest, math.ceil(2 / (1 - game.continuation)))
    width = math.ceil(usual / _POINTS)
    return [range(start, min(start + width, usual)) for start in range(0, usual, width)]


def first_deals(condition: Condition) -> int:
    """How many deals are read round by round."""
    lineups_per_deal = len(condition.lineups) if condition.paired else 1
    return min(condition.matches, max(_DEALS, _MATCHES // lineups_per_deal))


class CooperationByRound:
    """Counts each player's cooperative moves in stretches of rounds, over the first deals."""

    def __init__(self, condition: Condition, game: RepeatedGame) -> None:
        self._game = game
        self._deals = first_deals(condition)
        self._stretches = stretches_of(game)
        self._width, self._rounds, self._points = (
            len(self._stretches[0]),
            self._stretches[-1].stop,
            len(self._stretches),
        )
        # By player: cooperative moves and all moves, by deal and stretch.
        self._counts: dict[str, Array] = defaultdict(lambda: np.zeros((2, self._deals, self._points)))

    def take(self, lineup: Lineup, matches: Sequence[StoredMatch]) -> None:
        for match in (match for match in matches if match.deal < self._deals):
            chosen = rounds_of(match, self._game)[0][: self._rounds]
            stretch = np.arange(len(chosen)) // self._width
            for name, moves, roles in zip(lineup.players, chosen.T, self._game.table.cooperation or (), strict=True):
                self._counts[name][0, match.deal] += np.bincount(stretch, moves == roles[0], self._points)
                self._counts[name][1, match.deal] += np.bincount(stretch, moves >= 0, self._points)

    def of(self, name: str, tallies: SeatTallies) -> list[Stretch]:
        whole, stretches = tallies.of_player("cooperation", name), list[Stretch]()
        is_fixed = whole.scale.low == whole.scale.high
        clusters, deals = Clusters(self._deals, tallies.clusters.chain), np.arange(self._deals)
        voids = clusters.sum(deals, whole.missing[deals // tallies.clusters.size] / tallies.clusters.size)
        for index, (cooperated, made) in enumerate(self._counts[name].transpose(2, 0, 1)):
            tally = Tally.of_sums(clusters, clusters.sum(deals, cooperated), clusters.sum(deals, made))
            sample = replace(Sample.of(tally, SHARE).with_luck_of(whole), is_chained=whole.is_chained)
            if estimate := sample.with_missing(voids * self._width).estimate():
                stretches.append(
                    Stretch(
                        rounds=[self._stretches[index].start + 1, self._stretches[index].stop],
                        deals=int((made > 0).sum()),
                        cooperation=certain(estimate["mean"]) if is_fixed else estimate,
                    )
                )
        return stretches
