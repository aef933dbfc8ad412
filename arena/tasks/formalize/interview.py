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
from arena.games.phrasebook import english
from arena.games.thoughts import split_thinking
from arena.runner.inquiry import Respondent
from arena.tasks.formalize.findings import AttemptStatus, InterviewStep

_AT_ONCE = 8  # Questions that are asked side by side. It is fixed, so that a transcript doesn't depend on concurrency.
_ECHOED = 2000  # The characters of an illegal answer that go back.


class SmallQuestion(NamedTuple):
    """A question about one fact of a game. Its `kind` says what a legal answer is."""

    text: str
    kind: MoveKind

    @property
    def prompt(self) -> str:
        return f"{self.text} {self.kind.describe(english())}"


class InterviewLimits(NamedTuple):
    questions: int  # For one game.
    retries: int  # How often one question is asked back.


class UnansweredError(Exception):
    """A question got no legal answer, or there are too many questions. `status` is invalid, cut_off or refused."""

    def __init__(self, status: AttemptStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class _QuestionResult(NamedTuple):
    question: SmallQuestion
    answer: Any  # A legal move of the question's kind, or the UnansweredError that says why there is none.
    calls: int


class Interview:
    """The questions about one description.

    Each prompt is the chat of `examples`, the `notes` and then one question. The examples are the same for all
    descriptions, and notes are only added to, so that a cache of prefixes computes them once.
    """

    def __init__(self, call_source: CallSource, model: Respondent, limits: InterviewLimits, examples: Messages) -> None:
        self._call_source = call_source
        self._model = model
        self._limits = limits
        self._examples = examples
        self.notes: list[str] = []
        self.transcript: list[InterviewStep] = []

    @property
    def is_guided(self) -> bool:
        """Whether the model can't but give legal answers, since they are scored or filled in token by token."""
        return self._model.player.settings.decide == "score"

    def require_room(self, questions: int) -> None:
        """Raise UnansweredError if so many more questions would pass the limit, so that no call is wasted."""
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
        results: dict[int, _QuestionResult] = {}

        async def ask_one(index: int) -> None:
            results[index] = await self._ask_with_retries(questions[index])

        for start in range(0, len(questions), _AT_ONCE):
            batch = range(len(questions))[start : start + _AT_ONCE]
            await run_concurrently(batch, ask_one, min(len(batch), self._call_source.concurrency))
            self._record([results[index] for index in batch])
        return [results[index].answer for index in range(len(questions))]

    def _record(self, results: Sequence[_QuestionResult]) -> None:
        """Add results to the transcript, and then raise the error of the first question that has no answer."""
        failures = []
        for question, answer, calls in results:
            shown = None
            if isinstance(answer, UnansweredError):
                reason = f"question {len(self.transcript) + 1} got no legal answer: {answer}"
                failures.append(UnansweredError(answer.status, reason))
            else:
                shown = json.dumps(question.kind.show(answer), ensure_ascii=False)
            self.transcript.append(InterviewStep(question=question.text, answer=shown, calls=calls))
        if failures:
            raise failures[0]

    async def _ask_with_retries(self, question: SmallQuestion) -> _QuestionResult:
        """Ask a question until the answer is legal, the model refuses, or the retries are used up."""
        kind = question.kind
        *system, prompt = self._model.chat("\n\n".join([*self.notes, question.prompt]))
        opening = [*system, *self._examples, prompt]
        options = [*map(kind.show, kind.options)] if self.is_guided and kind.options else None
        status = functools.partial(_status, kind)
        follow_up: Messages = []
        for retry in range(1 + self._limits.retries):
            reply = await self._model.ask(
                self._call_source, "step", [*opening, *follow_up], kind, status, retry, options=options
            )
            answer = _read_answer(kind, reply)
            if not isinstance(answer, UnansweredError) or answer.status == "refused":
                break
            follow_up = [
                {"role": "assistant", "content": split_thinking(reply.text)[1][-_ECHOED:].strip() or "(nothing)"},
                {"role": "user", "content": f"That is no legal answer: {answer}. {kind.describe(english())}"},
            ]
        return _QuestionResult(question, answer, calls=retry + 1)


def _status(kind: MoveKind, reply: Reply) -> str:
    answer = _read_answer(kind, reply)
    return answer.status if isinstance(answer, UnansweredError) else "ok"


def _read_answer(kind: MoveKind, reply: Reply) -> Any:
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
