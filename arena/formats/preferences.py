"""What a model is trained on: prompts, demonstrations, chosen and rejected replies, or a table of preferences."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.formats import ballots, records, sheets
from arena.formats.sheets import Row
from arena.games.errors import InputError, brief
from arena.games.moves import label_key
from arena.ranking.contests import MAX_PLAYERS
from arena.stats.estimates import Array

_PROMPT = {"prompt": ("question", "instruction", "input", "query")}
_PAIR = {"chosen": ("preferred", "better"), "rejected": ("dispreferred", "worse")}
_TOP = 6  # The lines in which a file of prompts may have its header.


class Pair(NamedTuple):
    prompt: str
    chosen: str
    rejected: str
    voter: str
    group: str


def _said(record: records.Record, name: str, at: int = -1, source: str = "") -> str:
    """A field may also be a chat, as lists of messages are in many data sets."""
    value = record.fields.get(source or name)
    is_chat = isinstance(value, list) and len(value) >= -at and isinstance(value[at], dict)
    return record.text(name, value[at].get("content") if is_chat else None)  # type: ignore[index]


def prompts(text: str) -> list[str]:
    """A line for each, unless the file has a field `prompt`."""
    text = sheets.unfenced(text)
    found = (line[0].strip() for line in re.finditer(r"\S.*", text))
    if not (lines := [*itertools.islice(found, records.MAX_RECORDS + 1)]):
        raise InputError("the file is empty")
    if lines[0].startswith(("{", "[")) or any(_names_prompt(line, not at) for at, line in enumerate(lines[:_TOP])):
        return [_said(each, "prompt") for each in records.read(text, _PROMPT)]
    if len(lines) > records.MAX_RECORDS:
        raise InputError(f"the limit is {records.MAX_RECORDS:,} rows")
    return lines


def _names_prompt(line: str, is_first: bool) -> bool:
    """Below a title, a header must not read as a sentence that happens to list the word."""
    cells = re.split(f"[{sheets.SEPARATORS}]", line[:100_000])
    terse = all(len(cell.split()) < 3 for cell in cells) and not line.endswith((".", "?", "!"))
    return (is_first or terse) and not {"prompt", *_PROMPT["prompt"]}.isdisjoint(map(sheets.column_key, cells))


def demonstrations(text: str) -> list[tuple[str, str]]:
    names = _PROMPT | {"response": ("reply", "answer", "completion", "output", "chosen")}
    return [(_said(each, "prompt"), _said(each, "response")) for each in records.read(text, names)]


def has_pairs(text: str) -> bool:
    wanted = {"chosen", *_PAIR["chosen"]}
    header = sheets.under_header(text, lambda cells: len(wanted & {*map(sheets.column_key, cells)}))[0]
    return sheets.unfenced(text).lstrip().startswith(("{", "[")) or bool(
        wanted & {*map(sheets.column_key, header.cells)}
    )


def pairs(text: str, group: str | None) -> list[Pair]:
    found, key = [], sheets.column_key(group or "group")
    for each in records.read(text, _PAIR | _PROMPT | {"voter": ballots.VOTERS}):
        prompt = _said(each, "prompt") if "prompt" in each.fields else _said(each, "prompt", -2, "chosen")
        about = (each.text(name) if name in each.fields or (group and name == key) else "" for name in ("voter", key))
        found.append(Pair(prompt, _said(each, "chosen"), _said(each, "rejected"), *about))
    voters, groups = (sheets.usual_spellings(each[at] for each in found) for at in (-2, -1))
    return [each._replace(voter=voters[each.voter], group=groups[each.group]) for each in found]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-–.,/% ]*+\d[-–\d.,/% ]*+(e[-+]?\d+)?", cell, re.I))


def _names_only(cells: Sequence[str]) -> float:
    """A row with a word among its numbers still fits worse than the header."""
    return (
        min(2, sum(bool(cell.strip("-–")) and not _is_number(cell) for cell in cells)) - any(map(_is_number, cells)) / 2
    )


def table(text: str) -> tuple[list[str], Array] | None:
    """A square of how often each row is preferred to each column, as shares or counts. None for any other file."""
    if ballots.is_preflib(text):
        return None
    header, below, separator = sheets.under_header(sheets.unfenced(text), _names_only)
    if not (square := _square(header, [*itertools.islice(below, min(len(header.cells), MAX_PLAYERS) + 2)])):
        return None
    rows, names, places = square
    wins = np.zeros((len(names),) * 2)
    for i, j in itertools.permutations(range(len(names)), 2):
        cell, where = rows[i].cell(places[j]), f"line {rows[i].line}: the cell under {brief(names[j])}"
        if separator == ";" and cell != "1.000":
            sheets.check_point(cell, where)
        wins[i, j] = sheets.cell_number(cell.removesuffix("%"), where, separator != ",") / (
            100 if cell.endswith("%") else 1
        )
        if wins[i, j] < 0:
            raise InputError(f"{where} is below 0")
    for i, j in (
        np.argwhere(np.triu(np.abs(wins + wins.T - 1) > 0.011, 1)) if (wins % 1).any() and wins.max() <= 1 else ()
    ):
        raise InputError(
            f"line {rows[i].line}: the shares of {brief(names[i])} and {brief(names[j])} against each other "
            "don't add up to 1"
        )
    return names, wins


def _square(header: Row, below: Sequence[Row]) -> tuple[list[Row], list[str], list[int]] | None:
    """Each name's row and column, if most rows are named as a column is and hold numbers."""
    known = {*map(label_key, filter(None, header.cells))}
    matches = Counter(at for row in below[:10] for at, cell in enumerate(row.cells) if label_key(cell) in known)
    side = max(sorted(matches), key=matches.__getitem__, default=0)
    titles = {label_key(cell): at for at, cell in enumerate(header.cells) if at != side and cell}
    rows = [row for row in below if sheets.column_key(row.cell(side)) not in sheets.TOTALS]
    rows = [row for row in rows if row.cell(side) or any(map(_is_number, row.cells))]
    places = [titles.get(label_key(row.cell(side)), -1) for row in rows]
    named = [row for row, at in zip(rows, places, strict=True) if at >= 0 and any(map(_is_number, row.cells))]
    if len(named) < 2 or 2 * len(named) <= len(rows) or sheets.column_key(header.cell(side)) in ballots.VOTERS:
        return None
    if len(rows) > MAX_PLAYERS:
        raise InputError(f"a table may compare at most {MAX_PLAYERS} answers")
    for index, (row, at) in enumerate(zip(rows, places, strict=True)):
        if at < 0 or at in places[:index]:
            raise InputError(f"line {row.line}: {brief(row.cell(side))} needs one row, and one column of that name")
    for at in sorted({*range(len(header.cells))} - {side, *places}):
        if sheets.column_key(header.cells[at]) not in ("", *sheets.TOTALS) and any(
            _is_number(row.cell(at)) for row in rows
        ):
            raise InputError(
                f"line {header.line}: {brief(header.cells[at])} needs one column, and one row of that name"
            )
    return rows, [header.cells[at] for at in places], places
