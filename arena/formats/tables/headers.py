"""Which separator parts a table's cells, and which of its first rows names the columns."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from arena.common.errors import brief
from arena.formats.tables.cells import Row
from arena.formats.tables.numbers import is_number
from arena.formats.tables.options import ONE_COLUMN, SEPARATORS

Samples = Mapping[str, Sequence[Row]]  # A file's first rows, under each separator that it may have.
Fit = Callable[[Sequence[str]], float]  # How many of a row's cells are names that a reader knows.
Doubt = Callable[[str], None]  # Raises its message, unless the usual reading is to be taken.

MISSING = ("n/a", "na", "#n/a", "nan", "null", "-", "?")
_TITLE_ROWS = 30  # The most that may stand above the header.
_NAMES = {sign: name for name, sign in SEPARATORS.items()} | {ONE_COLUMN: "none"}


class Header(NamedTuple):
    separator: str
    position: int  # Its place among the rows that hold anything.


def by_names(samples: Samples, fit: Fit, line: int | None, doubt: Doubt) -> Header | None:
    """The early row that `fit` scores highest, or the one on the given `line`. None if no row has a known name."""
    scores = {
        Header(separator, position): (fit(row.cells), len(row.filled), len(row.cells), -row.line)
        for separator, rows in samples.items()
        for position, row in enumerate(rows[:_TITLE_ROWS] if line is None else rows)
        if (row.line == line if line is not None else position == 0 or _heads(row, rows[position + 1 :]))
    }
    if not scores:
        return None
    best = known, _, width, negated_line = max(scores.values())
    if known <= 0 and line is None:
        return None
    header, *rivals = (header for header, score in scores.items() if score == best)
    if width == 1 and len(samples) > 1:
        header = Header(ONE_COLUMN, [row.line for row in samples[ONE_COLUMN]].index(-negated_line))
        for separator in column_separators(samples, -negated_line):  # The only column's name may be a table's title.
            doubt(_which_separator([separator, ONE_COLUMN]))
    elif rivals:
        doubt(_which_separator([header.separator, rivals[0].separator]))
    if line is None:
        _check_titles(samples[header.separator], header.position, known, doubt)
    return header


def _heads(row: Row, below: Sequence[Row]) -> bool:
    """Whether the rows below could be those of a table with this header."""
    return bool(below) and (len(row.cells) == 1 or 2 * sum(len(other.cells) > 1 for other in below) > len(below))


def column_separators(samples: Samples, line: int) -> list[str]:
    """The separators that cut all below a line into equally many cells. Prose has spaces after its commas."""
    lines = [row.cells[0] for row in samples.get(ONE_COLUMN, ()) if row.line > line]
    widths = {separator: {len(row.cells) for row in rows if row.line > line} for separator, rows in samples.items()}
    even = [separator for separator, seen in widths.items() if lines[1:] and len(seen) == 1 and seen != {1}]
    return [separator for separator in even if not any(f"{separator} " in text for text in lines)]


def _check_titles(rows: Sequence[Row], position: int, known: float, doubt: Doubt) -> None:
    """Doubt the header if the rows above it look like part of the table, and not like titles."""
    header, alike = rows[position], list[Row]()
    for row in reversed(rows[:position]):
        is_apart = row.line + 1 < (alike[-1] if alike else header).line
        if is_apart or len(row.filled) != len(header.filled) or row.cells[0].startswith("#"):
            break
        alike.append(row)
    is_title = known > 1 or (len(header.filled) == 1 and all(" " in row.filled[0] for row in alike))
    if len(alike) > 2 or (alike and not is_title):
        doubt(
            f"line {alike[-1].line} or line {header.line} could name the columns; say which, with "
            f"table.header={alike[-1].line} or table.header={header.line}"
        )


def separator_by_shape(samples: Samples, doubt: Doubt) -> str:
    """The separator under which the most rows have the same number of cells."""
    shapes = {}
    for separator, rows in samples.items():
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        shapes[separator] = max(widths.values(), default=0), widths.total()
    best = [separator for separator, shape in shapes.items() if shape == max(shapes.values())]
    if ONE_COLUMN in best:
        return ONE_COLUMN
    if best[1:] and "," in best:
        cells = (cell for row in samples[best[1]] for cell in row.cells)
        if not any(re.search(r"(?<!\d),|,(?! ?[-+−]?\d)", cell) for cell in cells):
            best.remove(",")  # Each of its commas is within a number, or within a pair of them.
    if best[1:]:
        doubt(_which_separator(best))
    return best[0]


def _which_separator(separators: Sequence[str]) -> str:
    keys = " or ".join(f"table.separator={_NAMES[separator]}" for separator in separators)
    return f"its lines can be cut into cells in more than one way; say how, with {keys}"


def by_contents(samples: Samples, doubt: Doubt) -> Header | None:
    """The header of a table whose columns may have any names: the row that differs in kind from those below it.

    None if the file has a sentence on each line, and so no header.
    """
    lines = samples.get(ONE_COLUMN) or next(iter(samples.values()))
    is_prose = [len(row.cells) == 1 and _is_sentence(row.cells[0]) for row in lines]
    if all(is_prose) and not any(re.search(r'[,;|]\S|\t|"', row.cells[0]) for row in lines):
        return None
    separator = separator_by_shape(samples, doubt)
    split = [index for index, row in enumerate(samples[separator]) if len(row.filled) > 1]
    if ONE_COLUMN in samples and (2 * len(split) <= len(lines) or (all(is_prose[1:]) and 0 not in split)):
        separator, split = ONE_COLUMN, []
    header = Header(separator, split[0] if split else 0)
    row, *below = samples[separator][header.position :]
    columns = [(name, [other.cell(index) for other in below]) for index, name in enumerate(row.cells) if name]
    if any(is_number(name) for name, _ in columns) or not any(_stands_out(*column) for column in columns):
        doubt(
            f"line {row.line}, {brief(', '.join(row.filled))}, may or may not name the columns; give the number of the "
            f"line that does, as in table.header={row.line}, or table.header=0 if none does"
        )
    return header


def _is_sentence(text: str) -> bool:
    return (" " in text and text.endswith((".", "!"))) or text.endswith("。") or len(text.split()) > 6


def _stands_out(name: str, column: Sequence[str]) -> bool:
    """Whether a cell is a word above numbers, a short name above sentences, or a stranger among repeated values."""
    counts = Counter(cell.casefold() for cell in column if cell and cell.casefold() not in MISSING)
    if not counts or name.casefold() in (*counts, *MISSING, "unknown"):
        return False
    if all(map(is_number, counts)) or (all(map(_is_sentence, counts)) and len(name.split()) <= 2):
        return not _is_sentence(name)
    return min(counts.values()) > 2
