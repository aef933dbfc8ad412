"""Numbers in cells, with a point or a comma as the decimal mark, and with thousands marked or not."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction

from arena.common.errors import InputError, brief
from arena.common.numbers import number, read_number
from arena.common.text import normal
from arena.formats.tables.cells import Typed

_LONGEST = 200
_MARKS = {"point": ".", "comma": ","}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}")  # A thousand times as much, if the mark is no decimal one.
# The numerals that have each decimal mark, or that mark their thousands with the other.
_NUMERALS = {
    mark: re.compile(rf"[-+−]?(\d*[{mark}]\d+([eE][-+]?\d+)?|[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d+)?)")
    for mark, other in (".,", ",.")
}
_LOOSE = re.compile(r"[-+−–(]?[$€£¥]?\s?[.,]?\d[\d.,/' ]*+(e[-+]?\d+)?\s?[$€£¥%)]?", re.I)


def is_number(cell: str) -> bool:
    """Whether a cell is meant as a number, in any convention."""
    return len(cell) <= _LONGEST and bool(_LOOSE.fullmatch(normal(cell)))


class Numbers:
    """Reads the numbers of one file. Where a cell such as 1.300 could be read in two ways, the others settle it."""

    def __init__(self, cells: Iterable[str], given: str | None, separator: str, doubt: Callable[[str], None]) -> None:
        """`given` is table.decimal. `doubt` raises its message, unless the usual reading is to be taken."""
        self._given, self._separator, self._doubt = _MARKS.get(given or ""), separator, doubt
        texts = {cell for cell in cells if not isinstance(cell, Typed) and len(cell) <= _LONGEST}
        self._evident = {mark for text in texts if (mark := _evident_mark(text))}

    def read(self, cell: str, where: str, whole: bool = False) -> Fraction:
        """The number in a cell. `where` begins an error's message. A `whole` number would seldom have decimals."""
        if len(cell) > _LONGEST:
            raise InputError(f"{where} is {brief(cell)}, which is too long for a number")
        text = _bare(cell)
        if isinstance(cell, Typed):
            return read_number(text, where)
        either = _EITHER.fullmatch(text)
        mark = self._settled(either[1], whole, f"{where} is {cell}") if either else _evident_mark(text)
        if mark and _NUMERALS[mark].fullmatch(text):
            text = text.replace("." if mark == "," else ",", "").replace(",", ".")
        return read_number(text, where)

    def count(self, cell: str, where: str, whole: bool = True) -> float:
        """A number that isn't below 0."""
        if (value := float(self.read(cell, where, whole))) < 0:
            raise InputError(f"{where} is {cell}, which is below 0")
        return value

    def _settled(self, written: str, whole: bool, subject: str) -> str:
        """The decimal mark, for a cell in which the `written` one may as well mark thousands."""
        if self._given:
            return self._given
        marks = set(self._evident)
        if self._separator == "," and (written == ".") != whole:
            marks.add(".")  # Where commas part the cells, a point is decimal, and a comma in a count marks thousands.
        if len(marks) == 1:
            return marks.pop()
        name = "point" if written == "." else "comma"
        self._doubt(
            f"{subject}, where the {name} could mark thousands or decimals; say which is the decimal mark, with "
            "table.decimal=point or table.decimal=comma"
        )
        return "."


def _bare(cell: str) -> str:
    """A cell without a currency, a spreadsheet's leading apostrophe, and spaces or apostrophes between thousands."""
    text = cell if re.search(r"[¼-¾⅐-⅞]", cell) else normal(cell)
    text = re.sub(r"^([-+−]?)[$€£¥]\s*|\s*[$€£¥]$", lambda match: match[1] or "", text.removeprefix("'"))
    grouped = re.fullmatch(r"[-+−]?[1-9]\d{0,2}([ ']\d{3})+([.,]\d+)?", text)
    return re.sub("[ ']", "", text) if grouped else text


def _evident_mark(cell: str) -> str | None:
    """The decimal mark of whoever wrote a cell, if the cell shows it."""
    marks = [mark for mark, numeral in _NUMERALS.items() if numeral.fullmatch(_bare(cell))]
    if marks[1:]:
        return "." if re.search("[$£]", cell) else None
    return marks[0] if marks else None


def within_rounding(written: Fraction, true: Fraction | float) -> bool:
    """Whether a number with decimals may be the true one, rounded. A whole number must be the true one."""
    places = len(number(written).partition(".")[2])
    rounding = 0.5 * 10.0**-places if places else 0.0
    return bool(abs(written - Fraction(true)) <= max(rounding, 1e-12 * abs(float(true))))
