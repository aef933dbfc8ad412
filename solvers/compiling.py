"""Numba's decorators, with types. Importing Numba takes a while, so modules that use these are imported late."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    return cast("F", numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    return cast("F", numba.njit(inline="always")(function))
