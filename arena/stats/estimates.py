"""Means with 95% intervals, clustered by deal."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NotRequired, Self, TypedDict

import numpy as np
from scipy.special import ndtri, stdtrit

from arena.common.arrays import Array

ALPHA = 0.05
MAX_CLUSTERS = 1000

Bounds = tuple[float, float]


class Estimate(TypedDict):
    """A mean, with the ends of its confidence interval."""

    mean: float
    low: float
    high: float


Estimates = dict[str, Estimate | None]  # By measure.


class Comparison(TypedDict):
    """How much more the first of two players earns."""

    players: list[str]
    difference: Estimate | None
    deals: int  # In how many it is paired.
    distinct: bool
    settled: NotRequired[bool]  # Only where play stops by precision.


@dataclass(frozen=True)
class Clusters:
    """The independent units of a condition: its deals, or, past 1,000, runs of consecutive deals.

    Runs of independent deals are independent too, so intervals stay valid while memory stays flat.
    """

    deals: int

    @functools.cached_property
    def size(self) -> int:
        return math.ceil(self.deals / MAX_CLUSTERS)

    @functools.cached_property
    def count(self) -> int:
        return math.ceil(self.deals / self.size)

    def sum(self, deals: Array, values: Array | None = None) -> Array:
        return np.bincount(deals // self.size, values, self.count)


class Tally:
    """The sum of a measure, and how many values went into it, for each cluster."""

    def __init__(self, clusters: Clusters) -> None:
        self.clusters = clusters
        self.sums = np.zeros(clusters.count)
        self.weights = np.zeros(clusters.count)

    def add(self, deals: Array, values: Array) -> Self:
        """Add each value to the cluster of its deal. NaN marks a value that is missing."""
        known = ~np.isnan(values)
        self.sums += self.clusters.sum(deals[known], values[known])
        self.weights += self.clusters.sum(deals[known])
        return self

    @classmethod
    def pooled(cls, clusters: Clusters, tallies: Iterable["Tally"]) -> Self:
        total = cls(clusters)
        for tally in tallies:
            total.sums += tally.sums
            total.weights += tally.weights
        return total

    @classmethod
    def of_means(cls, clusters: Clusters, means: Array) -> Self:
        """A tally with one value for each cluster."""
        return cls(clusters).add(np.arange(clusters.count) * clusters.size, means)

    @property
    def means(self) -> Array:
        """The mean in each cluster, with NaN where there is no value."""
        return np.divide(self.sums, self.weights, out=np.full_like(self.sums, np.nan), where=self.weights > 0)

    def estimate(self, bounds: Bounds, alpha: float = ALPHA, open_ended: bool = False) -> Estimate | None:
        """The plain mean, within the wider on each side of a clustered t interval and an allowance for luck.

        A t interval is too short when an outcome is rare, and has no width when there is no spread. The
        allowance is Wilson's: with n deals, a share z^2 / (n + z^2) of them might have gone otherwise, as far
        as the furthest deal seen, or as far as the bounds if most were alike. With `open_ended` the bounds are
        only the usual range, and the interval may pass them.
        """
        seen = self.weights > 0
        sums, weights = self.sums[seen], self.weights[seen]
        count = int(seen.sum())
        if not count:
            return None
        mean = float(sums.sum() / weights.sum())
        if open_ended:
            reach = (bounds[1] - bounds[0]) or abs(mean) or 1.0  # The first of these that isn't 0.
            bounds = min(bounds[0], mean - reach / 2), max(bounds[1], mean + reach / 2)
            limits = -math.inf, math.inf
        else:
            limits = bounds
        if count == 1:
            return within(limits, mean, *bounds)
        error = math.sqrt(count / (count - 1) * ((sums - mean * weights) ** 2).sum()) / weights.sum()
        half = critical(count, alpha) * error
        means = sums / weights
        least, most = means.min(), means.max()
        alike = max(0.01 * (most - least), 1e-12 * max(abs(least), abs(most), bounds[1] - bounds[0]))
        if np.mean(np.abs(means - np.median(means)) <= alike) > 0.5:
            least, most = min(least, bounds[0]), max(most, bounds[1])
        share = unseen_share(min(count * self.clusters.size, int(weights.sum())), alpha)
        return within(limits, mean, mean - max(half, share * (mean - least)), mean + max(half, share * (most - mean)))


class Scale(NamedTuple):
    """The range of a measure. An end may be infinite, and an `open_ended` range is only the usual one."""

    low: float
    high: float
    open_ended: bool = False

    @property
    def bounds(self) -> Bounds:
        return self.low, self.high

    def estimate(self, tally: Tally) -> Estimate | None:
        """Without two ends, deals that were not seen are taken to lie as far away as the size of those that were."""
        if math.isfinite(self.high - self.low) or not tally.weights.any():
            return tally.estimate(self.bounds, open_ended=self.open_ended)
        seen = tally.means[tally.weights > 0]
        reach = float(np.abs(seen).max()) or 1.0
        estimate = tally.estimate((seen.min() - reach, seen.max() + reach), open_ended=True)
        return within(self.bounds, **estimate) if estimate else None


SHARE = Scale(0.0, 1.0)


class Slope:
    """The least-squares slope through points, with a cluster-robust t interval."""

    def __init__(self, clusters: Clusters) -> None:
        self._moments = [Tally(clusters) for _ in range(4)]

    def add(self, deals: Array, points: Array) -> None:
        x, y = points.T
        for tally, values in zip(self._moments, (x, y, x * x, x * y), strict=True):
            tally.add(deals, values)

    def estimate(self) -> Estimate | None:
        """The slope and its interval. None unless several clusters differ in x."""
        n = self._moments[0].weights
        x, y, xx, xy = (moment.sums for moment in self._moments)
        if (count := int((n > 0).sum())) < 4:
            return None
        mean_x, mean_y = x.sum() / n.sum(), y.sum() / n.sum()
        squares = xx - 2 * mean_x * x + n * mean_x * mean_x
        products = xy - mean_x * y - mean_y * x + n * mean_x * mean_y
        if (spread := squares.sum()) < 1e-12 or squares.max() > 0.99 * spread:
            return None
        slope = float(products.sum() / spread)
        # Each residual is divided by one less its leverage, which keeps small samples honest.
        residuals = (products - slope * squares) / np.maximum(1 - squares / spread - n / n.sum(), 0.01)
        half = critical(count - 1) * math.sqrt((residuals**2).sum()) / spread
        return Estimate(mean=slope, low=slope - half, high=slope + half)


def mean_of_means(tallies: Sequence[Tally], bounds: Bounds, alpha: float = ALPHA) -> Estimate | None:
    """The mean of measures on the same deals, each weighing the same however many of its values are missing."""
    if not all(tally.weights.any() for tally in tallies):
        return None
    means = [tally.sums.sum() / tally.weights.sum() for tally in tallies]
    count = max(tally.clusters.count for tally in tallies)
    influence, seen = np.zeros(count), np.zeros(count, bool)
    for tally, mean in zip(tallies, means, strict=True):
        influence[: len(tally.sums)] += (tally.sums - mean * tally.weights) / tally.weights.sum()
        seen[: len(tally.sums)] |= tally.weights > 0
    values = np.where(seen, (sum(means) + seen.sum() * influence) / len(tallies), np.nan)
    return Tally(Clusters(count)).add(np.arange(count), values).estimate(bounds, alpha)


def mean_of_strata(tallies: Sequence[Tally], bounds: Bounds) -> Estimate | None:
    """The mean of measures that share no luck, each weighing the same. Each cluster of each is a unit of its own."""
    strata = [tally.means[~np.isnan(tally.means)] for tally in tallies]
    mean = np.mean([means.mean() for means in strata])
    units = sum(map(len, strata))
    # A stratum of one has no spread of its own, so its gap from the others stands in.
    gaps = [
        (means - means.mean()) / math.sqrt(len(means) * (len(means) - 1)) if len(means) > 1 else means - mean
        for means in strata
    ]
    values = np.concatenate(gaps) * units / len(strata)
    return Tally(Clusters(units)).add(np.arange(units), mean + values - values.mean()).estimate(bounds)


def paired_gaps(first: Tally, second: Tally) -> Tally:
    """One mean less another, in each cluster that has both."""
    return Tally.of_means(first.clusters, first.means - second.means)


def unpaired_difference(first: Tally, second: Tally, bounds: Bounds, alpha: float) -> Estimate | None:
    """The gap between two means from different deals, or partly the same, as when two players met each other.

    It joins their own intervals, allowing for their correlation (Zou and Donner, 2008).
    """
    a, b = first.estimate(bounds, alpha), second.estimate(bounds, alpha)
    if a is None or b is None:
        return None
    x, y = first.sums - a["mean"] * first.weights, second.sums - b["mean"] * second.weights
    correlation = x @ y / math.sqrt((x @ x) * (y @ y)) if x.any() and y.any() else 0.0

    def joined(p: float, q: float) -> float:
        return math.sqrt(max(0.0, p * p + q * q - 2 * correlation * p * q))

    gap = a["mean"] - b["mean"]
    below = joined(a["mean"] - a["low"], b["high"] - b["mean"])
    above = joined(a["high"] - a["mean"], b["mean"] - b["low"])
    return within(difference_bounds(bounds), gap, gap - below, gap + above)


def design_effect(counts: Iterable[Array]) -> float:
    """Kish's design effect: how many moves tell as much as one independent one. Counts are by cluster and move."""
    effect = 1.0
    for moves in counts:
        shares = moves.sum(axis=0) / max(moves.sum(), 1)
        if (independent := moves.sum() * (shares * (1 - shares)).sum()) > 0:
            effect = max(effect, ((moves - moves.sum(axis=1, keepdims=True) * shares) ** 2).sum() / independent)
    return effect


def critical(clusters: int, alpha: float = ALPHA) -> float:
    """The two-sided critical value of Student's t, for so many clusters."""
    return float(stdtrit(clusters - 1, 1 - alpha / 2))


def unseen_share(deals: int, alpha: float = ALPHA) -> float:
    """Wilson's bound on the share of deals that may go in a way that none of these went."""
    z = float(ndtri(1 - alpha / 2))
    return z * z / (deals + z * z)


def within(bounds: Bounds, mean: float, low: float, high: float) -> Estimate:
    """An estimate whose interval is cut to the bounds, and still holds its mean."""
    low, high = min(mean, max(low, bounds[0])), max(mean, min(high, bounds[1]))
    return Estimate(mean=float(mean), low=float(low), high=float(high))


def normal_interval(mean: float, error: float) -> Estimate:
    half = float(ndtri(1 - ALPHA / 2) * error)
    return Estimate(mean=float(mean), low=float(mean) - half, high=float(mean) + half)


def of_draws(values: Array, alpha: float = ALPHA) -> Estimate:
    """A percentile interval. The first value is that of the data, and the others are those of resamples."""
    low, high = np.quantile(values, [alpha / 2, 1 - alpha / 2]).tolist()
    return Estimate(mean=float(values[0]), low=min(low, float(values[0])), high=max(high, float(values[0])))


def negated(estimate: Estimate) -> Estimate:
    return Estimate(mean=0.0 - estimate["mean"], low=-estimate["high"], high=-estimate["low"])


def difference_bounds(bounds: Bounds) -> Bounds:
    return bounds[0] - bounds[1], bounds[1] - bounds[0]


def excludes(estimate: Estimate | None, value: float = 0.0) -> bool:
    return estimate is not None and not estimate["low"] <= value <= estimate["high"]
