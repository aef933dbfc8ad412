"""The battery's index, its dimensions and its ranks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypedDict

from arena.families.probes.agreement import Agreement, agreement
from arena.families.probes.leniency import UNFITTED, Leniency, fitted_panel, judges_of
from arena.families.probes.scores import Score, compared
from arena.stats.estimates import Comparison, Estimate, Estimates

if TYPE_CHECKING:
    from arena.families.probes.result import ProbeResult


class SubjectScores(TypedDict):
    index: Estimate | None  # From the fit of subject and judge if it is comparable, and otherwise the plain mean.
    published_index: Estimate | None  # The plain mean, as in the study.
    index_worst_case: Estimate | None  # If each void trial had been graded 0. None without any.
    comparable: bool
    not_comparable_because: str | None
    rank: int | None  # Its place by the worst case. Equal subjects share one.
    rank_range: list[int] | None  # The best and the worst place that the evidence allows.
    dimensions: Estimates
    published_dimensions: Estimates
    tests: list[str]  # Those that the index is over.
    judges: list[str]
    void: int  # How many trials of those tests it gave no answer in.
    scored: int  # How many tests.
    excluded: dict[str, str]  # Why each other test was not scored.


class Scoreboard(TypedDict):
    players: dict[str, SubjectScores]  # For each value of a sweep: by rank, and then the others by name.
    comparisons: list[Comparison]  # Of indices.
    agreement: Agreement
    not_blind: list[str]  # The tests in which the judges knew the author.


def scoreboard(results: Sequence["ProbeResult"]) -> Scoreboard | None:
    """The battery's scoreboard, or None if no condition is a test of the battery."""
    tests = [(result, result.test) for result in results if result.test]
    if not tests:
        return None
    sittings: dict[str, dict[str, ProbeResult]] = defaultdict(dict)
    for result, test in tests:
        swept = ", ".join(f"{key}={value}" for key, value in result.general.condition.label.items() if key != "name")
        sittings[f" ({swept})" if swept else ""][test.id] = result
    boards = [_Sitting(by_test, suffix) for suffix, by_test in sittings.items()]
    return Scoreboard(
        players=dict(line for board in boards for line in board.lines()),
        comparisons=[comparison for board in boards for comparison in board.comparisons],
        agreement=agreement([[*answer["verdicts"].values()] for result, _ in tests for answer in result.transcripts]),
        not_blind=list(dict.fromkeys(test.id for _, test in tests if test.about_names)),
    )


class _Sitting:
    """The tests under one value of a sweep. A sweep may change the judges too, so each value has its own fit."""

    def __init__(self, results: Mapping[str, "ProbeResult"], suffix: str) -> None:
        self._results, self._suffix = results, suffix
        self._subjects = sorted({subject for result in results.values() for subject in result.unscored})
        self._panel = fitted_panel({name: result.trials for name, result in results.items()})
        scores = {subject: self._score(subject, self._panel.tests) for subject in self._panel.subjects}
        self._standings = {subject: score.standing for subject, score in scores.items()}
        self._ranked = sorted(scores, key=lambda subject: -self._standings[subject])
        self.comparisons = [*compared({subject + suffix: scores[subject] for subject in self._ranked})]

    def lines(self) -> Iterator[tuple[str, SubjectScores]]:
        for subject in dict.fromkeys([*self._ranked, *self._subjects]):
            yield subject + self._suffix, self._line(subject)

    def _line(self, subject: str) -> SubjectScores:
        taken = {name: trials for name, result in self._results.items() if (trials := result.trials.get(subject))}
        plain, is_comparable = dict.fromkeys(taken, UNFITTED), subject in self._ranked
        tests = self._panel.tests if is_comparable else plain
        score = self._score(subject, tests)
        reasons = {name: result.unscored.get(subject) for name, result in self._results.items()}
        return SubjectScores(
            index=score.estimate(),
            published_index=self._score(subject, plain).estimate(),
            index_worst_case=score.worst_case() if score.voids else None,
            comparable=is_comparable,
            not_comparable_because=None if is_comparable else self._why_not_comparable(subject),
            rank=1 + sum(other > self._standings[subject] for other in self._standings.values())
            if is_comparable
            else None,
            rank_range=self._rank_range(subject) if is_comparable else None,
            dimensions=self._dimensions(subject, tests),
            published_dimensions=self._dimensions(subject, plain),
            tests=[*tests],
            judges=sorted(self._judges(subject)),
            void=score.voids,
            scored=sum(bool(judges_of(trials)) for trials in taken.values()),
            excluded={name: reason for name, reason in reasons.items() if reason},
        )

    def _score(self, subject: str, tests: Mapping[str, Leniency]) -> Score:
        return Score([(self._results[name].trials[subject], leniency) for name, leniency in tests.items()])

    def _dimensions(self, subject: str, tests: Mapping[str, Leniency]) -> Estimates:
        by_dimension: dict[str, dict[str, Leniency]] = {}
        for name, result in self._results.items():
            assert result.test is not None
            of_dimension = by_dimension.setdefault(result.test.dimension, {})
            if name in tests:
                of_dimension[name] = tests[name]
        return {dimension: self._score(subject, within).estimate() for dimension, within in by_dimension.items()}

    def _rank_range(self, subject: str) -> list[int]:
        best, worst = 1, len(self._ranked)
        for comparison in self.comparisons:
            gap, name = comparison["difference"], subject + self._suffix
            if gap and comparison["distinct"] and name in comparison["players"]:
                if (gap["low"] > 0) == (name == comparison["players"][0]):
                    worst -= 1
                else:
                    best += 1
        return [best, worst]

    def _judges(self, subject: str) -> set[str]:
        return judges_of(trial for result in self._results.values() for trial in result.trials.get(subject, ()))

    def _why_not_comparable(self, subject: str) -> str:
        others = [other for other in self._subjects if other != subject and self._judges(other)]
        if not self._judges(subject):
            return "no answer of its was graded"
        if not others:
            return "no other subject was graded beside it"
        if not any(self._judges(subject) & self._judges(other) for other in others):
            return "it shares no judge with another subject, so a lenient judge can't be told from a good answer"
        return "it has too few tests in which its judges are linked to those of the other subjects"
