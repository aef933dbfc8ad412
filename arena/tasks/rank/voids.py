"""Ratings that hold however the void matches would have ended, for the methods that have no formula for that.

The voids of a pairing all go to one side or all to the other. Each end of an interval is taken from the filling that
pushes it furthest.
"""

import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from arena.stats.estimates import Estimate
from arena.stats.standings import Ratings

Filling = tuple[bool, ...]  # For each pairing that has voids: whether they go as well as they can for its first side.
Rate = Callable[[Filling | None, int], Ratings]  # With so many resamples. Without a filling, voids go to the blameless.

_ALL_TRIED = 3  # With so few pairings, every filling is tried.
_RESAMPLES, _LEAST_RESAMPLES = 400, 60  # For a filling: the first shared among the players, but at least the second.


class Sides(NamedTuple):
    first: Collection[str]
    second: Collection[str]


def despite_voids(rate: Rate, pairings: Sequence[Sides], resamples: int) -> Ratings:
    """The ratings with each void counted against whoever made it, within intervals that hold for any filling."""
    blamed = rate(None, resamples)
    if not pairings:
        return blamed
    fewer = min(resamples, max(_LEAST_RESAMPLES, _RESAMPLES // len(blamed.estimates)))
    filled = functools.cache(lambda filling: rate(filling, fewer))

    @functools.cache
    def with_only(number: int | None) -> dict[str, float]:
        ratings = rate(tuple(other == number for other in range(len(pairings))), 0)
        return {name: estimate["mean"] for name, estimate in ratings.estimates.items()}

    def raises(number: int, name: str, rival: str | None) -> bool:
        """Whether a rating, or its lead over a rival's, is higher if a pairing's voids go to its first side."""
        first, second = ((name in side) - (rival in side) for side in pairings[number])
        if first != second:
            return first > second
        after, before = with_only(number), with_only(None)
        return after[name] - before[name] > (after[rival] - before[rival] if rival else 0)

    def extremes(name: str, rival: str | None = None) -> list[Ratings]:
        if len(pairings) <= _ALL_TRIED:
            return [*map(filled, itertools.product((False, True), repeat=len(pairings)))]
        highest = tuple(raises(number, name, rival) for number in range(len(pairings)))
        return [filled(highest), filled(tuple(not goes_first for goes_first in highest))]

    def gap(first: str, second: str, alpha: float) -> Estimate | None:
        usual = blamed.gap(first, second, alpha)
        if usual is None or usual["low"] < 0 < usual["high"]:  # No filling could make it clear.
            return usual
        gaps = [ratings.gap(first, second, alpha) for ratings in extremes(first, second)]
        return _hull(usual, filter(None, gaps))

    estimates = {
        name: _hull(estimate, (ratings.estimates[name] for ratings in extremes(name)))
        for name, estimate in blamed.estimates.items()
    }
    return Ratings(estimates, gap, narrows=False)


def favouring_first_names(pairings: Sequence[Sides]) -> list[Filling]:
    """Two fillings, of which one is the worst for any given player against any given other. None without voids."""
    forward = tuple(min(first) < min(second) for first, second in pairings)
    return [forward, tuple(not goes_first for goes_first in forward)] if pairings else []


def _hull(estimate: Estimate, others: Iterable[Estimate]) -> Estimate:
    estimates = [estimate, *others]
    low, high = min(other["low"] for other in estimates), max(other["high"] for other in estimates)
    return Estimate(mean=estimate["mean"], low=low, high=high)
