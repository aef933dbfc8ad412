"""The guessing game (Nagel, 1995)."""

import functools
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import read_number, recovered
from arena.games.crowds.crowd import PHRASES, Crowd, templates
from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import cents

HIGHEST = 100


class BeautyContest(Crowd):
    """All guess a number, and the nearest to two thirds of the mean wins."""

    id = "beauty_contest"
    phrases = PHRASES | {
        "rules": (
            "In a round, all pick a whole number from {low} to {high} at once. The target is {factor} of the mean of "
            "all the numbers. Whoever is nearest to it gets {prize} point, and those who tie share it."
        ),
    }
    lines, questions = templates("Numbers. {what:each}.", "The target was {what[1]}.", "Which number do you pick?")

    rounds: int = Field(1, ge=1, le=1000)
    factor: Annotated[float, BeforeValidator(lambda value: float(read_number(value, "it"))), Field(gt=0, le=10)] = 2 / 3

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.factor == 1:
            raise InputError("with game.factor=1 every number is as good as any other; try 2/3 or 4/3")
        return self

    @functools.cached_property
    def ratio(self) -> Fraction:
        return recovered(self.factor)

    @property
    def kind(self) -> MoveKind:
        return Number(0, HIGHEST, whole=True)

    @property
    def stage_bounds(self) -> tuple[float, float]:
        return 0, 1

    def stage(self, moves: Sequence[int]) -> Sequence[float]:
        # The guesses and the target are scaled to whole numbers, so that ties are exact.
        scale = self.ratio.denominator * self.size
        target = self.ratio.numerator * sum(moves)
        gaps = [abs(guess * scale - target) for guess in moves]
        least = min(gaps)
        return [1 / gaps.count(least) if gap == least else 0.0 for gap in gaps]

    def summary(self, moves: Sequence[int]) -> tuple[float]:
        return (cents(self.factor * sum(moves) / self.size),)

    def explained(self) -> str:
        return self.say("rules", low=0, high=HIGHEST, factor=str(self.ratio), prize=1)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"seats": 3, "factor": "1/2"}]
