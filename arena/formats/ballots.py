"""Ranked ballots, from a PrefLib file or a CSV file."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from arena.formats import sheets
from arena.formats.sheets import Row, column_key
from arena.games.errors import InputError, brief, unknown
from arena.games.moves import label_key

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
    line: int
    order: tuple[tuple[str, ...], ...]  # From the best, with those that tie together.
    copies: float = 1
    voter: str = ""
    group: str = ""
    issue: str = ""


def is_preflib(text: str) -> bool:
    return bool(re.search(r"(?mi)^#\s*(alternative\sname|data\stype|number\salternatives)", text[:10_000]))


def read(text: str, voter: str | None = None, group: str | None = None) -> list[Ballot]:
    """`voter` and `group` name columns. Names that differ only in case or spacing are one, under its usual spelling."""
    ballots = _bounded(_preflib(text) if is_preflib(text) else _Sheet(text, voter, group).ballots())
    same = sheets.usual_spellings(name for each in ballots for tier in each.order for name in tier)
    voters, groups, issues = (
        sheets.usual_spellings(getattr(each, role) for each in ballots) for role in ("voter", "group", "issue")
    )
    orders = {}
    for line, order, *_ in ballots:
        if order not in orders:
            orders[order] = own = tuple(tuple(sorted(map(same.__getitem__, tier))) for tier in order)
            for name, _ in filter(lambda each: each[1] > 1, Counter(itertools.chain(*own)).items()):
                raise InputError(f"line {line}: the ballot ranks {brief(name)} twice; keep the place that is meant")
    return [
        Ballot(each.line, orders[each.order], each.copies, voters[each.voter], groups[each.group], issues[each.issue])
        for each in ballots
        if each.order and each.copies
    ]


def _bounded(rows: Iterable[T]) -> list[T]:
    if len(found := [*itertools.islice(rows, MAX_ROWS + 1)]) > MAX_ROWS:
        raise InputError(f"the limit is {MAX_ROWS:,} rows of ballots; write equal ones once, with a column count")
    return found


def _preflib(text: str) -> Iterator[Ballot]:
    names = dict(re.findall(r"(?mi)^#\s*alternative\sname\s+(\d+)\s*:[^\S\n]*+(.*\S)", text))
    for name, _ in filter(lambda each: each[1] > 1, Counter(map(label_key, names.values())).items()):
        raise InputError(f"two alternatives are called {brief(name)}")
    for line, content in enumerate(map(str.strip, text.split("\n")), start=1):
        if not content or content.startswith("#"):
            continue
        count, colon, order = re.sub(r"\s", "", content).partition(":")
        tiers = re.findall(r"\{[\d,]*\}|\d+", order)
        if not (colon and count.isdecimal() and len(count) < 16 and ",".join(tiers) == order.rstrip(",")):
            raise InputError(f"line {line}: {brief(content)} is not a count and an order, as in 12: 1,{{2,3}},4")
        numbers = [re.findall(r"\d+", tier) for tier in tiers]
        for number in (each for each in itertools.chain(*numbers) if names and each not in names):
            raise InputError(f"line {line}: no alternative has the number {brief(number)}")
        yield Ballot(line, tuple(tuple(names.get(each, each) for each in tier) for tier in numbers if tier), int(count))


@functools.lru_cache(maxsize=4096)
def _tiers(text: str) -> tuple[tuple[str, ...], ...]:
    found = (tuple(filter(None, map(str.strip, re.split("[=~]", tier)))) for tier in re.split("[>≻]", text))
    return tuple(filter(None, found))


def _fit(cells: Sequence[str]) -> float:
    keys = [*map(column_key, cells)]
    known = {*itertools.chain(*_ABOUT.values(), _WHOLE, _LONG), "rank"}
    named = sum(key in known or bool(_PLACE.fullmatch(key) and not key.isdecimal()) for key in keys)
    return named + min(2, sum(map(bool, keys))) / 3


class _Sheet:
    """A column of whole rankings; a column for each place; a column for each alternative; or a row for each rank."""

    def __init__(self, text: str, voter: str | None, group: str | None) -> None:
        self._header, below, _ = sheets.under_header(text, _fit)
        self._keys = keys = [*map(column_key, self._header.cells)]
        self._rows = _bounded(row for row in below if row.cells != self._header.cells)
        about = dict(_ABOUT)
        for role, name in (("voter", voter), ("group", group)):
            if name and column_key(name) not in keys:
                raise unknown("column", name, self._header.cells)
            about[role] = (column_key(name),) if name else about[role]
        self._about = {role: keys.index(key) for role, own in about.items() for key in reversed(own) if key in keys}
        spare = {*self._about.values(), *(at for at, key in enumerate(keys) if key in _ABOUT[""] or not key)}
        self._rest = [at for at in range(len(keys)) if at not in spare]
        self._text = text

    def _ballot(self, row: Row, order: Sequence[tuple[str, ...]]) -> Ballot:
        facts = {role: row.cell(at) for role, at in self._about.items() if role}
        if (written := facts.pop("count", "1")) == "" and order:
            raise InputError(f"line {row.line}: its count is empty; write 1 for a single ballot")
        count = 1.0 if written in ("", "1") else sheets.cell_count(written, f"line {row.line}: its count")
        return Ballot(row.line, tuple(order), count, **facts)

    def ballots(self) -> Iterator[Ballot]:
        keys, rows = self._keys, self._rows
        whole, long = (next((keys.index(key) for key in names if key in keys), None) for names in (_WHOLE, _LONG))
        places = {at: found[1] for at in self._rest if (found := _PLACE.fullmatch(keys[at]))}
        if long is not None and "rank" in keys and "voter" in self._about:
            yield from self._from_rows(long, keys.index("rank"))
        elif len(places) > 1:
            ordered = sorted(
                places, key=lambda at: int(places[at]) if places[at].isdecimal() else _ORDINALS.index(places[at]) + 1
            )
            yield from (self._ballot(row, _tiers(">".join(row.cell(at) for at in ordered))) for row in rows)
        elif whole is not None:
            if long is not None:  # A file of candidates, each with its own ballots.
                self._about.setdefault("voter", long)
            yield from (self._ballot(row, _tiers(row.cell(whole))) for row in rows)
        elif len(ranks := self._columns_of_ranks()) > 1:
            for row in self._without_total():
                given = [(self._header.cells[at], cell, row.line) for at, cell in enumerate(row.cells) if at in ranks]
                yield self._ballot(row, _by_rank(given))
        else:
            yield from self._without_header()

    def _columns_of_ranks(self) -> set[int]:
        """Those in which most of what is filled in is a rank."""
        balance = Counter[int]()
        for (at, cell), count in Counter(each for row in self._rows for each in enumerate(row.cells)).items():
            if cell.casefold() not in _UNRANKED:
                balance[at] += count if _is_rank(cell) else -count
        return {at for at in self._rest if balance[at] > 0}

    def _without_total(self) -> list[Row]:
        """Sums of ranks would pass for one more ballot."""
        for row in self._rows[-1:]:
            label, voter = next(filter(None, row.cells)), self._about.get("voter", 0)
            if column_key(label) in sheets.TOTALS and label in (row.cell(voter), row.cell(0)):
                raise InputError(f"line {row.line}: {label!r} looks like a sum, not a voter; delete the row")
        return self._rows

    def _from_rows(self, name: int, rank: int) -> Iterator[Ballot]:
        own: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in self._without_total():
            if row.cell(rank) and not (row.cell(name) and row.cell(self._about["voter"])):
                raise InputError(f"line {row.line}: a rank needs both its voter and its candidate")
            own[tuple(label_key(row.cell(at)) for role, at in self._about.items() if role)].append(row)
        for rows in own.values():
            yield self._ballot(rows[0], _by_rank([(row.cell(name), row.cell(rank), row.line) for row in rows]))

    def _without_header(self) -> Iterator[Ballot]:
        """If all that the first row names comes again below, it is a ballot itself."""
        separator = max(sheets.SEPARATORS, key=self._text[:100_000].count)
        ballots = _bounded(Ballot(line, _tiers(">".join(cells))) for line, cells in sheets.rows(self._text, separator))
        later = {*map(label_key, {name for each in ballots[1:] for tier in each.order for name in tier})}
        first = [label_key(name) for each in ballots[:1] for tier in each.order for name in tier]
        numbers = any(_is_rank(name) or re.fullmatch(r"[\d.,%]+", name) for name in first)
        if len(first) < 2 or not later >= set(first) or numbers:
            raise InputError(
                "its header should have two players and who won, such as left, right, winner; or counts, such as "
                "model_a, model_b, wins_a, wins_b, ties; or ballots, such as voter, ranking or rank1, rank2, rank3"
            )
        yield from ballots


@functools.lru_cache(maxsize=4096)
def _is_rank(cell: str) -> bool:
    return bool(re.fullmatch(r"(?!0[.,]\d*[1-9])\d{1,6}([.,]\d+)?(e\+0\d|st|nd|rd|th|\.)?( choice)?", cell, re.I))


def _by_rank(given: Sequence[tuple[str, str, int]]) -> list[tuple[str, ...]]:
    """From each name, its rank and its line. 1 is best, and an empty cell is no rank."""
    tiers: dict[float, list[str]] = defaultdict(list)
    for name, rank, line in (each for each in given if each[1].casefold() not in _UNRANKED):
        if not _is_rank(rank):
            raise InputError(f"line {line}: the rank of {brief(name)} is {brief(rank)}, and should be a number from 1")
        tiers[float(re.findall(r"(?i)\d+(?:\.\d+)?(?:e\+\d+)?", rank.replace(",", "."))[0])].append(name)
    return [tuple(tiers[rank]) for rank in sorted(tiers)]
