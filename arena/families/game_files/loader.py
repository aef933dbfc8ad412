"""Load a game from a file: a table of payoffs, YAML or JSON, or one of Gambit's formats."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import InputError, in_file, validated
from arena.config.files import Sources
from arena.families.game_files import gambit, payoff_sheet
from arena.formats.documents import parse
from arena.formats.tables import workbooks
from arena.games.rules import Game
from arena.plugins.games import GameLoader
from arena.record.stored_formats import FILE_GAMES, file_game_id

_TABLES = (".csv", ".tsv", ".jsonl", *workbooks.SUFFIXES)


class FileLoader(GameLoader):
    def load(self, name: str, parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any] | None:
        is_file = name in sources.texts or Path(name).suffix or sources.find(name).is_file()
        return _from_file(name, parameters, sources) if is_file else None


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
        if not isinstance(values, dict) or not (game_id := file_game_id(values)):
            raise InputError("this is not a game file: it should have the key payoffs or tree")
        kind, values = FILE_GAMES[game_id], {"name": Path(name).stem, **values}
        game = validated(kind, values)
    except InputError as error:
        raise in_file(name, error) from None
    return validated(kind, {**values, **parameters}, "game.") if parameters else game
