"""Each method's exact steps on a table of preferences, from the uniform policy."""

import math
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.solvers.learning.self_play import AVERAGED, normalised
from arena.tasks.train.lessons import Lesson, mean_policy
from arena.tasks.train.settings import TrainingSettings

_POINTS = 60  # At which the distance is measured.
_AT_ONCE = ("bradley_terry", "maxmin")


def check(method: str, options: TrainingSettings) -> None:
    if method == "spin" and options.strength <= 0.5:
        raise InputError("on a table, the steps of spin don't settle unless strength is above 0.5")


def trained(lesson: Lesson, method: str, options: TrainingSettings) -> dict[str, Any]:
    rounds, history = int(options.rounds or 0), []
    references = policies = [normalised(np.zeros(len(each.answers))) for each in lesson.prompts]
    marks = {0, *np.geomspace(1, rounds, _POINTS).round().astype(int).tolist()}
    usual = math.sqrt(8 * math.log(max(map(len, policies))) / rounds)  # The best for the bound on the mean's regret.
    totals = lesson.weights(policies)
    for round in range(rounds + 1):
        if round in marks:
            mean = lesson.distance(mean_policy(totals)) if method in AVERAGED else None
            history.append({"round": round, "distance": lesson.distance(policies), "of_mean": mean})
        if round < (1 if method in _AT_ONCE else rounds):
            rate = options.rate or (
                2 / ((options.tau or 1) * (round + 2)) if method == "nash_md" else usual * lesson.boldness
            )
            policies = [aim.reached() for aim in lesson.aims(method, policies, references, rate, options)]
            totals = (
                [a + b for a, b in zip(totals, lesson.weights(policies), strict=True)] if method in AVERAGED else totals
            )
    final = mean_policy(totals) if method in AVERAGED else policies
    return {"method": method, "history": history, **outcome(lesson, final), "last_policy": lesson.listed(policies)}


def outcome(lesson: Lesson, policies: Any) -> dict[str, Any]:
    return {
        "distance": lesson.distance(policies),
        "policy": lesson.listed(policies),
        "welfare": lesson.welfare(policies) if lesson.groups[1:] else None,
    }
