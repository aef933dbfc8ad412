"""A population of personas, from a table with a row for each."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np

from arena.common.errors import InputError
from arena.formats.tables.cells import Row, column_key
from arena.formats.tables.file import AmbiguityError, TableFile
from arena.formats.tables.headers import MISSING
from arena.formats.tables.numbers import is_number
from arena.games.luck import address

MAX_PERSONAS, MAX_COLUMNS, MAX_CHARACTERS = 100_000, 100, 20_000
_MOST_LEVELS = 12  # A column with more is split into quartiles if it holds numbers, and otherwise not at all.
_TEXTS = ("persona", "description", "prompt")
# A row with one of these is a header. Columns may have any other name too.
_USUAL = {
    *_TEXTS, "id", "personaid", "name", "firstname", "text", "bio", "biography", "background", "profile", "age",
    "agegroup", "gender", "sex", "occupation", "job", "profession", "role", "employment", "income", "education",
    "country", "nationality", "region", "state", "city", "location", "language", "ethnicity", "race", "religion",
    "party", "politics", "ideology", "personality", "trait", "traits", "maritalstatus", "group", "type", "condition",
}  # fmt: skip


class PopulationFacts(TypedDict):
    """What a run's record keeps of a population."""

    count: int
    levels: dict[str, Sequence[str]]  # By column that splits results, each persona's level. An empty one is none.
    unsplit: list[str]  # The columns with too many values to split by.


@dataclass(frozen=True)
class Population:
    """A table of personas, which count from 1."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    # By column, each persona's level. It is not in the repr, whose digest a run stores.
    levels: Mapping[str, Sequence[str]] = field(repr=False)

    def text(self, number: int) -> str:
        """What a persona is told: its own text if it has one, and else its traits."""
        cells = {column: cell for column, cell in zip(self.columns, self.rows[number - 1], strict=True) if cell}
        traits = "; ".join(f"{column}: {cell}" for column, cell in cells.items() if column != "id")
        return next((cells[key] for key in _TEXTS if key in cells), f"Act as a person with these traits. {traits}.")

    def facts(self) -> PopulationFacts:
        levels = {name: levels for name, levels in self.levels.items() if levels}
        unsplit = [name for name in self.levels if name not in levels]
        return PopulationFacts(count=len(self.rows), levels=levels, unsplit=unsplit)


def drawn(count: int, seed: int, deal: int, seat: int) -> int:
    """The persona of a seat in a deal. Each seat goes through them all, in its own order, before it repeats one."""
    cycle, turn = divmod(deal, count)
    return int(_order(count, address(seed, "personas", seat, cycle))[turn]) + 1


@functools.lru_cache(maxsize=256)
def _order(count: int, key: int) -> Sequence[int]:
    return list(np.random.default_rng(key).permutation(count))


def read(file: TableFile) -> Population:
    """The population in a table, or in a file with one persona on each line."""
    sheet = file.sheet_of_any_names(lambda cells: len(_USUAL & {*map(column_key, cells)}))
    header = sheet.header.cells if sheet else [_TEXTS[0]]
    names = {index: " ".join(name.casefold().split()) for index, name in enumerate(header) if name}
    rows = [*itertools.islice(sheet.rows() if sheet else file.lines(), MAX_PERSONAS + 1)]
    if len(rows) > MAX_PERSONAS or len(names) > MAX_COLUMNS:
        raise InputError(f"the limits are {MAX_PERSONAS:,} personas and {MAX_COLUMNS} columns; use a smaller table")
    for line, cells in rows:
        if sum(map(len, cells)) > MAX_CHARACTERS:
            raise InputError(f"line {line} is longer than {MAX_CHARACTERS:,} characters; is a quote left open?")
    if not (rows := [row for row in rows if any(map(row.cell, names))]):
        raise InputError("no persona follows the row that names the columns")
    for row in rows:
        if not any(row.cell(index) for index, name in names.items() if name != "id"):
            raise InputError(f"line {row.line} has an id, but no persona")
    if sheet:
        sheet.check_distinct(names)
        sheet.used(names)
    else:
        file.account = f"{len(rows):,} lines, each a persona as it stands"
    levels = {name: _levels(rows, index, file) for index, name in names.items() if name not in (*_TEXTS, "id")}
    return Population([*names.values()], [[str(row.cell(index)) for index in names] for row in rows], levels)


def _levels(rows: Sequence[Row], column: int, file: TableFile) -> list[str]:
    """For each row, its value in a column that has few, or its quartile in one of many numbers. Otherwise nothing."""
    cells = ["" if row.cell(column).casefold() in MISSING else row.cell(column) for row in rows]
    spellings = {cell.casefold(): str(cell) for cell in reversed(cells)}
    if len(spellings.keys() - {""}) <= _MOST_LEVELS:
        return [spellings[cell.casefold()] for cell in cells]
    if not all(is_number(cell) for cell in cells if cell):
        return []
    numbers = file.numbers(cells)
    values = np.full(len(cells), np.nan)
    for place, (row, cell) in enumerate(zip(rows, cells, strict=True)):
        try:
            values[place] = numbers.read(cell, f"line {row.line}: a cell", whole="," in cell) if cell else np.nan
        except AmbiguityError:
            raise
        except InputError:
            return []
    groups = np.searchsorted(np.nanquantile(values, [0.25, 0.5, 0.75]), values)
    spans = {group: values[(groups == group) & ~np.isnan(values)] for group in set(groups)}
    names = {group: f"{span.min():.10g} to {span.max():.10g}" for group, span in spans.items() if span.size}
    return [names[group] if cell else "" for cell, group in zip(cells, groups, strict=True)]
