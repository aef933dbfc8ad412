"""A table of comparisons: a row for each vote, or the counts for each pair."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from arena.common.errors import InputError, brief, unknown
from arena.formats import ballots, preferences
from arena.formats.contests import FIRST, MAX_PLAYERS, SECOND, TIE, Contests
from arena.formats.tables.cells import column_key, usual_spellings
from arena.formats.tables.file import TableFile
from arena.formats.tables.numbers import Numbers
from arena.formats.tables.sheet import Sheet
from arena.games.labels import label_key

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
_SIDE_NAMES = [set(names) for names in zip(*_SIDES, strict=True)]
_WINS = [
    *((f"wins{a}", f"wins{b}") for a, b in _TAGS),
    *((f"{a}wins", f"{b}wins") for a, b in _TAGS),
    ("wins", "losses"),
]
_FLAGS = [(f"winnermodel{a}", f"winnermodel{b}") for a, b in _TAGS]
_OUTCOMES = ("winner", "outcome", "result", "vote", "preference", "choice")
_TIES = ("ties", "draws", "tie", "draw", "winnertie")
_COUNTS = ("votes", "n", "weight", "weights", "frequency", "freq", "sampleweight")
_TIED = re.compile(r"(tied?|draw)?((both|all)(are)?(bad|good))?|both|neither|equal")
_name_key = functools.lru_cache(4 * MAX_PLAYERS)(label_key)


class _Columns:
    """The keys of the columns that say who met and how it ended."""

    def __init__(self, cells: Sequence[str]) -> None:
        keys = [*map(column_key, cells)]
        self.sides: tuple[str, ...] = next((pair for pair in _SIDES if set(pair) <= set(keys)), ())
        self.wins: tuple[str, ...] = next((pair for pair in [*_WINS, *_FLAGS] if set(pair) <= set(keys)), ())
        if self.wins:
            self.wins += tuple(key for key in _TIES if key in keys)[:1]
        self.has_outcome = any(key in keys and key not in self.sides for key in _OUTCOMES)

    @property
    def fit(self) -> int:
        return bool(self.sides) + bool(self.wins or self.has_outcome or "loser" in self.sides)


def votes(
    file: TableFile, unit: str | None, groups: str | int | None, by_voter: bool, unranked_last: bool = True
) -> Contests:
    """The contests in a file of comparisons or of ballots, whichever it holds."""
    group = groups if isinstance(groups, str) else None
    if ballots.is_preflib(file.text):
        return Contests.of_ballots(ballots.read(file), unranked_last, ballots.alternatives(file.text).values())
    sheet = file.sheet(lambda cells: 2 if _Columns(cells).fit == 2 else 0)
    if sheet and (columns := _Columns(sheet.header.cells)).sides and (columns.fit == 2 or file.options.columns):
        return _comparisons(sheet, columns, unit, group, by_voter)
    if not unit and preferences.table(file):
        raise InputError(
            "this is a table of preferences, for arena train; to rank, list the pairs as a, b, wins_a, wins_b, or if "
            "these are ballots, call the first column voter"
        )
    return Contests.of_ballots(ballots.read(file, unit, group), unranked_last)


def _comparisons(sheet: Sheet, columns: _Columns, unit: str | None, group: str | None, by_voter: bool) -> Contests:
    """The contests in a table of comparisons.

    `unit` names a column, such as the prompt, whose rows are not independent of each other, and `group` one that sorts
    the voters. With `by_voter`, columns with the usual names are taken for both.
    """
    keys = sheet.keys
    if by_voter:
        unit = unit or next((key for key in (*ballots.VOTERS, "judge") if key in keys), None)
        group = group or ("group" if "group" in keys else None)
    for name in (unit, group):
        if name and column_key(name) not in keys:
            raise unknown("column", name, sheet.header.filled)
    optional = {
        "winner": None if columns.wins or "loser" in columns.sides else sheet.column("winner", _OUTCOMES),
        "count": sheet.column("count", _COUNTS, rivals=_COUNTS) if not columns.wins else None,
        "group": keys.index(column_key(group)) if group else None,
        "unit": keys.index(column_key(unit)) if unit else None,
    }
    places = {"first": keys.index(columns.sides[0]), "second": keys.index(columns.sides[1])}
    places |= {key: keys.index(key) for key in columns.wins}
    places |= {role: index for role, index in optional.items() if index is not None}
    sheet.check_distinct(places.values())
    tallies = _tallied(sheet, [*places.values()])
    kinds = [(dict(zip(places, cells, strict=True)), times) for cells, times in tallies.items()]
    spelt = Counter[str]()
    for cells, times in kinds:
        spelt[cells["first"]] += times
        spelt[cells["second"]] += times
    names, groups = usual_spellings(spelt), usual_spellings(cells.get("group", "") for cells, _ in kinds)
    numeric = (*columns.wins, "count")
    numbers = sheet.file.numbers(cells[role] for cells, _ in kinds for role in numeric if role in cells)
    results = {_plain(cells.get("winner", "")) for cells, _ in kinds}
    counts: dict[tuple[Hashable, str, str, int], float] = defaultdict(int)
    for cells, times in kinds:
        try:
            outcomes = _outcomes(cells, columns, numbers, results)
        except InputError as error:
            wanted = [*cells.values()]
            line = next(row.line for row in sheet.rows() if [*map(row.cell, places.values())] == wanted)
            raise type(error)(f"line {line}: {error}") from None
        first, second = str(names[cells["first"]]), str(names[cells["second"]])
        for outcome, count in outcomes.items():
            key: Hashable = cells["unit"] if unit else None
            if group:  # Without a unit, equal votes of a group are copies of one voter.
                key = str(groups[cells["group"]]), key if unit else (first, second, outcome)
            counts[key, first, second, outcome] += count * times
    contests = Contests.of_votes(counts)
    if group:
        for (key, _, _), count in contests.counts.items():
            contests.groups[key] = key[0]  # type: ignore[index]
            if not unit:
                contests.copies[key] = count
    sheet.used(places.values(), ballots.merged(names))
    return contests


def _tallied(sheet: Sheet, places: Sequence[int]) -> Counter[tuple[str, ...]]:
    """How often each kind of row comes. Counting first is quick, since a million votes hold few different rows.

    Stops when there are plainly too many players. The exact limit is checked on those with votes.
    """
    for counts in sheet.tallies(places):
        if (names := len({name for cells in counts for name in cells[:2]})) > 2 * MAX_PLAYERS:
            raise InputError(f"it names {names:,} players or more, and the limit is {MAX_PLAYERS}")
    return counts


def _outcomes(cells: dict[str, str], columns: _Columns, numbers: Numbers, results: set[str]) -> dict[int, float]:
    """How many votes of each outcome a row stands for. `results` are all that the file has for a winner."""
    if not (cells["first"] and cells["second"]):
        raise InputError("it lacks a player; name both")
    if columns.wins:
        return {outcome: numbers.count(cells[key] or "0", "a count") for outcome, key in enumerate(columns.wins)}
    if cells.get("count") == "":
        raise InputError("its count is empty; write 1 for a single vote")
    count = numbers.count(cells["count"], "its count", whole="," in cells["count"]) if "count" in cells else 1
    return {_winner(cells, columns.sides, results) if "winner" in cells else FIRST: count}


@functools.lru_cache(4 * MAX_PLAYERS)
def _plain(result: str) -> str:
    """A number for the winner, however a spreadsheet wrote it."""
    return re.sub(r"^([012])[.,]0+$", r"\1", result).replace("0,5", "0.5")


def _winner(cells: dict[str, str], sides: Sequence[str], results: set[str]) -> int:
    """Which side a row says won: FIRST, SECOND or TIE."""
    said = _plain(cells["winner"])
    players = [_name_key(cells["first"]), _name_key(cells["second"])]
    if _name_key(said) in players:
        return players.index(_name_key(said))
    key = column_key(said)
    if (key and _TIED.fullmatch(key)) or said in ("0.5", "1/2", "1/2-1/2"):
        return TIE
    if said in ("0", "1", "2"):
        if "2" in results:
            return (TIE, FIRST, SECOND)[int(said)]
        if "0.5" in results:
            return (SECOND, FIRST)[int(said)]
        raise InputError(f"the winner {said} could be either player; write {sides[0]}, {sides[1]} or tie")
    for outcome in (FIRST, SECOND):
        if key in _SIDE_NAMES[outcome] or said == ("1-0", "0-1")[outcome]:
            return outcome
    raise InputError(f"the winner {brief(said)} is neither of its players, nor {sides[0]}, {sides[1]} or tie")
