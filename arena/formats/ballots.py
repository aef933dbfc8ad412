"""Ranked ballots, from a PrefLib file or a table."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from arena.common.errors import InputError, brief, unknown
from arena.formats.tables.cells import Row, column_key, items_of, usual_spellings
from arena.formats.tables.file import TableFile
from arena.formats.tables.sheet import Sheet, listed
from arena.games.labels import label_key

T = TypeVar("T")

MAX_ROWS = 1_000_000
VOTERS = ("voter", "voterid", "annotator", "annotatorid", "rater", "person", "respondent", "user", "userid", "worker")
_ABOUT = {
    "voter": (*VOTERS, "id", "name", "ballot", "ballotid"),
    "group": ("group",),
    "issue": ("issue", "question", "prompt"),
    "count": ("count", "votes", "voters", "n", "weight"),
    "": ("timestamp", "date", "time", "email", "emailaddress", "comment", "comments", "notes"),
}
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_PLACE = re.compile(
    rf"(?:rank|choice|preference|pref|place)?(\d{{1,6}}|{'|'.join(_ORDINALS)})(?:st|nd|rd|th)?(?:choice|place|preference|rank)?"
)
_WHOLE = ("ranking", "order", "preferences", "preference", "choice", "answer", "vote")
_LONG = ("candidate", "option", "alternative", "item", "model", "response")
_UNRANKED = ("", "-", "–", "na", "n/a")


class Ballot(NamedTuple):
    """One ranking, with the line of the file that gives it and the number of voters who cast it."""

    line: int
    order: tuple[tuple[str, ...], ...]  # From the best, with those that tie together.
    copies: float = 1
    voter: str = ""
    group: str = ""
    issue: str = ""


def is_preflib(text: str) -> bool:
    return bool(re.search(r"(?mi)^#\s*(alternative\sname|data\stype|number\salternatives)", text[:10_000]))


def read(file: TableFile, voter: str | None = None, group: str | None = None) -> list[Ballot]:
    """A file's ballots, with names in their usual spellings. `voter` and `group` name columns."""
    if is_preflib(file.text):
        ballots = _bounded(_preflib(file.text))
        file.account = f"{len(ballots):,} different ballots, in PrefLib's form"
    else:
        sheet = file.sheet(_fit)
        ballots = _BallotReader(sheet, voter, group).read() if sheet else []
        ballots = ballots or _without_header(file)
    same = usual_spellings(name for ballot in ballots for tier in ballot.order for name in tier)
    voters = usual_spellings(ballot.voter for ballot in ballots)
    groups = usual_spellings(ballot.group for ballot in ballots)
    issues = usual_spellings(ballot.issue for ballot in ballots)
    orders = {}
    for line, order, *_ in ballots:
        if order not in orders:
            orders[order] = tuple(tuple(sorted(map(same.__getitem__, tier))) for tier in order)
            if (name := _repeated(itertools.chain(*orders[order]))) is not None:
                raise InputError(f"line {line}: the ballot ranks {brief(name)} twice; keep the place that is meant")
    if remark := merged(same):
        file.account += f"; {remark}"
    return [
        Ballot(line, orders[order], copies, voters[voter], groups[group], issues[issue])
        for line, order, copies, voter, group, issue in ballots
        if order and copies
    ]


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def merged(spellings: Mapping[str, str]) -> str:
    """A remark for a file's account, which lists the names that were taken for others."""
    pairs = [f"{name} as {usual}" for name, usual in sorted(spellings.items()) if name != usual]
    return f"names that differ only in case, spacing or a final period are one: read {listed(pairs)}" if pairs else ""


def alternatives(text: str) -> dict[str, str]:
    """The names that a PrefLib file declares, by their numbers. Some may be on no ballot."""
    return dict(re.findall(r"(?mi)^#\s*alternative\sname\s+(\d+)\s*:[^\S\n]*+(.*\S)", text))


def _bounded(rows: Iterable[T]) -> list[T]:
    if len(first_rows := [*itertools.islice(rows, MAX_ROWS + 1)]) > MAX_ROWS:
        raise InputError(f"the limit is {MAX_ROWS:,} rows of ballots; write equal ones once, with a column count")
    return first_rows


def _preflib(text: str) -> Iterator[Ballot]:
    names = alternatives(text)
    if (name := _repeated(map(label_key, names.values()))) is not None:
        raise InputError(f"two alternatives are called {brief(name)}; rename one")
    for line, content in enumerate(map(str.strip, text.split("\n")), start=1):
        if not content or content.startswith("#"):
            continue
        count, colon, order = re.sub(r"\s", "", content).partition(":")
        tiers = re.findall(r"\{[\d,]*\}|\d+", order)
        if not (colon and count.isdecimal() and len(count) < 16 and ",".join(tiers) == order.rstrip(",")):
            raise InputError(f"line {line}: {brief(content)} is not a count and an order, as in 12: 1,{{2,3}},4")
        numbers = [re.findall(r"\d+", tier) for tier in tiers]
        for number in itertools.chain(*numbers):
            if names and number not in names:
                raise InputError(f"line {line}: no alternative has the number {brief(number)}; name it in the header")
        named = tuple(tuple(names.get(number, number) for number in tier) for tier in numbers if tier)
        yield Ballot(line, named, int(count))


@functools.lru_cache(maxsize=4096)
def _tiers(text: str) -> tuple[tuple[str, ...], ...]:
    tiers = (tuple(filter(None, map(str.strip, re.split("[=~]", tier)))) for tier in re.split("[>≻]", text))
    return tuple(filter(None, tiers))


def _fit(cells: Sequence[str]) -> float:
    keys = [*map(column_key, cells)]
    known = {*itertools.chain(*_ABOUT.values(), _WHOLE, _LONG), "rank"}
    named = sum(key in known or bool(_PLACE.fullmatch(key) and not key.isdecimal()) for key in keys)
    return named + min(2, sum(map(bool, keys))) / 3


class _BallotReader:
    """Reads a column of whole rankings, a column for each place or each alternative, or a row for each rank."""

    def __init__(self, sheet: Sheet, voter: str | None, group: str | None) -> None:
        self._sheet = sheet
        self._rows = _bounded(sheet.rows())
        keys, about = sheet.keys, dict(_ABOUT)
        for role, name in (("voter", voter), ("group", group)):
            if name and column_key(name) not in keys:
                raise unknown("column", name, sheet.header.filled)
            about[role] = (column_key(name),) if name else about[role]
        self._about = {role: keys.index(key) for role, names in about.items() for key in reversed(names) if key in keys}
        spare = {*self._about.values(), *(index for index, key in enumerate(keys) if key in _ABOUT[""] or not key)}
        self._rest = [index for index in range(len(keys)) if index not in spare]
        self._about.pop("", None)
        if (count := sheet.column("count", _ABOUT["count"], rivals=["weight"])) is not None:
            self._about["count"] = count
        self._numbers = sheet.file.numbers(() if count is None else (row.cell(count) for row in self._rows))

    def _ballot(self, row: Row, order: Sequence[tuple[str, ...]]) -> Ballot:
        facts = {role: row.cell(index) for role, index in self._about.items()}
        if (written := facts.pop("count", "1")) == "" and order:
            raise InputError(f"line {row.line}: its count is empty; write 1 for a single ballot")
        where = f"line {row.line}: its count"
        count = 1.0 if written in ("", "1") else self._numbers.count(written, where, whole="," in written)
        return Ballot(row.line, tuple(order), count, **{role: str(cell) for role, cell in facts.items()})

    def read(self) -> list[Ballot]:
        """The ballots. There are none if the header is in none of the forms."""
        keys, rows = self._sheet.keys, self._rows
        whole, long = (next((keys.index(key) for key in names if key in keys), None) for names in (_WHOLE, _LONG))
        if "ranking" in self._sheet.file.options.columns:
            whole = self._sheet.column("ranking")
        places = {index: match[1] for index in self._rest if (match := _PLACE.fullmatch(keys[index]))}
        if long is not None and "rank" in keys and "voter" in self._about:
            used = [long, keys.index("rank")]
            ballots = self._from_rows(*used)
        elif len(places) > 1:
            numbers = {word: number for number, word in enumerate(_ORDINALS, start=1)}
            used = sorted(places, key=lambda index: int(numbers.get(places[index], places[index])))
            ballots = [self._ballot(row, _tiers(">".join(map(row.cell, used)))) for row in rows]
        elif whole is not None:
            if long is not None:  # A file of candidates, each with its own ballots.
                self._about.setdefault("voter", long)
            used = [whole]
            ballots = [self._ballot(row, _ranking(row.cell(whole))) for row in rows]
        elif len(used := self._columns_of_ranks()) > 1:
            names = self._sheet.header.cells
            ranks = ([(names[index], row.cell(index), row.line) for index in used] for row in rows)
            ballots = [*map(self._ballot, rows, map(_by_rank, ranks))]
        else:
            return []
        self._sheet.check_distinct(used)
        self._sheet.used([*used, *self._about.values()])
        return ballots

    def _columns_of_ranks(self) -> list[int]:
        """The columns in which most of what is filled in is a rank."""
        balance = Counter[int]()
        for (index, cell), count in Counter(pair for row in self._rows for pair in enumerate(row.cells)).items():
            if cell.casefold() not in _UNRANKED:
                balance[index] += count if _is_rank(cell) else -count
        return [index for index in self._rest if balance[index] > 0]

    def _from_rows(self, name: int, rank: int) -> list[Ballot]:
        by_ballot: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in self._rows:
            if row.cell(rank) and not (row.cell(name) and row.cell(self._about["voter"])):
                raise InputError(f"line {row.line}: a rank needs both its voter and its candidate")
            by_ballot[tuple(label_key(row.cell(index)) for index in self._about.values())].append(row)
        return [
            self._ballot(rows[0], _by_rank([(row.cell(name), row.cell(rank), row.line) for row in rows]))
            for rows in by_ballot.values()
        ]


def _ranking(cell: str) -> tuple[tuple[str, ...], ...]:
    """A whole ballot in one cell: a list, or names with > and = between them."""
    return _tiers(">".join(items_of(cell) or [cell]))


def _without_header(file: TableFile) -> list[Ballot]:
    """The ballots of a file without a header. Its first row is a ballot if all that it names comes again below."""
    ballots = _bounded(Ballot(line, _tiers(">".join(cells))) for line, cells in file.grid())
    later = {*map(label_key, {name for ballot in ballots[1:] for tier in ballot.order for name in tier})}
    first = [label_key(name) for ballot in ballots[:1] for tier in ballot.order for name in tier]
    numbers = any(_is_rank(name) or re.fullmatch(r"[\d.,%]+", name) for name in first)
    if file.options.header != 0 and (len(first) < 2 or not later >= set(first) or numbers):
        raise InputError(
            "its header should have two players and who won, such as left, right, winner; or counts, such as "
            "model_a, model_b, wins_a, wins_b, ties; or ballots, such as voter, ranking or rank1, rank2, rank3. If "
            "each row is a ballot and none is a header, set table.header=0"
        )
    file.account = f"{len(ballots):,} rows without a header, each a ballot from the best to the worst"
    return ballots


@functools.lru_cache(maxsize=4096)
def _is_rank(cell: str) -> bool:
    return bool(re.fullmatch(r"(?!0[.,]\d*[1-9])\d{1,6}([.,]\d+)?(e\+0\d|st|nd|rd|th|\.)?( choice)?", cell, re.I))


def _by_rank(given: Sequence[tuple[str, str, int]]) -> list[tuple[str, ...]]:
    """A ballot's tiers, from each name with its rank and its line. 1 is best, and an empty cell is no rank."""
    tiers: dict[float, list[str]] = defaultdict(list)
    for name, rank, line in given:
        if rank.casefold() in _UNRANKED:
            continue
        if not _is_rank(rank):
            raise InputError(f"line {line}: the rank of {brief(name)} is {brief(rank)}, and should be a number from 1")
        tiers[float(re.findall(r"(?i)\d+(?:\.\d+)?(?:e\+\d+)?", rank.replace(",", "."))[0])].append(name)
    return [tuple(tiers[rank]) for rank in sorted(tiers)]
