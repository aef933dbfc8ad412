"""Which columns of a file of play hold what: by their usual names, or as oTree and FAIRGAME write them."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.common.errors import InputError, brief, unknown
from arena.formats.tables.cells import SEAT_TAG, Row, column_key, items_of, seat_of
from arena.formats.tables.file import TableFile
from arena.formats.tables.sheet import Sheet

MAX_COLUMNS = 16_384  # As in a spreadsheet.
# The usual names of each kind of column, best first.
_NAMES: Mapping[str, Sequence[str]] = {
    "move": ("move", "action", "answer", "choice", "decision", "play", "response", "strategies"),
    "player": ("llm", "player", "name", "model", "agent", "subject", "participant", "firm", "strategy"),
    "payoff": ("payoff", "points", "reward", "payout", "utility", "profit", "score"),
    "seat": ("seat", "position", "role"),
    "partner": ("partner", "opponent", "rival", "coplayer", "counterpart"),
    "round": ("round", "period", "turn", "step", "iteration", "t", "trial"),
    "match": ("match", "game", "episode", "session", "pair", "dyad", "group", "run", "trial"),
}
_SUFFIX = "(?:id|no|num|number|index|name)?"
_OF_A_SEAT = ("move", "player", "payoff")
_OTREE = {
    "player": ["participant.code"],
    "person": ["participant.code"],  # Keeps partners apart, even where players are pooled.
    "payoff": ["player.payoff"],
    "seat": ["player.id_in_group"],
    "round": ["subsession.round_number"],
    "match": ["session.code", "group.id_in_subsession"],
}
_OTREE_ROUND = re.compile(r"(\w+)\.(\d{1,4})\.((?:player|group|subsession)\..+)")  # In its export of all apps.

NamedColumns = Mapping[str, str | int | list[str | int] | None]  # The setting `columns`: the names for each role.
Columns = dict[str, list[int]]  # The places of each kind of column. A file with a row for each round has one a seat.


class Played(NamedTuple):
    """A round, or one seat's part of it: its cells by their kind of column."""

    line: int
    cells: dict[str, list[str]]


def as_names(given: object) -> list[str]:
    if given is None:
        return []
    return [*map(str, given)] if isinstance(given, list) else [str(given)]


class Layout:
    """The roles of a file's columns: as `mapped`, or else guessed. `moves` replaces the usual names for moves."""

    def __init__(self, file: TableFile, seats: int, mapped: NamedColumns, moves: Sequence[str] = ()) -> None:
        for role in mapped:
            if role not in _NAMES:
                raise unknown("key", role, _NAMES, "columns.")
        self._seats, self._has_numeric_moves = seats, bool(moves)
        # Numeric moves often come with dates. Those are no numbers of rounds, but rows must not be paired across them.
        self._usual = {**_NAMES, "move": moves, "round": (*_NAMES["round"], "date")} if moves else _NAMES
        self.named = {role: as_names(names) for role, names in mapped.items()}
        given = {column_key(name) for names in [*self.named.values(), *_OTREE.values()] for name in names}

        def fit(cells: Sequence[str]) -> int:
            if len(cells) > MAX_COLUMNS:
                raise InputError(f"a row has {len(cells):,} cells, and the limit is {MAX_COLUMNS:,}")
            return sum(key in given or any(self._fit(key, role) for role in _NAMES) for key in map(column_key, cells))

        if not (sheet := file.sheet(fit) or file.sheet(lambda cells: len(cells) > 1)):
            raise InputError("no row names the columns; the first should have such names as round, move1 and move2")
        self.sheet: Sheet = sheet
        self._views = [self._columns(names) for names in self._otree_rounds() or [sheet.header.cells]]
        self.columns = self._views[0]

    @property
    def is_wide(self) -> bool:
        """Whether a row has all the moves of a round."""
        return len(self.columns["move"]) == self._seats

    def used(self) -> list[int]:
        return [index for columns in self._views for places in columns.values() for index in places]

    def played(self) -> Iterator[Played]:
        for number, row in enumerate(self.sheet.rows()):
            for columns in self._views:
                yield from self._unfolded(row, number, columns)

    def _unfolded(self, row: Row, number: int, columns: Columns) -> Iterator[Played]:
        """A row as it is, or as many rounds if its cells hold lists of moves."""
        if len(row.cells) <= max(itertools.chain(*columns.values())):
            width = len(self.sheet.keys)
            raise InputError(f"line {row.line}: the row has {len(row.cells)} cells, but the header has {width}")
        cells = {role: [row.cells[index] for index in places] for role, places in columns.items()}
        if items_of(cells["move"][0]) is None:
            if "person" not in cells or any(cells["seat"]):  # oTree has blank rounds for those who never got there.
                yield Played(row.line, cells)
            return
        lists = {role: [items_of(cell) or [] for cell in cells[role]] for role in ("move", "payoff")}
        lengths = {len(items) for listed in lists.values() for items in listed}
        if len(lengths) > 1 or not any(lengths):
            raise InputError(
                f"line {row.line}: its lists of moves and payoffs are empty or differ in length; to ignore the "
                "payoffs, set columns.payoff=null"
            )
        # A row with everybody's moves is a whole match, even if its id comes again.
        match = [str(number)] if self.is_wide else cells["match"]
        for index in range(lengths.pop()):
            of_round = {role: [items[index] for items in listed] for role, listed in lists.items()}
            yield Played(row.line, {**cells, **of_round, "match": match, "round": [str(index + 1)]})

    def _otree_rounds(self) -> list[list[str]]:
        """For oTree's export of all apps: the header as that of one app would be, once for each round."""
        header = self.sheet.header.cells
        parts = [_OTREE_ROUND.fullmatch(name) for name in header]
        apps = {part[1] for part in parts if part and self._is_otrees_move(part[1], part[3])}
        if len(apps) > 1:
            first, second, *_ = sorted(apps)
            raise self.sheet.error(
                f"the apps {first} and {second} could both hold the moves; say which, as in "
                f"columns.move={first}.player.FIELD"
            )
        if apps and "move" in self.named:
            self.named["move"] = [name.removeprefix(f"{min(apps)}.") for name in self.named["move"]]
        shared = ["" if part else name for name, part in zip(header, parts, strict=True)]
        by_round: dict[int, list[str]] = defaultdict(shared.copy)
        for index, part in enumerate(parts):
            if part and part[1] in apps:
                by_round[int(part[2])][index] = part[3]
        return [by_round[number] for number in sorted(by_round)]

    def _is_otrees_move(self, app: str, field: str) -> bool:
        if "move" in self.named:
            return not {field, f"{app}.{field}"}.isdisjoint(self.named["move"])
        return field.startswith("player.") and bool(self._fit(column_key(field.removeprefix("player.")), "move"))

    def _fit(self, key: str, role: str) -> tuple[int, int | None] | None:
        """How usual a column's name is for a role, and the seat that it carries, if any."""
        plural = "s?" if role in ("move", "payoff") else ""
        for rank, name in enumerate(self._usual[role]):
            if re.fullmatch(f"{name}{plural}{_SUFFIX}", key):
                return rank, None
            tagged = re.fullmatch(f"{name}{plural}{_SUFFIX}(?:{SEAT_TAG})|(?:{SEAT_TAG}){name}{plural}{_SUFFIX}", key)
            if tagged and role in _OF_A_SEAT:
                return rank, seat_of(tagged)
        return None

    def _columns(self, names: Sequence[str]) -> Columns:
        keys = [*map(column_key, names)]
        columns = Columns()
        for role, wanted in self.named.items():
            for name in wanted:
                if column_key(name) not in keys:
                    raise unknown(f"column for columns.{role},", name, filter(None, names))
            columns[role] = [keys.index(column_key(name)) for name in wanted]
        if column_key(_OTREE["seat"][0]) in keys:
            for role, wanted in _OTREE.items():
                columns.setdefault(role, [keys.index(key) for key in map(column_key, wanted) if key in keys])
            keys = [column_key(name[len("player.") :]) if name.lower().startswith("player.") else "" for name in names]
        for role in _NAMES:
            if role not in columns:
                columns[role] = self._guessed(role, keys, columns)
        if len(columns["move"]) != 1 or not columns["player"] or self._seats != 2:
            columns["partner"] = []
        self._check(columns)
        return columns

    def _guessed(self, role: str, keys: Sequence[str], columns: Columns) -> list[int]:
        """The free columns with the most usual name for a role, in the order of their seats."""
        taken, fitting = set(itertools.chain(*columns.values())), defaultdict(list)
        for index, key in enumerate(keys):
            if index not in taken and (fit := self._fit(key, role)):
                fitting[fit[1] is None, fit[0]].append((fit[1] or 0, index))
        wide = role in ("player", "payoff") and len(columns["move"]) > 1
        by_rank = {
            rank: [index for _, index in sorted(places)]
            for (alone, rank), places in sorted(fitting.items(), reverse=True)
            if role in ("move", "match") or alone != wide
        }
        if role == "match":
            return [*itertools.chain(*by_rank.values())]
        if len(by_rank) > 1 and role in ("move", "payoff") and 0 not in by_rank:
            either = " or ".join(self.sheet.header.cells[places[0]] for places in by_rank.values())
            raise self.sheet.error(f"{either} could hold the {role}; say which with columns.{role}=...")
        return by_rank[min(by_rank)] if by_rank else []

    def _check(self, columns: Columns) -> None:
        if len(columns["move"]) not in (1, self._seats):
            names = brief(", ".join(self.sheet.header.filled), 200)
            raise self.sheet.error(
                f"can't find the moves of {self._seats} players among the columns {names}; name them, as in "
                "columns.move=[first,second], or columns.move=NAME if there is a row for each move"
                + ("; or set game.firms" if self._has_numeric_moves else "")
            )
        for role, places in columns.items():
            wanted = len(columns["move"]) if role in ("player", "payoff") else 1
            if role not in ("move", "match") and len(places) not in (0, wanted):
                raise self.sheet.error(f"{len(places)} columns hold the {role}, not {wanted}; set columns.{role}")
        self.sheet.check_distinct(itertools.chain(*columns.values()))
