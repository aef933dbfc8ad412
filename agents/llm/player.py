"""A language model in a seat."""

import copy
import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any, Self

from arena.agents.llm.logprobs import Scores, merged, reasons_first
from arena.agents.llm.messages import Call, Messages, Reply, Request, UnscorableError
from arena.agents.llm.prompt import DEFAULT_TEMPLATE, compiled, prompt
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.agents.player import Decision, NoMove, Player
from arena.games.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.replies import spoken, stated_values
from arena.games.rules import Game, View
from arena.games.text import phrase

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
            if options and reply.finish in ("stop", "cut_off") and reply.probabilities is None:
                return "unscored"
            if options and any(reply.probabilities or ()):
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
