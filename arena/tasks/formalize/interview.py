"""Put small questions to a model, hold its answers to what is legal, and keep a transcript."""

import functools
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.agents.llm.messages import Messages, Reply
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.errors import IllegalMoveError
from arena.common.text import printable
from arena.games.moves import MoveKind
from arena.games.thoughts import split_thinking
from arena.runner.inquiry import Respondent
from arena.tasks.formalize.form import Json

_AT_ONCE = 8  # Questions that are asked side by side. It is fixed, so that a transcript doesn't depend on concurrency.
_ECHOED = 2000  # The characters of an illegal answer that go back.


class SmallQuestion(NamedTuple):
    text: str
    kind: MoveKind  # What a legal answer is.

    @property
    def prompt(self) -> str:
        return f"{self.text} {self.kind.describe('en')}"


class InterviewLimits(NamedTuple):
    questions: int  # For one game.
    retries: int  # How often one question is asked back.


class UnansweredError(Exception):
    """The interview can't go on. `status` is invalid, cut_off or refused."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Interview:
    """The questions about one description.

    Each prompt is the chat of `examples`, the `notes` and then one question. The examples are the same for all
    descriptions, and notes are only added to, so that a cache of prefixes computes them once.
    """

    def __init__(self, call_source: CallSource, model: Respondent, limits: InterviewLimits, examples: Messages) -> None:
        self._call_source, self._model, self._limits, self._examples = call_source, model, limits, examples
        self.notes: list[str] = []
        self.transcript: list[Json] = []  # Each has its `question`, its `answer` or None, and the `calls` that it took.

    @property
    def is_guided(self) -> bool:
        """Whether the model can't but give legal answers, since they are scored or filled in token by token."""
        return self._model.player.settings.decide == "score"

    def require_room(self, questions: int) -> None:
        """Stop as soon as it is known that so many more questions would pass the limit."""
        if (needed := len(self.transcript) + questions) > self._limits.questions:
            raise UnansweredError(
                "invalid",
                f"the answers describe a game that takes at least {needed:,} questions, "
                f"and max_steps is {self._limits.questions:,}",
            )

    async def ask(self, question: SmallQuestion) -> Any:
        """The model's legal answer. Raises UnansweredError if it gives none."""
        return (await self.ask_all([question]))[0]

    async def ask_all(self, questions: Sequence[SmallQuestion]) -> list[Any]:
        """The answers to questions that don't depend on each other."""
        self.require_room(len(questions))
        results: dict[int, tuple[Any, int]] = {}

        async def answer(at: int) -> None:
            results[at] = await self._answered(questions[at])

        for start in range(0, len(questions), _AT_ONCE):
            batch = range(len(questions))[start : start + _AT_ONCE]
            await run_concurrently(batch, answer, min(len(batch), self._call_source.concurrency))
            self._record([(questions[at], *results[at]) for at in batch])
        return [results[at][0] for at in range(len(questions))]

    def _record(self, results: Sequence[tuple[SmallQuestion, Any, int]]) -> None:
        """Add to the transcript, and then stop at the first question that has no answer."""
        failures = []
        for question, answer, calls in results:
            failed = isinstance(answer, UnansweredError)
            shown = None if failed else json.dumps(question.kind.show(answer), ensure_ascii=False)
            self.transcript.append({"question": question.text, "answer": shown, "calls": calls})
            if failed:
                reason = f"question {len(self.transcript)} got no legal answer: {answer}"
                failures.append(UnansweredError(answer.status, reason))
        if failures:
            raise failures[0]

    async def _answered(self, question: SmallQuestion) -> tuple[Any, int]:
        """The answer, or the error that says why there is none; and the calls that it took."""
        kind, how = question.kind, question.kind.describe("en")
        *system, asking = self._model.chat("\n\n".join([*self.notes, question.prompt]))
        first = [*system, *self._examples, asking]
        options = [*map(kind.show, kind.options)] if self.is_guided and kind.options else None
        status, calls = functools.partial(_status, kind), 0
        follow_up: Messages = []
        while True:
            reply = await self._model.ask(
                self._call_source, "step", [*first, *follow_up], kind, status, calls, options=options
            )
            answer, calls = _read(kind, reply), calls + 1
            if not isinstance(answer, UnansweredError) or answer.status == "refused" or calls > self._limits.retries:
                return answer, calls
            follow_up = [
                {"role": "assistant", "content": split_thinking(reply.text)[1][-_ECHOED:].strip() or "(nothing)"},
                {"role": "user", "content": f"That is no legal answer: {answer}. {how}"},
            ]


def _status(kind: MoveKind, reply: Reply) -> str:
    answer = _read(kind, reply)
    return answer.status if isinstance(answer, UnansweredError) else "ok"


def _read(kind: MoveKind, reply: Reply) -> Any:
    """The answer in a reply, or the error that says why it has none. Of scored answers, it is the likeliest."""
    if reply.finish == "refused":
        return UnansweredError("refused", "the model refused")
    if reply.finish == "cut_off":
        return UnansweredError("cut_off", "the reply was cut off at the token limit")
    if kind.options and reply.probabilities and any(reply.probabilities) and not reply.text:
        return kind.options[reply.probabilities.index(max(reply.probabilities))]
    try:
        return kind.read(reply.text)
    except IllegalMoveError as error:
        return UnansweredError("invalid", printable(str(error)))
