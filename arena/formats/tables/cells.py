"""Rows, cells and the names of columns."""

import ast
import contextlib
import functools
import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from arena.common.text import normal
from arena.games.labels import label_key

BLANK = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
TOTALS = ("total", "totals", "sum", "grandtotal")
# How a column's name says whose it is.
SEAT_TAG = r"(?:p|player|agent|seat|firm)?(\d{1,2}|a|b|one|two)|(row|col|column)"
PLACES = {"a": 1, "b": 2, "one": 1, "two": 2, "row": 1, "col": 2, "column": 2}

_UNSEEN = re.compile(r"\x00|\x1b\[[\d;]*m")  # The padding of fixed-width exports, and a terminal's colours.
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^,\s](?:[^,]*[^,\s])?""")


class Row(NamedTuple):
    """The cells of one row, and the line of the file on which it begins."""

    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Typed(str):
    """The cell of a number, a list or a mapping in JSON or in a workbook. Nothing about its `value` is in doubt."""

    value: Any

    @classmethod
    def of(cls, value: Any) -> Self:
        cell = cls(json.dumps(value))
        cell.value = value
        return cell


def cell_of(value: Any) -> str:
    """The cell for a value of JSON."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode().strip(BLANK)
    return "" if value is None or value == [] else Typed.of(value)


def items_of(cell: str) -> list[str] | None:
    """The cells within one that holds a list, as JSON, Python or NumPy writes it. None for any other cell."""
    if isinstance(cell, Typed):
        return [*map(cell_of, cell.value)] if isinstance(cell.value, list) else None
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    with contextlib.suppress(ValueError, RecursionError):
        return [*map(cell_of, json.loads(cell))]
    return [*map(_unquoted, _ITEM.findall(cell[1:-1]))]


def _unquoted(item: str) -> str:
    with contextlib.suppress(ValueError, SyntaxError):
        if item[0] in "'\"" and item[-1] == item[0]:
            return cell_of(ast.literal_eval(item))
    return item


@functools.lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """A column's name without case, spaces and punctuation. Names with the same key are the same name."""
    return re.sub(r"[\W_]+", "", normal(name).casefold())


def seat_of(tagged: re.Match[str]) -> int:
    """The seat that a match of SEAT_TAG names."""
    tag = next(filter(None, tagged.groups()))
    return PLACES.get(tag) or int(tag)


def usual_spellings(names: Iterable[str] | Counter[str]) -> dict[str, str]:
    """For each name, the commonest of those that differ only in case, width, spacing, padding or a final period."""
    spellings = reversed(Counter(names).most_common())
    keys = {name: label_key(_UNSEEN.sub("", name)).removesuffix(".") for name, _ in spellings}
    usual = {key: name for name, key in keys.items()}
    return {name: usual[key] for name, key in keys.items()}
