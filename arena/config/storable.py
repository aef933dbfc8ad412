"""A configuration as plain data, so that a run can keep it."""

from collections.abc import Mapping
from typing import Any

from arena.agents.player import Player
from arena.common.graphs import as_links
from arena.config.code import own_name, reference
from arena.games.rules import Game
from arena.record.stored_formats import stored_id


def storable(value: Any) -> Any:
    """A value as plain data. Python objects become references, with which a run can often resume."""
    if isinstance(value, Mapping):
        if isinstance(game := value.get("id"), Game):
            value = {**game.parameters(), **value, "id": stored_id(game) or reference(type(game))}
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
