"""What the games of a crowd share. Each is a move, and a function from everyone's moves to their points."""

import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import Field, JsonValue

from arena.games.moves import MoveKind
from arena.games.narration.game import NarratedState
from arena.games.narration.laboratory import DISPENSABLE, TALK_LINES, TALK_PHRASES, TALK_QUESTIONS, TalkingGame, cents
from arena.games.narration.moderator import Moderator, Script
from arena.games.rewording import Rewordable

MAX_SEATS = 100
PHRASES = TALK_PHRASES | {"your_name": "You are {name}."}


def templates(moves: str, result: str, question: str) -> tuple[dict[str, str], dict[str, str]]:
    """A crowd game's `lines` and `questions`. The result's `what` is the seat's points, and then the `summary`."""
    lines = {"round": "Round {what}.", "move": moves, "result": f"{result} You got {{what[0]}} points.".lstrip()}
    return TALK_LINES | lines, TALK_QUESTIONS | {"chat": "What is your message?", "move": question}


class Crowd(Rewordable, TalkingGame):
    """A repeated game in which all seats make the same kind of move at once, and then learn all the moves."""

    dispensable = DISPENSABLE
    remembered: ClassVar[int] = 256

    size: int = Field(10, alias="seats", ge=2, le=MAX_SEATS)
    rounds: int = Field(20, ge=1, le=1000)

    @property
    @abstractmethod
    def kind(self) -> MoveKind:
        """The move that every seat makes in a round."""

    @property
    @abstractmethod
    def stage_bounds(self) -> tuple[float, float]:
        """The least and the most that a seat can get from one round."""

    @abstractmethod
    def stage(self, moves: Sequence[Any]) -> Sequence[float]:
        """Each seat's points from one round. Seats are alike."""

    @abstractmethod
    def explained(self) -> str:
        """The rules of a round, in words."""

    def summary(self, moves: Sequence[Any]) -> tuple[float, ...]:
        """What everyone is told of a round, so that they needn't work it out."""
        return ()

    def afterwards(self, moderator: Moderator) -> Script:
        """Play any stage that follows a round's payoffs, such as punishment."""
        yield from ()

    @property
    def seats(self) -> int:
        return self.size

    @property
    def simultaneous(self) -> bool:
        return True

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.stage_bounds
        return low * self.rounds, high * self.rounds

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"move": self.kind, **self.speech}

    def script(self, moderator: Moderator) -> Script:
        """Play the rounds, and return the moves of each."""
        played = []
        for moderator.round in range(1, self.rounds + 1):
            if self.rounds > 1:
                moderator.tell("round", what=moderator.round)
            yield from self.chat(moderator)
            by_place = yield moderator.ask_all("move", dict.fromkeys(moderator.everyone, self.widest["move"]))
            moves = tuple(by_place.values())
            played.append(moves)
            summary = self.summary(moves)
            for place, points in enumerate(self.stage(moves)):
                moderator.payoffs[place] += points
                moderator.tell("result", what=(cents(points), *summary), to=[place])
            yield from self.afterwards(moderator)
        return played

    def forfeit(self, state: NarratedState, seats: Sequence[int]) -> Sequence[float]:
        """Those who stay get the least that the remaining rounds could pay, or nothing if that is more."""
        rounds_left = self.rounds - sum(event.kind == "move" for event in state.events)
        owed = max(0, self.stage_bounds[0]) * rounds_left
        return [paid if seat in seats else paid + owed for seat, paid in enumerate(super().forfeit(state, seats))]

    def rules(self, place: int, briefing: None) -> str:
        name = self.say("your_name", name=self.name(place)) if self.size > 2 else ""
        return self.phrasebook.paragraph(self.company(self.rounds), name, self.explained()) + self.talk_rule + self.goal

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"seats": 3, "rounds": 2}]
