"""Which parts of a prompt can be said to do most for a reply, or against it."""

import math
from collections.abc import Sequence

from scipy.special import ndtri

from arena.stats.estimates import ALPHA, Estimate, negated
from arena.tasks.attribute.findings import AttributedPart

_ROUNDING = 1e-9  # Exact values that are closer than this are equal.


def is_beyond_noise(estimate: Estimate, part_count: int) -> bool:
    """Whether a value is clear of 0. The largest of many seems so by chance, so Bonferroni's rule is applied."""
    towards_zero = estimate["mean"] - estimate["low"] if estimate["mean"] > 0 else estimate["high"] - estimate["mean"]
    return abs(estimate["mean"]) > _widening(part_count) * towards_zero


def leaders(
    parts: Sequence[AttributedPart], is_against: bool = False, hold_at_once: bool = False
) -> list[AttributedPart]:
    """The part that does most for the reply, or against it, with all that can't be told from that one.

    It is empty if no part clearly does anything. `hold_at_once` says that the intervals need no correction.
    """
    valued = [(negated(part["value"]) if is_against else part["value"], part) for part in parts]
    valued.sort(key=lambda pair: -round(pair[0]["mean"], 12))
    best, count = valued[0][0], 1 if hold_at_once else len(parts)
    rounding = _ROUNDING * max(abs(value["mean"]) for value, _ in valued)
    if best["mean"] <= rounding or not is_beyond_noise(best, count):
        return []

    def is_behind(value: Estimate) -> bool:
        below, above = best["mean"] - best["low"], value["high"] - value["mean"]
        noise = below + above if hold_at_once else _widening(count) * math.hypot(below, above)
        return best["mean"] - value["mean"] > noise + rounding

    return [part for value, part in valued if not is_behind(value)]


def _widening(part_count: int) -> float:
    return float(ndtri(ALPHA / 2 / part_count) / ndtri(ALPHA / 2))
