"""Means with 95% intervals, clustered by deal."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, NotRequired, Self, TypedDict

import numpy as np
from scipy.special import stdtrit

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

    Runs of independent deals are independent too, so intervals stay valid while memory stays flat. Where each deal
    builds on the last, in chains of `chain` deals, no cluster straddles two chains.
    """

    deals: int
    chain: int = 1

    @functools.cached_property
    def size(self) -> int:
        return 1 if self.deals <= MAX_CLUSTERS else self.chain * math.ceil(self.deals / self.chain / MAX_CLUSTERS)

    @functools.cached_property
    def count(self) -> int:
        return math.ceil(self.deals / self.size)

    def sum(self, deals: Array, values: Array | None = None) -> Array:
        return np.bincount(deals // self.size, values, self.count)

    def by_chain(self, sums: Array) -> Array:
        """Rows by cluster, added up so that each holds whole chains."""
        if self.size >= self.chain:
            return sums
        return np.asarray(np.add.reduceat(sums, np.arange(0, len(sums), self.chain)))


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
    def of_sums(cls, clusters: Clusters, sums: Array, weights: Array) -> Self:
        tally = cls(clusters)
        tally.sums, tally.weights = tally.sums + sums, tally.weights + weights
        return tally

    @classmethod
    def of_means(cls, clusters: Clusters, means: Array) -> Self:
        """A tally with one value for each cluster."""
        return cls(clusters).add(np.arange(clusters.count) * clusters.size, means)

    @property
    def means(self) -> Array:
        """The mean in each cluster, with NaN where there is no value."""
        return np.divide(self.sums, self.weights, out=np.full_like(self.sums, np.nan), where=self.weights > 0)

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.weights.sum())

    def estimate(
        self,
        bounds: Bounds,
        alpha: float = ALPHA,
        open_ended: bool = False,
        draws_per_deal: float = 1.0,
        strata: int = 1,
        unplayed: float = 0.0,
    ) -> Estimate | None:
        """The plain mean, within an interval that allows both for the spread and for outcomes that weren't seen.

        A t interval is too short when an outcome is rare, and has no width when there is no spread. So each side also
        allows for a share of the deals, `unseen_share`, going as far as that side's bound. With `open_ended` the bounds
        are only the usual range, and the interval may pass them. `draws_per_deal` is how many independent draws of
        luck a deal's mean rests on, and `strata` after how many deals the presentations repeat. The share of those that
        is `unplayed` may lie anywhere within the bounds.
        """
        sums, weights = self.clusters.by_chain(self.sums), self.clusters.by_chain(self.weights)
        sums, weights = sums[weights > 0], weights[weights > 0]
        count = len(sums)
        if not count:
            return None
        mean, means = self.mean, sums / weights
        if open_ended:
            reach = (bounds[1] - bounds[0]) or abs(mean) or 1.0  # The first of these that isn't 0.
            bounds = min(bounds[0], mean - reach / 2), max(bounds[1], mean + reach / 2)
        least, most = min(bounds[0], means.min()), max(bounds[1], means.max())
        if math.isclose(least, most, rel_tol=1e-9):
            return certain(mean)
        if count == 1:
            return within((least, most), mean, least, most)
        residuals, units = self.residuals(strata)
        by_spread = critical(units, alpha) * math.sqrt(residuals @ residuals)
        chains = count * max(1, self.clusters.size // self.clusters.chain)
        unseen = unseen_share(min(chains * draws_per_deal, weights.sum()), alpha)
        below, above = math.hypot(by_spread, unseen * (mean - least)), math.hypot(by_spread, unseen * (most - mean))
        if not open_ended:
            # By Markov's inequality, what was seen can't be many times as far from a bound as the truth.
            below, above = min(below, (1 - alpha / 2) * (mean - least)), min(above, (1 - alpha / 2) * (most - mean))
        below += unplayed * max(0.0, mean - least - below)
        above += unplayed * max(0.0, most - mean - above)
        return Estimate(mean=mean, low=float(mean - below), high=float(mean + above))

    def residuals(self, strata: int = 1) -> tuple[Array, int]:
        """Each chain's part in the error of the mean, and how many units Student's t has.

        Their squares add up to the variance of the mean. Strata are fixed, so the gaps between them add nothing.
        """
        sums, weights = self.clusters.by_chain(self.sums), self.clusters.by_chain(self.weights)
        residuals, places = np.zeros(len(sums)), np.flatnonzero(weights > 0)
        if len(places) < 2:
            return residuals, len(places)
        period = strata // math.gcd(strata, max(self.clusters.size, self.clusters.chain))
        is_stratified = 1 < period <= len(places) / 2 and np.bincount(places % period, minlength=period).min() > 1
        sums, weights, groups = sums[places], weights[places], places % (period if is_stratified else 1)
        sizes, means = np.bincount(groups), np.bincount(groups, sums) / np.bincount(groups, weights)
        residuals[places] = np.sqrt(sizes / (sizes - 1))[groups] * (sums - means[groups] * weights) / weights.sum()
        return residuals, len(places) - len(sizes) + 1


class Scale(NamedTuple):
    """The range of a measure. An end may be infinite, and an `open_ended` range is only the usual one."""

    low: float
    high: float
    open_ended: bool = False

    @property
    def bounds(self) -> Bounds:
        return self.low, self.high

    def estimate(
        self, tally: Tally, alpha: float = ALPHA, draws_per_deal: float = 1.0, strata: int = 1, unplayed: float = 0.0
    ) -> Estimate | None:
        """Without two ends, deals that were not seen are taken to lie as far away as the size of those that were."""
        if math.isfinite(self.high - self.low) or not tally.weights.any():
            return tally.estimate(self.bounds, alpha, self.open_ended, draws_per_deal, strata, unplayed)
        seen = tally.means[tally.weights > 0]
        reach = float(np.abs(seen).max()) or 1.0
        usual = max(self.low, seen.min() - reach), min(self.high, seen.max() + reach)
        estimate = tally.estimate(usual, alpha, True, draws_per_deal, strata, unplayed)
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
        by_chain = self._moments[0].clusters.by_chain
        n = by_chain(self._moments[0].weights)
        x, y, xx, xy = (by_chain(moment.sums) for moment in self._moments)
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


def paired_gaps(first: Tally, second: Tally) -> Tally:
    """One mean less another, in each cluster that has both."""
    return Tally.of_means(first.clusters, first.means - second.means)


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


def unseen_share(draws: float, alpha: float = ALPHA) -> float:
    """How common an outcome can be that so many draws would still all miss, with probability alpha. About 3 / draws."""
    return float(1 - alpha ** (1 / draws))


def certain(value: float) -> Estimate:
    """A figure that no luck bears on."""
    return Estimate(mean=float(value), low=float(value), high=float(value))


def is_certain(estimate: Estimate) -> bool:
    return estimate["low"] == estimate["high"]


def within(bounds: Bounds, mean: float, low: float, high: float) -> Estimate:
    """An estimate whose interval is cut to the bounds, and still holds its mean."""
    low, high = min(mean, max(low, bounds[0])), max(mean, min(high, bounds[1]))
    return Estimate(mean=float(mean), low=float(low), high=float(high))


def clipped(estimate: Estimate, bounds: Bounds) -> Estimate:
    """An estimate of something that lies within these bounds, though the values that went into it need not."""
    mean, low, high = np.clip([estimate["mean"], estimate["low"], estimate["high"]], *bounds).tolist()
    return Estimate(mean=mean, low=low, high=high)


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
