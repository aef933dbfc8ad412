"""Build a game from what a user calls it."""

import hashlib
import inspect
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.config.files import Sources, is_python, parse
from arena.config.presets import presets
from arena.games.errors import InputError, brief, unknown, validated
from arena.games.matrix.custom import MatrixGame
from arena.games.registry import registered_games
from arena.games.rules import Game


def build_game(what: Any, parameters: Mapping[str, Any], sources: Sources) -> Game[Any, Any]:
    """`what` is an id, a game file, a reference to a class, a class or a game."""
    if isinstance(what, Game):
        return build_game(type(what), {**parameters_of(what), **parameters}, sources) if parameters else what
    if kind := game_class(what, sources):
        if inspect.isabstract(kind):
            raise InputError(f"the game {kind.__name__} lacks {', '.join(sorted(kind.__abstractmethods__))}")
        return validated(kind, parameters, "game.")
    if not isinstance(what, str | Path):
        raise InputError(f"{brief(what)} is not a game: give an id, a game file or a subclass of arena.Game")
    name = str(what)
    named = presets("game")
    if name in named:
        preset = {key: value for key, value in named[name].items() if key != "summary"}
        return build_game(preset.pop("id"), {**preset, **parameters}, sources)
    if is_python(name):
        return build_game(sources.python(name), parameters, sources)
    if name in sources.texts or Path(name).suffix or sources.find(name).is_file():
        return _from_file(name, parameters, sources)
    raise unknown("game", name, [*registered_games(), *named])


def game_class(what: Any, sources: Sources) -> type[Game[Any, Any]] | None:
    """The class that an id or a reference names, if it names one."""
    if isinstance(what, str):
        classes = {**registered_games(), "matrix": MatrixGame}
        what = sources.python(what) if is_python(what) else classes.get(what)
    return what if isinstance(what, type) and issubclass(what, Game) else None


def _from_file(name: str, parameters: Mapping[str, Any], sources: Sources) -> MatrixGame:
    values = parse(sources.text(name), name, literal=True)
    if isinstance(values, dict):
        values = {key.strip().lower(): value for key, value in values.items()}
    if not isinstance(values, dict) or "payoffs" not in values:
        raise InputError(f"{name} is not a game file: it should be YAML or JSON with the key payoffs")
    values = {"name": Path(name).stem, **{key: value for key, value in values.items() if value is not None}}
    try:
        validated(MatrixGame, values)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return validated(MatrixGame, {**values, **parameters}, "game.")


def parameters_of(game: Game[Any, Any]) -> dict[str, Any]:
    """The parameters that differ from their defaults, so that a new parameter changes no stored game."""
    return game.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def reference(thing: Any) -> str:
    """How another process can find a user's class or function, if it lives in a file."""
    file = getattr(sys.modules.get(thing.__module__), "__file__", None)
    importable = "." in thing.__module__ or not file
    return f"{thing.__module__ if importable else Path(str(file)).resolve()}:{thing.__qualname__}"


def code_digest(thing: Any) -> str | None:
    """Changes when a user's class or function does. None for ours, and where the source is out of reach."""
    if thing.__module__.startswith("arena."):
        return None
    try:
        return hashlib.blake2b(inspect.getsource(thing).encode(), digest_size=6).hexdigest()
    except (OSError, TypeError):
        return None
