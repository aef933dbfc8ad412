"""The pass-through of cost: whether it is weak, or faster up than down (Borenstein, Cameron and Gilbert, 1997).

Changes of the market's price are regressed on present and past changes of its cost. The lags reach three times as far
as a price usually stands, so that slow firms don't pass for deaf ones.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from arena.common.arrays import Array
from arena.families.screens.screen import ALPHA, MarketSeries, Screen, changes_of
from arena.reporting.text import count, percent
from arena.stats.estimates import Estimate, certain

_LEAST_PERIODS, _LEAST_CHANGES = 40, 8
_WEAK = 0.5  # What a monopoly passes on under linear demand.
_LOPSIDED = 0.25  # The least gap between rises and falls that is a marker.
_AT_ONCE = 2  # The periods of the first response: that of the change, and the next.
_LEAST_LAGS = 8


class PassThrough(NamedTuple):
    screen: Screen
    periods: list[int] | None = None  # Since a change of cost, counting its own.
    rises: list[Estimate] | None = None  # The share that has been passed on by then.
    falls: list[Estimate] | None = None


def pass_through(series: MarketSeries, breaks: Sequence[int]) -> PassThrough:
    """`breaks` are the periods, from 0, of steps that costs don't explain. They would drown all else."""
    if series.cost is None:
        return PassThrough(Screen.not_run("No costs are given."))
    costs, prices = changes_of(series.cost), changes_of(series.level)
    if series.seen < _LEAST_PERIODS or np.count_nonzero(costs) < _LEAST_CHANGES:
        return PassThrough(Screen.not_run(f"It needs {_LEAST_PERIODS} periods, and {_LEAST_CHANGES} changes of cost."))
    if not series.level.mean() / 20 < series.cost.mean() <= 1.5 * series.level.mean():
        return PassThrough(Screen.not_run("Costs are far from prices, so they seem to be in another unit."))
    if not prices.any():
        finding = f"Costs changed {count(int(np.count_nonzero(costs)), 'time')}, and no price ever did."
        return PassThrough(Screen(True, finding, {"total": certain(0)}, "rule of thumb"))
    moves = np.mean(
        [np.count_nonzero(changes_of(firm[np.isfinite(firm)])) / series.periods for firm in series.history.prices.T]
    )
    horizon = max(_LEAST_LAGS, math.ceil(3 * min(1 / moves, series.periods)) if moves else series.periods)
    if horizon > series.periods / 4:
        return PassThrough(Screen.not_run("Prices change too seldom to tell a slow response from a weak one."))
    ends = [*(2**power for power in range(math.ceil(math.log2(horizon)))), horizon]
    widths = np.diff([0, *ends])
    is_kept = ~np.isin(np.arange(horizon, series.periods), np.add.outer(breaks, [-1, 0, 1]))
    outcomes = prices[horizon - 1 :][is_kept]
    total = _Fit.of(_lagged(costs, ends)[is_kept], outcomes).estimate(widths)
    if not total:
        return PassThrough(Screen.not_run("Costs change too regularly to tell their effects apart."))
    if total["low"] < 0 and total["high"] > 1:
        return PassThrough(Screen.not_run("Costs move too little beside prices to tell how much is passed on."))
    figures, is_marked = {"total": total}, total["high"] < _WEAK
    finding = f"Within {horizon} periods, prices take up {percent(total['mean'])} of a change in cost"
    if total["high"] - total["low"] >= 0.01:
        finding += f" (between {percent(total['low'])} and {percent(total['high'])})"
    finding += ", which is weak." if is_marked else "."
    parts = np.maximum(costs, 0), np.minimum(costs, 0)
    split = _Fit.of(np.hstack([_lagged(part, ends) for part in parts])[is_kept], outcomes)
    so_far = [widths * (np.array(ends) <= end) for end in ends]
    first = so_far[ends.index(_AT_ONCE)]
    gap = split.estimate(np.append(first, -first))
    if not gap or min(map(np.count_nonzero, parts)) < _LEAST_CHANGES / 2:
        return PassThrough(Screen(is_marked, finding, figures))
    rises = [estimate for weights in so_far if (estimate := split.estimate(np.append(weights, 0 * weights)))]
    falls = [estimate for weights in so_far if (estimate := split.estimate(np.append(0 * weights, weights)))]
    up, down = rises[ends.index(_AT_ONCE)], falls[ends.index(_AT_ONCE)]
    if is_lopsided := gap["low"] > 0 and gap["mean"] >= _LOPSIDED:
        finding += (
            f" They rise faster than they fall: by the next period, {percent(up['mean'])} of a rise is passed on, "
            f"and {percent(down['mean'])} of a fall."
        )
    figures |= {"first_of_a_rise": up, "first_of_a_fall": down}
    return PassThrough(Screen(is_marked or is_lopsided, finding, figures), ends, rises, falls)


def _lagged(changes: Array, ends: list[int]) -> Array:
    """A column for each run of lags, with the sum of the changes in it. It begins where all lags are known."""
    sums, periods = np.append(0, np.cumsum(changes)), np.arange(ends[-1], len(changes) + 1)
    return np.column_stack(
        [sums[periods - first] - sums[periods - end] for first, end in itertools.pairwise([0, *ends])]
    )


class _Fit(NamedTuple):
    """Least squares with a constant, and errors that allow for unequal variances (MacKinnon and White's HC3)."""

    coefficients: Array
    covariance: Array
    freedom: int  # 0 if the regressors can't be told apart.

    @classmethod
    def of(cls, regressors: Array, outcomes: Array) -> "_Fit":
        size, width = regressors.shape
        if size <= width + 1:
            return cls(np.zeros(width), np.zeros((width, width)), 0)
        regressors, outcomes = regressors - regressors.mean(axis=0), outcomes - outcomes.mean()
        moments = regressors.T @ regressors
        if np.linalg.matrix_rank(moments, rtol=1e-10) < width:
            return cls(np.zeros(width), moments, 0)
        weights = regressors @ np.linalg.inv(moments)
        coefficients = weights.T @ outcomes
        leverage = (weights * regressors).sum(axis=1) + 1 / size
        influence = weights * ((outcomes - regressors @ coefficients) / np.maximum(1 - leverage, 0.01))[:, None]
        return cls(coefficients, influence.T @ influence, size - width - 1)

    def estimate(self, weights: Array) -> Estimate | None:
        """Of a weighted sum of the coefficients."""
        if not self.freedom:
            return None
        mean, error = float(weights @ self.coefficients), math.sqrt(max(weights @ self.covariance @ weights, 0))
        margin = error * float(scipy.special.stdtrit(self.freedom, 1 - ALPHA / 2))
        return Estimate(mean=mean, low=mean - margin, high=mean + margin)
