"""Find what a package defines, so that no list of classes is kept by hand."""

import functools
import importlib
import pkgutil
from typing import Any

from arena.games.rules import Game


def discover(package: str, base: type, attribute: str) -> dict[str, Any]:
    """The subclasses of `base` in a package that set `attribute` themselves, by its value."""
    found = {}
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, type) and issubclass(value, base) and vars(value).get(attribute):
                found[getattr(value, attribute)] = value
    return dict(sorted(found.items()))


@functools.cache
def registered_games() -> dict[str, type[Game[Any, Any]]]:
    return discover("arena.games", Game, "id")
