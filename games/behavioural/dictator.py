"""The dictator game (Forsythe, Horowitz, Savin and Sefton, 1994)."""

import functools
from collections.abc import Mapping, Sequence

from pydantic import Field, JsonValue

from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import LaboratoryGame, among
from arena.games.narration.moderator import Moderator, Script


class Dictator(LaboratoryGame):
    """One splits a pie, and the other has no say."""

    id = "dictator"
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
        if place:
            return f"{among(2)} They have {self.pie} points, and may give you some of them. You have no say."
        return (
            f"{among(2)} You have {self.pie} points, and they have none. You may give them any number of your points, "
            f"and you keep the rest. They have no say.{self.goal}"
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"pie": 10}]
