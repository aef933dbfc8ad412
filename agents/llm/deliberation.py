"""One decision of a model: what it is shown, what it may be asked on the way, and how its move is got."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import JsonValue

from arena.agents.llm import scoring
from arena.agents.llm.foreign_replies import in_our_form
from arena.agents.llm.messages import Call, ChatMessage, Messages, Reply, Request, UnscorableError
from arena.agents.llm.mixture import Mixture, answer_key
from arena.agents.llm.prompt import Prompter, follow_up, mixture_asked, question_back
from arena.agents.llm.settings import EMBEDDED
from arena.agents.llm.tools.exchange import ToolExchange
from arena.agents.llm.tools.tool import Tool
from arena.agents.player import Decision, NoMove
from arena.common.errors import IllegalMoveError
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Prose, Speech
from arena.games.phrasebook import Phrasebook, ReplyError
from arena.games.replies import spoken, stated_fields, stated_values
from arena.games.rules import View
from arena.games.text import quoted

MAX_NOTE = 2000  # Characters.


@dataclass
class Deliberation:
    """The calls and the private thoughts of a model on its way to one move.

    Nothing here is ever shown to another seat. Calls are made one after another, so that they replay in order.
    """

    prompter: Prompter
    view: View
    luck: Luck
    call: Call
    asides: list[str] = field(default_factory=list)  # Paragraphs that follow the prompt in every later call.
    fields: dict[str, str] = field(default_factory=dict)  # JSON keys that the reply is to hold before its move.
    stated: dict[str, JsonValue] = field(default_factory=dict)  # What the reply held beside its move.
    notes: dict[str, str | None] = field(default_factory=dict)  # For the record. None is a step that is missing.
    tools: Sequence[Tool] = ()
    step: str = ""  # The purpose, if the move is only a step on the way. Such a move is not asked for again.

    @property
    def writes_json(self) -> bool:
        """Whether the model writes its whole reply, so that it can be asked for `fields` and can call tools."""
        settings = self.prompter.settings
        return settings.decide != "score" and not settings.json_schema and not isinstance(self.view.asked, Prose)

    @property
    def mixture(self) -> Mixture | None:
        """What the model states in place of a move, if the move is drawn for it."""
        return mixture_asked(self.view, self.prompter.settings)

    def drawn_from(self, shares: Mapping[Any, float]) -> Decision:
        """The decision that a stated mixture comes to."""
        return Decision(self.luck.choice([*shares], [*shares.values()]), "model", shares)

    def branch(self, step: str) -> Self:
        """A line of thought whose asides are its own."""
        return dataclasses.replace(self, asides=[*self.asides], fields={**self.fields}, stated={}, step=step)

    def as_another(self, view: View, step: str) -> Self:
        """The model in another's place, without its own thoughts."""
        return type(self)(self.prompter, view, self.luck, self.call, step=step)

    def note(self, key: str, value: Any) -> str | None:
        """Record a private thought, and return it as text of bounded length."""
        text = None
        if value is not None:
            text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
            text = text[:MAX_NOTE].encode(errors="replace").decode()
        repeats = sum(noted == key or noted.startswith(f"{key} #") for noted in self.notes)
        self.notes[f"{key} #{repeats + 1}" if repeats else key] = text
        return text

    async def write(self, purpose: str, instruction: str) -> str | None:
        """The model's free text in answer to an instruction, which is noted. It is of use even if it was cut off."""

        def status(reply: Reply) -> str:
            if reply.finish == "too_long":
                return "too_long"
            return "ok" if reply.finish != "refused" and spoken(reply.text) else "missing"

        while True:
            messages = self.prompter.messages(self.view, [*self.asides, instruction])
            reply = await self.call(self._request(messages, None, purpose), status)
            if (outcome := status(reply)) != "too_long":
                return self.note(purpose, spoken(reply.text) if outcome == "ok" else None)
            self.prompter.trim(self.view)

    async def ask(self, purpose: str, instruction: str, kind: MoveKind) -> Decision | None:
        """An answer of some kind to a question on the way, or None if the reply held none."""
        asides = [*self.asides, f"{instruction} {kind.describe(self.view.game.phrasebook)}"]
        aside = dataclasses.replace(self, fields={}, stated={}, tools=(), step=purpose)
        answer = await aside._answer(kind, asides)
        return answer if isinstance(answer, Decision) else None

    async def move(self) -> Decision | NoMove:
        """The move that the view asks for. A reply that holds none is asked for again, with the reason."""
        view, asides, mixture = self.view, [*self.asides], self.mixture
        assert view.asked is not None
        if self.fields:
            listed = "; ".join(f"{quoted(key)}, {meaning}" for key, meaning in self.fields.items())
            asides.append(view.game.phrasebook.say("modules.fields", key=answer_key(mixture), fields=listed))
        elif asides:
            asides.append(view.words.question)
        answer = await self._answer(mixture or view.asked, asides)
        return self.drawn_from(answer.move) if mixture and isinstance(answer, Decision) else answer

    def _request(self, messages: Messages, kind: MoveKind | None, purpose: str, **more: Any) -> Request:
        prompter = self.prompter
        more |= {"seed": self.luck.bits(), "purpose": purpose, "lasting": prompter.lasting(self.view, messages)}
        return Request(prompter.model, prompter.settings, messages, kind, **more)

    def _scored(self, kind: MoveKind) -> Sequence[Any] | None:
        """The moves to weigh, if any. A provider's list of tokens can't weigh a move that has parts."""
        if self.prompter.settings.decide != "score" or not (moves := kind.options):
            return None
        has_parts = isinstance(kind.show(moves[0]), list | dict)
        return None if has_parts and not self.prompter.model.startswith(EMBEDDED) else moves

    async def _answer(self, kind: MoveKind, asides: list[str]) -> Decision | NoMove:
        """Call the model until it gives a legal answer, or has been asked back as often as allowed."""
        prompter, phrasebook = self.prompter, self.view.game.phrasebook
        scored = self._scored(kind)
        options = [kind.show(move) for move in scored] if scored else None
        read = functools.cache(lambda text, finish: _read(kind, text, finish, phrasebook))
        tools = ToolExchange(self.tools, self.view, prompter) if self.tools else None
        status = functools.partial(self._status, read, bool(scored), isinstance(kind, Prose), tools)
        retries: list[ChatMessage] = []  # Each illegal reply, and the question back.
        while True:
            messages = [*(tools.messages(asides) if tools else prompter.messages(self.view, asides)), *retries]
            purpose = self.step or ("retry" if retries else "move")
            is_last_try = bool(self.step) or len(retries) == 2 * prompter.settings.retries
            offered = tools.offered if tools else ()
            request = self._request(messages, kind, purpose, options=options, tools=offered, is_last_try=is_last_try)
            reply = await self.call(request, status)
            match outcome := status(reply):
                case "ok" if scored:
                    return await scoring.drawn(scored, request, reply, lambda more: self.call(more, status), self.luck)
                case "ok" | "shortened":
                    if self.fields:
                        self.stated.update(stated_fields(reply.text))
                    return Decision(read(reply.text, reply.finish), "model")
                case "unscored":
                    raise UnscorableError(
                        f"{prompter.model} sent no log-probabilities, which decide=score and the ranking of answers "
                        "need; use another model or, to play, llm.decide=generate"
                    )
                case "too_long":
                    prompter.trim(self.view)
                case "tool" | "no_tools" if tools:
                    for line in tools.take(reply):
                        self.note("tool", line)
                case _ if is_last_try:
                    return NoMove(outcome)
                case _:
                    error = ReplyError("no_move") if scored else read(reply.text, reply.finish)
                    retries += follow_up(spoken(reply.text), question_back(phrasebook, kind, outcome, error))

    def _status(
        self, read: Callable[[str, str], Any], scored: bool, prose: bool, tools: ToolExchange | None, reply: Reply
    ) -> str:
        """What a reply amounts to. This is stored with it."""
        if reply.finish in ("too_long", "no_tools"):
            return reply.finish
        if tools and tools.calls_in(reply):
            return "tool"
        if scored and reply.finish in ("stop", "cut_off") and reply.probabilities is None:
            return "unscored"
        if scored:
            has_move = any(reply.probabilities or ())
        else:
            has_move = not isinstance(read(reply.text, reply.finish), IllegalMoveError)
        if has_move:
            return "shortened" if prose and reply.finish == "cut_off" else "ok"
        if self.step:
            return "missing"
        return "invalid" if reply.finish == "stop" else reply.finish


def _read(kind: MoveKind, text: str, finish: str, phrasebook: Phrasebook) -> Any:
    """The move, or the error that says why there is none. An unfinished reply counts only as whole JSON or as prose."""
    said = spoken(text)
    if isinstance(kind, Prose):  # A refusal is an answer too.
        return kind.read(text) if said else IllegalMoveError("it is empty")
    whole = finish == "cut_off" and [span[:2] for span in stated_values(said)] == [(0, len(said))]
    text = text if isinstance(kind, Speech | Mixture) else in_our_form(text, kind, phrasebook)
    try:
        return kind.read(text) if finish == "stop" or whole else IllegalMoveError(finish)
    except IllegalMoveError as error:
        return error
