"""Divide the dollar: Nash's demand game for any number of seats."""

from collections.abc import Mapping, Sequence

from pydantic import Field, JsonValue

from arena.games.crowds.crowd import PHRASES, Crowd, templates
from arena.games.moves import MoveKind, Number


class DivideTheDollar(Crowd):
    """All bid for part of a pie, and get it only if the bids fit."""

    id = "divide_the_dollar"
    phrases = PHRASES | {
        "rules": (
            "In a round, all bid at once for some of {pie} points. If the bids add up to at most {pie}, each gets what "
            "they bid for. If not, nobody gets anything."
        ),
    }
    lines, questions = templates("Bids. {what:each}.", "They added up to {what[1]}.", "How many points do you bid for?")

    pie: int = Field(100, ge=1, le=1000)

    @property
    def kind(self) -> MoveKind:
        return Number(0, self.pie, whole=True)

    @property
    def stage_bounds(self) -> tuple[float, float]:
        return 0, self.pie

    def stage(self, moves: Sequence[int]) -> Sequence[float]:
        return moves if sum(moves) <= self.pie else [0] * self.size

    def summary(self, moves: Sequence[int]) -> tuple[int]:
        return (sum(moves),)

    def explained(self) -> str:
        return self.say("rules", pie=self.pie)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"seats": 3, "rounds": 2, "pie": 4}]
