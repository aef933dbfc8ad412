"""Play in a table. A *wide* one has a row for each round, and a *long* one a row for each seat's move."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.common.errors import InputError, brief
from arena.formats.play_layouts import Layout, NamedColumns, Played
from arena.formats.tables.cells import PLACES
from arena.formats.tables.file import TableFile
from arena.formats.tables.numbers import Numbers
from arena.games.labels import label_key

MAX_PAIRINGS = 2000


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
    people: tuple[str, ...] = ()  # Who sat there, if the file tells apart those who play under one name.


Match = list[list[Entry]]  # By round and seat.


def read(
    file: TableFile, seats: int, mapped: NamedColumns, length: int | None, moves: Sequence[str] = ()
) -> tuple[list[Match], Numbers]:
    """The matches, and the reader of the numbers in them.

    `mapped` names the columns that aren't to be guessed. `length` is the number of rounds, if it is known.
    `moves` replaces the usual names of the columns of moves, and says that they hold numbers.
    """
    layout = Layout(file, seats, mapped, moves)
    rows, columns = _with_usual_spellings(layout.played()), layout.columns
    if layout.is_wide:
        rounds = _wide(rows)
    else:
        partners_are_known = bool(columns["seat"] or columns["partner"] or "match" in layout.named)
        rounds = _long(rows, seats, partners_are_known)
    grouped, pairings = defaultdict(list), set()
    for played in rounds:
        pairings.add(players := tuple(entry.player for entry in played.entries))
        if len(pairings) > MAX_PAIRINGS:
            raise InputError(
                f"line {played.entries[0].line}: this makes {len(pairings):,} pairings, and the limit is "
                f"{MAX_PAIRINGS:,}; pool the players with columns.player=null"
            )
        grouped[played.match, players, played.people].append(played)
    matches = [match for together in grouped.values() for match in _matches(together, length)]
    if not matches:
        raise layout.sheet.error("there are no rows under the header")
    by_order = not (layout.is_wide or columns["match"] or columns["partner"])
    layout.sheet.used(layout.used(), "partners are taken from rows that follow each other" if by_order else "")
    entries = [entry for match in matches for played in match for entry in played]
    numeric = [entry.payoff for entry in entries]
    if moves:
        numeric += [entry.move for entry in entries]
    return sorted(matches, key=lambda match: match[0][0].line), file.numbers(numeric)


def _with_usual_spellings(rows: Iterable[Played]) -> Iterator[Played]:
    spellings: dict[str, str] = {}
    for line, cells in rows:
        players = [spellings.setdefault(label_key(name), name) for name in cells["player"]]
        yield Played(line, cells | {"player": players})


def _number(line: int, cells: Sequence[str]) -> int | None:
    if not cells:
        return None
    if not (match := re.fullmatch(r"'?(?:round ?)?(\d{1,9})(?:[.,]0+)?", cells[0], re.I)):
        raise InputError(f"line {line}: the round is {brief(cells[0])}, which is not a whole number; see columns.round")
    return int(match[1])


def _entries(line: int, row: Mapping[str, list[str]]) -> list[Entry]:
    seats = itertools.zip_longest(row["player"], row["move"], row["payoff"], fillvalue="")
    return [Entry(line, *cells) for cells in seats]


def _wide(rows: Iterable[Played]) -> Iterator[_Round]:
    return (_Round(tuple(row["match"]), _number(line, row["round"]), _entries(line, row)) for line, row in rows)


class _Part(NamedTuple):
    """A row of a long file."""

    position: int
    seat: str
    person: str
    entry: Entry


def _long(rows: Iterable[Played], seats: int, partners_are_known: bool) -> Iterator[_Round]:
    """The rounds of a long file. Seats go by the seat column, or else by when a match's players first come."""
    open_rounds: dict[tuple[Hashable, ...], list[_Part]] = defaultdict(list)
    places: dict[Hashable, int] = {}
    check_partners = _PartnerCheck()
    meetings = Counter[Hashable]()
    for position, (line, row) in enumerate(rows):
        match, number = tuple(row["match"]), _number(line, row["round"])
        (entry,) = _entries(line, row)
        key: tuple[Hashable, ...] = (match, number)
        if row["partner"]:  # A player's nth row with a partner goes with that partner's nth row with the player.
            pair = label_key(entry.player), label_key(row["partner"][0])
            key += (frozenset(pair), meetings[match, number, pair] // (2 if pair[0] == pair[1] else 1))
            meetings[match, number, pair] += 1
        seat = "".join(row["seat"]).casefold()
        parts = open_rounds[key]
        if seat and any(part.seat == seat for part in parts):
            raise InputError(
                f"line {line}: this round already has a move of the seat {brief(seat)}; name the column that says who "
                "played together in columns.match"
            )
        parts.append(_Part(position, seat, "".join(row.get("person", ())), entry))
        if len(parts) < seats:
            continue
        del open_rounds[key]
        if not partners_are_known:
            check_partners(match, number, parts)
        table = match, frozenset(part.entry.player for part in parts)
        if number in (0, 1, None) and not match:
            places |= {(table, part.entry.player): index for index, part in enumerate(parts)}
        order = [
            _place(part.seat, places) if part.seat else places.setdefault((table, part.entry.player), index)
            for index, part in enumerate(parts)
        ]
        parts = [parts[index] for index in sorted(range(seats), key=order.__getitem__)]
        yield _Round(match, number, [part.entry for part in parts], tuple(part.person for part in parts))
    for key, parts in open_rounds.items():
        advice = "; no row has its partner's move, so if that column names no player, set columns.partner=null"
        raise InputError(
            f"line {parts[0].entry.line}: this round has {len(parts)} moves, but the game has {seats} players"
            + (advice if key[2:] else "")
        )


class _PartnerCheck:
    """Refuses a long file in which more moves share a match and a round than there are seats.

    That is harmless only where whole matches follow each other, round by round, so that the order says who met.
    """

    def __init__(self) -> None:
        self._seen: set[Hashable] = set()
        self._last: dict[Hashable, tuple[int | None, set[str]]] = {}
        self._is_scattered = self._has_self_play = False
        self._names: set[str] = set()

    def __call__(self, match: tuple[str, ...], number: int | None, parts: Sequence[_Part]) -> None:
        players, last = {part.entry.player for part in parts}, self._last.get(match)
        self._is_scattered |= parts[-1].position - parts[0].position >= len(parts)
        self._names |= players
        self._has_self_play |= len(players) == 1
        if number is None and not match:  # A file that is sorted by player would seem to be all self-play.
            is_doubtful = self._has_self_play and len(self._names) > 1
        elif number is None:
            is_doubtful = last is not None and last[1] != players
        else:
            is_same_round = last is not None and last[0] == number
            is_doubtful = (match, number) in self._seen and (self._is_scattered or is_same_round)
        if is_doubtful:
            raise InputError(
                f"line {parts[0].entry.line}: nothing says which of these rows were played together; name the columns "
                "that do in columns.match and columns.round, or set columns.match=null if partners follow each other"
            )
        self._seen.add((match, number))
        self._last[match] = number, players


def _place(seat: str, places: dict[Hashable, int]) -> int:
    """A seat's place: by its number or letter, or for a role, by the order in which the file first has them."""
    digits = re.search(r"\d{1,9}", seat)
    if digits:
        return int(digits[0])
    return PLACES[seat] if seat in PLACES else places.setdefault(seat, len(places))


def _matches(rounds: list[_Round], length: int | None) -> Iterator[Match]:
    """Split the rounds of the same players under the same id. A new match starts where the numbers start again."""
    numbers = [played.number for played in rounds if played.number is not None]
    if not numbers or length == 1:
        size = length or (len(rounds) if rounds[0].match else 1)
        for start in range(0, len(rounds), size):
            yield [played.entries for played in rounds[start : start + size]]
        return
    if len(set(numbers)) == len(numbers):
        rounds = sorted(rounds, key=lambda played: played.number or 0)
    first = min(1, *numbers)
    match: Match = []
    for played in rounds:
        if played.number == first and match:
            yield match
            match = []
        if played.number != first + len(match):
            raise InputError(
                f"line {played.entries[0].line}: this is round {played.number}, but round {first + len(match)} is due; "
                "if matches are interleaved, name the column that tells them apart in columns.match, and if partners "
                "change every round, set game.rounds=1"
            )
        match.append(played.entries)
    yield match
