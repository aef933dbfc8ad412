"""The unscrupulous diner's dilemma (Glance and Huberman, 1994)."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.crowds.crowd import PHRASES, Crowd, templates
from arena.games.moves import MoveKind
from arena.games.narration.laboratory import cents

CHEAP, DEAR = range(2)


class DinersDilemma(Crowd):
    """Each orders a cheap or a dear dish, and the bill is split."""

    id = "diners_dilemma"
    named = ("Cheap", "Dear")
    phrases = PHRASES | {
        "rules": (
            "In a round, all order a dish at once. The cheap one costs {cheap_cost} points and is worth {cheap_worth} "
            "to whoever eats it; the dear one costs {dear_cost} points and is worth {dear_worth}. The bill is split "
            "equally. You get what your dish is worth, less your part of the bill."
        ),
    }
    lines, questions = templates("Orders. {what:each Cheap|Dear}.", "Each paid {what[1]}.", "Which dish do you order?")

    costs: tuple[float, float] = Field((10.0, 20.0), description="Of the cheap dish and the dear one.")
    utilities: tuple[float, float] = (15.0, 20.0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 <= self.costs[CHEAP] < self.costs[DEAR]:
            raise InputError("game.costs must give the cheap dish's cost and then a higher one, as in [10,20]")
        return self

    @property
    def kind(self) -> MoveKind:
        return self.choice(*self.named)

    @property
    def stage_bounds(self) -> tuple[float, float]:
        return min(self.utilities) - self.costs[DEAR], max(self.utilities) - self.costs[CHEAP]

    def _bill(self, moves: Sequence[int]) -> float:
        return sum(self.costs[dish] for dish in moves) / self.size

    def stage(self, moves: Sequence[int]) -> Sequence[float]:
        bill = self._bill(moves)
        return [self.utilities[dish] - bill for dish in moves]

    def summary(self, moves: Sequence[int]) -> tuple[float]:
        return (cents(self._bill(moves)),)

    def explained(self) -> str:
        (cheap_cost, dear_cost), (cheap_worth, dear_worth) = map(number, self.costs), map(number, self.utilities)
        return self.say(
            "rules", cheap_cost=cheap_cost, cheap_worth=cheap_worth, dear_cost=dear_cost, dear_worth=dear_worth
        )
