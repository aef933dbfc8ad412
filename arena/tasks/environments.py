"""Games as PettingZoo environments."""

from typing import Any

from arena.common.errors import InputError, brief
from arena.config.files import Sources
from arena.formats.tables.options import split_off
from arena.games.environment import Environment, parallel
from arena.games.numeric import NumericEnvironment
from arena.plugins.games import build_game, game_class


def make(game: Any, /, render_mode: str | None = None, **parameters: Any) -> Environment:
    """The AEC environment of a game, given as an id, a game file or a `Game`.

    With `text=False`, observations hold only numbers and actions are flat, as most libraries for reinforcement learning
    need. Other keywords are the game's parameters, and so is `text` if the game's class has such a field.
    """
    kind = game_class(game, Sources())
    fields = [field.alias or name for name, field in kind.model_fields.items()] if kind else []
    reserved = {key: parameters.pop(key) for key in ("text", "table") if key in fields and key in parameters}
    text = parameters.pop("text", True)
    if not isinstance(text, bool):
        raise InputError(f"text can't be {brief(text)}; give False for observations of numbers alone, or else True")
    table_options, parameters = split_off(parameters)
    rules = build_game(game, parameters | reserved, Sources(table_options=table_options))
    return Environment(rules, render_mode) if text else NumericEnvironment(rules, render_mode)


def make_parallel(game: Any, /, render_mode: str | None = None, **parameters: Any) -> Any:
    """The parallel environment of a game in which all seats move at once. It takes what `make` takes."""
    return parallel(make(game, render_mode, **parameters))
