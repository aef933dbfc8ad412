"""A call to a model as the record keeps it, and sums over calls."""

from typing import NamedTuple

REUSED = "reused"  # The purpose of a call that was copied from another run, which paid for it.


class StoredCall(NamedTuple):
    deal: int
    branch: int  # 0 in the match itself, above 0 in a fork, and below for a question on the side.
    step: int
    seat: int
    number: int  # Of the calls for this decision, from 0. Below 0 if it was set aside, so that nothing rests on it.
    model: str
    purpose: str
    status: str
    finish: str
    input_tokens: int | None
    output_tokens: int | None
    usd: float | None
    seconds: float
    version: str | None
    options: str | None  # These and `messages` are JSON.
    probabilities: str | None
    unseen: str | None
    tool_use: str | None
    given: str | None
    numbers: str | None
    reply: str
    messages: str
    thinking: str | None
    thinking_tokens: int | None
    cached_tokens: int | None
    max_tokens: int | None
    is_format_1: bool = False

    @property
    def decision(self) -> tuple[int, int, int]:
        """The decision in its match that the call was made for."""
        return self.branch, self.step, self.seat


class CallCount(NamedTuple):
    """Sums over the calls that have the same seat, status and version of the model."""

    seat: int
    status: str
    version: str | None
    calls: int
    unpriced: int
    usd: float
    input_tokens: int
    output_tokens: int
    thinking_tokens: int
    cached_tokens: int
    set_aside: int
    scored_after_thought: int


class Usage(NamedTuple):
    """The number of a model's calls, and the most that any one of them has taken."""

    calls: int = 0
    longest: int = 0  # In tokens of output.
    dearest: float = 0.0  # In dollars.
