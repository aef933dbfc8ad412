"""Build a game from what a user calls it."""

import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import InputError, brief, in_file, unknown, validated
from arena.config.code import is_python
from arena.config.files import Sources
from arena.config.presets import presets
from arena.config.storable import FILE_GAMES
from arena.families.game_files import gambit, payoff_sheet
from arena.families.mechanisms import files as markets
from arena.formats import preferences
from arena.formats.documents import parse
from arena.formats.tables import workbooks
from arena.formats.tables.file import TableFile
from arena.games.openspiel.dialects import dialects
from arena.games.openspiel.game import OpenSpielGame
from arena.games.openspiel.library import PREFIX, game_types
from arena.games.pricing.market import Market
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.solvers.mechanisms.markets import usual_span

_TABLES = (".csv", ".tsv", ".jsonl", *workbooks.SUFFIXES)
# The parameters that may name a file.
_READERS: dict[str, dict[str, Callable[[TableFile], Any]]] = {
    "ad_auction": {"ads": markets.ads, "queries": preferences.prompts},
    "peer_prediction": {"reviews": markets.reviews},
    "semantic_auction": {"items": markets.appraisals},
}


def build_game(what: Any, parameters: Mapping[str, Any], sources: Sources) -> Game[Any, Any]:
    """`what` is an id, a game file, a reference to a class, a class or a game."""
    if isinstance(what, OpenSpielGame) and parameters:
        return build_game(what.title, {**what.parameters(), **parameters}, sources)
    if isinstance(what, Game):
        return (
            build_game(type(what), {**what.model_dump(by_alias=True, exclude_unset=True), **parameters}, sources)
            if parameters
            else what
        )
    if kind := game_class(what, sources):
        if inspect.isabstract(kind):
            raise InputError(f"the game {kind.__name__} lacks {', '.join(sorted(kind.__abstractmethods__))}")
        readers = _READERS.get(kind.id, {})
        read = {
            key: sources.table(str(own), readers[key])
            for key, own in parameters.items()
            if key in readers and isinstance(own, str | Path)
        }
        game = validated(kind, {**parameters, **read}, "game.")
        return _spanned(game) if isinstance(game, Market) else game
    if not isinstance(what, str | Path):
        raise InputError(f"{brief(what)} is not a game: give an id, a game file or a subclass of arena.Game")
    name = str(what)
    if name.startswith(PREFIX) and not Path(name).suffix:
        return validated(OpenSpielGame, OpenSpielGame.fields_for(name, parameters), "game.")
    named = presets("game")
    if name in named:
        preset = {key: value for key, value in named[name].items() if key != "summary"}
        return build_game(preset.pop("id"), {**preset, **parameters}, sources)
    if is_python(name):
        return build_game(sources.python(name), parameters, sources)
    if name in sources.texts or Path(name).suffix or sources.find(name).is_file():
        return _from_file(name, parameters, sources)
    raise unknown("game", name, [*registered_games(), *named, *(PREFIX + each for each in dialects())])


def takes(what: Any, key: str, sources: Sources) -> bool:
    """Whether a game has this parameter. A game file is taken to have it, and says so itself if not."""
    if isinstance(what, str) and what.startswith(PREFIX) and (kind := game_types().get(what.removeprefix(PREFIX))):
        return key in ("rules", *kind.parameter_specification)
    own = game_class(presets("game").get(str(what), {}).get("id", what), sources)
    return own is None or key in [field.alias or name for name, field in own.model_fields.items()]


def _spanned(market: Market) -> Market:
    """Rules can't call a solver, so a market is handed the ends of its grid."""
    if market.span:
        return market
    return validated(
        type(market), {**market.model_dump(by_alias=True, exclude_unset=True), "span": usual_span(market)}, "game."
    )


def game_class(what: Any, sources: Sources) -> type[Game[Any, Any]] | None:
    """The class that an id or a reference names, if it names one."""
    if isinstance(what, str):
        classes = {**registered_games(), **FILE_GAMES}
        what = sources.python(what) if is_python(what) else classes.get(what)
    return what if isinstance(what, type) and issubclass(what, Game) else None


def _from_file(name: str, parameters: Mapping[str, Any], sources: Sources) -> Game[Any, Any]:
    text, suffix, parameters = sources.text(name), Path(name).suffix.lower(), dict(parameters)
    values: Any = None
    if suffix in _TABLES or (suffix == ".json" and text.lstrip().startswith("[")):
        values = sources.table(name, functools.partial(payoff_sheet.read, single=parameters.pop("single", None)))
    elif suffix not in (".nfg", ".efg") and not gambit.is_gambit(text):
        values = parse(text, name, literal=True) or {}
    try:
        values = gambit.read(text) if values is None else values
        if isinstance(values, dict):
            values = {key.strip().lower(): value for key, value in values.items() if value is not None}
        if not isinstance(values, dict) or not values.keys() & {"payoffs", "tree"}:
            raise InputError("this is not a game file: it should have the key payoffs or tree")
        kind, values = FILE_GAMES["tree" if "tree" in values else "matrix"], {"name": Path(name).stem, **values}
        game = validated(kind, values)
    except InputError as error:
        raise in_file(name, error) from None
    return validated(kind, {**values, **parameters}, "game.") if parameters else game
