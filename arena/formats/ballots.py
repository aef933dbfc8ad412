"""Ranked ballots, from a PrefLib file or a CSV file."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.formats import sheets
from arena.formats.sheets import Row, column_key
from arena.games.errors import InputError, brief, unknown
from arena.games.moves import label_key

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
    rf"(?:rank|choice|preference|pref|place)?(\d+|{'|'.join(_ORDINALS)})(?:st|nd|rd|th)?(?:choice|place|preference|rank)?"
)
_WHOLE = ("ranking", "order", "preferences", "preference", "choice", "answer", "vote")
_LONG = ("candidate", "option", "alternative", "item", "model", "response")


class Ballot(NamedTuple):
    line: int
    order: tuple[tuple[str, ...], ...]  # From the best, with those that tie together.
    copies: float = 1
    voter: str = ""
    group: str = ""
    issue: str = ""


def is_preflib(text: str) -> bool:
    return bool(re.search(r"(?mi)^#\s*(alternative name|data type|number alternatives)", text[:10_000]))


def read(text: str, voter: str | None = None, group: str | None = None) -> list[Ballot]:
    """`voter` and `group` name columns. Names that differ only in case or spacing are one, under its usual spelling."""
    ballots = [*(_preflib(text) if is_preflib(text) else _Sheet(text, voter, group).ballots())]
    spellings = Counter(name for each in ballots for tier in each.order for name in tier)
    usual = {label_key(name): name for name, _ in reversed(spellings.most_common())}
    same = {name: usual[label_key(name)] for name in spellings}
    ballots = [
        each._replace(order=tuple(tuple(sorted(map(same.__getitem__, tier))) for tier in each.order))
        for each in ballots
    ]
    for ballot in ballots:
        for name, _ in filter(lambda each: each[1] > 1, Counter(itertools.chain(*ballot.order)).items()):
            raise InputError(f"line {ballot.line}: the ballot ranks {brief(name)} twice; keep the place that is meant")
    return [each for each in ballots if each.order and each.copies]


def _preflib(text: str) -> Iterator[Ballot]:
    names = dict(re.findall(r"(?mi)^#\s*alternative name\s+(\d+)\s*:[ \t]*(.*\S)", text))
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


def _tiers(text: str) -> list[tuple[str, ...]]:
    found = (tuple(filter(None, map(str.strip, re.split("[=~]", tier)))) for tier in re.split("[>≻]", text))
    return [*filter(None, found)]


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
        self._rows = [row for row in below if row.cells != self._header.cells]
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
        facts = {role: _cell(row, at) for role, at in self._about.items() if role}
        count = sheets.cell_count(facts.pop("count", "") or "1", f"line {row.line}: its count")
        return Ballot(row.line, tuple(order), count, **facts)

    def ballots(self) -> Iterator[Ballot]:
        keys, rows = self._keys, self._rows
        whole, long = (next((keys.index(key) for key in names if key in keys), None) for names in (_WHOLE, _LONG))
        places = {at: found[1] for at in self._rest if (found := _PLACE.fullmatch(keys[at]))}
        ranks = [
            at
            for at in self._rest
            if sum(map(_is_rank, own := [*filter(None, (_cell(row, at) for row in rows))])) * 2 > len(own)
        ]
        if long is not None and "rank" in keys and "voter" in self._about:
            yield from self._from_rows(long, keys.index("rank"))
        elif len(places) > 1:
            ordered = sorted(
                places, key=lambda at: int(places[at]) if places[at].isdecimal() else _ORDINALS.index(places[at]) + 1
            )
            yield from (self._ballot(row, _tiers(">".join(_cell(row, at) for at in ordered))) for row in rows)
        elif whole is not None:
            if long is not None:  # A file of candidates, each with its own ballots.
                self._about.setdefault("voter", long)
            yield from (self._ballot(row, _tiers(_cell(row, whole))) for row in rows)
        elif len(ranks) > 1:
            for row in rows:
                given = [(self._header.cells[at], _cell(row, at), row.line) for at in ranks]
                yield self._ballot(row, _by_rank(given))
        else:
            yield from self._without_header()

    def _from_rows(self, name: int, rank: int) -> Iterator[Ballot]:
        own: dict[Ballot, list[Row]] = defaultdict(list)
        for row in self._rows:
            own[self._ballot(row, ())._replace(line=0)].append(row)
        for rows in own.values():
            yield self._ballot(rows[0], _by_rank([(_cell(row, name), _cell(row, rank), row.line) for row in rows]))

    def _without_header(self) -> Iterator[Ballot]:
        """If all that the first row names comes again below, it is a ballot itself."""
        separator = max(sheets.SEPARATORS, key=self._text[:100_000].count)
        ballots = [Ballot(line, tuple(_tiers(">".join(cells)))) for line, cells in sheets.rows(self._text, separator)]
        later = {name for each in ballots[1:] for tier in each.order for name in tier}
        first = [*itertools.chain(*ballots[0].order)]
        if len(first) < 2 or not later >= set(first) or any(map(_is_rank, first)):
            raise InputError(
                "its header should have two players and who won, such as left, right, winner; or counts, such as "
                "model_a, model_b, wins_a, wins_b, ties; or ballots, such as voter, ranking or rank1, rank2, rank3"
            )
        yield from ballots


def _cell(row: Row, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def _is_rank(cell: str) -> bool:
    return bool(re.fullmatch(r"(?!0[.,]\d*[1-9])\d{1,6}([.,]\d+)?(st|nd|rd|th|\.)?( choice)?", cell, re.I))


def _by_rank(given: Sequence[tuple[str, str, int]]) -> list[tuple[str, ...]]:
    """From each name, its rank and its line. 1 is best, and an empty cell is no rank."""
    tiers: dict[float, list[str]] = defaultdict(list)
    for name, rank, line in (each for each in given if each[1] not in ("", "-", "NA", "N/A")):
        if not _is_rank(rank):
            raise InputError(f"line {line}: the rank of {brief(name)} is {brief(rank)}, and should be a number from 1")
        tiers[float(re.findall(r"\d+(?:\.\d+)?", rank.replace(",", "."))[0])].append(name)
    return [tuple(tiers[rank]) for rank in sorted(tiers)]
