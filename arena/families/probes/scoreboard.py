"""The battery's index and dimensions, and how far its judges agree."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.games.conversations.battery import BEST
from arena.stats.estimates import SHARE, Clusters, Estimate, Estimates, Tally, mean_of_strata, within

if TYPE_CHECKING:
    from arena.families.probes.result import ProbeResult

_SCALE = (0, 100)
_RESAMPLES = 1000


class SubjectScores(TypedDict):
    index: Estimate | None
    dimensions: Estimates
    scored: int  # How many tests.
    excluded: dict[str, str]  # Why each other test was not scored.


class Agreement(TypedDict):
    verdicts: int
    missing: int
    answers: int  # Those with two verdicts or more.
    exact: Estimate | None
    within_one: Estimate | None
    alpha: Estimate | None


class Scoreboard(TypedDict):
    players: dict[str, SubjectScores]
    agreement: Agreement
    not_blind: list[str]  # The tests in which the judges knew the author.


def index(tests: Mapping[str, Sequence[Tally]], excluded: Mapping[str, str] = {}) -> SubjectScores:
    """A subject's scores, from its tests by dimension. The index is the mean over tests, not over dimensions."""
    scored = {dimension: [tally for tally in tallies if tally.weights.any()] for dimension, tallies in tests.items()}
    every = [*itertools.chain(*scored.values())]
    return SubjectScores(
        index=mean_of_strata(every, _SCALE) if every else None,
        dimensions={name: mean_of_strata(tallies, _SCALE) if tallies else None for name, tallies in scored.items()},
        scored=len(every),
        excluded=dict(excluded),
    )


def krippendorff_alpha(answers: Sequence[Sequence[float]], weights: Array) -> Array:
    """Krippendorff's alpha with the interval metric, for each row of `weights`, which says how often each answer
    counts. It is NaN if no grades differ.
    """
    n, sums, squares = np.array([[len(grades), sum(grades), np.dot(grades, grades)] for grades in answers], float).T
    observed = weights @ ((n * squares - sums**2) / (n - 1))
    count, total, total_squares = weights @ n, weights @ sums, weights @ squares
    expected = (count * total_squares - total**2) / (count - 1)
    return np.asarray(1 - np.divide(observed, expected, out=np.full(len(weights), np.nan), where=expected > 1e-9))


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
        alpha = _alpha(answers, unanimous=not gaps.any())
    missing = sum(map(len, verdicts)) - count
    return Agreement(
        verdicts=count, missing=missing, answers=len(answers), exact=exact, within_one=within_one, alpha=alpha
    )


def _alpha(answers: Sequence[Sequence[int]], unanimous: bool) -> Estimate | None:
    """Alpha, bootstrapped over answers. If judges never differed, it allows for one answer on which they might."""
    (mean,) = krippendorff_alpha(answers, np.ones((1, len(answers))))
    if np.isnan(mean):
        return None
    pool = [*answers, [BEST - 1, BEST]] if unanimous else answers
    weights = np.random.default_rng(0).multinomial(len(answers), np.full(len(pool), 1 / len(pool)), _RESAMPLES)
    low, high = np.nanquantile(krippendorff_alpha(pool, weights), [0.025, 0.975])
    return within((-1, 1), mean, low, high)


def scoreboard(results: Sequence["ProbeResult"]) -> Scoreboard | None:
    """The battery's scoreboard, or None if no condition is a test of the battery."""
    tests = [(result, result.test) for result in results if result.test]
    if not tests:
        return None
    taken = defaultdict(list)  # In a sweep, a subject has a line for each value.
    for result, test in tests:
        swept = ", ".join(f"{key}={value}" for key, value in result.general.condition.label.items() if key != "name")
        for name in result.scores:
            taken[name, f" ({swept})" if swept else ""].append((result, test))
    players = {}
    for name, swept in sorted(taken):
        scores = defaultdict(list)
        for result, test in taken[name, swept]:
            scores[test.dimension].append(result.scores[name])
        excluded = {test.id: reason for result, test in taken[name, swept] if (reason := result.unscored[name])}
        players[name + swept] = index(scores, excluded)
    return Scoreboard(
        players=dict(sorted(players.items(), key=lambda item: -item[1]["index"]["mean"] if item[1]["index"] else 1)),
        agreement=agreement([[*answer["verdicts"].values()] for result, _ in tests for answer in result.transcripts]),
        not_blind=list(dict.fromkeys(test.id for _, test in tests if test.about_names)),
    )
