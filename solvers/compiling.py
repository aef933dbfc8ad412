"""Numba's decorators, with types. Importing Numba takes a while, so modules that use these are imported late."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from arena.games.luck import GOLDEN, MIXERS

F = TypeVar("F", bound=Callable[..., Any])

_GOLDEN, _FIRST, _SECOND = (np.uint64(constant) for constant in (GOLDEN, *MIXERS))


def compiled(function: F) -> F:
    """Compile a function to machine code, which is cached on disk and runs without the GIL."""
    return cast("F", numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """Compile a function into each compiled function that calls it."""
    return cast("F", numba.njit(inline="always")(function))


@inlined
def splitmix(key: Any, index: int) -> Any:
    """The SplitMix64 draw at an index, as `splitmix` in `games/luck.py` gives it."""
    z = key + np.uint64(index + 1) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))
