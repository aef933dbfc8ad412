"""How each player fares against each other one, and where that is not transitive."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc

from arena.common.arrays import Array
from arena.formats.contests import TIE, Contests, players
from arena.stats.estimates import ALPHA, Clusters, Tally
from arena.tasks.rank.cycles import is_acyclic, shortest_cycles
from arena.tasks.rank.ratings import unit_weights
from arena.tasks.rank.results import Transitivity, WinCycle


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
        rivals = {
            pairing: (index[first[0]], index[second[0]])
            for pairing in contests.pairings
            if len(first := players(pairing.first)) == len(second := players(pairing.second)) == 1 and first != second
        }
        duels = [(key[0], *rivals[key[1]], key[2], count) for key, count in contests.counts.items() if key[1] in rivals]
        first, second, outcomes, counts = np.array([duel[1:] for duel in duels], float).reshape(-1, 4).T
        won = np.where(outcomes == TIE, 0.5, 1 - outcomes)
        # By contest, side and field: the cell, the sum and the count.
        results = np.array(
            [
                [first * len(names) + second, won * counts, counts],
                [second * len(names) + first, (1 - won) * counts, counts],
            ]
        ).transpose(2, 0, 1)
        results[first > second] = results[first > second, ::-1]
        if duels and duels[0][0] is None:
            units, entries, unit_sizes = _as_lone_units(results)
        else:
            units, entries, unit_sizes = _by_unit([duel[0] for duel in duels], results, contests.copies)
        lows = np.zeros((len(names), len(names)))
        return cls(names, units, entries[0].astype(int), entries[1], entries[2], lows, lows + 1, unit_sizes)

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

    def _clear_among(self, wins: Array, alpha: float) -> Array:
        """Those of the marked wins, by winner and loser, that are beyond noise."""
        is_clear = np.zeros_like(wins)
        if self.unit_sizes is not None:  # The sign test.
            won = np.bincount(self.cells, self.counts * (self.sums == self.counts), wins.size).reshape(wins.shape)
            is_clear[wins] = betainc(won[wins], won.T[wins] + 1, 0.5) < alpha / 2
        else:
            is_clear[wins] = [self._clearly_beats(winner, loser, alpha) for winner, loser in np.argwhere(wins)]
        return is_clear

    def _clearly_beats(self, winner: int, loser: int, alpha: float) -> bool:
        sides = self.cells == winner * len(self.names) + loser, self.cells == loser * len(self.names) + winner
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
        beats = margins > 1e-12 * (self.highs.max() - self.lows.min())
        alpha = ALPHA / max(1, np.isfinite(means + means.T).sum() // 2)

        def clear_among(wins: Array) -> Array:
            for results in (self, *fillings):
                wins = results._clear_among(wins, alpha)
            return wins

        cycles = shortest_cycles(beats, margins, clear_among)
        least = np.min([margins_of(results.means()) for results in (self, *fillings)], axis=0)
        winners = [name for place, name in enumerate(self.names) if (np.delete(least[place], place) > 0).all()]
        return Transitivity(
            transitive=is_acyclic(beats),
            count=cycles.total,
            beyond_noise=cycles.beyond_noise,
            listed=[
                WinCycle(players=[self.names[place] for place in cycle.players], beyond_noise=not cycle.is_doubtful)
                for cycle in cycles.listed
            ],
            condorcet_winner=winners[0] if winners else None,
        )


def margins_of(means: Array) -> Array:
    """By how much each player beats each other. Two that never met are even."""
    return np.asarray(np.nan_to_num(means - means.T))


def _ratios(sums: Array, counts: Array) -> Array:
    return np.asarray(np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0))


def _as_lone_units(results: Array) -> tuple[Array, Array, Array | None]:
    """The units, entries and units' sizes of contests that are each their own unit. Equal ones are weighed at once."""
    kinds = 3 * results[:, 0, 0] + 2 * results[:, 0, 1] / results[:, 0, 2]
    units = np.unique(kinds, return_inverse=True)[1]
    return units.repeat(2), results.reshape(-1, 3).T, np.bincount(units, results[:, 0, 2])


def _by_unit(
    units: Sequence[Hashable], results: Array, copies: Mapping[Hashable, float]
) -> tuple[Array, Array, Array | None]:
    """The same for contests that belong to units, which are sorted by their results."""
    entries: dict[Hashable, list[list[float]]] = defaultdict(list)
    for unit, sides in zip(units, results.tolist(), strict=True):
        entries[unit] += sides
    in_order = sorted((sorted(held), copies.get(unit, 1)) for unit, held in entries.items())
    rows = np.array([(unit, *entry) for unit, (held, _) in enumerate(in_order) for entry in held]).reshape(-1, 4).T
    return rows[0].astype(int), rows[1:], np.array([size for _, size in in_order], float) if copies else None
