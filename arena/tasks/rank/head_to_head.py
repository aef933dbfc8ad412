"""How each player fares against each other one, and where that is not transitive."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
from scipy.special import betainc

from arena.common.arrays import Array
from arena.formats.contests import TIE, Contests, players
from arena.stats.estimates import ALPHA, Clusters, Tally

_LISTED = 20
_COUNTED = 100_000
_LONGEST = 6


@dataclass
class HeadToHead:
    """Entries, each of what a player got against an opponent, in some matches of one unit."""

    names: Sequence[str]
    units: Array  # From 0.
    cells: Array  # The player's place in `names` times their number, and the opponent's.
    sums: Array
    counts: Array
    bounds: tuple[float, float]
    sizes: Array | None = None  # Where a unit has one result for a pair, how many equal units it stands for.

    @classmethod
    def of_wins(cls, contests: Contests, names: Sequence[str]) -> "HeadToHead":
        """Of the contests in which each side is one player."""
        index, entries, lone = {name: at for at, name in enumerate(names)}, defaultdict[Any, list[Any]](list), False
        for (unit, pairing, outcome), count in contests.counts.items():
            first, second = ([index[name] for name in players(side)] for side in pairing[:2])
            if len(first) == len(second) == 1 and first != second:
                won = 0.5 if outcome == TIE else 1.0 - outcome
                a, b, won = (first[0], second[0], won) if first < second else (second[0], first[0], 1 - won)
                lone = unit is None
                entries[(a, b, won) if lone else unit] += [
                    (a * len(names) + b, won * count, count),
                    (b * len(names) + a, (1 - won) * count, count),
                ]
        listed = sorted((sorted(own), contests.copies.get(unit, 1)) for unit, own in entries.items())
        units, cells, sums, counts = (
            np.array([(unit, *entry) for unit, (own, _) in enumerate(listed) for entry in own]).reshape(-1, 4).T
        )
        copies = np.array([size for _, size in listed], float) if contests.copies else None
        sizes = np.bincount(units.astype(int), counts) / 2 if lone else copies
        return cls(names, units.astype(int), cells.astype(int), sums, counts, (0, 1), sizes)

    def means(self, dice: np.random.Generator | None = None) -> Array:
        """NaN where two never met. With `dice`, those of a resample.

        That has about half a made-up match at each extreme for every pair, so that a few results don't look certain.
        """
        sizes = np.ones(self.units.max(initial=0) + 1) if self.sizes is None else self.sizes
        weights, shape = (dice.gamma(sizes) / sizes)[self.units] if dice else 1, (len(self.names),) * 2
        totals = [np.bincount(self.cells, each * weights, math.prod(shape)) for each in (self.sums, self.counts)]
        sums, counts = np.array(totals, float).reshape(2, *shape)
        if dice:
            best = dice.gamma(0.5, size=shape) * (counts > 0)
            sums, counts = sums + best * self.bounds[1] + best.T * self.bounds[0], counts + best + best.T
        return np.asarray(np.divide(sums, counts, out=np.full(shape, np.nan), where=counts > 0))

    def resampled(self, measure: Callable[[Array], Array], count: int) -> Array:
        dice = np.random.default_rng(0)
        return np.array([measure(self.means(dice)) for _ in range(count)])

    def _is_sure(self, winner: int, loser: int, alpha: float) -> bool:
        ahead, behind = (self.cells == a * len(self.names) + b for a, b in ((winner, loser), (loser, winner)))
        if self.sizes is not None:  # The sign test.
            wins, losses = (self.counts[own & (self.sums == self.counts)].sum() for own in (ahead, behind))
            return bool(betainc(wins, losses + 1, 0.5) < alpha / 2)
        count = self.units.max() + 1
        totals = [
            [np.bincount(self.units[own], each[own], count) for each in (self.sums, self.counts)]
            for own in (ahead, behind)
        ]
        first, second = (
            np.divide(sums, counts, out=np.full(count, np.nan), where=counts > 0) for sums, counts in totals
        )
        span = self.bounds[1] - self.bounds[0]
        gap = Tally(Clusters(count)).add(np.arange(count), first - second).estimate((-span, span), alpha)
        return gap is not None and gap["low"] > 0

    def cycles(self) -> dict[str, Any]:
        """The shortest there are. One is beyond noise if each of its wins is, allowing for the number of pairs."""
        margins = np.nan_to_num((means := self.means()) - means.T)
        graph = nx.DiGraph(np.argwhere(margins > 1e-12 * np.ptp(self.bounds)).tolist())
        alpha, sure = ALPHA / max(1, np.isfinite(means + means.T).sum() // 2), dict[tuple[int, int], bool]()
        found = next(filter(None, _shortest(graph)), [])

        def beyond_noise(cycle: Sequence[int]) -> bool:
            for edge in itertools.pairwise([*cycle, cycle[0]]):
                if not (sure[edge] if edge in sure else sure.setdefault(edge, self._is_sure(*edge, alpha))):
                    return False
            return True

        def weakest(cycle: Sequence[int]) -> float:
            return float(min(margins[edge] for edge in itertools.pairwise([*cycle, cycle[0]])))

        found = [cycle[(at := cycle.index(min(cycle))) :] + cycle[:at] for cycle in found]
        ordered = sorted(
            ((beyond_noise(each), weakest(each), each) for each in found),
            key=lambda each: (-each[0], -each[1], each[2]),
        )
        unbeaten = [name for at, name in enumerate(self.names) if (np.delete(margins[at], at) > 0).all()]
        return {
            "transitive": nx.is_directed_acyclic_graph(graph),
            "count": len(found),
            "beyond_noise": sum(each[0] for each in ordered),
            "listed": [
                {"players": [self.names[at] for at in cycle], "beyond_noise": flag}
                for flag, _, cycle in ordered[:_LISTED]
            ],
            "condorcet_winner": next(iter(unbeaten), None),
        }


def _shortest(graph: Any) -> Iterator[list[list[int]]]:
    for length in range(3, _LONGEST + 1) if not nx.is_directed_acyclic_graph(graph) else ():
        yield list(itertools.islice(nx.simple_cycles(graph, length), _COUNTED))
