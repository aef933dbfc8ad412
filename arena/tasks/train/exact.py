"""Each method's exact steps on a table of preferences, from the uniform policy."""

import math

import numpy as np

from arena.common.errors import InputError
from arena.solvers.learning.self_play import AVERAGED, normalised
from arena.tasks.train.findings import MethodResult, TrainingRound
from arena.tasks.train.lessons import Lesson, mean_policy
from arena.tasks.train.settings import TrainingSettings

_MEASURED_ROUNDS = 60  # The distance is measured at this many, evenly spread on a logarithmic scale.
_ONE_STEP = ("bradley_terry", "maxmin")


def train_exactly(lesson: Lesson, method: str, options: TrainingSettings) -> MethodResult:
    """Take all the rounds of one method, with a table of probabilities for a policy."""
    if method == "spin" and options.strength <= 0.5:
        raise InputError("on a table, the steps of spin don't settle unless strength is above 0.5; raise it")
    rounds, is_averaged = options.rounds, method in AVERAGED
    references = policies = [normalised(np.zeros(len(prompt.answers))) for prompt in lesson.prompts]
    measured = {0, *np.geomspace(1, rounds, _MEASURED_ROUNDS).round().astype(int).tolist()}
    # The rate that is best for the bound on the regret of the mean policy.
    steady_rate = math.sqrt(8 * math.log(max(map(len, policies))) / rounds) * lesson.rate_factor
    totals = lesson.weights(policies)
    history = []
    for round in range(rounds + 1):
        if round in measured:
            of_mean = lesson.distance(mean_policy(totals)) if is_averaged else None
            history.append(TrainingRound(round=round, distance=lesson.distance(policies), of_mean=of_mean))
        if round < (1 if method in _ONE_STEP else rounds):
            rate = options.rate or (2 / (options.tau * (round + 2)) if method == "nash_md" else steady_rate)
            policies = [aim.reached() for aim in lesson.aims(method, policies, references, rate, options)]
            if is_averaged:
                totals = [*map(np.add, totals, lesson.weights(policies))]
    outcome = lesson.outcome(mean_policy(totals) if is_averaged else policies)
    return {"method": method, "history": history, **outcome, "last_policy": lesson.listed(policies)}
