"""Stop each comparison once it is settled, by a rule that stays valid however often it looks.

The looks share the 5%, and so do the comparisons. One that has found a difference hands its part to those that are left
(Holm's rule; Maurer and Bretz, 2013). Everything follows from the record, so a resumed run stops where an unbroken one
would.
"""

import itertools
from collections import Counter

import numpy as np

from arena.common.arrays import Array
from arena.record.design import Condition, Lineup
from arena.record.store import Record
from arena.stats.estimates import ALPHA, Clusters, Comparison, Tally, difference_bounds, excludes
from arena.stats.spending import levels, schedule

Pair = tuple[str, str]


class SequentialTest:
    """Says how many deals each player needs. It plays on, in all its lineups, while one of its comparisons is open."""

    def __init__(self, record: Record | None, condition: Condition) -> None:
        self._record, self._condition = record, condition
        self._looks = tuple(schedule(condition.matches, condition.game["presentations"]))
        self._pairs = list(itertools.combinations(condition.players, 2))
        self.deals = dict.fromkeys(condition.players, 0)  # How many count for each player.
        self.comparisons: dict[Pair, Comparison] = {}
        self._means = {name: np.zeros(0) for name in condition.players}
        self.finished = False
        for look, deals in enumerate(self._looks):
            active = {name for pair in self._not_yet("settled") for name in pair}
            self.deals |= dict.fromkeys(active, deals)
            if not active or not self._read(active, deals):
                self.finished = not active
                return
            self._look(look)
        self.finished = True

    def _not_yet(self, verdict: str) -> list[Pair]:
        return [pair for pair in self._pairs if pair not in self.comparisons or not self.comparisons[pair].get(verdict)]

    def _look(self, look: int) -> None:
        sharing = None
        while sharing != (sharing := len(self._not_yet("distinct"))) and sharing:
            level = levels(self._looks, ALPHA / sharing)[look]
            for pair in self._not_yet("settled"):
                self.comparisons[pair] = self._compared(pair, self._looks[look], level)

    def strictest(self, alpha: float) -> float:
        """A level for other tests of the same matches, which holds at whichever look play stopped."""
        return min(levels(self._looks, alpha)[: max(1, len(self._looks) - 1)])

    def planned(self, lineup: Lineup) -> int:
        """How many deals a lineup is to play, as far as is known yet."""
        return max(self.deals.get(name, 0) for name in lineup.players)

    def counted(self, name: str) -> int:
        """How many deals a player's figures are from. For an opponent, those in which it met everyone."""
        return self.deals.get(name) or min(self.deals.values())

    def _read(self, active: set[str], deals: int) -> bool:
        """Add the active players' mean payoffs in further deals, NaN where void. False if some are still unplayed."""
        lineups = [lineup for lineup in self._condition.lineups if active & set(lineup.players)]
        new, record = range(len(self._means[min(active)]), deals), self._record
        if record is None or any(record.count_played(lineup, new) < len(new) for lineup in lineups):
            return False
        sums: dict[str, Array] = {name: np.zeros(len(new)) for name in active}
        for lineup in lineups:
            void = np.full(len(lineup.players), np.nan).tobytes()
            packed = b"".join(match.payoffs or void for match in record.results(lineup, new))
            payoffs = np.frombuffer(packed, "<f8").reshape(len(new), -1)
            for seat, name in enumerate(lineup.players):
                if name in active:
                    sums[name] += payoffs[:, seat]
        seats = Counter(name for lineup in lineups for name in lineup.players)
        self._means |= {name: np.concatenate([self._means[name], sums[name] / seats[name]]) for name in active}
        return True

    def _compared(self, pair: Pair, deals: int, alpha: float) -> Comparison:
        gaps = Tally(Clusters(deals)).add(np.arange(deals), self._means[pair[0]] - self._means[pair[1]])
        gap = gaps.estimate(difference_bounds(tuple(self._condition.game["bounds"])), alpha)
        narrow = gap is not None and gap["high"] - gap["low"] <= 2 * self._condition.game["precision"]
        distinct = excludes(gap)
        return {
            "players": list(pair),
            "difference": gap,
            "deals": int(gaps.weights.sum()),
            "distinct": distinct,
            "settled": distinct or narrow,
        }


def sequential_test_of(record: Record | None, condition: Condition) -> SequentialTest | None:
    return SequentialTest(record, condition) if "precision" in condition.game else None
