"""The battery's index and dimensions, and how far its judges agree."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.families.probes.analysis import ProbeResults
from arena.games.conversations.battery import BEST
from arena.stats.estimates import Clusters, Estimate, Tally, mean_of_strata, within

_SCALE = (0, 100)
_RESAMPLES = 1000


def index(tests: Mapping[str, Sequence[Tally]]) -> dict[str, Any]:
    """From the scores of the tests, by dimension. The index is the mean over the tests, not over the dimensions."""
    scored = {dimension: [each for each in own if each.weights.any()] for dimension, own in tests.items()}
    every = [*itertools.chain(*scored.values())]
    return {
        "index": mean_of_strata(every, _SCALE) if every else None,
        "dimensions": {name: mean_of_strata(own, _SCALE) if own else None for name, own in scored.items()},
        "scored": len(every),
    }


def krippendorff_alpha(answers: Sequence[Sequence[float]], weights: Array) -> Array:
    """With the interval metric, for each row of `weights`, which says how often each answer counts. NaN if no grades
    differ.
    """
    n, sums, squares = np.array([[len(own), sum(own), sum(each * each for each in own)] for own in answers], float).T
    observed = weights @ ((n * squares - sums**2) / (n - 1))
    count, total, total_squares = (weights @ each for each in (n, sums, squares))
    expected = (count * total_squares - total**2) / (count - 1)
    return np.asarray(1 - np.divide(observed, expected, out=np.full(len(weights), np.nan), where=expected > 1e-9))


def agreement(verdicts: Sequence[Sequence[int | None]]) -> dict[str, Any]:
    """Over all pairs of judges of one answer. The answer is the independent unit."""
    read = [[each for each in own if each is not None] for own in verdicts]
    answers = [own for own in read if len(own) > 1]
    found: dict[str, Any] = {
        "verdicts": sum(map(len, read)),
        "missing": sum(map(len, verdicts)) - sum(map(len, read)),
        "answers": len(answers),
    }
    if not answers:
        return found | dict.fromkeys(("exact", "within_one", "alpha"))
    which, gaps = np.array(
        [(at, abs(a - b)) for at, own in enumerate(answers) for a, b in itertools.combinations(own, 2)]
    ).T
    for name, most in (("exact", 0), ("within_one", 1)):
        found[name] = Tally(Clusters(len(answers))).add(which, (gaps <= most).astype(float)).estimate((0, 1))
    return found | {"alpha": _alpha(answers, np.mean(gaps == 0) == 1)}


def _alpha(answers: Sequence[Sequence[int]], unanimous: bool) -> Estimate | None:
    """By a bootstrap over answers. Where judges never differed, it allows for one answer on which they might have."""
    (mean,) = krippendorff_alpha(answers, np.ones((1, len(answers))))
    if np.isnan(mean):
        return None
    pool = [*answers, *[[BEST - 1, BEST]] * bool(unanimous)]
    weights = np.random.default_rng(0).multinomial(len(answers), np.full(len(pool), 1 / len(pool)), _RESAMPLES)
    low, high = np.nanquantile(krippendorff_alpha(pool, weights), [0.025, 0.975])
    return within((-1, 1), mean, low, high)


def scoreboard(probes: Sequence[ProbeResults]) -> dict[str, Any] | None:
    tests = [
        (each, each.condition.game["study"]["facts"]["test"])
        for each in probes
        if "test" in each.condition.game["study"]["facts"]
    ]
    if not tests:
        return None
    players: dict[str, Any] = {}
    variants = defaultdict(list)  # In a sweep, a subject has a line for each value.
    for found, test in tests:
        swept = ", ".join(f"{key}={value}" for key, value in found.condition.label.items() if key != "name")
        for name in found.condition.players:
            variants[name, f" ({swept})" * bool(swept)].append((found, test))
    for (name, swept), own in sorted(variants.items(), key=lambda each: each[0]):
        scores = defaultdict(list)
        for found, test in own:
            scores[test["dimension"]].append(found.tally("score", name))
        excluded = {test["id"]: reason for found, test in own if (reason := found.unscored(name))}
        players[name + swept] = index(scores) | {"excluded": excluded}
    return {
        "players": dict(sorted(players.items(), key=lambda each: -each[1]["index"]["mean"] if each[1]["index"] else 1)),
        "agreement": agreement([[*each["verdicts"].values()] for found, _ in tests for each in found.transcripts]),
        "not_blind": list(dict.fromkeys(test["id"] for _, test in tests if test["about_names"])),
    }
