"""Stop each comparison once it is settled, by a rule that stays valid however often it looks.

Looks come at numbers of deals that grow by two fifths. Each spends a part of the 5%, and the parts add up to no more
than that however many looks there are. Everything follows from the record, so a resumed run stops where an
unbroken one would.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.record.design import Condition, Lineup
from arena.record.store import Record
from arena.stats.estimates import ALPHA, Array, Clusters, Tally, difference_bounds, excludes

_FIRST, _GROWTH = 8, 1.4


def _schedule(most: int, period: int) -> Iterator[tuple[int, float]]:
    """Each look's number of deals, in which labels are balanced, and its part of the 5%."""
    deals = 0
    for look in itertools.count():
        deals = min(most, period * math.ceil(max(_FIRST, deals * _GROWTH) / period))
        yield deals, 8 / ((look + 8) * (look + 9))
        if deals == most:
            return


class Looks:
    """A player plays on, in all its lineups, while one of its comparisons is open."""

    def __init__(self, record: Record | None, condition: Condition) -> None:
        self._record, self._condition = record, condition
        pairs = list(itertools.combinations(condition.players, 2))
        self.deals = dict.fromkeys(condition.players, 0)  # How many count for each player.
        self.comparisons: dict[tuple[str, str], dict[str, Any]] = {}
        self._means = {name: np.zeros(0) for name in condition.players}
        self.finished = False
        for deals, part in _schedule(condition.matches, condition.game["presentations"]):
            unsettled = [pair for pair in pairs if not self.comparisons.get(pair, {}).get("settled")]
            active = {name for pair in unsettled for name in pair}
            self.deals |= dict.fromkeys(active, deals)
            if not active or not self._read(active, deals):
                self.finished = not active
                return
            self.comparisons |= {pair: self._compared(pair, deals, ALPHA * part / len(pairs)) for pair in unsettled}
        self.finished = True

    def planned(self, lineup: Lineup) -> int:
        """As far as is known yet."""
        return max(self.deals.get(name, 0) for name in lineup.players)

    def counted(self, name: str) -> int:
        """An opponent's figures are from the deals in which it met everyone."""
        return self.deals.get(name) or min(self.deals.values())

    def _read(self, active: set[str], deals: int) -> bool:
        """Each active player's mean payoff in each further deal, which is NaN if one of its matches was void."""
        lineups = [each for each in self._condition.lineups if active & set(each.players)]
        new, record = range(len(self._means[min(active)]), deals), self._record
        if record is None or any(record.count_played(each, new) < len(new) for each in lineups):
            return False
        sums: dict[str, Array] = {name: np.zeros(len(new)) for name in active}
        for lineup in lineups:
            void = np.full(len(lineup.players), np.nan).tobytes()
            payoffs = np.frombuffer(
                b"".join(each.payoffs or void for each in record.results(lineup, new)), "<f8"
            ).reshape(len(new), -1)
            for seat, name in enumerate(lineup.players):
                if name in active:
                    sums[name] += payoffs[:, seat]
        seats = Counter(name for lineup in lineups for name in lineup.players)
        self._means |= {name: np.concatenate([self._means[name], own / seats[name]]) for name, own in sums.items()}
        return True

    def _compared(self, pair: tuple[str, str], deals: int, alpha: float) -> dict[str, Any]:
        gaps = Tally(Clusters(deals)).add(np.arange(deals), self._means[pair[0]] - self._means[pair[1]])
        found = gaps.estimate(difference_bounds(tuple(self._condition.game["bounds"])), alpha)
        narrow = found is not None and found["high"] - found["low"] <= 2 * self._condition.game["precision"]
        distinct = excludes(found)
        return {
            "players": list(pair),
            "difference": found,
            "deals": int(gaps.weights.sum()),
            "distinct": distinct,
            "settled": distinct or narrow,
        }


def looks_of(record: Record | None, condition: Condition) -> Looks | None:
    return Looks(record, condition) if "precision" in condition.game else None
