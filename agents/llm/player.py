"""A language model in a seat."""

import copy
import functools
import math
from collections.abc import Sequence
from typing import Any, Self

from arena.agents.llm.messages import Call, Messages, Reply, Request
from arena.agents.llm.prompt import DEFAULT_TEMPLATE, compiled, prompt
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.agents.player import Decision, NoMove, Player
from arena.games.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.replies import spoken, stated_values
from arena.games.rules import Game, View
from arena.games.text import phrase


class ModelPlayer(Player):
    """Asks a model for each move, and asks again, with the reason, when its reply holds none."""

    def __init__(self, model: str, settings: ModelSettings) -> None:
        embedded = model.startswith(EMBEDDED)
        self.model = model
        self.settings = ModelSettings.model_validate(
            {
                **settings.model_dump(),
                "decide": settings.decide or ("score" if embedded else "generate"),
                "max_tokens": settings.max_tokens or (128 if embedded else 1024),
                "template": settings.template or DEFAULT_TEMPLATE,
            }
        )
        self._left_out = 0
        compiled(self.settings.template or DEFAULT_TEMPLATE)

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        return copy.copy(self)

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        asked, language = view.asked, view.game.tongue
        assert asked is not None
        scored = self.settings.decide == "score" and asked.options
        options = [asked.show(move) for move in scored] if scored else None
        read = functools.cache(lambda text, finish: _read(asked, text, finish))

        def status(reply: Reply) -> str:
            if options and reply.finish != "too_long" and any(reply.probabilities or ()):
                return "ok"
            if not options and not isinstance(read(reply.text, reply.finish), IllegalMoveError):
                return "ok"
            return "invalid" if reply.finish == "stop" else reply.finish

        follow_up: Messages = []
        while True:
            messages = [*prompt(view, self.settings, self._left_out), *follow_up]
            purpose = "retry" if follow_up else "move"
            request = Request(self.model, self.settings, messages, asked.schema(), options, luck.bits(), purpose)
            reply = await call(request, status)
            outcome = status(reply)
            if outcome == "ok":
                if scored:
                    return self._draw(scored, reply.probabilities or (), luck)
                return Decision(read(reply.text, reply.finish), "model")
            if outcome == "too_long":
                self._trim(view)
            elif len(follow_up) == 2 * self.settings.retries:
                return NoMove(outcome)
            else:
                reason = "it states no move" if options else read(reply.text, reply.finish)
                question = f"{phrase(language, outcome, reason=reason)} {asked.describe(language)}"
                said = spoken(reply.text)[-2000:] or "..."  # Some providers refuse an empty message.
                follow_up = [*follow_up, {"role": "assistant", "content": said}, {"role": "user", "content": question}]

    def _draw(self, moves: Sequence[Any], probabilities: Sequence[float], luck: Luck) -> Decision:
        shares = tempered(probabilities, self.settings.temperature)
        return Decision(luck.choice(moves, shares), "model", dict(zip(moves, shares, strict=True)), sum(probabilities))

    def _trim(self, view: View) -> None:
        """Leave out the older half of the history that is still shown, for the rest of the match."""
        shown = len(view.words.events) - self._left_out
        if self.settings.on_overflow == "stop" or shown <= 0:
            why = "and llm.on_overflow is stop" if shown > 0 else "even without the history"
            raise InputError(
                f"the prompt is too long for {self.model}, {why}; "
                "use a model with a longer context, a lower llm.max_tokens or a shorter game"
            )
        self._left_out += math.ceil(shown / 2)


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
