"""Games as PettingZoo environments."""

from typing import Any

from arena.config.files import Sources
from arena.formats.tables.options import split_off
from arena.games.environment import Environment, parallel
from arena.plugins.games import build_game


def make(game: Any, /, render_mode: str | None = None, **parameters: Any) -> Environment:
    """The AEC environment of a game, given as an id, a game file or a `Game`."""
    table_options, parameters = split_off(parameters)
    return Environment(build_game(game, parameters, Sources(table_options=table_options)), render_mode)


def make_parallel(game: Any, /, render_mode: str | None = None, **parameters: Any) -> Any:
    """The parallel environment of a game in which all seats move at once."""
    return parallel(make(game, render_mode, **parameters))
