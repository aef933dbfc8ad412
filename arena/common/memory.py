"""Garbage collection, for work that makes many objects and keeps them."""

import contextlib
import gc
from collections.abc import Iterator

SELDOM = 50_000  # How many new objects start a collection. Python's default is 700.


@contextlib.contextmanager
def seldom_collecting() -> Iterator[None]:
    """Collect garbage less often, since each full collection walks every library that is loaded."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], SELDOM) if usual[0] else 0, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
