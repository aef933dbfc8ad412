"""How lenient each judge of the battery is, and which subjects their verdicts let one compare.

The model is grade = subject + judge. Leniency is read from answers that several judges graded, so a judge doesn't seem
lenient for having graded only the good ones. Each test has its own fit, as a judge may be harsh on one rubric alone.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array


class JudgedTrial(NamedTuple):
    """One answer of a subject to a test."""

    unit: int  # Trials of different units are independent.
    grades: Mapping[str, float]  # By judge, from 0 to 100. Empty if no verdict could be read, or the trial is void.
    is_void: bool = False  # Whether the subject gave no answer.


GradedTest = Mapping[str, Sequence[JudgedTrial]]  # By subject.


class Leniency(NamedTuple):
    """How much more each judge gives on one test than the average judge does."""

    judges: Sequence[str]
    values: Array
    errors: Mapping[int, Array]  # By unit: its part of their standard errors, by the jackknife.
    answers: int  # How many answers it rests on.

    def shares(self, trial: JudgedTrial) -> Array:
        """What each judge weighs in the mean grade of a trial that has grades."""
        return np.array([(judge in trial.grades) / len(trial.grades) for judge in self.judges])


UNFITTED = Leniency((), np.zeros(0), {}, 0)


class Panel(NamedTuple):
    """Subjects that can be compared, with the tests on which they can be."""

    subjects: Sequence[str]
    tests: Mapping[str, Leniency]  # By id.


def fitted_panel(tests: Mapping[str, GradedTest]) -> Panel:
    """The subjects that are linked by their judges on at least half of the graded tests, and the fit of each test.

    It has no subjects unless there are two such.
    """
    linked = {name: _linked_subjects(test) for name, test in tests.items()}
    shared = [name for name, subjects in linked.items() if subjects]
    least = len(shared) / 2
    placed = {
        subject: {name for name in shared if subject in linked[name] or _is_all_void(tests[name].get(subject, ()))}
        for subject in sorted(set().union(*linked.values()))
    }
    subjects = []
    for subject in sorted(placed, key=lambda subject: -len(placed[subject])):
        if len(left := [name for name in shared if name in placed[subject]]) >= least:
            shared = left
            subjects.append(subject)
    subjects = [subject for subject in subjects if any(subject in linked[name] for name in shared)]
    if len(subjects) < 2:
        return Panel((), {})
    answers = {name: [trial for subject in sorted(linked[name]) for trial in tests[name][subject]] for name in shared}
    return Panel(sorted(subjects), _leniencies(answers))


def judges_of(trials: Iterable[JudgedTrial]) -> set[str]:
    return {judge for trial in trials for judge in trial.grades}


def _is_all_void(trials: Sequence[JudgedTrial]) -> bool:
    return bool(trials) and all(trial.is_void for trial in trials)


def _linked_subjects(test: GradedTest) -> set[str]:
    """The most subjects whose judges are all linked, directly or not, by answers that two of them graded."""
    circles: list[set[str]] = []
    for trials in test.values():
        for judges in ({*trial.grades} for trial in trials if trial.grades):
            joined = judges.union(*(circle for circle in circles if circle & judges))
            circles = [circle for circle in circles if not circle & judges] + [joined]
    panels = {subject: judges for subject, trials in test.items() if (judges := judges_of(trials))}
    groups = [sorted(subject for subject, judges in panels.items() if judges <= circle) for circle in circles]
    return set(max(sorted(groups), key=len, default=()))


def _leniencies(answers: Mapping[str, Sequence[JudgedTrial]]) -> dict[str, Leniency]:
    """By test. What a test's own answers leave open, as of a judge that gave no verdict in it, is taken from all."""
    judges = sorted(judges_of(trial for trials in answers.values() for trial in trials))
    equations = {name: _normal_equations(trials, judges) for name, trials in answers.items()}
    nothing = np.zeros((len(judges), len(judges) + 1))
    totals = {name: sum(by_unit.values(), nothing) for name, by_unit in equations.items()}
    overall = _solved(sum(totals.values(), nothing), np.zeros(len(judges)))
    leniencies = {}
    for name, by_unit in equations.items():
        values, factor = _solved(totals[name], overall), math.sqrt(1 - 1 / len(by_unit)) if len(by_unit) > 1 else 1.0
        errors = {unit: factor * (values - _solved(totals[name] - part, overall)) for unit, part in by_unit.items()}
        leniencies[name] = Leniency(judges, values, errors, sum(len(trial.grades) > 1 for trial in answers[name]))
    return leniencies


def _normal_equations(trials: Sequence[JudgedTrial], judges: Sequence[str]) -> dict[int, Array]:
    """By unit, those of least squares on the gaps between one answer's grades. The last column is the right side."""
    equations: dict[int, Array] = {}
    for trial in trials:
        if len(trial.grades) > 1:
            present = np.array([judge in trial.grades for judge in judges], float)
            centring = np.diag(present) - np.outer(present, present) / present.sum()
            gaps = centring @ [trial.grades.get(judge, 0.0) for judge in judges]
            equations[trial.unit] = equations.get(trial.unit, 0.0) + np.column_stack([centring, gaps])
    return equations


def _solved(equations: Array, default: Array) -> Array:
    """The solution that is nearest to a default."""
    matrix, right = equations[:, :-1], equations[:, -1]
    strengths, directions = np.linalg.eigh(matrix)
    known = strengths > 1e-8
    return np.asarray(
        default + directions[:, known] @ ((right - matrix @ default) @ directions[:, known] / strengths[known])
    )
