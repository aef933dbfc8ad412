"""A user's file of rows and columns, whatever its form."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.common.errors import InputError
from arena.formats.tables import delimited, headers, json_rows, workbooks
from arena.formats.tables.cells import Row, column_key
from arena.formats.tables.numbers import Numbers
from arena.formats.tables.options import ONE_COLUMN, SEPARATORS, TableOptions
from arena.formats.tables.sheet import Sheet
from arena.formats.text import read_text, unfenced

_JSON = ""  # In place of a separator.
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 500_000


def table_text(path: Path, options: TableOptions, limit: int) -> tuple[str, str | None]:
    """The text of a file; or that of a workbook's sheet, with the sheet's name."""
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path} is a kind of workbook that can't be read; save it as .xlsx or as CSV")
    if path.suffix.lower() in workbooks.SUFFIXES:
        return workbooks.sheet_text(path, options.sheet, limit)
    return read_text(path, limit), None


class AmbiguityError(InputError):
    """A file can be read in two ways. The message names the key that settles it."""


class TableFile:
    """A file of rows and columns. A reader asks it for a `sheet` under a header, or for the bare `grid`.

    It is `accepted` if it is a run's own copy. Where that could be read in two ways, the usual one is taken, as it was
    when the run was made.
    """

    def __init__(self, text: str, options: TableOptions | None = None, accepted: bool = False) -> None:
        self.text = unfenced(text)
        self.options = options or TableOptions()
        self._accepted = accepted
        self.separator = _JSON
        self.account = ""  # What was read, in words. Its reader writes it.

    def doubt(self, message: str) -> None:
        """Stop where two readings fit, unless the file has been accepted."""
        if not self._accepted:
            raise AmbiguityError(message)

    def sheet(self, fit: headers.Fit) -> Sheet | None:
        """The table under the early row that `fit` scores highest. None if no row has a name that it knows."""
        given = {*map(column_key, self.options.columns.values())}

        def score(cells: Iterable[str]) -> float:
            return fit([*cells]) + len(given & {*map(column_key, cells)})

        if self._samples.get(_JSON, [Row(1, [])])[0].line == 0:  # The keys of objects.
            return self._under(headers.Header(_JSON, 0))
        if self.options.header == 0:
            return None
        header = headers.by_names(self._samples, score, self.options.header, self.doubt)
        if header is None and self.options.header:
            raise InputError(f"table.header is {self.options.header}, but no row begins on that line")
        return self._under(header) if header else None

    def sheet_of_any_names(self, fit: headers.Fit) -> Sheet | None:
        """The table under the header, where columns needn't have known names. None if it has no header."""
        sheet = self.sheet(fit)
        # One known word among others may be a value, as "city" is in "Ann, nurse, city".
        is_sure = sheet and (not sheet.header.line or fit(sheet.header.filled[:1]) or fit(sheet.header.cells) > 1)
        if is_sure or self.options.header is not None or (sheet and self._accepted):
            return sheet
        header = headers.by_contents(self._samples, self.doubt)
        return self._under(header) if header else None

    def grid(self) -> Iterator[Row]:
        """All the rows, or those from the line that table.header gives, for a reader that finds its own way."""
        self.separator = headers.separator_by_shape(self._samples, self.doubt)
        return (row for row in self.rows() if row.line >= (self.options.header or 0) or not row.line)

    def lines(self) -> Iterator[Row]:
        """The rows of a file without a header that has one text in each."""
        if not self.is_json:
            texts = enumerate(map(str.strip, self.text.split("\n")), start=1)
            yield from (Row(line, [text]) for line, text in texts if text)
            return
        for row in self.rows():
            if row.filled[1:]:
                raise InputError(f"line {row.line} has several cells, but no row names the columns; add a header")
            yield Row(row.line, row.filled)

    def has_columns(self) -> bool:
        """Whether the lines look like rows of several cells, although table.header doesn't say that they are none."""
        return self.options.header != 0 and not self.is_json and bool(headers.column_separators(self._samples, 0))

    def rows(self) -> Iterator[Row]:
        """All the rows that hold anything, cut by the separator that was found last."""
        return json_rows.rows(self.text) if self.is_json else delimited.rows(self.text, self.separator)

    def numbers(self, cells: Iterable[str]) -> Numbers:
        """A reader of numbers that knows the file's conventions from these, its numeric cells."""
        return Numbers(cells, self.options.decimal, self.separator, self.doubt)

    @functools.cached_property
    def is_json(self) -> bool:
        return not self.options.separator and json_rows.is_json(self.text)

    @functools.cached_property
    def _samples(self) -> headers.Samples:
        if self.is_json:
            samples = {_JSON: json_rows.rows(self.text)}
        else:
            name, start = self.options.separator, self.text[:_SAMPLE_CHARACTERS]
            separators = [SEPARATORS.get(name, ONE_COLUMN)] if name else [*SEPARATORS.values(), ONE_COLUMN]
            samples = {separator: delimited.rows(start, separator, whole=False) for separator in separators}
        listed = {separator: [*itertools.islice(rows, _SAMPLE_ROWS)] for separator, rows in samples.items()}
        if not all(listed.values()):
            raise InputError("the file is empty, or its first row has a quote that is left open")
        return listed

    def _under(self, header: headers.Header) -> Sheet:
        self.separator = header.separator
        return Sheet(self, self._samples[header.separator][header.position], header.position)
