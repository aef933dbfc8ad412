"""What it would take to read a field's models, from a rehearsal of a few of their questions."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.calls.forecasting import Forecaster
from arena.calls.sources import DryRunSource
from arena.record.store import Record
from arena.runner.reading import read_all
from arena.solvers.extensive.sequences import Sequences
from arena.tasks.play.exact.audits import Reusable
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.policies import PolicyBook
from arena.tasks.play.exact.questions import Questions, readings_of
from arena.tasks.play.exact.sampling import most_samples, need_of, samples_for, wanted_width

_REHEARSED = 24  # Information sets.


async def add_exact_forecast(field: Field, call_source: DryRunSource, reusable: Reusable) -> float:
    """Add the calls that are still to be made to the source's totals.

    Returns the half-width that payoffs will have at most, which is 0 unless a model must be sampled.
    """
    precision, totals = field.precision, call_source.totals
    models = {name: questions for name, questions in field.questions.items() if name not in field.scripts}
    stored = {name: _stored(questions, call_source.record, reusable) for name, questions in models.items()}
    rehearsals = {
        name: await _rehearsed(questions, call_source.forecaster, any(deal for deal, _ in stored[name]))
        for name, questions in models.items()
    }
    wanted = _samples_wanted(field, [name for name, (is_sampled, _) in rehearsals.items() if is_sampled], precision)
    for name, questions in models.items():
        is_sampled, per_decision = rehearsals[name]
        if is_sampled:
            have = sum(bool(deal) for deal, _ in stored[name])
            most = _most_samples(questions, wanted[name], precision)
            fewest, planned, most = (max(0, number - have) for number in (len(questions), wanted[name], most))
        else:
            fewest = planned = most = len(set().union(*questions.score_steps) - {step for _, step in stored[name]})
        for key, value in per_decision.items():
            totals[key] += value * (most if key.startswith("most_") else planned)
        totals["fewest_calls"] += fewest * per_decision["calls"]
    untried = [name for name in models if name not in wanted and not stored[name] and _may_be_sampled(field, name)]
    for name, samples in _samples_wanted(field, untried, precision).items():
        _, per_decision = await _rehearsed(models[name], call_source.forecaster, True)
        for key in (key for key in per_decision if key.startswith("most_")):
            totals[key] += per_decision[key] * _most_samples(models[name], samples, precision)
    return max((wanted_width(tree, True, precision) for tree in field.trees.values()), default=0.0) if wanted else 0.0


def _may_be_sampled(field: Field, name: str) -> bool:
    """Whether a model may turn out to give no log-probabilities, or to think before them."""
    player = field.players[name]
    assert isinstance(player, ModelPlayer)
    return player.settings.decide != "score"


def _most_samples(questions: Questions, wanted: int, precision: float | None) -> int:
    return 4 * wanted if precision else most_samples(len(questions), True, precision)


def _stored(questions: Questions, record: Record | None, reusable: Reusable) -> set[tuple[int, int]]:
    """The deal and the step of each decision that is paid for."""
    lineup = questions.matchup.lineup
    own = {(deal, step) for deal, step, _ in record.decisions(lineup)} if record else set()
    return own | {(call.deal, call.step) for call in reusable.get(lineup, ())}


async def _rehearsed(questions: Questions, forecaster: Forecaster, was_sampled: bool) -> tuple[bool, dict[str, float]]:
    """Whether a model will be sampled, and what one of its decisions then takes."""
    few, situations = Sequences(questions.matchup.game), questions.sequences.situations
    for situation in situations[:: math.ceil(len(situations) / _REHEARSED)]:
        few.include(replace(situation, parent=situation.seat), few)
    readings, answers = readings_of(Questions(questions.matchup, few), source := DryRunSource(forecaster, None))
    if not was_sampled:
        await read_all(readings)
    if is_sampled := was_sampled or any(reading.method == "sampled" for reading in readings):
        source.totals.clear()
        answers.sampled.clear()
        for reading in readings:
            await reading.read(score=False)
    decisions = answers.sampled.total() if is_sampled else source.totals["calls"]
    return is_sampled, defaultdict(float, {key: value / decisions for key, value in source.totals.items()})


def _samples_wanted(field: Field, sampled: list[str], precision: float | None) -> dict[str, int]:
    """About how many samples each of these models needs, if it plays at random."""
    if not sampled:
        return {}
    readings = {
        name: readings_of(questions, DryRunSource(Forecaster({}, None), None))[0]
        for name, questions in field.questions.items()
    }
    for name, by_order in readings.items():
        for reading in by_order:
            reading.weights, reading.statements = reading.tree.uniform, None
            reading.method = "sampled" if name in sampled else "script"
    influences, wanted = need_of(field, PolicyBook(field, readings), precision).influences, {}
    for name in sampled:
        player, questions = field.players[name], len(field.questions[name])
        assert isinstance(player, ModelPlayer)
        samples = samples_for(np.concatenate([influences.get(reading, np.zeros(1)) for reading in readings[name]]))
        samples *= 2 if len(sampled) > 1 else 1  # Two sampled rivals share the error that is allowed.
        if player.settings.decide == "mix":  # Statements that agree narrow an interval as 1 / n, and not as its root.
            samples = 2 * math.sqrt(samples * questions)
        wanted[name] = min(most_samples(questions, True, precision), max(questions, round(samples)))
    return wanted
