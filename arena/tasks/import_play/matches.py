"""The matches of a table of play, as a run stores them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from arena.common.errors import InputError
from arena.config.layers import Config
from arena.formats import play_sheet
from arena.formats.tables.file import TableFile
from arena.games.rules import Game
from arena.plugins.abilities import Importing
from arena.record.history import StoredMatch


class ImportSettings(BaseModel):
    game: Config
    columns: Config = {}
    players: list[str] = []  # The seats' names, where the file has none.
    on_invalid: Literal["error", "void"] = "error"
    out: Any = None

    def seat_names(self, seats: int) -> list[str]:
        if self.players and len(self.players) != seats:
            raise InputError(f"players names the seats, so it needs {seats} names")
        return self.players or [f"player {seat + 1}" for seat in range(seats)]


class ImportedMatches(NamedTuple):
    facts: Mapping[str, object]  # What their condition keeps of the game.
    matches: Sequence[tuple[tuple[str, ...], StoredMatch]]  # Each after its players.


def stated_length(game: Game[Any, Any]) -> int | None:
    """The number of rounds, if the user gave one."""
    return game.model_dump(include={"rounds"}, exclude_unset=True).get("rounds")


def check_lengths(matches: Sequence[play_sheet.Match], length: int | None) -> None:
    for match in matches:
        if length not in (None, len(match)):
            raise InputError(f"line {match[0][0].line}: this match has {len(match)} rounds, but game.rounds={length}")


def players_of(match: play_sheet.Match, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(entry.player or name for entry, name in zip(match[0], names, strict=True))


def read_play(file: TableFile, game: Game[Any, Any], study: Importing, settings: ImportSettings) -> ImportedMatches:
    names, length = settings.seat_names(game.seats), stated_length(game)
    matches, numbers = play_sheet.read(file, game.seats, settings.columns, length, study.move_columns)
    check_lengths(matches, length)
    reader = study.reader(matches, numbers, settings.on_invalid == "void")
    stored = [(players_of(match, names), reader.result(deal, match)) for deal, match in enumerate(matches)]
    return ImportedMatches(reader.facts, stored)
