"""Read a CSV file as spreadsheets and people save it: any usual separator, blank rows and columns, a title."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from arena.games.errors import InputError, brief
from arena.games.moves import label_key
from arena.games.numbers import number, read_number
from arena.games.replies import normal

SEPARATORS = ",;\t|"
# How a column's name says whose it is.
SEAT_TAG = r"(?:p|player|agent|seat|firm)?(\d{1,2}|a|b|one|two)|(row|col|column)"
PLACES = {"a": 1, "b": 2, "one": 1, "two": 2, "row": 1, "col": 2, "column": 2}
TOTALS = ("total", "totals", "sum", "grandtotal")
_TITLE_ROWS = 30  # The most that may stand above the header.
_BLANK = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
_LONGEST_NUMBER = 200


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""


def rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, without spaces around their cells."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t", strict=False)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip(_BLANK) for cell in raw]
            if any(cells) and not (line == 1 and raw[0].lower().startswith("sep=")):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quote left open?") from None


def unfenced(text: str) -> str:
    """Without the code fence of what was pasted from a chat. Lines keep their numbers."""
    fence = re.match(r"(\s*)```\w*(?=\n)", text)
    return fence[1] + text[fence.end() :].rstrip().removesuffix("```") if fence else text


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """For each name, the commonest of those that differ from it only in case, width or spacing."""
    keys = {name: label_key(name) for name, _ in reversed(Counter(names).most_common())}
    usual = {key: name for name, key in keys.items()}
    return {name: usual[key] for name, key in keys.items()}


@functools.lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """Column names with the same key are the same name."""
    return re.sub(r"[\W_]+", "", normal(name).casefold())


def seat_of(tagged: re.Match[str]) -> int:
    tag = next(filter(None, tagged.groups()))
    return PLACES.get(tag) or int(tag)


def under_header(text: str, fit: Callable[[Sequence[str]], float]) -> tuple[Row, Iterator[Row], str]:
    """The early row that `fit` scores highest as a header, the rows below it, and the separator."""
    candidates = [
        (fit(row.cells), sum(map(bool, row.cells)), -at, separator)
        for separator in SEPARATORS
        for at, row in enumerate(itertools.islice(rows(text[:100_000], separator), _TITLE_ROWS))
    ]
    if not candidates:
        raise InputError("the file is empty")
    *_, above, separator = max(candidates)
    below = itertools.islice(rows(text, separator), -above, None)
    return next(below), below, separator


def cell_number(text: str, where: str, decimal_comma: bool) -> Fraction:
    """A number in a cell. A comma is a decimal mark only in a file that doesn't use commas between cells."""
    if len(text) > _LONGEST_NUMBER:
        raise InputError(f"{where} is {brief(text)}, which is too long for a number")
    bare = re.sub(r"^([-+−]?)[$€£¥]\s*|\s*[$€£¥]$", lambda found: found[1] or "", text.removeprefix("'"))
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", bare):
        if decimal_comma and bare.count(",") == 1 and "." not in bare:
            raise InputError(
                f"{where} is {brief(text)}, in which the comma may or may not be a decimal mark; use a point"
            )
        bare = bare.replace(",", "")
    elif re.fullmatch(r"[-+−]?\d+,\d+", bare):
        bare = bare.replace(",", ".")
    return read_number(bare, where)


def check_point(text: str, where: str) -> None:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise InputError(f"{where} is {text}, where the point could mark thousands or decimals; write it without")


def cell_count(text: str, where: str) -> float:
    check_point(text, where)
    if (count := float(cell_number(text, where, False))) < 0:
        raise InputError(f"{where} is {text}, which is below 0")
    return count


def within_rounding(written: Fraction, true: Fraction | float) -> bool:
    """Whether a number with decimals may be the true one, rounded. A whole number must be the true one."""
    places = len(number(written).partition(".")[2])
    return bool(abs(written - Fraction(true)) <= max(0.5 * 10.0**-places * bool(places), 1e-12 * abs(float(true))))
