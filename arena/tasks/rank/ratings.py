"""Ratings with their gaps: from a bootstrap, from results that are certain, or as a stopped run settled them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.formats.contests import MAX_PLAYERS
from arena.runner.sequential import SequentialTest
from arena.stats.estimates import ALPHA, Estimate, certain, critical, negated, of_draws, within
from arena.stats.standings import Ratings

_MAX_SOLVED_RESAMPLES = 200  # The limit where each resample is a problem to solve.
_LEAST_SHAPE = 0.2  # Below it, weights would be so small as to vanish.


def check_player_count(count: int, notes: Sequence[str] = ()) -> None:
    """Refuse too few players, or too many. The `notes` may say why some were left out."""
    if not 2 <= count <= MAX_PLAYERS:
        limits = f"a ranking takes from 2 to {MAX_PLAYERS} players who can be compared, and there are {count:,}"
        raise InputError("\n".join([f"{limits}; give results of {'more' if count < 2 else 'fewer'} players", *notes]))


def unit_weights(dice: np.random.Generator, sizes: Array) -> Array:
    """Weights for a Bayesian bootstrap of units that each stand for so many. Their means are those sizes.

    With few units they vary more than usual, so that a mean's resamples spread as far as Student's t calls for.
    """
    units = max(2, round(float(sizes.sum())))
    shape = max(_LEAST_SHAPE, ((units - 1) * (float(ndtri(1 - ALPHA / 2)) / critical(units)) ** 2 - 1) / units)
    return np.asarray(dice.gamma(sizes * shape) / shape)


def bootstrapped(
    names: Sequence[str], measure: Callable[[np.random.Generator | None], Array], resamples: int
) -> Ratings:
    """The ratings that a measure gives. It gets no dice for the data themselves, and dice for each resample."""
    dice = np.random.default_rng(0)
    draws = np.array([measure(None), *(measure(dice) for _ in range(min(resamples, _MAX_SOLVED_RESAMPLES)))])
    columns = dict(zip(names, draws.T, strict=True))

    def gap(first: str, second: str, alpha: float) -> Estimate | None:
        # So few resamples have no far quantiles, so their spread counts too.
        gaps = columns[first] - columns[second]
        quantiles, half_width = of_draws(gaps, alpha), float(ndtri(1 - alpha / 2) * gaps.std())
        low = min(quantiles["low"], float(gaps.mean()) - half_width)
        high = max(quantiles["high"], float(gaps.mean()) + half_width)
        return Estimate(mean=quantiles["mean"], low=low, high=high) if len(gaps) > 1 else None

    return Ratings({name: _between_draws(column) for name, column in columns.items()}, gap, narrows=False)


def _between_draws(draws: Array) -> Estimate:
    """The first value, within the quantiles between which a further resample would fall 95% of the time."""
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2], method="weibull").tolist()
    return within((-np.inf, np.inf), float(draws[0]), low, high)


def as_certain(ratings: Ratings) -> Ratings:
    """The same ratings, of results that could not have been otherwise."""
    means = {name: estimate["mean"] for name, estimate in ratings.estimates.items()}
    estimates = {name: certain(mean) for name, mean in means.items()}
    return Ratings(estimates, lambda first, second, alpha: certain(means[first] - means[second]))


def as_settled(ratings: Ratings, test: SequentialTest) -> Ratings:
    """The same with the gaps that a run found itself, for the pairs that it compared."""

    def gap(first: str, second: str, alpha: float) -> Estimate | None:
        if comparison := test.comparisons.get((first, second)):
            return comparison["difference"]
        if comparison := test.comparisons.get((second, first)):
            return negated(comparison["difference"]) if comparison["difference"] else None
        return ratings.gap(first, second, alpha)

    return replace(ratings, gap=gap)
