"""How each player fares against each other one, and where that is not transitive."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
from scipy.special import betainc

from arena.common.arrays import Array
from arena.formats.contests import TIE, Contests, players
from arena.stats.estimates import ALPHA, Clusters, Tally
from arena.tasks.rank.ratings import unit_weights
from arena.tasks.rank.results import Transitivity, WinCycle

_MAX_CYCLES_LISTED = 20
_MAX_CYCLES_COUNTED = 100_000
_MAX_CYCLE_LENGTH = 6


@dataclass
class HeadToHead:
    """Results between pairs, as parallel arrays. An entry is what a player got against an opponent in one unit."""

    names: Sequence[str]
    units: Array  # From 0.
    cells: Array  # The player's place in `names` times their number, plus the opponent's place.
    sums: Array
    counts: Array
    lows: Array  # By player and opponent: the least that a result can be.
    highs: Array
    unit_sizes: Array | None = None  # Where a unit has one result for a pair, how many equal units it stands for.

    @classmethod
    def of_wins(cls, contests: Contests, names: Sequence[str]) -> "HeadToHead":
        """The results of the contests in which each side is one player: 1 for a win, and half for a tie."""
        index = {name: place for place, name in enumerate(names)}
        entries: dict[Hashable, list[tuple[int, float, float]]] = defaultdict(list)
        lacks_units = False
        for (unit, pairing, outcome), count in contests.counts.items():
            first_side, second_side = players(pairing.first), players(pairing.second)
            if len(first_side) == len(second_side) == 1 and first_side != second_side:
                first, second = index[first_side[0]], index[second_side[0]]
                won = 0.5 if outcome == TIE else 1.0 - outcome
                if first > second:
                    first, second, won = second, first, 1 - won
                lacks_units = unit is None
                entries[(first, second, won) if lacks_units else unit] += [
                    (first * len(names) + second, won * count, count),
                    (second * len(names) + first, (1 - won) * count, count),
                ]
        by_unit = sorted((sorted(results), contests.copies.get(unit, 1)) for unit, results in entries.items())
        rows = [(unit, *entry) for unit, (results, _) in enumerate(by_unit) for entry in results]
        units, cells, sums, counts = np.array(rows).reshape(-1, 4).T
        copies = np.array([size for _, size in by_unit], float) if contests.copies else None
        unit_sizes = np.bincount(units.astype(int), counts) / 2 if lacks_units else copies
        lows = np.zeros((len(names), len(names)))
        return cls(names, units.astype(int), cells.astype(int), sums, counts, lows, lows + 1, unit_sizes)

    def certain(self) -> "HeadToHead":
        """The same, of results that could not have been otherwise."""
        means = np.nan_to_num(self.means())
        return replace(self, lows=means, highs=means)

    def means(self, dice: np.random.Generator | None = None) -> Array:
        """Each player's mean result against each other, or NaN where two never met. With `dice`, a resample's.

        A resample has about half a made-up match at each extreme for every pair, so that few results look uncertain.
        """
        sizes = np.ones(self.units.max(initial=0) + 1) if self.unit_sizes is None else self.unit_sizes
        weights = (unit_weights(dice, sizes) / sizes)[self.units] if dice else 1
        shape = len(self.names), len(self.names)
        totals = [np.bincount(self.cells, values * weights, math.prod(shape)) for values in (self.sums, self.counts)]
        sums, counts = np.array(totals, float).reshape(2, *shape)
        if dice:
            made_up_wins = dice.gamma(0.5, size=shape) * (counts > 0)
            sums = sums + made_up_wins * self.highs + made_up_wins.T * self.lows
            counts = counts + made_up_wins + made_up_wins.T
        return _ratios(sums, counts)

    def _clearly_beats(self, winner: int, loser: int, alpha: float) -> bool:
        sides = self.cells == winner * len(self.names) + loser, self.cells == loser * len(self.names) + winner
        if self.unit_sizes is not None:  # The sign test.
            wins, losses = (self.counts[side & (self.sums == self.counts)].sum() for side in sides)
            return bool(betainc(wins, losses + 1, 0.5) < alpha / 2)
        unit_count = self.units.max() + 1

        def means_by_unit(side: Array) -> Array:
            sums = np.bincount(self.units[side], self.sums[side], unit_count)
            return _ratios(sums, np.bincount(self.units[side], self.counts[side], unit_count))

        gaps = Tally(Clusters(unit_count)).add(np.arange(unit_count), means_by_unit(sides[0]) - means_by_unit(sides[1]))
        margins = self.lows - self.highs.T, self.highs - self.lows.T
        gap = gaps.estimate((margins[0][winner, loser], margins[1][winner, loser]), alpha)
        return gap is not None and gap["low"] > 0

    def cycles(self, fillings: Sequence["HeadToHead"] = ()) -> Transitivity:
        """The shortest cycles of wins. One is beyond noise if each of its wins is, allowing for the number of pairs.

        Such a win must also hold in the `fillings`, which are the same results with voids filled in other ways.
        """
        means = self.means()
        margins = margins_of(means)
        graph = nx.DiGraph(np.argwhere(margins > 1e-12 * (self.highs.max() - self.lows.min())).tolist())
        is_transitive = nx.is_directed_acyclic_graph(graph)
        alpha = ALPHA / max(1, np.isfinite(means + means.T).sum() // 2)

        @functools.cache
        def clearly_beats(winner: int, loser: int) -> bool:
            return all(results._clearly_beats(winner, loser, alpha) for results in (self, *fillings))

        def is_beyond_noise(cycle: Sequence[int]) -> bool:
            return all(clearly_beats(*win) for win in itertools.pairwise([*cycle, cycle[0]]))

        def narrowest_win(cycle: Sequence[int]) -> float:
            return float(min(margins[win] for win in itertools.pairwise([*cycle, cycle[0]])))

        cycles = [] if is_transitive else _shortest_cycles(graph)
        cycles.sort(key=lambda cycle: (not is_beyond_noise(cycle), -narrowest_win(cycle), cycle))
        least = np.min([margins_of(results.means()) for results in (self, *fillings)], axis=0)
        winners = [name for place, name in enumerate(self.names) if (np.delete(least[place], place) > 0).all()]
        return Transitivity(
            transitive=is_transitive,
            count=len(cycles),
            beyond_noise=sum(map(is_beyond_noise, cycles)),
            listed=[
                WinCycle(players=[self.names[place] for place in cycle], beyond_noise=is_beyond_noise(cycle))
                for cycle in cycles[:_MAX_CYCLES_LISTED]
            ],
            condorcet_winner=winners[0] if winners else None,
        )


def margins_of(means: Array) -> Array:
    """By how much each player beats each other. Two that never met are even."""
    return np.asarray(np.nan_to_num(means - means.T))


def _ratios(sums: Array, counts: Array) -> Array:
    return np.asarray(np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0))


def _shortest_cycles(graph: "nx.DiGraph[int]") -> list[list[int]]:
    """The cycles of the least length that has any, each starting from its lowest node."""
    for length in range(3, _MAX_CYCLE_LENGTH + 1):
        if cycles := list(itertools.islice(nx.simple_cycles(graph, length), _MAX_CYCLES_COUNTED)):
            starts = [cycle.index(min(cycle)) for cycle in cycles]
            return [cycle[start:] + cycle[:start] for cycle, start in zip(cycles, starts, strict=True)]
    return []
