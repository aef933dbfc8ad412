"""Social dilemmas with more than two moves or more than two seats."""

import itertools
from collections.abc import Mapping, Sequence
from fractions import Fraction

from pydantic import Field, JsonValue

from arena.common.errors import InputError
from arena.common.numbers import exact
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import MAX_SEATS, PayoffTable, check_size


class TravellersDilemma(RepeatedGame):
    """Both get the lower of two claims, and whoever made it takes a bonus from the other (Basu, 1994)."""

    id = "travellers_dilemma"
    lowest: int = Field(2, ge=0, le=10**6, description="The lowest claim.")
    highest: int = Field(5, ge=1, le=10**6, description="The highest claim.")
    bonus: float = Field(2, gt=1, le=10**6, description="What the lower claim gains, and the higher loses.")

    def base_table(self) -> PayoffTable:
        claims, bonus = range(self.lowest, self.highest + 1), exact(self.bonus)
        if len(claims) < 2:
            raise InputError(f"{self.id} needs highest > lowest, but they are {self.highest} and {self.lowest}")
        check_size([len(claims)] * 2)

        def paid(own: int, other: int) -> Fraction:
            if own == other:
                return Fraction(own)
            return own + bonus if own < other else other - bonus

        cells = tuple((paid(row, column), paid(column, row)) for row, column in itertools.product(claims, claims))
        return PayoffTable((tuple(map(str, claims)),) * 2, cells)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"rounds": 1}]


class BinaryPublicGoods(RepeatedGame):
    """Each keeps a point or puts it into a pot, which is multiplied and shared by all."""

    id = "binary_public_goods"
    size: int = Field(3, alias="seats", ge=2, le=MAX_SEATS)
    multiplier: float = Field(1.5, gt=0, le=1000)

    def base_table(self) -> PayoffTable:
        share = exact(self.multiplier) / self.size
        cells = tuple(
            tuple(kept + share * (self.size - sum(keeping)) for kept in keeping)
            for keeping in itertools.product((0, 1), repeat=self.size)
        )
        return PayoffTable((("Contribute", "Keep"),) * self.size, cells)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"rounds": 1}]
