"""The El Farol bar (Arthur, 1994)."""

import math
from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from arena.common.errors import InputError
from arena.common.numbers import exact, number
from arena.games.crowds.crowd import PHRASES, Crowd, templates
from arena.games.moves import MoveKind

STAY, GO = range(2)


class ElFarol(Crowd):
    """A bar is fun unless too many go."""

    id = "el_farol"
    named = ("Stay", "Go")
    phrases = PHRASES | {
        "rules": (
            "In a round, all choose at once whether to go to a bar. If at most {room} go, they each get {fun} points; "
            "if more go, {crowded}. Staying at home pays {home}."
        ),
    }
    lines, questions = templates(
        "Choices. {what:each Stay|Go}.", "{what[1]} went.", "Do you go to the bar, or stay at home?"
    )

    capacity: float = Field(0.6, gt=0, lt=1, description="The largest share of the seats with which the bar is fun.")
    fun: float = 10.0
    home: float = 5.0
    crowded: float = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.crowded < self.home < self.fun:
            raise InputError(f"game.home is {self.home:g}, and must lie between game.crowded and game.fun")
        if not self.room:
            raise InputError(f"game.capacity={self.capacity:g} of {self.size} seats leaves room for nobody; raise it")
        return self

    @property
    def room(self) -> int:
        """The most who can go without crowding the bar."""
        return math.floor(exact(self.capacity) * self.size)

    @property
    def kind(self) -> MoveKind:
        return self.choice(*self.named)

    @property
    def stage_bounds(self) -> tuple[float, float]:
        return self.crowded, self.fun

    def stage(self, moves: Sequence[int]) -> Sequence[float]:
        bar = self.fun if sum(moves) <= self.room else self.crowded
        return [bar if move == GO else self.home for move in moves]

    def summary(self, moves: Sequence[int]) -> tuple[int]:
        return (sum(moves),)

    def explained(self) -> str:
        payoffs = {"fun": number(self.fun), "crowded": number(self.crowded), "home": number(self.home)}
        return self.say("rules", room=self.room, **payoffs)
