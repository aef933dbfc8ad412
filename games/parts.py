"""The kinds of move that have a part for each of several things: divisions, amounts, subsets and bundles."""

import functools
import itertools
import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from arena.common.errors import IllegalMoveError, brief
from arena.common.numbers import number
from arena.games.labels import escaped, label_key, require_distinct, require_spelled_out, twins
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind, MoveSchema, Number
from arena.games.phrasebook import Phrasebook, ReplyError
from arena.games.spaces import ConstrainedBox, ConstrainedMultiDiscrete
from arena.games.text import quoted

_MAX_OPTIONS = 256  # The most moves that are listed.


class _ByPart(MoveKind):
    """A kind of move that is a number for each of several named parts."""

    phrased_as: ClassVar[tuple[str, ...]] = ("parts", "number")
    parts: Sequence[str]
    shown: Sequence[str] = ()  # What the player sees in place of each part's name.

    def __post_init__(self) -> None:
        require_distinct(self.parts, "parts of a move")

    @property
    def _shown(self) -> tuple[str, ...]:
        return tuple(self.shown or self.parts)

    @property
    @abstractmethod
    def _ranges(self) -> Sequence[Number]:
        """The numbers that each part may have."""

    @property
    def _form(self) -> str:
        blanks = ", ".join(f"{quoted(part)}: ..." for part in self._shown)
        return f'{{"move": {{{blanks}}}}}'

    def check(self, move: Any) -> tuple[Any, ...]:
        count = len(self.parts)
        if isinstance(move, np.ndarray) and move.ndim == 1 and not any(move.tolist()[count:]):
            move = move[:count].tolist()  # An environment's action is padded to the most parts that there can be.
        if not isinstance(move, tuple | list | np.ndarray) or len(move) != count:
            raise ReplyError("part_missing", parts=", ".join(map(quoted, self._shown)))
        return tuple([allowed.from_json(amount) for allowed, amount in zip(self._ranges, move, strict=True)])

    def schema(self) -> MoveSchema:
        schemas = {part: allowed.schema() for part, allowed in zip(self._shown, self._ranges, strict=True)}
        return {"type": "object", "properties": schemas, "required": [*schemas], "additionalProperties": False}

    def name(self, move: Sequence[float]) -> dict[str, float]:
        return dict(zip(self.parts, move, strict=True))

    def show(self, move: Sequence[float]) -> dict[str, float]:
        return dict(zip(self._shown, move, strict=True))

    def named(self, name: Any) -> Any:
        return self._by_part(name, tuple(self.parts))

    def from_json(self, value: Any) -> Any:
        return self._by_part(value, self._shown)

    def _by_part(self, value: Any, parts: tuple[str, ...]) -> Any:
        if not isinstance(value, Mapping) or len(value) != len(parts):
            return self.check(value)
        by_key, amounts = {label_key(str(part)): amount for part, amount in value.items()}, []
        for part in parts:
            if part in value:
                amounts.append(value[part])
            elif part not in twins(parts) and label_key(part) in by_key:
                amounts.append(by_key[label_key(part)])
        return self.check(amounts)

    def read(self, reply: str) -> Any:
        return super().read(escaped(reply, self._shown))


@dataclass(frozen=True)
class Division(_ByPart):
    """A whole `total` split into named parts. A move is a tuple of whole amounts that add up to it."""

    total: int
    parts: Sequence[str]

    @property
    def _ranges(self) -> Sequence[Number]:
        return [_up_to(self.total)] * len(self.parts)

    def check(self, move: Any) -> tuple[int, ...]:
        amounts = super().check(move)
        if sum(amounts) != self.total:
            raise IllegalMoveError(f"the amounts add up to {sum(amounts)}, not {self.total}")
        return amounts

    def space(self) -> spaces.Space[Any]:
        return ConstrainedMultiDiscrete(self.random, [self.total + 1] * len(self.parts))

    def describe(self, phrasebook: Phrasebook) -> str:
        return phrasebook.say("replies.division", form=self._form, total=self.total)

    def random(self, luck: Luck) -> tuple[int, ...]:
        places = self.total + len(self.parts) - 1  # Stars and bars.
        bars = sorted(luck.numpy().choice(places, len(self.parts) - 1, replace=False))
        return tuple((np.diff([-1, *bars, places]) - 1).tolist())


@dataclass(frozen=True)
class Amounts(_ByPart):
    """A number for each of several parts, with at most `limit` in all. A move is a tuple."""

    limit: float
    parts: Sequence[str]
    shown: Sequence[str] = ()

    @property
    def _ranges(self) -> Sequence[Number]:
        return [Number(0, self.limit)] * len(self.parts)

    def check(self, move: Any) -> tuple[float, ...]:
        amounts = super().check(move)
        if sum(amounts) > self.limit * (1 + 1e-12):
            raise ReplyError("over_limit", total=f"{sum(amounts):g}", limit=number(self.limit))
        return amounts

    def space(self) -> spaces.Space[Any]:
        return ConstrainedBox(self.random, 0, self.limit, (len(self.parts),), np.float64)

    def describe(self, phrasebook: Phrasebook) -> str:
        return phrasebook.say("replies.amounts", form=self._form, limit=number(self.limit))

    def random(self, luck: Luck) -> tuple[float, ...]:
        return tuple((self.limit * luck.numpy().dirichlet([1] * (len(self.parts) + 1))[1:]).tolist())


@dataclass(frozen=True)
class Subset(MoveKind):
    """Exactly `size` of the labels. A move has a 0 or a 1 for each label."""

    labels: Sequence[str]
    size: int
    shown: Sequence[str] = ()  # What the player sees in place of each label.

    def __post_init__(self) -> None:
        _ = self._choice  # It checks the labels.

    @property
    def options(self) -> Sequence[tuple[int, ...]] | None:
        indices = range(len(self.labels))
        if math.comb(len(indices), self.size) > _MAX_OPTIONS:
            return None
        return [tuple(int(at in chosen) for at in indices) for chosen in itertools.combinations(indices, self.size)]

    @functools.cached_property
    def _choice(self) -> Choice:
        return Choice(self.labels, self.shown)

    def check(self, move: Any) -> tuple[int, ...]:
        if np.shape(move) != (len(self.labels),) or any(flag not in (0, 1) for flag in move):
            raise IllegalMoveError(f"{brief(move)} is not a 0 or a 1 for each of {len(self.labels)} labels")
        if sum(move) != self.size:
            raise IllegalMoveError(f"it names {sum(move)} different labels, not {self.size}")
        return tuple(map(int, move))

    def space(self) -> spaces.Space[Any]:
        return ConstrainedMultiDiscrete(self.random, [2] * len(self.labels))

    def schema(self) -> MoveSchema:
        return {"type": "array", "items": self._choice.schema(), "minItems": self.size, "maxItems": self.size}

    def describe(self, phrasebook: Phrasebook) -> str:
        options = ", ".join(map(quoted, self._choice.shown))
        return phrasebook.say("replies.subset", form='{"move": [...]}', size=self.size, options=options)

    def random(self, luck: Luck) -> tuple[int, ...]:
        return tuple(int(at < self.size) for at in luck.shuffled(range(len(self.labels))))

    def name(self, move: Sequence[int]) -> list[str]:
        return [label for label, flag in zip(self.labels, move, strict=True) if flag]

    def show(self, move: Sequence[int]) -> list[str]:
        return [label for label, flag in zip(self._choice.shown, move, strict=True) if flag]

    def named(self, name: Any) -> tuple[int, ...]:
        return self._flags(name, self._choice.named)

    def from_json(self, value: Any) -> tuple[int, ...]:
        return self._flags(value, self._choice.from_json)

    def read(self, reply: str) -> Any:
        labels = tuple(self._choice.offered)
        move = super().read(escaped(reply, labels))
        for label in self.show(move):
            require_spelled_out(label, labels, reply)
        return move

    def _flags(self, value: Any, find: Callable[[Any], int]) -> tuple[int, ...]:
        if not isinstance(value, list):
            raise IllegalMoveError(f"{brief(value)} is not a list")
        chosen = set(map(find, value))
        return self.check([int(index in chosen) for index in range(len(self.labels))])


@functools.lru_cache(typed=True)
def _up_to(most: int) -> Number:
    return Number(0, most, whole=True)


@dataclass(frozen=True)
class Bundle(_ByPart):
    """A whole number for each of several parts, from 0 to the `most` of that part. A move is a tuple."""

    parts: Sequence[str]
    most: Sequence[int]
    shown: Sequence[str] = ()

    @property
    def _ranges(self) -> Sequence[Number]:
        return [*map(_up_to, self.most)]

    @property
    def options(self) -> Sequence[tuple[int, ...]] | None:
        few = math.prod(most + 1 for most in self.most) <= _MAX_OPTIONS
        return list(itertools.product(*(range(most + 1) for most in self.most))) if few else None

    def space(self) -> spaces.Space[Any]:
        return spaces.MultiDiscrete([most + 1 for most in self.most])

    def describe(self, phrasebook: Phrasebook) -> str:
        limits = map(str, self.most[:1] if len(set(self.most)) == 1 else self.most)
        return phrasebook.say("replies.bundle", form=self._form, most=phrasebook.series("and", limits))

    def random(self, luck: Luck) -> tuple[int, ...]:
        return tuple(int(allowed.random(luck)) for allowed in self._ranges)
