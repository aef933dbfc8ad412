"""A population of personas, from a CSV file with a row for each."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.formats import sheets
from arena.games.errors import InputError
from arena.games.luck import address

MAX_PERSONAS, MAX_COLUMNS, MAX_CHARACTERS = 100_000, 100, 20_000
_MOST_LEVELS = 12  # A column with more is split into quartiles if it holds numbers, and otherwise not at all.
_TEXTS = ("persona", "description", "prompt")
_BLANKS = ("n/a", "na", "#n/a", "nan", "null", "-", "?")


@dataclass(frozen=True)
class Population:
    """Personas count from 1."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def drawn(self, seed: int, deal: int, seat: int) -> int:
        """Each seat goes through all the personas, in an order of its own, before it takes one again."""
        cycle, turn = divmod(deal, len(self.rows))
        return int(_order(len(self.rows), address(seed, "personas", seat, cycle))[turn]) + 1

    def text(self, number: int) -> str:
        """Its own text if it has one, and else its traits."""
        cells = {column: cell for column, cell in zip(self.columns, self.rows[number - 1], strict=True) if cell}
        traits = "; ".join(f"{column}: {cell}" for column, cell in cells.items() if column != "id")
        return next((cells[key] for key in _TEXTS if key in cells), f"Act as a person with these traits. {traits}.")

    def facts(self) -> dict[str, Any]:
        """For a record: each persona's `levels` in the columns that split results, where an empty one is none."""
        found = {name: _levels(cells) for name, cells in zip(self.columns, zip(*self.rows, strict=True), strict=True)}
        found = {name: own for name, own in found.items() if name not in (*_TEXTS, "id")}
        levels = {name: own for name, own in found.items() if own}
        return {"count": len(self.rows), "levels": levels, "unsplit": [name for name in found if name not in levels]}


@functools.lru_cache(maxsize=256)
def _order(count: int, key: int) -> Sequence[int]:
    return list(np.random.default_rng(key).permutation(count))


def _levels(cells: Sequence[str]) -> list[str]:
    cells = ["" if cell.casefold() in _BLANKS else cell for cell in cells]
    spellings = {cell.casefold(): cell for cell in reversed(cells)}
    if len(spellings.keys() - {""}) <= _MOST_LEVELS:
        return [spellings[cell.casefold()] for cell in cells]
    # A comma that can't stand between thousands in one cell is a decimal mark in all.
    decimal_comma = any(re.search(r",(\d\d?|\d{4,})\b", cell) for cell in cells)
    plain = [re.sub(r"(?<=\d)[ \xa0\u202f'](?=\d{3})", "", cell) for cell in cells]
    plain = [cell.replace(".", "").replace(",", ".") for cell in plain] if decimal_comma else plain
    try:
        values = np.array([sheets.cell_number(cell, "", False) if cell else np.nan for cell in plain], float)
    except InputError:
        return []
    groups = np.searchsorted(np.nanquantile(values, [0.25, 0.5, 0.75]), values)
    spans = {group: values[(groups == group) & ~np.isnan(values)] for group in set(groups)}
    names = {group: f"{own.min():.10g} to {own.max():.10g}" for group, own in spans.items() if own.size}
    return [names[group] if cell else "" for cell, group in zip(cells, groups, strict=True)]


def _header(rows: Sequence[sheets.Row]) -> int:
    """The first row that names a column of texts, or has two cells. A title has only one."""
    named = (at for at, row in enumerate(rows[:30]) if {cell.casefold() for cell in row.cells} & set(_TEXTS))
    wide = (at for at, row in enumerate(rows[:30]) if sum(map(bool, row.cells)) > 1)
    return min([*itertools.islice(named, 1), *itertools.islice(wide, 1)], default=0)


def _fit(rows: Sequence[sheets.Row]) -> tuple[bool, float, int]:
    header, *below = rows[_header(rows) :]
    even = sum(len(row.cells) == len(header.cells) for row in below) / max(len(below), 1)
    return sum(map(bool, header.cells)) > 1, even, len(header.cells)


def read(text: str) -> Population:
    samples = {each: list(itertools.islice(sheets.rows(text, each), 200)) for each in sheets.SEPARATORS}
    if not all(samples.values()):
        raise InputError("the file is empty")
    separator = max(samples, key=lambda each: _fit(samples[each]))
    header, *below = itertools.islice(sheets.rows(text, separator), _header(samples[separator]), MAX_PERSONAS + 40)
    below = [row for row in below if row.cells[0].casefold() not in ("total", "totals", "```")]
    names = {at: " ".join(name.casefold().split()) for at, name in enumerate(header.cells) if name}
    if not below:
        raise InputError(f"line {header.line} names the columns, but no persona follows it")
    if len(below) > MAX_PERSONAS or len(names) > MAX_COLUMNS:
        raise InputError(f"the limits are {MAX_PERSONAS:,} personas and {MAX_COLUMNS} columns")
    for name in (name for name, count in Counter(names.values()).items() if count > 1):
        raise InputError(f"line {header.line}: two columns are called {name!r}")
    for line, cells in below:
        if any(cells[len(header.cells) :]):
            raise InputError(
                f"line {line} has more cells than the header; put quotes around a cell that holds {separator!r}"
            )
        if sum(map(len, cells)) > MAX_CHARACTERS:
            raise InputError(f"line {line} is longer than {MAX_CHARACTERS:,} characters; is a quote left open?")
    rows = [[cells[at] if at < len(cells) else "" for at in names] for _, cells in below]
    return Population([*names.values()], [row for row in rows if any(row)])
