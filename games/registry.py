"""Find what a package defines, so that no list of classes is kept by hand."""

import functools
import importlib
import pkgutil
import warnings
from abc import ABCMeta
from importlib.metadata import entry_points
from typing import Any, TypeVar

from arena.games.rules import Game

Base = TypeVar("Base")

ENTRY_POINTS = "nash_arena.games"


def discover(package: str, base: type[Base] | ABCMeta, attribute: str) -> dict[str, type[Base]]:
    """The subclasses of `base` that set `attribute` themselves, by its value. This imports all of the package."""
    root = importlib.import_module(package)
    beneath = pkgutil.walk_packages(getattr(root, "__path__", []), f"{package}.")
    classes = {}
    for module in [root, *(importlib.import_module(module.name) for module in beneath)]:
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, base) and vars(value).get(attribute):
                classes[getattr(value, attribute)] = value
    return dict(sorted(classes.items()))


@functools.cache
def registered_games() -> dict[str, type[Game[Any, Any]]]:
    """Our games and those of installed packages, by id. One that fails to load is left out, with a warning."""
    games: dict[str, type[Game[Any, Any]]] = discover("arena.games", Game, "id")
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            game = entry.load()
            if not (isinstance(game, type) and issubclass(game, Game)) or entry.name in games:
                raise TypeError("its name is taken" if entry.name in games else "it is no subclass of arena.Game")
        except Exception as error:
            warnings.warn(f"the game {entry.name} = {entry.value} is left out: {error}", stacklevel=2)
        else:
            game.id, games[entry.name] = entry.name, game
    return games
