"""From ratings to ranks, which players share unless they can be told apart."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.formats.contests import MAX_PLAYERS
from arena.runner.sequential import SequentialTest
from arena.stats.estimates import ALPHA, Estimate, negated, of_draws
from arena.tasks.rank.results import Standing

_MAX_SOLVED_RESAMPLES = 200  # The limit where each resample is a problem to solve.
RatingGap = Callable[[str, str, float], Estimate | None]  # One player's rating less another's, at a level alpha.


def check_player_count(count: int, notes: Sequence[str] = ()) -> None:
    """Refuse too few players, or too many. The `notes` may say why some were left out."""
    if not 2 <= count <= MAX_PLAYERS:
        limits = f"a ranking takes from 2 to {MAX_PLAYERS} players who can be compared, and there are {count:,}"
        raise InputError("\n".join([f"{limits}; give results of {'more' if count < 2 else 'fewer'} players", *notes]))


def standings(
    ratings: Mapping[str, Estimate],
    difference: RatingGap,
    played: Mapping[str, float],
    sequential_tests: Sequence[SequentialTest] = (),
) -> list[Standing]:
    """The players from the best, each ranked 1, and 1 more for each that is clearly better.

    All those verdicts hold at once, at whichever look the `sequential_tests` stopped play.
    """
    order = sorted(ratings, key=lambda name: -round(ratings[name]["mean"], 6))
    alpha = ALPHA / max(1, math.comb(len(order), 2))
    alpha = min([alpha, *(test.strictest(alpha) for test in sequential_tests)])
    rows = []
    for place, name in enumerate(order):
        gaps = [difference(better, name, alpha) for better in order[:place]]
        rank = 1 + sum(gap is not None and gap["low"] > 0 for gap in gaps)
        lead = difference(name, order[place + 1], alpha) if place + 1 < len(order) else None
        more = _matches_to_clear(lead, played[name]) if lead else None
        matches = round(played[name])
        rows.append(Standing(name=name, rating=ratings[name], rank=rank, matches=matches, more_matches=more))
    return rows


def bootstrap(measure: Callable[[np.random.Generator | None], Array], resamples: int) -> Array:
    """Rows of ratings: the measure of the data, for which it gets no dice, and then those of resamples."""
    dice = np.random.default_rng(0)
    return np.array([measure(None), *(measure(dice) for _ in range(min(resamples, _MAX_SOLVED_RESAMPLES)))])


def standings_of_draws(
    names: Sequence[str], draws: Array, played: Mapping[str, float], sequential_tests: Sequence[SequentialTest] = ()
) -> list[Standing]:
    """The standings from the rows of a `bootstrap`."""
    columns = dict(zip(names, draws.T, strict=True))

    def difference(first: str, second: str, alpha: float) -> Estimate | None:
        # So few resamples have no far quantiles, so their spread counts too.
        gaps = columns[first] - columns[second]
        quantiles, half_width = of_draws(gaps, alpha), float(ndtri(1 - alpha / 2) * gaps.std())
        low = min(quantiles["low"], float(gaps.mean()) - half_width)
        high = max(quantiles["high"], float(gaps.mean()) + half_width)
        return Estimate(mean=quantiles["mean"], low=low, high=high) if len(gaps) > 1 else None

    ratings = {name: of_draws(column) for name, column in columns.items()}
    return [{**standing, "more_matches": None} for standing in standings(ratings, difference, played, sequential_tests)]


def _matches_to_clear(lead: Estimate, played: float) -> int | None:
    """How many more matches would make a lead clear, were it to stay as it is while its interval shrinks."""
    if -math.inf < lead["low"] <= 0 and lead["mean"] > 1e-4 * (lead["high"] - lead["low"]):
        return math.ceil(played * ((1 - lead["low"] / lead["mean"]) ** 2 - 1))
    return None


def as_settled(test: SequentialTest, otherwise: RatingGap) -> RatingGap:
    """The gaps that a run found itself, for the pairs that it compared."""

    def difference(first: str, second: str, alpha: float) -> Estimate | None:
        if comparison := test.comparisons.get((first, second)):
            gap: Estimate | None = comparison["difference"]
            return gap
        if comparison := test.comparisons.get((second, first)):
            return negated(comparison["difference"]) if comparison["difference"] else None
        return otherwise(first, second, alpha)

    return difference
