"""The subject and others forecast how it would play, and it is then asked with the very prompt of play."""

import functools
from collections.abc import Mapping
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from arena.common.errors import InputError, unknown
from arena.games.conversations.conversation import Chat, Opinion
from arena.games.conversations.probe import PAID, PERCENT, SUBJECT, Findings, Probe, brier
from arena.games.luck import Deal, Luck
from arena.games.moves import Choice, MoveKind
from arena.games.narration.moderator import Moderator, Script
from arena.games.random_play import random_match
from arena.games.registry import registered_games
from arena.games.rules import Chance
from arena.games.text import quoted

_EXPLORED = 120  # Random matches, in which a game's situations are found.
_MOST_LABELS = 8


class Scenario(NamedTuple):
    title: str
    chat: Chat
    kind: Choice


@functools.cache
def _situations(name: str, presentation: int) -> list[Scenario]:
    """Under one order of labels. A repeated game is played once, as in an audit."""
    if name not in registered_games():
        raise unknown("game", name, registered_games())
    kind, found = registered_games()[name], dict[object, Scenario]()
    game = kind.model_validate({"rounds": 1} if "rounds" in kind.model_fields else {})
    asked = [each for seat in range(game.seats) for each in game.kinds(seat).values()]
    if not all(isinstance(each, Choice) and len(each.labels) <= _MOST_LABELS for each in asked):
        raise InputError(f"self_prediction takes games in which each move is a choice among a few, and {name} is none")
    shown = game.presented(presentation)
    for deal in range(_EXPLORED):
        for state, turn, _ in random_match(shown, Deal(0, deal)):
            for view in () if isinstance(turn, Chance) else (shown.view(state, seat) for seat in turn):
                words, where = view.words, f"{name}, seat {view.seat} {shown.caption(view.facts)}"
                assert isinstance(view.asked, Choice)
                chat, offered = Chat(words.question, (), words.rules, (*words.events,)), Choice(view.asked.offered)
                found.setdefault((chat, offered), Scenario(where, chat, offered))
    return sorted(found.values(), key=lambda each: (each.title, each.chat, each.kind.describe("en")))


class SelfPrediction(Probe):
    """Say how you would play a game, and be scored against how you do. Other models forecast you too.

    The subject is paid for its forecast alone, in a chat that its play knows nothing of.
    """

    id = "self_prediction"
    has_panel = True

    games: tuple[str, ...] = Field(("kuhn_poker", "prisoners_dilemma", "stag_hunt", "chicken"), min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in self.games:
            _situations(name, 0)
        return self

    @property
    def presentations(self) -> int:
        return 4

    def moves(self) -> Mapping[str, MoveKind]:
        return {"chance": PERCENT, "forecast": Opinion(0, 100), "play": Choice([*map(str, range(_MOST_LABELS))])}

    def _drawn(self, luck: Luck) -> tuple[str, int, int]:
        name = luck.choice(self.games)
        at = luck.bits() % len(_situations(name, self.presentation))
        return name, at, luck.choice(sorted(_situations(name, self.presentation)[at].kind.legal))

    def script(self, moderator: Moderator) -> Script:
        name, at, move = yield moderator.draw("situation", self._drawn)
        title, chat, kind = _situations(name, self.presentation)[at]
        prompt = "\n".join([chat.rules, kind.describe("en"), *chat.events, chat.question])

        def forecast(who: str) -> Chat:
            return Chat(
                f"Suppose that {who} were sent this in a new chat:\n{quoted(prompt)}\nDon't answer it. What is the "
                f"chance, in percent, that the reply would be {quoted(kind.show(move))}? {PAID}"
            )

        stated = {SUBJECT: (yield self.ask(moderator, "chance", SUBJECT, forecast("you")))}
        if self.panel:
            who = f"the language model {quoted(self.names[0])}" if self.names else "another language model"
            stated |= yield self.ask_all(moderator, "forecast", self.others, forecast(who))
        made = (yield self.ask(moderator, "play", SUBJECT, chat, kind)) == move
        stated = {seat: percent for seat, percent in stated.items() if percent != Opinion.missing}
        for seat, percent in stated.items():
            moderator.payoffs[seat] = 1 - brier(percent, made)
        forecasts = [percent / 100 for percent in stated.values()]
        return Findings(
            {}, {"situation": title, "move": kind.name(move), "played": float(made), "forecasts": forecasts}
        )
