"""From ratings to ranks, which players share unless they can be told apart."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from scipy.special import ndtri

from arena.common.arrays import Array
from arena.runner.sequential import SequentialTest
from arena.stats.estimates import ALPHA, Estimate, negated, of_draws

Difference = Callable[[str, str, float], Estimate | None]  # One rating less another, at a level.


def placed(
    ratings: Mapping[str, Estimate],
    difference: Difference,
    played: Mapping[str, float],
    looks: Sequence[SequentialTest] = (),
) -> list[dict[str, Any]]:
    """A player's rank is 1, and 1 more for each that is clearly better. All those verdicts hold at once.

    `looks` are those of the runs that stopped when a gap looked clear.
    """
    order = sorted(ratings, key=lambda name: -round(ratings[name]["mean"], 6))
    alpha, entries = ALPHA / max(1, math.comb(len(order), 2)), []
    alpha = min([alpha, *(each.strictest(alpha) for each in looks)])
    for at, name in enumerate(order):
        gaps = [difference(better, name, alpha) for better in order[:at]]
        rank = 1 + sum(bool(gap and gap["low"] > 0) for gap in gaps)
        more = _more(difference(name, order[at + 1], alpha), played[name]) if order[at + 1 :] else None
        entries.append(
            {"name": name, "rating": ratings[name], "rank": rank, "matches": round(played[name]), "more_matches": more}
        )
    return entries


def placed_by_draws(
    names: Sequence[str], draws: Array, played: Mapping[str, float], looks: Sequence[SequentialTest] = ()
) -> list[dict[str, Any]]:
    """From the ratings that the data give, in the first row, and those of resamples."""
    columns = dict(zip(names, draws.T, strict=True))

    def difference(first: str, second: str, alpha: float) -> Estimate | None:
        """So few resamples have no far quantiles, so their spread counts too."""
        gaps = columns[first] - columns[second]
        found, half = of_draws(gaps, alpha), float(ndtri(1 - alpha / 2) * gaps.std())
        low, high = min(found["low"], float(gaps.mean()) - half), max(found["high"], float(gaps.mean()) + half)
        return Estimate(mean=found["mean"], low=low, high=high) if len(gaps) > 1 else None

    ratings = {name: of_draws(own) for name, own in columns.items()}
    return [entry | {"more_matches": None} for entry in placed(ratings, difference, played, looks)]


def _more(gap: Estimate | None, played: float) -> int | None:
    """How many more it would take to clear the next, were the gap to stay as it is and its interval to shrink."""
    if gap and -math.inf < gap["low"] <= 0 < gap["mean"] > 1e-4 * (gap["high"] - gap["low"]):
        return math.ceil(played * ((1 - gap["low"] / gap["mean"]) ** 2 - 1))
    return None


def as_settled(looks: SequentialTest, otherwise: Difference) -> Difference:
    """The verdicts of the run itself, for the pairs that it compared."""

    def difference(first: str, second: str, alpha: float) -> Estimate | None:
        if own := looks.comparisons.get((first, second)):
            return own["difference"]  # type: ignore[no-any-return]
        if own := looks.comparisons.get((second, first)):
            return negated(own["difference"]) if own["difference"] else None
        return otherwise(first, second, alpha)

    return difference
