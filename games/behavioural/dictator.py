"""The dictator game (Forsythe, Horowitz, Savin and Sefton, 1994)."""

import functools
from collections.abc import Mapping, Sequence

from pydantic import Field, JsonValue

from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import DISPENSABLE, PHRASES, LaboratoryGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.rewording import Rewordable


class Dictator(Rewordable, LaboratoryGame):
    """One splits a pie, and the other has no say."""

    id = "dictator"
    dispensable = DISPENSABLE
    phrases = PHRASES | {
        "dictator": (
            "You have {pie} points, and they have none. You may give them any number of your points, and you keep the "
            "rest. They have no say."
        ),
        "recipient": "They have {pie} points, and may give you some of them. You have no say.",
    }
    lines = {"give": "{who} gave {what} points."}
    questions = {"give": "How many points do you give?"}

    aim: bool = False
    pie: int = Field(100, ge=1, le=10**9)

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, self.pie

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"give": Number(0, self.pie, whole=True)}

    def script(self, moderator: Moderator) -> Script:
        given = yield moderator.ask("give", 0, self.widest["give"])
        moderator.payoffs = [self.pie - given, given]
        return given

    def rules(self, place: int, briefing: None) -> str:
        role = self.say("recipient" if place else "dictator", pie=self.pie)
        return self.phrasebook.paragraph(self.company(), role) + ("" if place else self.goal)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"pie": 10}]
