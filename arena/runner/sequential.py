"""Stop each comparison once it is settled, by a rule that stays valid however often it looks.

The looks share the 5%, and so do the comparisons. One that has found a difference hands its part to those that are left
(Holm's rule; Maurer and Bretz, 2013). Everything follows from the record, so a resumed run stops where an unbroken one
would.
"""

import itertools
import math
from collections.abc import Callable, Sequence

from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.measures import EXPECTED_PAYOFF
from arena.record.store import Record
from arena.runner.stored_design import tallies_of
from arena.stats.estimates import ALPHA, MAX_CLUSTERS, Comparison, excludes
from arena.stats.samples import Sample
from arena.stats.spending import levels, schedule

Pair = tuple[str, str]
_BATCH = 2000  # How many matches are read at a time.


class SequentialTest:
    """Says how many deals each player needs. It plays on, in all its lineups, while one of its comparisons is open."""

    def __init__(self, record: Record | None, condition: Condition) -> None:
        self._record, self._condition = record, condition
        self._looks = tuple(schedule(condition.matches, math.lcm(condition.game["presentations"], condition.chain)))
        self._pairs = list(itertools.combinations(condition.players, 2))
        self.deals = dict.fromkeys(condition.players, 0)  # How many count for each player.
        self.comparisons: dict[Pair, Comparison] = {}
        self._tallies: SeatTallies | None = None
        self._read_to = 0
        self._payoffs: dict[str, Sample] = {}  # Of the players that are still active.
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
        """Tally the active players' lineups up to so many deals. False if some of those are still unplayed."""
        condition, record = self._condition, self._record
        if record is None:
            return False
        if self._tallies is None or deals > self._tallies.clusters.deals:  # Start again, with larger clusters.
            room = min(condition.matches, max(MAX_CLUSTERS, 2 * deals))
            self._tallies, self._read_to = tallies_of(record, condition, room), 0
        lineups, new = (
            [lineup for lineup in condition.lineups if active & set(lineup.players)],
            range(self._read_to, deals),
        )
        if any(record.count_played(lineup, new) < len(new) for lineup in lineups):
            return False
        for lineup, start in itertools.product(lineups, new[::_BATCH]):
            self._tallies.take(lineup, [*record.results(lineup, range(start, min(start + _BATCH, deals)))])
        self._payoffs = {name: self._tallies.of_player(EXPECTED_PAYOFF, name) for name in active}
        self._read_to = deals
        return True

    def _compared(self, pair: Pair, deals: int, alpha: float) -> Comparison:
        gap = (self._payoffs[pair[0]] - self._payoffs[pair[1]]).estimate(alpha)
        narrow = gap is not None and gap["high"] - gap["low"] <= 2 * self._condition.game["precision"]
        distinct = excludes(gap)
        return {
            "players": list(pair),
            "difference": gap,
            "deals": deals,
            "distinct": distinct,
            "settled": distinct or narrow,
        }


def strictest_of(tests: Sequence[SequentialTest]) -> Callable[[float], float]:
    """What lowers a level so that it holds wherever these tests stopped play."""
    return lambda alpha: min([alpha, *(test.strictest(alpha) for test in tests)])


def sequential_test_of(record: Record | None, condition: Condition) -> SequentialTest | None:
    return SequentialTest(record, condition) if "precision" in condition.game else None
