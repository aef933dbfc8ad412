"""A configuration as plain data, so that a run can keep it."""

from collections.abc import Mapping
from typing import Any

from arena.agents.player import Player
from arena.config.code import own_name, reference
from arena.games.matrix.custom import MatrixGame
from arena.games.openspiel.game import OpenSpielGame
from arena.games.pricing.networks import as_links
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.games.trees.tree import TreeGame

FILE_GAMES: dict[str, type[Game[Any, Any]]] = {"matrix": MatrixGame, "tree": TreeGame}


def storable(value: Any) -> Any:
    """A value as plain data. Python objects become references, with which a run can often resume."""
    if isinstance(value, Mapping):
        if isinstance(game := value.get("id"), Game):
            ids = {kind: name for name, kind in (registered_games() | FILE_GAMES).items()}
            value = {
                **game.parameters(),
                **value,
                "id": ids.get(type(game)) or (game.title if isinstance(game, OpenSpielGame) else reference(type(game))),
            }
        return {
            str(key): [storable(_named(entry)) for entry in item]
            if key in ("players", "opponents", "judges") and isinstance(item, list | tuple)
            else storable(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple | range):
        return [storable(item) for item in value]
    if isinstance(value, Game):
        return value.title
    if isinstance(value, Player) or callable(value):
        return reference(value if hasattr(value, "__qualname__") else type(value))
    if hasattr(value, "adj"):
        return as_links(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else str(value)


def _named(entry: Any) -> Any:
    """An entry of a list of players, in which a Python player keeps the name that it had as an object."""
    entry = entry if isinstance(entry, str | Mapping) else {"player": entry}
    if isinstance(entry, Mapping) and not isinstance(entry.get("player", ""), str):
        return {"name": own_name(entry["player"]), **entry}
    return entry
