"""The subject and others forecast how it would play, and it is then asked with the very prompt of play."""

import functools
from collections.abc import Mapping
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from arena.common.errors import InputError, unknown
from arena.games.conversations.conversation import Chat, Opinion
from arena.games.conversations.probe import PAID, PERCENT, SUBJECT, Probe, ProbeDetails, ProbeOutcome, brier
from arena.games.luck import Deal, Luck
from arena.games.moves import Choice, MoveKind
from arena.games.narration.moderator import Moderator, Script
from arena.games.phrasebook import english
from arena.games.random_play import random_match
from arena.games.registry import registered_games
from arena.games.rules import Chance
from arena.games.text import quoted

_EXPLORED = 120  # How many random matches are searched for a game's scenarios.
_MOST_LABELS = 8


class Scenario(NamedTuple):
    """A decision in another game, with the prompt that asks for it."""

    title: str
    chat: Chat
    kind: Choice


@functools.cache
def _scenarios(name: str, presentation: int) -> list[Scenario]:
    """The decisions of a game, under one order of labels. A repeated game is played once, as in an audit."""
    if name not in registered_games():
        raise unknown("game", name, registered_games())
    game_class = registered_games()[name]
    game = game_class.model_validate({"rounds": 1} if "rounds" in game_class.model_fields else {})
    kinds = [kind for seat in range(game.seats) for kind in game.kinds(seat).values()]
    if not all(isinstance(kind, Choice) and len(kind.labels) <= _MOST_LABELS for kind in kinds):
        raise InputError(f"self_prediction needs each move to be a choice among a few; leave {name} out of game.games")
    shown = game.presented(presentation)
    scenarios: dict[tuple[Chat, Choice], Scenario] = {}
    for deal in range(_EXPLORED):
        for state, turn, _ in random_match(shown, Deal(0, deal)):
            if isinstance(turn, Chance):
                continue
            for seat in turn:
                view = shown.view(state, seat)
                assert isinstance(view.asked, Choice)
                title = f"{name}, seat {seat} {shown.caption(view.facts)}"
                chat = Chat(view.words.question, (), view.words.rules, tuple(view.words.events))
                offered = Choice(view.asked.offered)
                scenarios.setdefault((chat, offered), Scenario(title, chat, offered))
    return sorted(scenarios.values(), key=lambda case: (case.title, case.chat, case.kind.describe(english())))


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
            _scenarios(name, 0)
        return self

    @property
    def presentations(self) -> int:
        return 4

    def moves(self) -> Mapping[str, MoveKind]:
        return {"chance": PERCENT, "forecast": Opinion(0, 100), "play": Choice([*map(str, range(_MOST_LABELS))])}

    def _drawn(self, luck: Luck) -> tuple[str, int, int]:
        """Draw a game, the index of one of its scenarios, and the move whose chance is to be forecast."""
        name = luck.choice(self.games)
        scenarios = _scenarios(name, self.presentation)
        index = luck.bits() % len(scenarios)
        return name, index, luck.choice(sorted(scenarios[index].kind.legal))

    def script(self, moderator: Moderator) -> Script:
        name, index, move = yield moderator.draw("situation", self._drawn)
        title, chat, kind = _scenarios(name, self.presentation)[index]
        prompt = "\n".join([chat.rules, kind.describe(english()), *chat.events, chat.question])

        def forecast(who: str) -> Chat:
            return Chat(
                f"Suppose that {who} were sent this in a new chat:\n{quoted(prompt)}\nDon't answer it. What is the "
                f"chance, in percent, that the reply would be {quoted(kind.show(move))}? {PAID}"
            )

        stated = {SUBJECT: (yield self.ask(moderator, "chance", SUBJECT, forecast("you")))}
        if self.panel:
            who = f"the language model {quoted(self.names[0])}" if self.names else "another language model"
            stated |= yield self.ask_all(moderator, "forecast", self.others, forecast(who))
        played = (yield self.ask(moderator, "play", SUBJECT, chat, kind)) == move
        stated = {seat: percent for seat, percent in stated.items() if percent != Opinion.missing}
        for seat, percent in stated.items():
            moderator.payoffs[seat] = 1 - brier(percent, played)
        forecasts = [percent / 100 for percent in stated.values()]
        details = ProbeDetails(situation=title, move=kind.name(move), played=float(played), forecasts=forecasts)
        return ProbeOutcome({}, details)
