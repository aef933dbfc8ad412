"""A table as records with named fields."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.common.errors import InputError, brief
from arena.formats.tables.cells import Typed, column_key
from arena.formats.tables.file import TableFile
from arena.formats.tables.sheet import Sheet

MAX_RECORDS = 100_000
MAX_CHARACTERS = 20_000  # Of a field.

Names = Mapping[str, Sequence[str]]  # Each field's other names. The first field is one that a header must have.


class NamedRow(NamedTuple):
    line: int
    fields: Mapping[str, str]  # By our name for each. A field that is empty is left out.

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")

    def text(self, name: str, cell: str | None = None) -> str:
        """A field that must be there, or a `cell` from within it, as text."""
        cell = self.fields.get(name) if cell is None else cell
        if cell is None:
            raise self.error(f"it has no {name}; fill that in, or remove the row")
        if isinstance(cell, Typed) and isinstance(cell.value, list | dict):
            raise self.error(f"its {name} should be text, not {brief(cell.value)}")
        if len(cell) > MAX_CHARACTERS:
            raise self.error(f"its {name} is longer than {MAX_CHARACTERS:,} characters; is a quote left open?")
        return str(cell)


def known(cells: Sequence[str], names: Names) -> int:
    """How many of the fields a row names."""
    keys = {*map(column_key, cells)}
    return sum(not keys.isdisjoint([name, *others]) for name, others in names.items())


def read(file: TableFile, names: Names, pattern: re.Pattern[str] | None = None) -> list[NamedRow]:
    """A file's rows, with the fields in `names`. Columns whose keys match the `pattern` are fields too."""
    return of_sheet(file.sheet(lambda cells: known(cells, names)), names, pattern)


def of_sheet(sheet: Sheet | None, names: Names, pattern: re.Pattern[str] | None = None) -> list[NamedRow]:
    places = {name: index for name in names if sheet and (index := sheet.column(name, names[name])) is not None}
    first = next(iter(names))
    if sheet is None or first not in places:
        raise InputError(
            f"no row names the columns; the first should have {', '.join(names)}, or at least {first}. If that column "
            f"has another name, give it as table.columns.{first}=NAME"
        )
    more = {key: index for index, key in enumerate(sheet.keys) if pattern and pattern.fullmatch(key)}
    sheet.check_distinct(more.values())
    places |= {key: index for key, index in more.items() if index not in places.values()}
    records = [
        NamedRow(row.line, {name: row.cell(index) for name, index in places.items() if row.cell(index)})
        for row in itertools.islice(sheet.rows(), MAX_RECORDS + 1)
    ]
    check_count(len(records))
    sheet.used(places.values())
    return records


def check_count(rows: int) -> None:
    if not 0 < rows <= MAX_RECORDS:
        raise InputError(f"the limit is {MAX_RECORDS:,} rows; use a smaller file" if rows else "the file has no rows")
