"""The Gymnasium spaces that moves and observations need, and that Gymnasium lacks."""

import string
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from arena.games.luck import Luck


class AnyText(spaces.Text):
    """Text in any script, with ASCII samples. It flattens to `flat_length` code points, each plus 1, padded with 0."""

    def __init__(self, max_length: int, flat_length: int | None = None) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + string.digits + " ")
        self.flat_length = max_length if flat_length is None else flat_length

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


def _flatten(space: AnyText, text: str) -> NDArray[np.int32]:
    codes = [ord(character) + 1 for character in text[: space.flat_length]]
    return np.array(codes + [0] * (space.flat_length - len(codes)), np.int32)


spaces.flatten.register(AnyText, _flatten)
spaces.unflatten.register(AnyText, lambda space, codes: "".join(chr(int(code) - 1) for code in codes if code))
spaces.flatdim.register(AnyText, lambda space: space.flat_length)
spaces.flatten_space.register(AnyText, lambda space: spaces.Box(0, sys.maxunicode + 1, (space.flat_length,), np.int32))


class RealInterval(spaces.Box):
    """A box of one number. Box's own `sample` allows for open ends, and takes longer than a step of most games."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        low, high = self.low.item(), self.high.item()
        return np.array([low + self.np_random.random() * (high - low)])


class _Constrained(spaces.Space[Any]):
    """A space whose samples come from `random_move`, and so keep a constraint that Gymnasium can't express."""

    def __init__(self, random_move: Callable[[Luck], Any], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._random_move = random_move

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return np.array(self._random_move(Luck(int(self.np_random.integers(2**63)))))


class ConstrainedBox(_Constrained, spaces.Box):
    """A box whose samples are legal moves."""


class ConstrainedMultiDiscrete(_Constrained, spaces.MultiDiscrete):
    """Whole numbers whose samples are legal moves."""
