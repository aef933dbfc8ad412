"""What an attribution finds, as it is stored and printed as JSON."""

from typing import NotRequired, TypedDict

from arena.stats.estimates import Estimate


class AttributedPart(TypedDict):
    index: int
    text: str
    kind: str
    value: Estimate
    without_it: float | None  # The worth of all the other parts together, if that coalition was evaluated.


class OtherAnswer(TypedDict):
    answer: str
    part: str  # The part that does most to bring this answer.
    value: Estimate


class AttributionLevel(TypedDict):
    """The values of the parts of one cut, such as into sentences."""

    by: str
    exact: bool
    evaluations: int
    parts: list[AttributedPart]  # The highest value comes first.
    without_any: NotRequired[float]  # TokenSHAP evaluates neither the empty coalition nor the full one.
    with_all: NotRequired[float]
    other_answers: NotRequired[list[OtherAnswer]]


class ExplainedMove(TypedDict):
    match: str
    round: int
    step: int
    seat: int
    move: object  # In the game's own terms.
    shown: object  # As the player saw it.


class PromptSpan(TypedDict):
    role: str
    text: str
    value: float | None  # None if it was never left out, and 0 if its interval holds 0.


class AttributionFindings(AttributionLevel):
    """The coarsest level, with what was explained and any finer levels."""

    model: str
    method: str
    value: str  # What a coalition's worth is measured by.
    target: object  # A text, or the name of a move.
    finer: list[AttributionLevel]
    prompt: list[PromptSpan]
    move: NotRequired[ExplainedMove]
