"""A measure over deals, with all that its interval rests on: its range, its luck, and the matches that are missing."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from arena.common.arrays import Array
from arena.stats.estimates import ALPHA, Bounds, Clusters, Estimate, Scale, Tally, certain, paired_gaps

_ROUNDING = 1e-11


@dataclass(frozen=True)
class Sample:
    """The values of a measure in some matches. Samples of the same deals can be pooled, averaged and subtracted.

    Voids are not missing at random, so the interval reaches from the low end of `lower` to the high end of `upper`
    (Manski, 1990). It then holds the truth however the void matches would have ended.
    """

    seen: Tally  # Of the matches that have a value.
    lower: Tally  # Those, and each void match at the least that it could still have come to.
    upper: Tally
    scale: Scale  # What a deal's mean can be. It has no width if the measure is certain.
    # By independent source of luck: the share of the scale that one draw of it can move a deal's mean by. Without
    # any, a deal is one draw.
    sources: Mapping[Hashable, float] = field(default_factory=dict)
    choices: int = 1  # If `lower` is the highest of several candidates, how many. Its level is divided among them.
    is_chained: bool = True  # Whether the chains of its clusters bear on it, if they have any.
    strata: int = 1  # After how many deals the presentations repeat, if they are to be taken as fixed.
    unplayed: float = 0.0  # The share of the label orders that bear on it, and that none of its deals had.
    # A gap or a mean of several measures has one value for each cluster. This is how many independent draws a deal
    # of it stands for, and 0 for any other sample.
    joined_draws: float = 0.0

    @classmethod
    def of(cls, tally: Tally, scale: Scale) -> "Sample":
        """A sample without voids."""
        return cls(tally, tally, tally, scale)

    @classmethod
    def constant(cls, value: float, like: Tally) -> "Sample":
        """A value that is certain, in as many matches as a tally has."""
        tally = Tally.of_sums(like.clusters, value * like.weights, like.weights)
        return cls(tally, tally, tally, Scale(value, value), is_chained=False)

    @classmethod
    def pooled(cls, clusters: Clusters, samples: Sequence["Sample"]) -> "Sample":
        """All the values together, each weighing the same."""
        sizes = [sample.size for sample in samples]
        samples, total = [*itertools.compress(samples, sizes)], sum(sizes)
        seen = Tally.pooled(clusters, (sample.seen for sample in samples))
        lower = upper = seen
        if any(sample.is_bracketed for sample in samples):
            lower = Tally.pooled(clusters, (sample.lower for sample in samples))
            upper = Tally.pooled(clusters, (sample.upper for sample in samples))
        return cls(seen, lower, upper, *_weighted(samples, [size / total for size in sizes if size]))

    @classmethod
    def pooled_as_planned(cls, clusters: Clusters, samples: Sequence["Sample"]) -> "Sample":
        """Like `pooled`, but in the mean a part weighs as much as if none of its matches were void.

        Otherwise an opponent whose matches are often void would count for less than the others.
        """
        pooled = cls.pooled(clusters, samples)
        if not pooled.missing.any() or not (seen := [sample for sample in samples if sample.seen.weights.any()]):
            return pooled
        mean = np.average([sample.seen.mean for sample in seen], weights=[sample.size for sample in seen])
        sums = pooled.seen.sums + (mean - pooled.seen.mean) * pooled.seen.weights
        return replace(pooled, seen=Tally.of_sums(clusters, sums, pooled.seen.weights))

    @classmethod
    def mean_of(cls, samples: Sequence["Sample"]) -> "Sample":
        """The mean of measures on the same deals, each weighing the same however many values it has."""
        seen = lower = upper = _mean_of([sample.seen for sample in samples])
        if any(sample.is_bracketed for sample in samples):
            lower, upper = (
                _mean_of([sample.lower for sample in samples]),
                _mean_of([sample.upper for sample in samples]),
            )
        return cls(seen, lower, upper, *_weighted(samples, [1 / len(samples)] * len(samples)), _fewest_draws(samples))

    def __sub__(self, other: "Sample") -> "Sample":
        """The gap between two measures, deal by deal."""
        seen = lower = upper = paired_gaps(self.seen, other.seen)
        ends = [*self.scale.bounds, *other.scale.bounds]
        if math.isclose(min(ends), max(ends), rel_tol=1e-8) and not (self.is_bracketed or other.is_bracketed):
            return Sample.constant(0.0, seen)  # Both are certain, and differ only by a solver's rounding.
        if self.is_bracketed or other.is_bracketed:
            lower, upper = paired_gaps(self.lower, other.upper), paired_gaps(self.upper, other.lower)
            if self.seen.weights.any() and other.seen.weights.any():  # The two may have finished no deal in common.
                seen = Tally.of_sums(lower.clusters, (self.seen.mean - other.seen.mean) * lower.weights, lower.weights)
        return Sample(seen, lower, upper, *_weighted([self, other], [1.0, -1.0]), _fewest_draws([self, other]))

    def rescaled(self, zero: float, unit: float) -> "Sample":
        """The same on a scale on which `zero` is 0, and `zero + unit` is 1. The unit is positive."""

        def moved(tally: Tally) -> Tally:
            return Tally.of_sums(tally.clusters, (tally.sums - zero * tally.weights) / unit, tally.weights)

        scale = self.scale._replace(low=(self.scale.low - zero) / unit, high=(self.scale.high - zero) / unit)
        seen = moved(self.seen)
        lower, upper = (moved(self.lower), moved(self.upper)) if self.is_bracketed else (seen, seen)
        return replace(self, seen=seen, lower=lower, upper=upper, scale=scale)

    def short_of(self, target: float) -> "Sample":
        """By how much each value that was seen falls short of a target."""
        gaps = Tally.of_sums(self.seen.clusters, target * self.seen.weights - self.seen.sums, self.seen.weights)
        return Sample(gaps, gaps, gaps, Scale(target - self.scale.high, target - self.scale.low), strata=self.strata)

    def extreme(self, side: int) -> Tally:
        """Its values if its void matches and unplayed label orders went at their worst (side -1) or their best (1)."""
        tally, bound = (self.lower, self.scale.low) if side < 0 else (self.upper, self.scale.high)
        if not self.unplayed or math.isinf(bound):
            return tally
        sums = (1 - self.unplayed) * tally.sums + self.unplayed * bound * tally.weights
        return Tally.of_sums(tally.clusters, sums, tally.weights)

    def with_luck_of(self, other: "Sample") -> "Sample":
        """The same with what is known of the luck of another measure of the same matches."""
        return replace(self, sources=other.sources, unplayed=other.unplayed)

    def with_missing(self, counts: Array, bounds: Bounds | None = None) -> "Sample":
        """The same with so many more matches in each cluster, anywhere within two finite bounds, or the scale's."""
        bounds = bounds or self.scale.bounds
        if not counts.any() or not math.isfinite(bounds[1] - bounds[0]):
            return self
        clusters = self.seen.clusters
        lower, upper = (
            Tally.pooled(clusters, [tally, Tally.of_sums(clusters, end * counts, counts)])
            for tally, end in zip((self.lower, self.upper), bounds, strict=True)
        )
        return replace(self, lower=lower, upper=upper)

    @property
    def size(self) -> float:
        """How many values it has, with those that are void."""
        return float(self.lower.weights.sum())

    @property
    def missing(self) -> Array:
        """How many of its matches are void, in each cluster."""
        return np.asarray(self.lower.weights - self.seen.weights)

    @property
    def deals(self) -> int:
        """How many deals it rests on."""
        clusters = self.lower.clusters
        return min(clusters.deals, int((self.lower.weights > 0).sum()) * clusters.size)

    @property
    def draws(self) -> float:
        """How many independent draws of luck a deal's mean rests on."""
        return self.joined_draws or 1 / max(self.sources.values(), default=1.0)

    @property
    def is_bracketed(self) -> bool:
        """Whether the two ends of its interval rest on different values, as when a match is void."""
        return self.lower is not self.upper

    def estimate(self, alpha: float = ALPHA) -> Estimate | None:
        """The mean of the values that were seen, with an interval for that of all the matches."""
        if not self.seen.weights.any():
            return None
        if (balanced := self._balanced()) is not self:
            return balanced.estimate(alpha)
        mean = self.seen.mean
        if math.isclose(self.scale.low, self.scale.high, rel_tol=1e-12) and not self.is_bracketed:
            # Without the rounding errors of a long sum, which are all that is left where its terms cancel.
            return certain(float(f"{mean:.11g}") if abs(mean) > _ROUNDING else 0.0)
        design = self.draws, self.strata, self.unplayed
        lower = self.scale.estimate(self._as_drawn(self.lower), alpha / self.choices, *design)
        upper = lower
        if self.is_bracketed or self.choices > 1:
            upper = self.scale.estimate(self._as_drawn(self.upper), alpha, *design)
        if lower is None or upper is None:
            return None
        return Estimate(mean=mean, low=min(mean, lower["low"]), high=max(mean, upper["high"]))

    def residuals(self) -> tuple[Array, int]:
        """Those of its values that were seen, as a tally gives them, but with a chain's spread over its clusters."""
        tally = self._as_drawn(self._balanced().seen)
        residuals, units = tally.residuals(self.strata)
        lengths = tally.clusters.by_chain(np.ones(tally.clusters.count, int))
        return np.repeat(residuals / np.sqrt(lengths), lengths), units

    def _balanced(self) -> "Sample":
        """The same with every stratum weighing alike, if each has been played."""
        clusters = self.lower.clusters
        period = self.strata // math.gcd(self.strata, clusters.size)
        if not 1 < period <= clusters.count:
            return self
        strata = np.arange(clusters.count) % period
        totals = np.bincount(strata, self.lower.weights)
        if not totals.all() or np.allclose(totals, totals.mean()):
            return self
        factors = (totals.mean() / totals)[strata]
        seen, lower, upper = (
            Tally.of_sums(clusters, tally.sums * factors, tally.weights * factors)
            for tally in (self.seen, self.lower, self.upper)
        )
        return replace(self, seen=seen, lower=lower, upper=upper if self.is_bracketed else lower)

    def _as_drawn(self, tally: Tally) -> Tally:
        """A tally of this sample whose chains are its independent units, and whose weights count its values."""
        clusters = tally.clusters
        if self.joined_draws:
            values = self.joined_draws * clusters.size
            tally = Tally.of_sums(clusters, tally.sums * values, tally.weights * values)
        if self.is_chained or clusters.size >= clusters.chain:
            return tally
        return Tally.of_sums(Clusters(clusters.deals), tally.sums, tally.weights)


def unpaired_gap(first: Sample, second: Sample, alpha: float = ALPHA, have_met: bool = False) -> Estimate | None:
    """The gap between two means from different deals, or partly the same, as when two players met each other.

    It joins their own intervals, allowing for their correlation (Zou and Donner, 2008). Where matches are void it
    takes the ends as they are, since those are no matter of chance. So it does for players who have met and whose
    payoffs never varied, since nothing then tells that one's loss wouldn't be the other's gain.
    """
    a, b = first.estimate(alpha), second.estimate(alpha)
    if a is None or b is None:
        return None
    x, y = (tally.sums - tally.mean * tally.weights for tally in (first.seen, second.seen))
    have_varied = min(x @ x, y @ y) > _ROUNDING**2
    correlation = x @ y / math.sqrt((x @ x) * (y @ y)) if have_varied else 0.0
    if first.is_bracketed or second.is_bracketed or (have_met and not have_varied):
        correlation = -1.0

    def joined(p: float, q: float) -> float:
        return math.sqrt(max(0.0, p * p + q * q - 2 * correlation * p * q))

    gap = a["mean"] - b["mean"]
    below = joined(a["mean"] - a["low"], b["high"] - b["mean"])
    above = joined(a["high"] - a["mean"], b["mean"] - b["low"])
    return Estimate(mean=gap, low=gap - below, high=gap + above)


def _weighted(
    samples: Sequence[Sample], weights: Sequence[float]
) -> tuple[Scale, dict[Hashable, float], int, bool, int, float]:
    """The fields of a weighted sum from its scale on."""
    low = high = widths = 0.0
    moved: dict[Hashable, float] = defaultdict(float)
    is_bounded = all(math.isfinite(sample.scale.high - sample.scale.low) for sample in samples)
    for sample, weight in zip(samples, weights, strict=True):
        least, most = sorted([weight * sample.scale.low, weight * sample.scale.high])
        low, high = low + least, high + most
        width = most - least if is_bounded else abs(weight)
        widths += width
        for source, share in (sample.sources or {None: 1.0}).items() if width else ():
            moved[source] += width * share
    open_ended = any(sample.scale.open_ended for sample in samples)
    unknown = moved.pop(None, 0.0)  # That may move with any other.
    sources = {source: (width + unknown) / widths for source, width in moved.items()}
    choices = max((sample.choices for sample in samples), default=1)
    is_chained, strata = any(sample.is_chained for sample in samples), math.lcm(*(sample.strata for sample in samples))
    unplayed = max((sample.unplayed for sample in samples), default=0.0)
    return Scale(low, high, open_ended), sources, choices, is_chained, strata, unplayed


def _fewest_draws(samples: Sequence[Sample]) -> float:
    """The independent draws in a deal of the sample that has the fewest, which are never more than its values.

    A weighted sum that takes this number allows for the unseen outcomes of all its terms at once, so it holds however
    they depend on each other.
    """
    uncertain = [sample for sample in samples if sample.size and sample.scale.low != sample.scale.high]
    draws = (sample.joined_draws or min(sample.draws, sample.size / sample.deals) for sample in uncertain)
    return min(draws, default=1.0)


def _mean_of(tallies: Sequence[Tally]) -> Tally:
    """One value for each cluster, whose mean is the mean of the tallies' means, and whose spread is its error."""
    count = max(tally.clusters.count for tally in tallies)
    clusters = next(tally.clusters for tally in tallies if tally.clusters.count == count)
    if not all(tally.weights.any() for tally in tallies):
        return Tally(clusters)
    influence, is_seen = np.zeros(count), np.zeros(count, bool)
    for tally in tallies:
        influence[: len(tally.sums)] += (tally.sums - tally.mean * tally.weights) / tally.weights.sum()
        is_seen[: len(tally.sums)] |= tally.weights > 0
    total = sum(tally.mean for tally in tallies) + is_seen.sum() * influence
    return Tally.of_means(clusters, np.where(is_seen, total / len(tallies), np.nan))
