"""What a model is trained on: prompts, demonstrations, chosen and rejected replies, or a table of preferences."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.formats import ballots, records, sheets
from arena.games.errors import InputError, brief
from arena.stats.estimates import Array

_PROMPT = {"prompt": ("question", "instruction", "input", "query")}
_PAIR = {"chosen": ("preferred", "better"), "rejected": ("dispreferred", "worse")}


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
    first = text.lstrip().partition("\n")[0]
    named = {*map(sheets.column_key, re.split(f"[{sheets.SEPARATORS}]", first))} & {"prompt", *_PROMPT["prompt"]}
    if named or first.startswith(("{", "[")):
        return [_said(each, "prompt") for each in records.read(text, _PROMPT)]
    if not (lines := [*filter(None, map(str.strip, text.split("\n")))]):
        raise InputError("the file is empty")
    return lines


def demonstrations(text: str) -> list[tuple[str, str]]:
    names = _PROMPT | {"response": ("reply", "answer", "completion", "output", "chosen")}
    return [(_said(each, "prompt"), _said(each, "response")) for each in records.read(text, names)]


def has_pairs(text: str) -> bool:
    wanted = {"chosen", *_PAIR["chosen"]}
    header = sheets.under_header(text, lambda cells: len(wanted & {*map(sheets.column_key, cells)}))[0]
    return text.lstrip().startswith(("{", "[", "```")) or bool(wanted & {*map(sheets.column_key, header.cells)})


def pairs(text: str, group: str | None) -> list[Pair]:
    found, key = [], sheets.column_key(group or "group")
    for each in records.read(text, _PAIR | _PROMPT | {"voter": ballots.VOTERS}):
        prompt = _said(each, "prompt") if "prompt" in each.fields else _said(each, "prompt", -2, "chosen")
        about = (each.text(name) if name in each.fields or (group and name == key) else "" for name in ("voter", key))
        found.append(Pair(prompt, _said(each, "chosen"), _said(each, "rejected"), *about))
    return found


def _names_only(cells: Sequence[str]) -> int:
    return min(2, sum(not re.fullmatch(r"[-–\d.,/% ]*", cell) for cell in cells))


def table(text: str) -> tuple[list[str], Array] | None:
    """A square of how often each row is preferred to each column, as shares or counts. None for any other file."""
    if ballots.is_preflib(text):
        return None
    header, below, separator = sheets.under_header(text, _names_only)
    rows = [row for row, _ in zip(below, range(len(header.cells)), strict=False)]
    left = min((next(at for at, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    names = [*filter(None, header.cells[left + 1 :])]
    if len(names) < 2 or [*map(sheets.column_key, names)] != [sheets.column_key(row.cells[left]) for row in rows]:
        return None
    wins = np.zeros((len(names),) * 2)
    for i, j in np.argwhere(~np.eye(len(names), dtype=bool)):
        cell, where = (
            [*rows[i].cells, *[""] * len(names)][left + 1 + j],
            f"line {rows[i].line}: the cell under {brief(names[j])}",
        )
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
