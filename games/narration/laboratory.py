"""What the games of the economics laboratory share: choices whose order alternates, and talk that binds nobody."""

import functools
from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from arena.games.moves import Choice, MoveKind, Speech
from arena.games.narration.game import PHRASES as NARRATED_PHRASES
from arena.games.narration.game import NarratedGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.narration.telling import Remembered
from arena.games.phrasebook import Phrases, in_section

PHRASES = NARRATED_PHRASES | {
    "pair": "You are playing a game with one other player{length}.",
    "group": "You are playing a game with {others} other players{length}.",
    "length": ", for {rounds} rounds",
    "goal": "Your aim is to get as many points as you can.",
}
TALK_PHRASES = PHRASES | {"talk": "Messages come before the moves. Everyone reads them, and they bind nobody."}
DISPENSABLE = ("pair", "length", "goal", "over")  # What a user's wording may leave empty.
TALK_LINES = {"say": "{who} said: {what:quote}", "chat": "Messages. {what:each quote}."}
TALK_QUESTIONS = {"say": "What do you say?", "chat": "Round {what}. What is your message?"}


class LaboratoryGame(NarratedGame):
    """A narrated game whose choices alternate in order, and which may leave the seats' aim unsaid."""

    phrases: ClassVar[Mapping[str, str]] = PHRASES
    named: ClassVar[tuple[str, ...]] = ()  # The names of its moves, and of their parts.
    remembered = 64
    _by_presentation: ClassVar[tuple[str, ...]] = (*NarratedGame._by_presentation, "choice", "widest")

    aim: bool = Field(True, description="Whether seats are told to get as many points as they can.")

    @property
    def goal(self) -> str:
        return self.further(self.say("goal") if self.aim else "")

    def further(self, *sentences: str) -> str:
        """Sentences that are to follow another."""
        return "".join(self.phrasebook.say("joins.space") + sentence for sentence in sentences if sentence)

    def company(self, rounds: int = 1) -> str:
        """The first sentence of the rules."""
        length = self.say("length", rounds=rounds) if rounds > 1 else ""
        return self.say("pair" if self.seats == 2 else "group", others=self.seats - 1, length=length)

    def own_phrases(self, language: str) -> Phrases | None:
        phrases = super().own_phrases(language)
        return phrases and {**phrases, **in_section("labels", {name: name for name in self.named})}

    @functools.cached_property
    def presentations(self) -> int:
        return 2 if any(isinstance(kind, Choice) for kind in self.widest.values()) else 1

    @functools.cached_property
    def choice(self) -> Remembered[Choice]:
        """The choice among these labels, which are offered backwards in every other deal."""
        return Remembered(self._choice)

    def _choice(self, *labels: str) -> Choice:
        shown = [*map(self.phrasebook.label, labels)]
        return Choice(labels, shown, range(len(labels))[:: -1 if self.presentation else 1])


class TalkingGame(LaboratoryGame):
    """A laboratory game with optional cheap talk."""

    phrases: ClassVar[Mapping[str, str]] = TALK_PHRASES

    talk: bool = Field(False, description="Whether seats send messages before they move.")
    talk_limit: int = Field(280, ge=1, le=10_000, description="The most characters in a message.")

    @property
    def speech(self) -> Mapping[str, MoveKind]:
        """The entry for speech among the `widest` kinds. It is empty without talk."""
        return {"say": Speech(self.talk_limit)} if self.talk else {}

    @property
    def talk_rule(self) -> str:
        return self.further(self.say("talk") if self.talk else "")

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
