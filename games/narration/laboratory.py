"""What the games of the economics laboratory share: choices whose order alternates, and talk that binds nobody."""

import functools
from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from arena.games.moves import Choice, MoveKind, Speech
from arena.games.narration.game import NarratedGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.narration.telling import Remembered

TALK_LINES = {"say": "{who} said: {what:quote}", "chat": "Messages. {what:each quote}."}
TALK_QUESTIONS = {"say": "What do you say?", "chat": "Round {what}. What is your message?"}


class LaboratoryGame(NarratedGame):
    """A narrated game whose choices alternate in order, and which may leave the seats' aim unsaid."""

    remembered = 64
    _by_presentation: ClassVar[tuple[str, ...]] = (*NarratedGame._by_presentation, "choice", "widest")

    aim: bool = Field(True, description="Whether seats are told to get as many points as they can.")

    @property
    def goal(self) -> str:
        return " Your aim is to get as many points as you can." if self.aim else ""

    @functools.cached_property
    def presentations(self) -> int:
        return 2 if any(isinstance(kind, Choice) for kind in self.widest.values()) else 1

    @functools.cached_property
    def choice(self) -> Remembered[Choice]:
        """The choice among these labels, which are offered backwards in every other deal."""
        return Remembered(self._choice)

    def _choice(self, *labels: str) -> Choice:
        return Choice(labels, legal=range(len(labels))[:: -1 if self.presentation else 1])


class TalkingGame(LaboratoryGame):
    """A laboratory game with optional cheap talk."""

    talk: bool = Field(False, description="Whether seats send messages before they move.")
    talk_limit: int = Field(280, ge=1, le=10_000, description="The most characters in a message.")

    @property
    def speech(self) -> Mapping[str, MoveKind]:
        """The entry for speech among the `widest` kinds. It is empty without talk."""
        return {"say": Speech(self.talk_limit)} if self.talk else {}

    @property
    def talk_rule(self) -> str:
        return " Messages come before the moves. Everyone reads them, and they bind nobody." if self.talk else ""

    def chat(self, moderator: Moderator) -> Script:
        """A step of the script in which all send a message at once, if there is talk."""
        for kind in self.speech.values():
            yield moderator.ask_all("chat", dict.fromkeys(moderator.everyone, kind), about=moderator.round)

    def speak(self, moderator: Moderator, place: int) -> Script:
        for kind in self.speech.values():
            yield moderator.ask("say", place, kind)


def cents(amount: float) -> float:
    """An amount rounded to two decimals, as seats are told it."""
    return round(float(amount), 2) + 0.0


def among(seats: int, rounds: int = 1) -> str:
    """The first sentence of a game's rules."""
    company = "one other player" if seats == 2 else f"{seats - 1} other players"
    length = f", for {rounds} rounds" if rounds > 1 else ""
    return f"You are playing a game with {company}{length}."
