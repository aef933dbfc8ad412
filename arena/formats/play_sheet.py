"""Play in a CSV file. A *wide* file has a row for each round, and a *long* one a row for each seat's move."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.formats.sheets import PLACES, SEAT_TAG, Row, column_key, seat_of, under_header
from arena.games.errors import InputError, brief, unknown
from arena.games.moves import label_key

MAX_PAIRINGS = 2000
# The usual names of each kind of column, best first.
_NAMES = {
    "move": ("move", "action", "answer", "choice", "decision", "play", "response"),
    "player": ("player", "name", "model", "agent", "subject", "participant", "firm", "strategy"),
    "payoff": ("payoff", "points", "reward", "payout", "utility", "profit", "score"),
    "seat": ("seat", "position", "role"),
    "round": ("round", "period", "turn", "step", "iteration", "t", "trial"),
    "match": ("match", "game", "episode", "session", "pair", "group", "run", "trial"),
}
_SUFFIX = "(?:id|no|num|number|index|name)?"


class Entry(NamedTuple):
    """One seat's part of a round, as it was written."""

    line: int
    player: str
    move: str
    payoff: str


class _Round(NamedTuple):
    match: tuple[str, ...]
    number: int | None
    entries: list[Entry]


Match = list[list[Entry]]  # By round and seat.


def read(
    text: str, seats: int, mapped: Mapping[str, Any], length: int | None, moves: Sequence[str] = ()
) -> tuple[list[Match], bool]:
    """The matches, and whether a comma in a number may be a decimal mark.

    `mapped` names the columns that aren't to be guessed. `length` is the number of rounds, if it is known.
    `moves` replaces the usual names of the columns of moves.
    """
    usual = {**_NAMES, "move": moves or _NAMES["move"]}
    for role in mapped:
        if role not in _NAMES:
            raise unknown("key", role, _NAMES, "columns.")
    named = {
        role: [*map(str, own if isinstance(own, list) else [] if own is None else [own])]
        for role, own in mapped.items()
    }
    given = {column_key(name) for own in named.values() for name in own}

    def fit(cells: Sequence[str]) -> int:
        return sum(key in given or any(_role(key, *each) for each in usual.items()) for key in map(column_key, cells))

    header, rows, separator = under_header(text, fit)
    columns = _columns(header, seats, named, usual)
    rounds = (_wide if len(columns["move"]) == seats else _long)(_cells(header, rows, columns), seats)
    grouped, pairings = defaultdict(list), set()
    for each in rounds:
        pairings.add(players := tuple(entry.player for entry in each.entries))
        if len(pairings) > MAX_PAIRINGS:
            raise InputError(
                f"line {each.entries[0].line}: this makes {len(pairings):,} pairings, and the limit is "
                f"{MAX_PAIRINGS:,}; pool the players with columns.player=null"
            )
        grouped[each.match, players].append(each)
    matches = [match for own in grouped.values() for match in _matches(own, length)]
    if not matches:
        raise InputError(f"line {header.line}: there are no rows under the header")
    return sorted(matches, key=lambda match: match[0][0].line), separator != ","


def _role(key: str, role: str, names: Sequence[str]) -> tuple[int, int | None] | None:
    """How usual a column's name is for a role, and the seat that it carries, if any."""
    for rank, name in enumerate(names):
        if re.fullmatch(f"{name}{_SUFFIX}", key):
            return rank, None
        found = re.fullmatch(f"{name}{_SUFFIX}(?:{SEAT_TAG})|(?:{SEAT_TAG}){name}{_SUFFIX}", key)
        if found and role in ("move", "player", "payoff"):
            return rank, seat_of(found)
    return None


def _columns(
    header: Row, seats: int, named: Mapping[str, list[str]], usual: Mapping[str, Sequence[str]]
) -> dict[str, list[int]]:
    keys, columns = [*map(column_key, header.cells)], {}
    for role, names in named.items():
        for name in names:
            if column_key(name) not in keys:
                raise unknown(f"column for columns.{role},", name, filter(None, header.cells))
        columns[role] = [keys.index(column_key(name)) for name in names]
    for role in (role for role in _NAMES if role not in named):
        taken, found = set(itertools.chain(*columns.values())), defaultdict(list)
        for at, key in enumerate(keys):
            if at not in taken and (fit := _role(key, role, usual[role])):
                found[fit[1] is None, fit[0]].append((fit[1] or 0, at))
        wide = role in ("player", "payoff") and len(columns["move"]) > 1
        sets = {
            rank: [at for _, at in sorted(own)]
            for (alone, rank), own in sorted(found.items(), reverse=True)
            if role in ("move", "match") or alone != wide
        }
        if role == "match":
            columns[role] = [*itertools.chain(*sets.values())]
        elif len(sets) > 1 and role in ("move", "payoff") and 0 not in sets:
            either = " or ".join(header.cells[own[0]] for own in sets.values())
            raise InputError(f"line {header.line}: {either} could hold the {role}; say which with columns.{role}=...")
        else:
            columns[role] = sets[min(sets)] if sets else []
    listed = brief(", ".join(filter(None, header.cells)), 200)
    if len(columns["move"]) not in (1, seats):
        raise InputError(
            f"line {header.line}: can't find the moves of {seats} players among the columns {listed}; name them, "
            "as in columns.move=[first,second], or columns.move=NAME if there is a row for each move"
            + "; or set game.firms"
            * (usual["move"][0] != "move")
        )
    for role, own in columns.items():
        wanted = len(columns["move"]) if role in ("player", "payoff") else 1
        if role not in ("move", "match") and len(own) not in (0, wanted):
            raise InputError(
                f"line {header.line}: {len(own)} columns hold the {role}, not {wanted}; set columns.{role}"
            )
    return columns


def _cells(
    header: Row, rows: Iterable[Row], columns: Mapping[str, list[int]]
) -> Iterator[tuple[int, dict[str, list[str]]]]:
    needed = max(itertools.chain(*columns.values())) + 1
    spellings: dict[str, str] = {}
    for line, cells in rows:
        if cells == header.cells:  # Files that were joined end to end repeat it.
            continue
        if len(cells) < needed or any(cells[len(header.cells) :]):
            raise InputError(f"line {line}: the row has {len(cells)} cells, but the header has {len(header.cells)}")
        row = {role: [cells[at] for at in own] for role, own in columns.items()}
        yield line, row | {"player": [spellings.setdefault(label_key(name), name) for name in row["player"]]}


def _number(line: int, cells: Sequence[str]) -> int | None:
    if not cells:
        return None
    if not (found := re.fullmatch(r"'?(?:round ?)?(\d{1,9})(?:[.,]0+)?", cells[0], re.I)):
        raise InputError(f"line {line}: the round is {brief(cells[0])}, which is not a whole number")
    return int(found[1])


def _entries(line: int, row: Mapping[str, list[str]]) -> list[Entry]:
    return [
        Entry(line, *each) for each in itertools.zip_longest(row["player"], row["move"], row["payoff"], fillvalue="")
    ]


def _wide(rows: Iterable[tuple[int, dict[str, list[str]]]], seats: int) -> Iterator[_Round]:
    return (_Round(tuple(row["match"]), _number(line, row["round"]), _entries(line, row)) for line, row in rows)


def _long(rows: Iterable[tuple[int, dict[str, list[str]]]], seats: int) -> Iterator[_Round]:
    """Seats are in the order of the seat column, or else in that in which a match's players first come."""
    open_rounds: dict[Any, list[tuple[str, Entry]]] = defaultdict(list)
    places: dict[Any, int] = {}
    for line, row in rows:
        match, number, (entry,) = tuple(row["match"]), _number(line, row["round"]), _entries(line, row)
        seat, so_far = "".join(row["seat"]).casefold(), open_rounds[match, number]
        if seat and seat in dict(so_far):
            raise InputError(f"line {line}: this round already has a move of the seat {brief(seat)}")
        so_far.append((seat, entry))
        if len(so_far) == seats:
            table = match, frozenset(own.player for _, own in so_far)
            if number in (0, 1, None) and not match:
                places |= {(table, own.player): at for at, (_, own) in enumerate(so_far)}
            order = [
                (_place(seat, places) if seat else places.setdefault((table, own.player), at), at, own)
                for at, (seat, own) in enumerate(open_rounds.pop((match, number)))
            ]
            yield _Round(match, number, [own for *_, own in sorted(order)])
    for so_far in open_rounds.values():
        raise InputError(
            f"line {so_far[0][1].line}: this round has {len(so_far)} moves, but the game has {seats} players"
        )


def _place(seat: str, places: dict[Any, int]) -> int:
    """Seats with numbers or letters go by those, and roles in the order in which the file first has them."""
    digits = re.search(r"\d{1,9}", seat)
    return int(digits[0]) if digits else PLACES.get(seat) or places.setdefault(seat, len(places))


def _matches(rounds: list[_Round], length: int | None) -> Iterator[Match]:
    """Split the rounds of the same players under the same id. A new match starts where the numbers start again."""
    numbers = [each.number for each in rounds if each.number is not None]
    if not numbers or length == 1:
        size = length or (len(rounds) if rounds[0].match else 1)
        yield from ([each.entries for each in rounds[at : at + size]] for at in range(0, len(rounds), size))
        return
    if len(set(numbers)) == len(numbers):
        rounds = sorted(rounds, key=lambda each: each.number or 0)
    first, match = min(1, *numbers), list[list[Entry]]()
    for each in rounds:
        if each.number == first and match:
            yield match
            match = []
        if each.number != first + len(match):
            raise InputError(
                f"line {each.entries[0].line}: this is round {each.number}, but round {first + len(match)} is due; "
                "if matches are interleaved, name the column that tells them apart in columns.match, and if partners "
                "change every round, set game.rounds=1"
            )
        match.append(each.entries)
    yield match
