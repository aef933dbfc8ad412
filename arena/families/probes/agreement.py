"""How far the battery's judges agree."""

import itertools
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.games.conversations.battery import BEST
from arena.stats.agreement import weighted_alpha
from arena.stats.estimates import ALPHA, SHARE, Clusters, Estimate, Tally, within

_RESAMPLES = 1000


class Agreement(TypedDict):
    verdicts: int
    missing: int
    answers: int  # Those with two verdicts or more.
    exact: Estimate | None
    within_one: Estimate | None
    alpha: Estimate | None


def krippendorff_alpha(answers: Sequence[Sequence[float]], weights: Array) -> Array:
    """Krippendorff's alpha with the interval metric, for each row of `weights`, which says how often each answer
    counts. It is NaN if no grades differ.
    """
    values = np.unique(np.concatenate(answers))
    counts = np.array([np.equal.outer(grades, values).sum(axis=0) for grades in answers], float)
    return weighted_alpha(counts, np.subtract.outer(values, values) ** 2, weights)


def agreement(verdicts: Sequence[Sequence[int | None]]) -> Agreement:
    """How far the judges agree, over all pairs of judges of one answer. The answer is the independent unit."""
    read = [[grade for grade in grades if grade is not None] for grades in verdicts]
    answers, count = [grades for grades in read if len(grades) > 1], sum(map(len, read))
    exact = within_one = alpha = None
    if answers:
        pairs = [
            (number, abs(a - b)) for number, grades in enumerate(answers) for a, b in itertools.combinations(grades, 2)
        ]
        numbers, gaps = np.array(pairs).T
        exact, within_one = (
            SHARE.estimate(Tally(Clusters(len(answers))).add(numbers, 1.0 * (gaps <= most))) for most in (0, 1)
        )
        alpha = _alpha(answers)
    missing = sum(map(len, verdicts)) - count
    return Agreement(
        verdicts=count, missing=missing, answers=len(answers), exact=exact, within_one=within_one, alpha=alpha
    )


def _alpha(answers: Sequence[Sequence[int]]) -> Estimate | None:
    """Alpha, with a Bayesian bootstrap over answers. As in Clopper and Pearson's interval, each end allows for one more
    answer of the kind that would move it most: one on which judges differ wholly, or agree on an unusual grade.
    """
    (mean,) = krippendorff_alpha(answers, np.ones((1, len(answers))))
    if np.isnan(mean):
        return None
    weights = np.random.default_rng(0).dirichlet(np.ones(len(answers) + 1), _RESAMPLES) * (len(answers) + 1)
    unusual = 0 if np.concatenate(answers).mean() > BEST / 2 else BEST
    low = np.nanquantile(krippendorff_alpha([*answers, [0, BEST]], weights), ALPHA / 2)
    high = np.nanquantile(krippendorff_alpha([*answers, [unusual, unusual]], weights), 1 - ALPHA / 2)
    return within((-1, 1), mean, low, high)
