"""A table as CSV."""

import csv
import io

from arena.record.exports import inert
from arena.reporting.cells import values_of
from arena.reporting.tables import Table


def as_csv(table: Table) -> str:
    """A table for a spreadsheet: one value in a cell, and numbers in full precision, with shares from 0 to 1.

    So a column of intervals becomes three, whose names end in nothing, "low" and "high".
    """
    columns: list[list[str | float]] = []
    for index, name in enumerate(table.columns):
        cells = [values_of(row[index]) for row in table.rows]
        for words in dict.fromkeys(words for values in cells for words in values) or [()]:
            columns.append([", ".join(filter(None, [name, *words])), *(values.get(words, "") for values in cells)])
    text = io.StringIO()
    csv.writer(text).writerows(
        [inert(value) if isinstance(value, str) else value for value in row] for row in zip(*columns, strict=True)
    )
    return text.getvalue()
