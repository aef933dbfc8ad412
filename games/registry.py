"""Find what a package defines, so that no list of classes is kept by hand."""

import functools
import importlib
import pkgutil
import warnings
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any

from arena.games.rules import Game

ENTRY_POINTS = "nash_arena.games"


def modules_in(package: str) -> list[ModuleType]:
    """A package or a module, with every module beneath it. This imports them."""
    root = importlib.import_module(package)
    beneath = pkgutil.walk_packages(getattr(root, "__path__", []), f"{package}.")
    return [root, *(importlib.import_module(module.name) for module in beneath)]


def discover(package: str, base: type, attribute: str) -> dict[str, Any]:
    """The subclasses of `base` in a package that set `attribute` themselves, by its value."""
    found = {}
    for module in modules_in(package):
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, base) and vars(value).get(attribute):
                found[getattr(value, attribute)] = value
    return dict(sorted(found.items()))


@functools.cache
def registered_games() -> dict[str, type[Game[Any, Any]]]:
    """Ours, and those that installed packages offer. One that fails to load is left out, with a warning."""
    games = discover("arena.games", Game, "id")
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda each: each.name):
        try:
            game = entry.load()
            if not (isinstance(game, type) and issubclass(game, Game)) or entry.name in games:
                raise TypeError("its name is taken" if entry.name in games else "it is no subclass of arena.Game")
        except Exception as error:
            warnings.warn(f"the game {entry.name} = {entry.value} is left out: {error}", stacklevel=2)
        else:
            game.id, games[entry.name] = entry.name, game
    return games
