"""What a model is trained on: prompts, demonstrations, chosen and rejected replies, or a table of preferences."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError, brief
from arena.formats import ballots, records
from arena.formats.contests import MAX_PLAYERS
from arena.formats.tables.cells import TOTALS, Row, Typed, cell_of, column_key, usual_spellings
from arena.formats.tables.file import TableFile
from arena.formats.tables.sheet import listed
from arena.games.labels import label_key

_PROMPT = {"prompt": ("question", "instruction", "input", "query")}
_PAIR = {"chosen": ("preferred", "better"), "rejected": ("dispreferred", "worse")}


class Pair(NamedTuple):
    """A voter's choice between two replies to a prompt."""

    prompt: str
    chosen: str
    rejected: str
    voter: str
    group: str


def _said(record: records.NamedRow, name: str, turn: int = -1, source: str = "") -> str:
    """The text of a field, or of one `turn` if it is a chat, as lists of messages are in many data sets."""
    cell = record.fields.get(source or name)
    chat = cell.value if isinstance(cell, Typed) else None
    if isinstance(chat, list) and len(chat) >= -turn and isinstance(chat[turn], dict) and "content" in chat[turn]:
        return record.text(name, cell_of(chat[turn]["content"]))
    return record.text(name)


def prompts(file: TableFile) -> list[str]:
    """A file's prompts: those in its column `prompt`, or else one on each line."""

    def fit(cells: Sequence[str]) -> int:
        """How well a row serves as the header. A sentence that happens to list the word is none."""
        return 0 if cells[-1].endswith((".", "?", "!")) else records.known(cells, _PROMPT)

    if sheet := file.sheet(fit):
        return [_said(record, "prompt") for record in records.of_sheet(sheet, _PROMPT)]
    if file.has_columns():
        file.doubt(
            "it looks like a table, but no column is called prompt; name that with table.columns.prompt=NAME, or set "
            "table.header=0 if each line is a prompt"
        )
    lines = [str(row.cells[0]) for row in itertools.islice(file.lines(), records.MAX_RECORDS + 1)]
    records.check_count(len(lines))
    file.account = f"{len(lines):,} lines, each a prompt"
    return lines


def demonstrations(file: TableFile) -> list[tuple[str, str]]:
    """Each row's prompt, and the reply to imitate."""
    names = _PROMPT | {"response": ("reply", "answer", "completion", "output", "chosen")}
    return [(_said(record, "prompt"), _said(record, "response")) for record in records.read(file, names)]


def has_pairs(file: TableFile) -> bool:
    """Whether the file has chosen and rejected replies."""
    if ballots.is_preflib(file.text):
        return False
    sheet = file.sheet(lambda cells: 2 if records.known(cells, _PAIR) == 2 else 0)
    return bool(sheet and sheet.column("chosen", _PAIR["chosen"]) is not None)


def pairs(file: TableFile, group: str | None) -> list[Pair]:
    """Each row's chosen and rejected reply. `group` names the column that sorts the voters."""
    key = column_key(group or "group")
    choices = []
    for record in records.read(file, _PAIR | _PROMPT | {"voter": ballots.VOTERS} | {key: ()}):
        prompt = _said(record, "prompt") if "prompt" in record.fields else _said(record, "prompt", -2, "chosen")
        chosen, rejected = _said(record, "chosen"), _said(record, "rejected")
        voter = record.text("voter") if "voter" in record.fields else ""
        its_group = record.text(key) if group or key in record.fields else ""
        choices.append(Pair(prompt, chosen, rejected, voter, its_group))
    voters, groups = usual_spellings(pair.voter for pair in choices), usual_spellings(pair.group for pair in choices)
    return [pair._replace(voter=voters[pair.voter], group=groups[pair.group]) for pair in choices]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-–.,/% ]*+\d[-–\d.,/% ]*+(e[-+]?\d+)?", cell, re.I))


def _names_only(cells: Sequence[str]) -> float:
    """How well a row serves as a header of names. One with a word among its numbers still fits worse."""
    words = sum(bool(cell.strip("-–")) and not _is_number(cell) for cell in cells)
    return min(2, words) - any(map(_is_number, cells)) / 2


def table(file: TableFile) -> tuple[list[str], Array] | None:
    """A square of how often each row is preferred to each column, as shares or counts. None for any other file."""
    if ballots.is_preflib(file.text) or not (sheet := file.sheet(_names_only)):
        return None
    most_rows = min(len(sheet.keys), MAX_PLAYERS) + 2
    if not (square := _square(sheet.header, [*itertools.islice(sheet.below(), most_rows)])):
        return None
    rows, names, places = square
    numbers = file.numbers(row.cell(column) for row in rows for column in places)
    file.account = f"how often each of {len(names):,} answers is preferred to each other: {listed(names)}"
    wins = np.zeros((len(names),) * 2)
    for i, j in itertools.permutations(range(len(names)), 2):
        cell, where = rows[i].cell(places[j]), f"line {rows[i].line}: the cell under {brief(names[j])}"
        if cell.endswith("%"):
            wins[i, j] = numbers.count(cell[:-1], where, whole=False) / 100
        else:
            wins[i, j] = numbers.count(cell, where, whole="," in cell)
    are_shares = (wins % 1).any() and wins.max() <= 1
    uneven = np.argwhere(np.triu(np.abs(wins + wins.T - 1) > 0.011, 1))
    if are_shares and len(uneven):
        i, j = uneven[0]
        raise InputError(
            f"line {rows[i].line}: the shares of {brief(names[i])} and {brief(names[j])} against each other "
            "don't add up to 1; correct them, or give counts of votes"
        )
    return names, wins


def _square(header: Row, below: Sequence[Row]) -> tuple[list[Row], list[str], list[int]] | None:
    """Each name's row and column, if most rows are named as a column is and hold numbers."""
    known = {*map(label_key, filter(None, header.cells))}
    matches = Counter(column for row in below[:10] for column, cell in enumerate(row.cells) if label_key(cell) in known)
    side = max(sorted(matches), key=matches.__getitem__, default=0)
    titles = {label_key(cell): column for column, cell in enumerate(header.cells) if column != side and cell}
    rows = [row for row in below if column_key(row.cell(side)) not in TOTALS]
    rows = [row for row in rows if label_key(row.cell(side)) in titles or any(map(_is_number, row.cells))]
    places = [titles.get(label_key(row.cell(side)), -1) for row in rows]
    within = {column for column in places if column >= 0}
    named = [
        row
        for row, column in zip(rows, places, strict=True)
        if column >= 0 and any(map(_is_number, map(row.cell, within)))
    ]
    if len(named) < 2 or 2 * len(named) <= len(rows) or column_key(header.cell(side)) in ballots.VOTERS:
        return None
    if len(rows) > MAX_PLAYERS:
        raise InputError(f"a table may compare at most {MAX_PLAYERS} answers")
    for index, (row, column) in enumerate(zip(rows, places, strict=True)):
        if column < 0 or column in places[:index]:
            raise InputError(f"line {row.line}: {brief(row.cell(side))} needs one row, and one column of that name")
    for column in sorted({*range(len(header.cells))} - {side, *places}):
        if column_key(header.cells[column]) not in ("", *TOTALS) and any(_is_number(row.cell(column)) for row in rows):
            name = brief(header.cells[column])
            raise InputError(f"line {header.line}: {name} needs one column, and one row of that name")
    return rows, [str(header.cells[column]) for column in places], places
