"""What only some studies can do. A command asks a game's study whether it has the ability."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from arena.formats.play_sheet import Match as SheetMatch
from arena.formats.tables.numbers import Numbers
from arena.record.history import StoredMatch


class MatchReader(Protocol):
    """Turns the matches of an imported file into stored ones."""

    facts: Mapping[str, object]  # What their condition keeps of the game.

    def result(self, deal: int, match: SheetMatch) -> StoredMatch: ...


@runtime_checkable
class Importing(Protocol):
    """A study whose games `arena import` can read from a table of play."""

    @property
    def is_importable(self) -> bool:
        """Whether a table of moves tells all that happened in this game."""

    @property
    def move_columns(self) -> Sequence[str]:
        """What a file may call the column of moves, if not by the usual names."""

    def reader(self, matches: Sequence[SheetMatch], numbers: Numbers, void: bool) -> MatchReader:
        """With `void`, a match with an unreadable move is void, and else it is an error."""


@runtime_checkable
class Deviating(Protocol):
    """A study that knows which move a fork should force, where the user names none."""

    def deviation(self, moves: Mapping[int, Any], seat: int) -> Any:
        """The seat's forced move, given the moves that all are about to make."""


@runtime_checkable
class Benchmarked(Protocol):
    """A study of a game that `solve` gives benchmarks for, where it would list equilibria."""

    def benchmarks(self) -> Mapping[str, object]: ...
