"""Build a game from what a user calls it."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

from arena.common.errors import InputError, brief, unknown, validated
from arena.config.code import is_python
from arena.config.files import Sources
from arena.config.presets import presets
from arena.config.wording_file import read_wording
from arena.games.registry import registered_games
from arena.games.rewording import Rewordable
from arena.games.rules import Game
from arena.plugins.discovery import import_from_each, subclasses
from arena.plugins.registry import study_class
from arena.record.stored_formats import FILE_GAMES

G = TypeVar("G", bound=Game[Any, Any])


class GameLoader(ABC):
    """Builds games that have no registered id, as those in files do.

    A subclass in the module `loader` of a folder of `arena.families` is found.
    """

    @abstractmethod
    def load(self, name: str, parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any] | None:
        """None if the name is none of its own."""

    def parameters(self, name: str) -> Collection[str] | None:
        """The names of a game's parameters, if it can tell without loading the game."""
        return None

    def names(self) -> Iterable[str]:
        """What to suggest for a mistyped name."""
        return ()


class GameWrapper(ABC):
    """Makes another game of one, when a parameter that the game itself lacks asks for that. It is found likewise."""

    key: ClassVar[str]  # That parameter.

    @abstractmethod
    def parameters(self, value: object) -> Collection[str]:
        """The names of the parameters that it takes under this value of its `key`, in place of the game."""

    def refused(self, value: object) -> Collection[str]:
        """The names of those that it takes only under other values. They don't reach the game either."""
        return ()

    @abstractmethod
    def wrap(self, game: Game[Any, Any], value: object, parameters: Mapping[str, object]) -> Game[Any, Any]:
        """The game around this one. Raises InputError if there is none, or if `parameters` holds a refused one."""


def build_game(what: Any, parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any]:
    """The game that an id, a game file, a reference to a class, a class or a game stands for, with these parameters."""
    if parameters.get("wording"):
        others = {key: value for key, value in parameters.items() if key != "wording"}
        kind = type(what) if isinstance(what, Game) else game_class(what, sources)
        if kind is None or issubclass(kind, Rewordable) or "wording" not in kind.model_fields:  # A user's may have it.
            plain = _built(what, {**others, "wording": None} if isinstance(what, Rewordable) else others, sources)
            parameters = {**others, "wording": read_wording(parameters["wording"], plain, sources)}
    return _built(what, parameters, sources)


def _built(what: Any, parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any]:
    if isinstance(what, Game):
        study = study_class(type(what))
        if not parameters:
            return study.completed(what)  # type: ignore[no-any-return]
        what, given = study.recipe(what)
        return build_game(what, {**given, **parameters}, sources)
    if wrapper := _wrapper(what, parameters, sources):
        return _wrapped(wrapper, what, parameters, sources)
    if kind := game_class(what, sources):
        return _from_class(kind, parameters, sources)
    if not isinstance(what, str | Path):
        raise InputError(f"{brief(what)} is not a game: give an id, a game file or a subclass of arena.Game")
    name, named = str(what), presets("game")
    if name in named:
        preset = {key: value for key, value in named[name].items() if key != "summary"}
        return build_game(preset.pop("id"), {**preset, **parameters}, sources)
    if is_python(name):
        return build_game(sources.python(name), parameters, sources)
    for loader in _loaders():
        if game := loader.load(name, parameters, sources):
            return game
    known = [*registered_games(), *named, *(name for loader in _loaders() for name in loader.names())]
    error = unknown("game", name, known)
    error.add_note("If the game comes from a package, install that first.")
    raise error


def rebuilt(game: G, **parameters: object) -> G:
    """The same game with some other parameters."""
    return cast(G, build_game(game, parameters, Sources()))


def game_class(what: Any, sources: Sources) -> type[Game[Any, Any]] | None:
    """The class that an id or a reference names, if it names one."""
    if isinstance(what, str):
        what = sources.python(what) if is_python(what) else (registered_games() | FILE_GAMES).get(what)
    return what if isinstance(what, type) and issubclass(what, Game) else None


def takes(game: Mapping[str, Any], key: str, sources: Sources) -> bool:
    """Whether the game of these settings has a parameter. A file is taken to have it, and says so itself if not."""
    if wrapper := _wrapper(game["id"], game, sources):
        value = game[wrapper.key]
        if key in (wrapper.key, *wrapper.parameters(value), *wrapper.refused(value)):
            return key not in wrapper.refused(value)
    names = _parameter_names(game["id"], sources)
    return names is None or key in names


def _parameter_names(what: Any, sources: Sources) -> Collection[str] | None:
    """None if they can't be told without loading the game."""
    for loader in _loaders():
        if isinstance(what, str) and (names := loader.parameters(what)) is not None:
            return names
    kind = game_class(presets("game").get(str(what), {}).get("id", what), sources)
    return [field.alias or name for name, field in kind.model_fields.items()] if kind else None


def _wrapper(what: Any, parameters: Mapping[str, object], sources: Sources) -> GameWrapper | None:
    asked = (wrapper for wrapper in _wrappers() if wrapper.key in parameters)
    return next((wrapper for wrapper in asked if wrapper.key not in (_parameter_names(what, sources) or ())), None)


def _wrapped(wrapper: GameWrapper, what: Any, parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any]:
    value, names = parameters[wrapper.key], _parameter_names(what, sources)
    held = {wrapper.key, *wrapper.parameters(value), *wrapper.refused(value)}
    inner = {key: setting for key, setting in parameters.items() if key not in held}
    if names is not None and (strays := inner.keys() - set(names)):
        raise unknown("key", min(strays), dict.fromkeys([*wrapper.parameters(value), *names]), "game.")
    outer = {key: setting for key, setting in parameters.items() if key in held}
    return wrapper.wrap(build_game(what, inner, sources), value, outer)


def _from_class(kind: type[Game[Any, Any]], parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any]:
    if inspect.isabstract(kind):
        raise InputError(f"the game {kind.__name__} lacks {', '.join(sorted(kind.__abstractmethods__))}")
    study = study_class(kind)
    read = {
        key: sources.table(str(value), study.file_parameters[key])
        for key, value in parameters.items()
        if key in study.file_parameters and isinstance(value, str | Path)
    }
    return study.completed(validated(kind, {**parameters, **read}, "game."))  # type: ignore[no-any-return]


@functools.cache
def _loaders() -> list[GameLoader]:
    import_from_each("arena.families", "loader")
    return [kind() for kind in subclasses(GameLoader)]


@functools.cache
def _wrappers() -> list[GameWrapper]:
    import_from_each("arena.families", "loader")
    return [kind() for kind in subclasses(GameWrapper)]
