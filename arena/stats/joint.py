"""Intervals for any function of many means, from draws of what those could all be at once.

Each mean is drawn so that 95% of its draws lie in its own interval. The part of that which is spread comes from a
multiplier bootstrap over deals, so means of the same deals move together. The part that allows for unseen outcomes is
as large at once for all means that share a source of luck. Voids are no matter of chance, so they are not drawn: each
draw has a lower and an upper version, and the caller fills them in, in several ways.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.stats.estimates import ALPHA, Estimate, critical
from arena.stats.samples import Sample

_EDGE = float(ndtri(1 - ALPHA / 2))


class Drawn(NamedTuple):
    """By sample and draw: its mean if its voids had ended at their worst, and at their best. The first is as seen."""

    lower: Array
    upper: Array


class JointDraws:
    """Draws of some samples' means. Those of several calls go together, draw by draw."""

    def __init__(self, draws: int, clusters: int, alpha: float = ALPHA) -> None:
        """`alpha` is the level of the samples' own intervals."""
        dice, self._alpha = np.random.default_rng(0), alpha
        self._multipliers = dice.standard_normal((clusters, draws))
        self._sizes: dict[Hashable, Array] = defaultdict(lambda: np.abs(dice.standard_normal(draws)))
        self._signs: dict[Hashable, Array] = defaultdict(lambda: dice.choice([-1, 1], draws))

    def of(self, samples: Sequence[Sample], owners: Sequence[Hashable]) -> Drawn:
        """An outcome that wasn't seen moves all the samples of one owner the same way. Each sample needs a value."""
        lower, upper = np.zeros((2, len(samples), 1 + self._multipliers.shape[1]))
        for row, (sample, owner) in enumerate(zip(samples, owners, strict=True)):
            whole = sample.estimate(self._alpha)
            assert whole is not None
            lower[row] = upper[row] = whole["mean"]
            if whole["low"] == whole["high"]:
                continue
            sources = sample.sources or {row: 1.0}
            unseen = sum(share**0.5 * self._sizes[key] * self._signs[key, owner] for key, share in sources.items())
            unseen /= sum(sources.values()) ** 0.5
            if sample.is_bracketed:
                for drawn, tally in (lower, sample.lower), (upper, sample.upper):
                    drawn[row, 1:] = self._drawn(replace(sample, seen=tally, lower=tally, upper=tally), unseen)
            else:
                lower[row, 1:] = upper[row, 1:] = self._drawn(sample, unseen)
        return Drawn(lower, upper)

    def _drawn(self, sample: Sample, unseen: Array) -> Array:
        """Draws for a sample without voids, given standard ones for what wasn't seen."""
        estimate, (residuals, units) = sample.estimate(self._alpha), sample.residuals()
        assert estimate is not None
        below, above = estimate["mean"] - estimate["low"], estimate["high"] - estimate["mean"]
        standard = unseen
        if (error := float(np.linalg.norm(residuals))) and max(below, above):
            part = min(1.0, critical(units, self._alpha) * error / max(below, above))
            spread = residuals @ self._multipliers[: len(residuals)] / error
            standard = part * spread + (1 - part**2) ** 0.5 * unseen
        return np.asarray(estimate["mean"] + standard / _EDGE * np.where(standard > 0, above, below))


def over_fillings(lower: Array, upper: Array, fillings: int) -> Estimate:
    """A percentile interval that holds under each filling of the voids.

    The first value is that of the data. The others are the least and the most of each draw, a filling at a time.
    """
    mean = float(lower[0])
    if len(lower) == 1:
        return Estimate(mean=mean, low=mean, high=mean)
    low = np.quantile(lower[1:].reshape(fillings, -1), ALPHA / 2, axis=1, method="lower").min()
    high = np.quantile(upper[1:].reshape(fillings, -1), 1 - ALPHA / 2, axis=1, method="higher").max()
    return Estimate(mean=mean, low=min(mean, float(low)), high=max(mean, float(high)))
