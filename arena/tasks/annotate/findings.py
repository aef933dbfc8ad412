"""What an annotation finds, as `--json` has it."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from arena.stats.estimates import Estimate
from arena.tasks.annotate.questions import AnswerKind, TextKind


class LabelFigures(TypedDict):
    """What some labels come to. The figures are None if no label could be read."""

    labels: int
    missing: dict[str, int]  # The labels that were wanted and not got, by their status.
    rate: Estimate | None  # Of yes, for a question of yes or no.
    mean: Estimate | None  # On a scale.
    shares: dict[str, Estimate] | None  # Of each answer.


class PlayerLabels(LabelFigures):
    """One player in one condition, with the labels of all judges together and of each."""

    condition: Mapping[str, Any]
    player: str
    turns: int | None  # None for scripts whose matches are stored without any text.
    with_text: int
    read: int  # Those of the turns with text that are in the sample.
    kinds: dict[TextKind, int]
    shortened: int
    reason: str | None  # Why it has no figures.
    judges: dict[str, LabelFigures]


class JudgeAgreement(TypedDict):
    turns: int  # Those with two labels or more.
    same: Estimate | None  # The share of pairs of labels that are the same.
    alpha: Estimate | None
    reason: str | None  # Why there is no alpha.


class LabelledExample(TypedDict):
    condition: Mapping[str, Any]
    player: str
    match: str
    round: int | None
    step: int
    seat: int
    labels: dict[str, str | None]  # By judge.
    text: str
    replay: str  # What follows the path of the page in a link to the turn.


class QuestionFindings(TypedDict):
    name: str
    question: str
    kind: AnswerKind
    answers: list[str]
    read: list[TextKind]
    context: str
    players: list[PlayerLabels]
    agreement: JudgeAgreement
    examples: list[LabelledExample]


class AnnotationFindings(TypedDict):
    provenance: Literal["model-labelled"]
    judges: list[str]
    judging_themselves: dict[str, list[str]]  # For each judge that is a variant of some players' model: those players.
    sample: int | None
    max_characters: int
    questions: list[QuestionFindings]
