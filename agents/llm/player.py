"""A language model in a seat."""

import copy
import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any, Self

from arena.agents.llm.logprobs import Scores, merged, reasons_first
from arena.agents.llm.messages import Call, Messages, Reply, Request, UnscorableError
from arena.agents.llm.modules import build_module
from arena.agents.llm.prompt import DEFAULT_TEMPLATE, compiled, prompt
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.agents.player import Decision, NoMove, Player
from arena.games.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.replies import spoken, stated_fields, stated_values
from arena.games.rules import Game, View
from arena.games.text import phrase, quoted

_RESOLVING = 12  # The most further calls to tell apart options that share a token.
_NEGLIGIBLE, _TOO_AMBIGUOUS = 0.005, 0.15  # Shares of probability that is still on such tokens.


class ModelPlayer(Player):
    """Asks a model for each move, and asks again, with the reason, when its reply holds none."""

    def __init__(self, model: str, settings: ModelSettings) -> None:
        embedded = model.startswith(EMBEDDED)
        self.model, self.given = model, settings
        self.settings = ModelSettings.model_validate(
            {
                **settings.model_dump(),
                "decide": settings.decide or ("score" if embedded else "generate"),
                "max_tokens": settings.max_tokens or (128 if embedded else 1024),
                "template": settings.template or DEFAULT_TEMPLATE,
            }
        )
        self.modules = [*map(build_module, dict.fromkeys(settings.modules))]
        self._left_out = 0
        compiled(self.settings.template or DEFAULT_TEMPLATE)

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        seated = copy.copy(self)
        seated.modules = copy.deepcopy(self.modules) if self.modules else []
        return seated

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        deliberation = _Deliberation(self, view, luck, call)
        for module in self.modules:
            await module.before(deliberation)
        decision = await self._move(deliberation, luck, call)
        if not self.modules or not isinstance(decision, Decision):
            return decision
        for module in self.modules:
            module.after(deliberation, deliberation.stated)
        return dataclasses.replace(decision, notes=deliberation.notes)

    def messages(self, view: View, asides: Sequence[str]) -> Messages:
        *first, last = prompt(view, self.settings, self._left_out)
        return [*first, {**last, "content": "\n\n".join([last["content"].rstrip(), *asides])} if asides else last]

    async def _move(self, deliberation: "_Deliberation", luck: Luck, call: Call) -> Decision | NoMove:
        view = deliberation.view
        asked, language, asides = view.asked, view.game.tongue, list(deliberation.asides)
        assert asked is not None
        if deliberation.fields:
            listed = "; ".join(f"{quoted(key)}, {meaning}" for key, meaning in deliberation.fields.items())
            asides.append(phrase(language, "fields", fields=listed))
        elif asides:
            asides.append(view.words.question)
        scored = self.settings.decide == "score" and asked.options
        options = [asked.show(move) for move in scored] if scored else None
        read = functools.cache(lambda text, finish: _read(asked, text, finish))

        def status(reply: Reply) -> str:
            if options and reply.finish in ("stop", "cut_off") and reply.probabilities is None:
                return "unscored"
            if options and any(reply.probabilities or ()):
                return "ok"
            if not options and not isinstance(read(reply.text, reply.finish), IllegalMoveError):
                return "ok"
            return "invalid" if reply.finish == "stop" else reply.finish

        follow_up: Messages = []
        while True:
            messages = [*self.messages(view, asides), *follow_up]
            purpose = "retry" if follow_up else "move"
            request = Request(self.model, self.settings, messages, asked.schema(), options, luck.bits(), purpose)
            reply = await call(request, status)
            outcome = status(reply)
            if outcome == "unscored":
                raise UnscorableError(
                    f"{self.model} sent no log-probabilities, which decide=score needs; use llm.decide=generate"
                )
            if outcome == "ok" and scored:
                readings = [Scores(reply.probabilities or (), *reply.unseen)]
                # Options that begin with the same token are told apart once a reply goes on from that token.
                for _ in range(0 if reasons_first(reply.text) else _RESOLVING):
                    if merged(readings).ambiguous > _NEGLIGIBLE:
                        more = await call(dataclasses.replace(request, purpose="resolve"), status)
                        if more.probabilities and any(more.probabilities):
                            readings.append(Scores(more.probabilities, *more.unseen))
                direct = not follow_up and not reasons_first(reply.text)
                return self._draw(scored, merged(readings), direct, luck)
            if outcome == "ok":
                deliberation.stated = stated_fields(reply.text) if deliberation.fields else {}
                return Decision(read(reply.text, reply.finish), "model")
            if outcome == "too_long":
                self.trim(view)
            elif len(follow_up) == 2 * self.settings.retries:
                return NoMove(outcome)
            else:
                reason = "it states no move" if options else read(reply.text, reply.finish)
                question = f"{phrase(language, outcome, reason=reason)} {asked.describe(language)}"
                said = spoken(reply.text)[-2000:] or "..."  # Some providers refuse an empty message.
                follow_up = [*follow_up, {"role": "assistant", "content": said}, {"role": "user", "content": question}]

    def _draw(self, moves: Sequence[Any], scores: Scores, direct: bool, luck: Luck) -> Decision:
        known, temperature = scores.probabilities, self.settings.temperature
        if scores.ambiguous > _TOO_AMBIGUOUS * sum(known):
            raise UnscorableError(
                "decide=score can't tell these moves apart, because they begin with the same token; "
                "use game.labels=neutral or llm.decide=generate"
            )
        guessed = [each or scores.ambiguous / known.count(0) for each in known]
        shares = tempered(guessed, temperature)
        # A move's share is least if all that is unseen falls on the others.
        raised = [each + scores.ambiguous + scores.unlisted * (not each) for each in known]
        least = [
            direct * tempered([*raised[:at], each, *raised[at + 1 :]], temperature)[at] for at, each in enumerate(known)
        ]
        by_move = [dict(zip(moves, each, strict=True)) for each in (shares, least)]
        return Decision(luck.choice(moves, shares), "model", by_move[0], sum(guessed), by_move[1])

    def trim(self, view: View) -> None:
        """Leave out the older half of the history that is still shown, for the rest of the match."""
        shown = len(view.words.events) - self._left_out
        if self.settings.on_overflow == "stop" or shown <= 0:
            why = "and llm.on_overflow is stop" if shown > 0 else "even without the history"
            raise InputError(
                f"the prompt is too long for {self.model}, {why}; "
                "use a model with a longer context, a lower llm.max_tokens or a shorter game"
            )
        self._left_out += math.ceil(shown / 2)


class _Deliberation:
    def __init__(self, player: ModelPlayer, view: View, luck: Luck, call: Call) -> None:
        self._player, self.view, self._luck, self._call = player, view, luck, call
        self.asides: list[str] = []
        self.fields: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.stated: dict[str, Any] = {}  # What the reply held beside its move.

    @property
    def writes_json(self) -> bool:
        return self._player.settings.decide == "generate" and not self._player.settings.json_schema

    async def write(self, purpose: str, instruction: str) -> str | None:
        def status(reply: Reply) -> str:
            """Free text is of use even if it was cut off."""
            return (
                reply.finish if reply.finish in ("too_long", "refused") else "ok" if spoken(reply.text) else "missing"
            )

        player = self._player
        while True:
            messages = player.messages(self.view, [*self.asides, instruction])
            reply = await self._call(
                Request(player.model, player.settings, messages, {}, None, self._luck.bits(), purpose), status
            )
            if status(reply) != "too_long":
                return spoken(reply.text) if status(reply) == "ok" else None
            player.trim(self.view)


def tempered(probabilities: Sequence[float], temperature: float) -> list[float]:
    """A distribution in proportion to p^(1/T). At 0 the likeliest options share it equally."""
    top = max(probabilities)
    weights = [(each / top) ** (1 / temperature) if temperature else float(each == top) for each in probabilities]
    return [weight / sum(weights) for weight in weights]


def _read(asked: MoveKind, text: str, finish: str) -> Any:
    """The move, or the error that says why there is none. An unfinished reply counts only if it is whole JSON."""
    said = spoken(text)
    whole = finish == "cut_off" and [span[:2] for span in stated_values(said)] == [(0, len(said))]
    try:
        return asked.read(text) if finish == "stop" or whole else IllegalMoveError(finish)
    except IllegalMoveError as error:
        return error
