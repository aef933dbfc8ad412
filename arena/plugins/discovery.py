"""Find the subclasses of an interface, so that no list of them is kept by hand."""

import functools
import importlib
import importlib.util
import pkgutil
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")


@functools.cache
def import_from_each(package: str, module: str, only: str | None = None) -> None:
    """Import the module of that name from every folder of a package that has one, as `study` from each family.

    With `only`, it is from the folder of that name alone.
    """
    for folder in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}."):
        if (
            folder.ispkg
            and only in (None, folder.name.rpartition(".")[2])
            and importlib.util.find_spec(f"{folder.name}.{module}")
        ):
            importlib.import_module(f"{folder.name}.{module}")


def subclasses(base: Callable[..., T]) -> Iterator[type[T]]:
    """All that have been defined so far, ours and a user's alike. Of two with one parent, the later comes later."""
    for subclass in base.__subclasses__():  # type: ignore[attr-defined]
        yield subclass
        yield from subclasses(subclass)
