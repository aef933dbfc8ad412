"""A game in normal form: exact payoffs for every profile of moves."""

import functools
import math
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arena.common.errors import InputError, TooLargeError, brief, line_of
from arena.common.numbers import number, read_number
from arena.games.labels import label_key

MAX_SEATS = 12
MAX_MOVES = 255
MAX_CELLS = 65_536

Profile = tuple[int, ...]


@dataclass(frozen=True)
class PayoffTable:
    """A game in normal form. `cells` holds each profile's payoffs, with the last seat's move changing fastest."""

    actions: tuple[tuple[str, ...], ...]
    cells: tuple[tuple[Fraction, ...], ...]

    @classmethod
    def of(cls, payoffs: Any, actions: Sequence[Sequence[str]] | None = None) -> Self:
        """Read nested lists, one level for each seat and then the payoffs, as a game file holds them."""
        shape = _shape(payoffs)
        cells = tuple(_cells(payoffs, shape, len(shape), "payoffs"))
        if actions is None:
            return cls(tuple(tuple(map(_letters, range(size))) for size in shape), cells)
        return cls(checked_labels(actions, shape, "actions"), cells)

    @functools.cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.actions))

    @property
    def seats(self) -> int:
        return len(self.actions)

    @functools.cached_property
    def exact(self) -> NDArray[np.object_]:
        """The payoffs as fractions, indexed by each seat's move and then by seat."""
        return np.array(self.cells, object).reshape(*self.shape, self.seats)

    @functools.cached_property
    def floats(self) -> NDArray[np.float64]:
        return self.exact.astype(float)

    def written(self) -> list[Any]:
        """The payoffs as `of` takes them, each as exact text."""
        return list(np.vectorize(number, [object])(self.exact).tolist())

    @functools.cached_property
    def constant_sum(self) -> Fraction | None:
        sums = {sum(cell, Fraction()) for cell in self.cells}
        return sums.pop() if len(sums) == 1 else None

    @functools.cached_property
    def cooperation(self) -> tuple[tuple[int, int], ...] | None:
        """Each seat's cooperative and defecting move, if every seat has both.

        To cooperate is to make the move that is best for every other seat whatever they do, and to defect is
        to make the one that is worst for them. Labels play no part in this.
        """
        pairs = []
        for seat in range(self.seats):
            others = np.delete(np.moveaxis(self.floats, seat, 0), seat, axis=-1).reshape(self.shape[seat], -1)
            best = np.flatnonzero((others == others.max(axis=0)).all(axis=1))
            worst = np.flatnonzero((others == others.min(axis=0)).all(axis=1))
            if len(best) != 1 or len(worst) != 1 or best[0] == worst[0]:
                return None
            pairs.append((int(best[0]), int(worst[0])))
        return tuple(pairs)

    def scaled(self, factor: Fraction) -> "PayoffTable":
        return self._with(self.exact * factor)

    def trembled(self, noise: Fraction) -> "PayoffTable":
        """Expected payoffs when each move, with probability `noise`, becomes a random other one."""
        payoffs = self.exact
        for seat, size in enumerate(self.shape):
            if size > 1:
                others = (payoffs.sum(axis=seat, keepdims=True) - payoffs) / (size - 1)
                payoffs = payoffs * (1 - noise) + others * noise
        return self._with(payoffs)

    def _with(self, payoffs: NDArray[Any]) -> "PayoffTable":
        return PayoffTable(self.actions, tuple(map(tuple, payoffs.reshape(-1, self.seats))))


def checked_labels(labels: Sequence[Sequence[str]], shape: Sequence[int], key: str) -> tuple[tuple[str, ...], ...]:
    """Labels for each seat's moves, which must be as many as the moves, and distinct to a reader."""
    if len(labels) != len(shape):
        raise InputError(f"{key} has labels for {len(labels)} players, but the payoffs are for {len(shape)}")
    for seat, (names, size) in enumerate(zip(labels, shape, strict=True)):
        if len(names) != size:
            raise InputError(f"{key}[{seat}] has {len(names)} labels, but that player has {size} moves")
        counts = Counter(map(label_key, names))
        for name in names:
            if not label_key(name) or len(name) > 200:
                raise InputError(f"{key}[{seat}] has a label that is blank or over 200 characters long")
            if counts[label_key(name)] > 1:
                raise InputError(f"{key}[{seat}] repeats {name!r}; labels must differ by more than their case")
    return tuple(map(tuple, labels))


def _letters(index: int) -> str:
    """A, B, ... Z, AA, AB, as a spreadsheet names its columns."""
    high, low = divmod(index, 26)
    return (_letters(high - 1) if high else "") + string.ascii_uppercase[low]


def check_size(shape: Sequence[int]) -> None:
    if len(shape) > MAX_SEATS or max(shape, default=0) > MAX_MOVES or math.prod(shape) > MAX_CELLS:
        raise TooLargeError(
            f"the table is too large: the limits are {MAX_SEATS} players, {MAX_MOVES} moves each "
            f"and {MAX_CELLS:,} cells"
        )


def _shape(payoffs: Any) -> list[int]:
    sizes: list[int] = []
    while isinstance(payoffs, list | tuple) and payoffs and len(sizes) <= MAX_SEATS + 1:
        sizes.append(len(payoffs))
        payoffs = payoffs[0]
    check_size(shape := sizes[:-1])
    if not shape or (len(shape) == 1 and sizes[-1] != 1):
        raise InputError(
            "payoffs needs a level of lists for each player, and in each cell a payoff for each player, "
            "as in [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]"
        )
    return shape


def _cells(part: Any, shape: Sequence[int], seats: int, where: str, line: str = "") -> Iterator[tuple[Fraction, ...]]:
    line = line_of(part) or line
    size, what = (shape[0], "entries like the first") if shape else (seats, "payoffs, one for each player")
    if not isinstance(part, list | tuple) or len(part) != size:
        raise InputError(f"{line}the table is ragged: {where} is {brief(part)}, but should have {size} {what}")
    if not shape:
        yield tuple(read_number(value, f"{line}{where}[{index}]") for index, value in enumerate(part))
        return
    for index, inner in enumerate(part):
        yield from _cells(inner, shape[1:], seats, f"{where}[{index}]", line)
