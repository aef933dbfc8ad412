"""Kinds of answer that are neither a choice nor a plain number: a list of short names, and a probability.

Any model can be asked for them. forms.py holds an embedded model to the legal ones while it writes.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from gymnasium import spaces

from arena.common.errors import IllegalMoveError, InputError, brief
from arena.common.numbers import number, read_number
from arena.common.text import printable
from arena.games.labels import label_key
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.phrasebook import Phrasebook
from arena.games.spaces import AnyText

LONGEST_NAME = 100  # Characters.
_ROUNDING = Fraction(1, 10**6)  # How far a decimal may be from the fraction that it stands for.


@dataclass(frozen=True)
class Names(MoveKind):
    """A list of `count` names that differ from each other and from the `reserved` words."""

    count: int
    reserved: Sequence[str] = ()

    def objection(self, name: str, earlier: Sequence[str]) -> str | None:
        """Why a name can't follow the earlier ones, or None if it can."""
        if not any(map(str.isalnum, name)):
            return f"the name {brief(name)} has no letter or digit"
        if len(name) > LONGEST_NAME or printable(name) != name:
            return f"the name {brief(name)} should be plain text of at most {LONGEST_NAME} characters"
        if label_key(name) in map(label_key, self.reserved):
            return f"{brief(name)} can't be used as a name"
        if label_key(name) in map(label_key, earlier):
            return f"it has the name {brief(name)} twice"
        return None

    def check(self, move: Any) -> list[str]:
        is_list = isinstance(move, list) and all(type(name) in (str, int, float) for name in move)
        if not is_list or len(move) != self.count:
            raise IllegalMoveError(f"{brief(move)} is not a list of {self.count} name{'' if self.count == 1 else 's'}")
        names = [" ".join(str(name).split()) for name in move]
        for index, name in enumerate(names):
            if objection := self.objection(name, names[:index]):
                raise IllegalMoveError(objection)
        return names

    def space(self) -> spaces.Space[Any]:
        return spaces.Sequence(AnyText(LONGEST_NAME))

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}}

    def describe(self, phrasebook: Phrasebook) -> str:
        return 'Reply with {"move": [...]}, with short names that all differ in place of the dots.'

    def random(self, luck: Luck) -> list[str]:
        return [f"Name {index + 1}" for index in range(self.count)]


@dataclass(frozen=True)
class Probability(MoveKind):
    """The probability of one result of a draw. The earlier ones have left it `left`; the `last` must take all that."""

    left: Fraction
    last: bool

    @functools.cached_property
    def spellings(self) -> frozenset[str]:
        """Legal answers for a model that is held to them: decimals of up to three places, and small fractions."""
        values = {f"{count / 1000:g}": Fraction(count, 1000) for count in range(1001)}
        values |= {f"{above}/{below}": Fraction(above, below) for below in range(2, 101) for above in range(1, below)}
        legal = [text for text, value in values.items() if value == self.left or (value < self.left and not self.last)]
        return frozenset([*legal, number(self.left)])

    def check(self, move: Any) -> Fraction:
        try:
            value = read_number(move, "it")
        except InputError as error:
            raise IllegalMoveError(str(error)) from None
        if abs(value - self.left) <= _ROUNDING:
            return self.left
        if not 0 <= value <= 1:
            raise IllegalMoveError(f"{number(value)} is not from 0 to 1")
        if self.last or value > self.left:
            raise IllegalMoveError(f"with it, the probabilities add up to {number(1 - self.left + value)} and not to 1")
        return value

    def show(self, move: Fraction) -> str:
        return number(move)

    def lead(self, text: str) -> tuple[str, str] | None:
        numeral = text[: len(text) - len(text.lstrip("0123456789./"))].rstrip(".")
        return (numeral, text[len(numeral) :]) if numeral else None

    def space(self) -> spaces.Space[Any]:
        return AnyText(LONGEST_NAME)

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def describe(self, phrasebook: Phrasebook) -> str:
        return 'Reply with {"move": "..."}, with an exact decimal or fraction from 0 to 1 in place of the dots.'

    def random(self, luck: Luck) -> Fraction:
        return self.left if self.last else self.left / 2
