"""A bid, as a kind of move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.common.errors import IllegalMoveError
from arena.common.numbers import number
from arena.games.luck import Luck
from arena.games.moves import MoveSchema, Number

_ANY = Number(-1e300, 1e300)


@dataclass(frozen=True)
class Bid(Number):
    """`high` is the bidder's budget."""

    def check(self, move: Any) -> float:
        try:
            return super().check(move)
        except IllegalMoveError:
            if (amount := _ANY.check(move)) > self.high:
                raise IllegalMoveError(f"{number(amount)} is above your budget of {number(self.high)}") from None
            raise


@dataclass(frozen=True)
class Raise(Bid):
    """A bid of at least `low`, or 0 to withdraw."""

    @property
    def options(self) -> Sequence[int] | None:
        listed = super().options
        return listed and [0, *listed]

    def check(self, move: Any) -> float:
        if (amount := _ANY.check(move)) == 0:
            return 0
        if amount < self.low:
            raise IllegalMoveError(f"{number(amount)} is below the least bid of {number(self.low)}; 0 withdraws")
        return super().check(move)

    def schema(self) -> MoveSchema:
        return super().schema() | {"minimum": 0}

    def describe(self, language: str) -> str:
        return f"{super().describe(language)} To withdraw, give 0."

    def random(self, luck: Luck) -> float:
        """Withdraws half of the time."""
        return super().random(luck) * (luck.random() < 0.5)
