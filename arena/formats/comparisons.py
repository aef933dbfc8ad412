"""A CSV file of comparisons: a row for each vote, or the counts for each pair."""

import csv
import io
import itertools
import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from arena.formats import ballots, preferences, sheets
from arena.games.errors import InputError, brief, unknown
from arena.ranking.contests import FIRST, MAX_PLAYERS, SECOND, TIE, Contests

MAX_BYTES = 256 * 2**20

_TAGS = [("a", "b"), ("1", "2"), ("x", "y"), ("left", "right"), ("first", "second"), ("home", "away")]
_SIDES = [
    *_TAGS[3:],
    ("white", "black"),
    *(
        (noun + a, noun + b)
        for noun in ("model", "player", "agent", "system", "team", "name", "item")
        for a, b in _TAGS
    ),
    *((a + noun, b + noun) for noun in ("model", "player", "team") for a, b in _TAGS[3:]),
    ("winner", "loser"),
    *_TAGS[:3],
]
_WINS = [
    *((f"wins{a}", f"wins{b}") for a, b in _TAGS),
    *((f"{a}wins", f"{b}wins") for a, b in _TAGS),
    ("wins", "losses"),
]
_FLAGS = [(f"winnermodel{a}", f"winnermodel{b}") for a, b in _TAGS]
_OUTCOMES = ("winner", "outcome", "result", "vote", "preference", "choice")
_TIES = ("ties", "draws", "tie", "draw", "winnertie")
_TIED = {"tie", "draw", "both", "neither", "equal", "tiebothbad", "bothbad", "bothgood"}


class _Columns:
    def __init__(self, cells: Sequence[str]) -> None:
        self.keys = keys = [*map(sheets.column_key, cells)]
        self.titles = dict(zip(keys, cells, strict=True))
        self.sides = next((pair for pair in _SIDES if set(pair) <= set(keys)), ())
        self.wins = next((pair for pair in [*_WINS, *_FLAGS] if set(pair) <= set(keys)), ())
        named = self.wins + tuple(key for key in _TIES if key in keys)[:1] if self.wins else ()
        self.results = named or tuple(key for key in _OUTCOMES if key in keys and key not in self.sides)[:1]
        self.count = tuple(key for key in ("count", "votes", "n") if key in keys and not self.wins)[:1]

    @property
    def fit(self) -> int:
        return bool(self.sides) + bool(self.results or "loser" in self.sides)


def votes(
    text: str, unit: str | None, groups: str | int | None, by_voter: bool, unranked_last: bool = True
) -> Contests:
    """From comparisons or from ballots, whichever the file holds."""
    text, group = sheets.unfenced(text), groups if isinstance(groups, str) else None
    if not ballots.is_preflib(text) and _fits(text):
        return read(text, unit, group, by_voter)
    if not unit and preferences.table(text):
        raise InputError(
            "this is a table of preferences, for arena train; to rank, list the pairs as a, b, wins_a, wins_b, or if "
            "these are ballots, call the first column voter"
        )
    return Contests.of_ballots(ballots.read(text, unit, group), unranked_last)


def _fits(text: str) -> bool:
    return _Columns(sheets.under_header(text[:100_000], lambda cells: _Columns(cells).fit)[0].cells).fit == 2


def read(text: str, unit: str | None = None, group: str | None = None, by_voter: bool = False) -> Contests:
    """`unit` names a column, such as the prompt, whose rows are not independent of each other.

    `group` names one that sorts the voters. With `by_voter`, columns with the usual names are taken for both.
    """
    header, _, separator = sheets.under_header(text[:100_000], lambda cells: _Columns(cells).fit)
    columns = _Columns(header.cells)
    if by_voter:
        unit = unit or next((key for key in (*ballots.VOTERS, "judge") if key in columns.keys), None)
        group = group or next((key for key in ("group",) if key in columns.keys), None)
    for name in (name for name in (unit, group) if name and sheets.column_key(name) not in columns.keys):
        raise unknown("column", name, header.cells)
    wanted = [*columns.sides, *columns.results, *columns.count, *map(sheets.column_key, filter(None, [group, unit]))]
    for key in (key for key in wanted if columns.keys.count(key) > 1):
        raise InputError(f"line {header.line}: two columns are called {key!r}")
    places = [*map(columns.keys.index, wanted)]
    counts: Counter[tuple[Hashable, str, str, int]] = Counter()
    rows = _counted(text, separator, header.line, places)
    ones = {cells[2].strip() for cells in rows} if len(columns.results) == 1 else set()
    for raw, times in rows.items():
        cells = [cell.strip() for cell in raw]
        if not any(cells) or [*map(sheets.column_key, cells)] == wanted:
            continue  # An empty row, or the header again where files were joined.
        try:
            for outcome, count in _outcomes(cells, columns, ones).items():
                voter = cells[-1] if unit else (cells[0], cells[1], outcome) if group else None
                key = (cells[-1 - bool(unit)], voter) if group else voter
                counts[key, cells[0], cells[1], outcome] += count * times  # type: ignore[assignment]
        except InputError as error:
            below = (row for row in sheets.rows(text, separator) if row.line > header.line)
            line = next((row.line for row in below if _picked(row.cells, places) == tuple(cells)), header.line + 1)
            raise InputError(f"line {line}: {error}") from None
    found = Contests.of_votes(counts)
    for (key, _, _), count in found.counts.items() if group else ():
        found.groups[key] = key[0]  # type: ignore[index]
        found.copies |= {} if unit else {key: count}
    return found


def _picked(cells: Sequence[str], places: Sequence[int]) -> tuple[str, ...]:
    return tuple(cells[at] if at < len(cells) else "" for at in places)


def _counted(text: str, separator: str, above: int, places: Sequence[int]) -> Counter[tuple[str, ...]]:
    """Equal rows are counted before they are looked at, since a million votes hold few different ones."""

    def rows() -> Iterator[list[str]]:
        return csv.reader(
            itertools.islice(io.StringIO(text), above, None), delimiter=separator, skipinitialspace=separator != "\t"
        )

    try:
        try:
            return _tallied(map(operator.itemgetter(*places), filter(None, rows())))
        except IndexError:
            return _tallied(_picked(cells, places) for cells in rows())
    except csv.Error as error:
        raise InputError(f"{error}; is a quote left open?") from None


def _tallied(rows: Iterable[tuple[str, ...]]) -> Counter[tuple[str, ...]]:
    """Stops as soon as there are plainly too many players. The exact limit is checked on those with votes."""
    counts, names, rows = Counter[tuple[str, ...]](), set[str](), iter(rows)
    while batch := Counter(itertools.islice(rows, 200_000)):
        counts.update(batch)
        names.update(name.strip() for cells in batch for name in cells[:2])
        if len(names) > 2 * MAX_PLAYERS:
            raise InputError(f"it names {len(names):,} players or more, and the limit is {MAX_PLAYERS}")
    return counts


def _outcomes(cells: Sequence[str], columns: _Columns, results: set[str]) -> dict[int, float]:
    if not (cells[0] and cells[1]):
        raise InputError("it lacks a player")
    if columns.wins:
        return {
            at: sheets.cell_count(cells[2 + at] or "0", f"its {columns.titles[name]}")
            for at, name in enumerate(columns.results)
        }
    count = sheets.cell_count(cells[2 + len(columns.results)] or "0", f"its {columns.count[0]}") if columns.count else 1
    return {_winner(cells, columns.sides, results) if columns.results else FIRST: count}


def _winner(cells: Sequence[str], sides: Sequence[str], results: set[str]) -> int:
    said, key = cells[2], sheets.column_key(cells[2])
    if said in cells[:2]:
        return cells.index(said)
    if key in _TIED or said in ("0.5", "1/2", "1/2-1/2"):
        return TIE
    if said in ("0", "1", "2"):
        if "2" in results:
            return (TIE, FIRST, SECOND)[int(said)]
        if "0.5" in results:
            return (SECOND, FIRST)[int(said)]
        raise InputError(f"the winner {said} could be either player; write {sides[0]}, {sides[1]} or tie")
    for outcome in (FIRST, SECOND):
        if (
            key in {pair[outcome] for pair in _SIDES}
            or said == ("1-0", "0-1")[outcome]
            or said.casefold() == cells[outcome].casefold()
        ):
            return outcome
    raise InputError(f"the winner {brief(said)} is neither of its players, nor {sides[0]}, {sides[1]} or tie")
