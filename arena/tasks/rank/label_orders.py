"""Which matches count for wins, so that every label order weighs the same."""

from collections import Counter
from collections.abc import Sequence

from arena.record.history import StoredMatch


class OrderQuota:
    """Lets one table's matches count, under each label order only as many as under the one that it played least."""

    def __init__(self, played: Counter[int], orders: int) -> None:
        """`played` is how often it played under each order. It is empty if labels don't bear on the table."""
        self._orders, self.size = orders, min(played.values(), default=0)
        self._left = dict.fromkeys(played, self.size)
        self.unplayed = orders - len(played) if played else 0
        self.leaves_some_out = len(set(played.values())) > 1

    def admitted(self, matches: Sequence[StoredMatch]) -> Sequence[StoredMatch]:
        """Those of the next matches that still count."""
        if not self.leaves_some_out:
            return matches
        counted = []
        for match in matches:
            if self._left.get(order := match.deal % self._orders):
                self._left[order] -= 1
                counted.append(match)
        return counted
