"""The kinds of move that have a part for each of several things: divisions, amounts and subsets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from arena.games.errors import IllegalMoveError, brief
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind, Number, label_key
from arena.games.numbers import number
from arena.games.text import phrase, quoted


@dataclass(frozen=True)
class Division(MoveKind):
    """A whole `total` split into named parts. A move is a tuple of whole amounts that add up to it."""

    total: int
    parts: Sequence[str]

    def check(self, move: Any) -> tuple[int, ...]:
        amounts = _each(move, self.parts, Number(0, self.total, whole=True))
        if sum(amounts) != self.total:
            raise IllegalMoveError(f"the amounts add up to {sum(amounts)}, not {self.total}")
        return amounts

    def space(self) -> spaces.Space[Any]:
        return _LegalSamples(self, [self.total + 1] * len(self.parts))

    def schema(self) -> dict[str, Any]:
        return _object(self.parts, Number(0, self.total, whole=True))

    def describe(self, language: str) -> str:
        form = ", ".join(f"{quoted(part)}: ..." for part in self.parts)
        return phrase(language, "division", form=form, total=self.total)

    def random(self, luck: Luck) -> tuple[int, ...]:
        places = self.total + len(self.parts) - 1  # Stars and bars.
        bars = sorted(luck.numpy().choice(places, len(self.parts) - 1, replace=False))
        return tuple((np.diff([-1, *bars, places]) - 1).tolist())

    def name(self, move: Sequence[int]) -> dict[str, int]:
        return dict(zip(self.parts, move, strict=True))

    def from_json(self, value: Any) -> tuple[int, ...]:
        return self.check(_by_part(value, self.parts))


def _by_part(value: Any, parts: Sequence[str]) -> Any:
    """The values of a JSON object, in the order of the parts."""
    if not isinstance(value, Mapping) or len(value) != len(parts):
        return value
    amounts = {label_key(str(part)): amount for part, amount in value.items()}
    return [amounts[key] for key in map(label_key, parts) if key in amounts]


def _each(move: Any, parts: Sequence[str], amount: Number) -> tuple[Any, ...]:
    if not isinstance(move, tuple | list | np.ndarray) or len(move) != len(parts):
        raise IllegalMoveError(f"it needs one amount for each of {', '.join(map(quoted, parts))}")
    return tuple(map(amount.from_json, move))


def _object(parts: Sequence[str], amount: Number) -> dict[str, Any]:
    amounts = dict.fromkeys(parts, amount.schema())
    return {"type": "object", "properties": amounts, "required": [*amounts], "additionalProperties": False}


@dataclass(frozen=True)
class Amounts(MoveKind):
    """A number for each of several parts, with at most `limit` in all. A move is a tuple."""

    limit: float
    parts: Sequence[str]

    def check(self, move: Any) -> tuple[float, ...]:
        amounts = _each(move, self.parts, Number(0, self.limit))
        if sum(amounts) > self.limit * (1 + 1e-12):
            raise IllegalMoveError(f"the amounts add up to {sum(amounts):g}, and the limit is {number(self.limit)}")
        return amounts

    def space(self) -> spaces.Space[Any]:
        return _LegalAmounts(self)

    def schema(self) -> dict[str, Any]:
        return _object(self.parts, Number(0, self.limit))

    def describe(self, language: str) -> str:
        form = ", ".join(f"{quoted(part)}: ..." for part in self.parts)
        return phrase(language, "amounts", form=form, limit=number(self.limit))

    def random(self, luck: Luck) -> tuple[float, ...]:
        return tuple((self.limit * luck.numpy().dirichlet([1] * (len(self.parts) + 1))[1:]).tolist())

    def name(self, move: Sequence[float]) -> dict[str, float]:
        return dict(zip(self.parts, move, strict=True))

    def from_json(self, value: Any) -> tuple[float, ...]:
        return self.check(_by_part(value, self.parts))


class _LegalAmounts(spaces.Box):
    def __init__(self, kind: Amounts) -> None:
        super().__init__(0, kind.limit, (len(kind.parts),), np.float64)
        self._kind = kind

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return np.array(self._kind.random(Luck(int(self.np_random.integers(2**63)))))


@dataclass(frozen=True)
class Subset(MoveKind):
    """Exactly `size` of the labels. A move has a 0 or a 1 for each label."""

    labels: Sequence[str]
    size: int

    def check(self, move: Any) -> tuple[int, ...]:
        if np.shape(move) != (len(self.labels),) or any(flag not in (0, 1) for flag in move):
            raise IllegalMoveError(f"{brief(move)} is not a 0 or a 1 for each of {len(self.labels)} labels")
        if sum(move) != self.size:
            raise IllegalMoveError(f"it names {sum(move)} different labels, not {self.size}")
        return tuple(map(int, move))

    def space(self) -> spaces.Space[Any]:
        return _LegalSamples(self, [2] * len(self.labels))

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": Choice(self.labels).schema(), "minItems": self.size, "maxItems": self.size}

    def describe(self, language: str) -> str:
        return phrase(language, "subset", size=self.size, options=", ".join(map(quoted, self.labels)))

    def random(self, luck: Luck) -> tuple[int, ...]:
        return tuple((luck.numpy().permutation(len(self.labels)) < self.size).astype(int).tolist())

    def name(self, move: Sequence[int]) -> list[str]:
        return [label for label, flag in zip(self.labels, move, strict=True) if flag]

    def from_json(self, value: Any) -> tuple[int, ...]:
        if not isinstance(value, list):
            raise IllegalMoveError(f"{brief(value)} is not a list")
        chosen = {Choice(self.labels).from_json(label) for label in value}
        return self.check([int(index in chosen) for index in range(len(self.labels))])


class _LegalSamples(spaces.MultiDiscrete):
    """A space whose samples keep a constraint that Gymnasium can't express."""

    def __init__(self, kind: MoveKind, sizes: list[int]) -> None:
        super().__init__(sizes)
        self._kind = kind

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return np.array(self._kind.random(Luck(int(self.np_random.integers(2**63)))))
