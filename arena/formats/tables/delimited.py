"""The rows of a CSV file."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

from arena.common.errors import InputError
from arena.formats.tables.cells import BLANK, Row
from arena.formats.tables.options import ONE_COLUMN

_END = "\x03"  # A last line of our own, which a quote that is left open would swallow.
_RULE = re.compile(r":?-{3,}:?")  # Under the header of a table in Markdown.


def raw_rows(text: str, separator: str, skipped: int = 0) -> Iterator[list[str]]:
    """The cells as they stand, after so many lines. This is as fast as reading gets."""
    lines = itertools.islice(io.StringIO(text), skipped, None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def rows(text: str, separator: str, whole: bool = True) -> Iterator[Row]:
    """The rows that hold anything, without spaces around their cells. A sample of a file is not `whole`."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=separator != "\t")
    line = 1
    lines = text.split("\n") if separator == ONE_COLUMN else []
    try:
        for raw in reader:
            if raw and raw[-1].endswith(_END):
                if whole and raw != [_END]:
                    raise csv.Error("the file ends within a cell")
                return
            if lines and reader.line_num == line and not lines[line - 1].rstrip().endswith('"'):
                raw = [lines[line - 1]]  # Its quotes, if it has any, are part of its text.
            row = Row(line, [cell.strip(BLANK) for cell in raw])
            if not all(map(_RULE.fullmatch, row.filled)) and not (line == 1 and raw[0].lower().startswith("sep=")):
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        if whole:
            raise InputError(f"line {line}: {error}; is a quote left open?") from None
