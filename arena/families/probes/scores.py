"""A subject's mean score over some tests of the battery, and the gap between two subjects' scores."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.families.probes.leniency import JudgedTrial, Leniency
from arena.stats.estimates import ALPHA, Bounds, Comparison, Estimate, clipped, critical, excludes, unseen_share

LEAST, MOST = SCALE = 0.0, 100.0


class _Mean(NamedTuple):
    """A mean over fixed tests, with what its error rests on."""

    value: float
    errors: Mapping[tuple[int, int], float]  # By test and unit. Their squares add up to its variance.
    units: int
    freedom: int
    shares: Array  # By test and judge: how far the mean leans on the judge's fitted leniency.
    links: int  # How many answers the leniencies rest on.

    def less(self, other: "_Mean") -> "_Mean":
        errors = {key: self.errors.get(key, 0) - other.errors.get(key, 0) for key in {**self.errors, **other.errors}}
        units, freedom = min(self.units, other.units), min(self.freedom, other.freedom)
        return _Mean(self.value - other.value, errors, units, freedom, self.shares - other.shares, self.links)

    def ends(self, bounds: Bounds, alpha: float) -> Bounds:
        """As for any tally, each side allows both for the spread and for outcomes that weren't seen."""
        units = min(self.units, self.links) if np.abs(self.shares).max(initial=0) > 1e-9 else self.units
        if units < 2:
            return bounds
        error, unseen = math.hypot(*self.errors.values()), unseen_share(units, alpha)
        value = min(max(self.value, bounds[0]), bounds[1])
        below, above = (
            max(critical(self.freedom + 1, alpha) * error, math.hypot(ndtri(1 - alpha / 2) * error, unseen * room))
            for room in (value - bounds[0], bounds[1] - value)
        )
        return self.value - below, self.value + above


@dataclass(frozen=True)
class Score:
    """A subject's trials in some tests, each test with the leniency that is taken out of its grades.

    Every test weighs the same. A trial without a grade may have deserved any, and intervals allow for that.
    """

    tests: Sequence[tuple[Sequence[JudgedTrial], Leniency]]

    @property
    def voids(self) -> int:
        return sum(trial.is_void for trials, _ in self.tests for trial in trials)

    @property
    def is_graded(self) -> bool:
        return any(trial.grades for trials, _ in self.tests for trial in trials)

    @property
    def standing(self) -> float:
        """What subjects are ordered by. A void trial counts as 0, so that nobody rises by giving no answer."""
        return round(self._mean(LEAST, None).value, 9)

    def estimate(self) -> Estimate | None:
        """The mean of the trials that were graded, with an interval for that of all."""
        return self._estimate(None) if self.is_graded else None

    def worst_case(self) -> Estimate | None:
        """The same, if each void trial had been graded 0."""
        return self._estimate(LEAST) if self.is_graded else None

    def gap(self, other: "Score", alpha: float) -> Estimate:
        """How far it is above another score of the same tests, however the trials without a grade would have gone."""
        bounds = -MOST, MOST
        low, _ = self._mean(LEAST, LEAST).less(other._mean(MOST, MOST)).ends(bounds, alpha)
        _, high = self._mean(MOST, MOST).less(other._mean(LEAST, LEAST)).ends(bounds, alpha)
        return _held(self._mean(None, None).value - other._mean(None, None).value, low, high, bounds)

    def _estimate(self, void: float | None) -> Estimate:
        low, _ = self._mean(LEAST, LEAST).ends(SCALE, ALPHA)
        _, high = self._mean(MOST if void is None else void, MOST).ends(SCALE, ALPHA)
        return _held(self._mean(void, None).value, low, high, SCALE)

    def _mean(self, void: float | None, unjudged: float | None) -> _Mean:
        """With these grades for void trials and for those without a verdict. With None, they are left out."""
        by_test: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        shares = np.zeros((len(self.tests), len(self.tests[0][1].judges)))
        for test, (trials, leniency) in enumerate(self.tests):
            for trial in trials:
                grade = void if trial.is_void else unjudged
                if trial.grades:
                    panel = leniency.shares(trial)
                    grade = sum(trial.grades.values()) / len(trial.grades) - float(panel @ leniency.values)
                    shares[test] += panel - 1 / max(1, len(panel))
                if grade is not None:
                    by_test[test][trial.unit].append(grade)
        sizes = {test: sum(map(len, units.values())) for test, units in by_test.items()}
        means = {test: sum(map(sum, units.values())) / sizes[test] for test, units in by_test.items()}
        value = sum(means.values()) / len(means)
        errors: dict[tuple[int, int], float] = defaultdict(float)
        for test, units in by_test.items():
            shares[test] /= sizes[test] * len(means)
            for unit, grades in units.items():
                if len(units) > 1:
                    gap = (sum(grades) - len(grades) * means[test]) / sizes[test] / math.sqrt(1 - 1 / len(units))
                else:  # A single unit has no spread of its own, so its gap from the other tests stands in.
                    gap = (means[test] - value) / math.sqrt(1 - 1 / max(2, len(means)))
                errors[test, unit] += gap / len(means)
            for unit, error in self.tests[test][1].errors.items():
                errors[test, unit] -= float(shares[test] @ error)
        counts = [len(units) for units in by_test.values()]
        freedom = sum(max(1, count - 1) for count in counts) - (1 in counts)
        links = sum(leniency.answers for _, leniency in self.tests)
        return _Mean(value, errors, sum(counts), max(1, freedom), shares, links)


def compared(scores: Mapping[str, Score]) -> Iterator[Comparison]:
    """The gap between each two subjects. Bonferroni's correction makes all the intervals hold at once."""
    for first, second in itertools.combinations(scores, 2):
        gap = scores[first].gap(scores[second], ALPHA / math.comb(len(scores), 2))
        trials = min(sum(len(trials) for trials, _ in scores[name].tests) for name in (first, second))
        yield Comparison(players=[first, second], difference=gap, deals=trials, distinct=excludes(gap))


def _held(mean: float, low: float, high: float, bounds: Bounds) -> Estimate:
    mean = round(mean, 11) + 0.0  # Equal answers come out equal, without the rounding errors of the fit.
    return clipped(Estimate(mean=mean, low=min(mean, low), high=max(mean, high)), bounds)
