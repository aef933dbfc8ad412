"""What a formalisation finds, as the run stores it and `--json` prints it."""

from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

from arena.stats.estimates import Estimate

if TYPE_CHECKING:
    from typing_extensions import TypeIs

# How the game is asked for: as a whole form, in small steps, or in steps where the form fails.
AskingMethod = Literal["form", "steps", "both"]
# A reply is `shortened` if it was cut off after a whole game had come.
AttemptStatus = Literal["ok", "shortened", "invalid", "cut_off", "refused"]
ShareName = Literal["valid_at_once", "valid", "correct"]


class InterviewStep(TypedDict):
    """A small question, with its answer as JSON text, or None if no legal one came."""

    question: str
    answer: str | None
    calls: int


class Attempt(TypedDict):
    """One try at a game: a `reply` with the whole form, or else the `steps` of an interview."""

    status: AttemptStatus
    error: str | None
    reply: str
    steps: NotRequired[list[InterviewStep]]


class Assumption(TypedDict):
    """A number that the description doesn't give. Unless the model `declared` it, a search of the text found it."""

    number: str
    why: str
    declared: bool


class _DescriptionFindings(TypedDict):
    model: str
    repairs: int
    description: str
    attempts: list[Attempt]


class NoValidGame(_DescriptionFindings):
    """The findings for a description from which no valid game came."""

    valid: Literal[False]


class ValidGame(_DescriptionFindings):
    """The findings for a description from which a valid game came."""

    valid: Literal[True]
    game: dict[str, Any]  # The values of its file.
    players: list[str]
    game_file: str
    words: list[str]
    assumed: list[Assumption]
    solution: dict[str, Any] | None
    unsolved: NotRequired[str]  # Why there is no solution.
    to: NotRequired[str]  # Where the user had the file saved too. It is not stored.


class CaseResult(TypedDict):
    """How a model did on one description that has a reference game. The status and error are the last attempt's."""

    case: str
    kind: str
    valid_at_once: bool
    valid: bool
    correct: bool
    attempts: int
    status: AttemptStatus
    error: str | None
    questions: NotRequired[int]  # If the model was asked in steps.


class KindScore(TypedDict):
    """The shares of the cases of one kind that came out valid and correct."""

    cases: int
    valid_at_once: Estimate | None
    valid: Estimate | None
    correct: Estimate | None


class ReferenceScore(TypedDict):
    """The findings for a model that was scored on the reference games. The last two are there if steps were taken."""

    model: str
    repairs: int
    scores: dict[str, KindScore]  # By kind of game, after "all".
    cases: list[CaseResult]
    method: NotRequired[AskingMethod]
    steps: NotRequired[dict[str, list[InterviewStep]]]  # By case.


FormalizationFindings = NoValidGame | ValidGame | ReferenceScore


def is_score(findings: FormalizationFindings) -> "TypeIs[ReferenceScore]":
    """Whether findings are a score on the reference games. The released formats store no tag that says so."""
    return "scores" in findings
