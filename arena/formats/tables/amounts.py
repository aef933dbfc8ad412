"""A long column of amounts in any currency, as floats.

Cells of one *shape*, such as 1,65 € and 2,10 €, differ only in their digits. So one cell of each shape is read with
care, and it tells where the decimal mark stands in the others.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.common.numbers import MAX_PAYOFF
from arena.formats.tables.cells import Typed
from arena.formats.tables.file import AmbiguityError
from arena.formats.tables.headers import MISSING
from arena.formats.tables.numbers import Numbers, is_number

_GAPS = {"", ".", "..", "...", ":", "–", "—", "--", "none", "n.a.", "missing", *MISSING}
_ONES = str.maketrans("023456789", "1" * 9)
_NO_DIGIT = re.compile(r"[^0-9]")
_IRREGULAR = re.compile(r"\d[eE][-+]?\d|\d ?[/⁄] ?\d|(?![0-9])\d|[¼-¾⅐-⅞]")  # Its digits alone don't give its value.
_AFFIXED = re.compile(r"'?([^\d\-+−]*?)\s*([-+−]?[.,]?\d(?:.*\d)?)(?:[.,][-–])?\s*([^\d/]*?)\s*(?:/\s*[^\W\d]+)?")
_CURRENCY = re.compile(r"[A-Z]{3}|(?i:kr|zł|kč|ft|rs|rp|rm|s?fr|lei|ct|euros?|eur|usd|gbp)\.?|[Rpc円元원]|")
_CODES = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "$": "USD", "US$": "USD"}
_LONGEST = 60
_EXACT = 0  # The shape of the cells whose value needs no reading: gaps, and the numbers of JSON or a workbook.


class _Sample(NamedTuple):
    """The cell that stands for a shape."""

    line: int
    numeral: str
    currency: str
    digits: float


def is_gap(cell: str) -> bool:
    """Whether a cell says that there is no value."""
    return cell.casefold() in _GAPS


def is_amount(cell: str) -> bool:
    """Whether a cell is meant as a number, with a currency or without."""
    return is_number(_split(cell)[0])


def _split(cell: str) -> tuple[str, str]:
    """A cell's numeral and its currency. What is no currency stays with the numeral."""
    parts = _AFFIXED.fullmatch(cell) if len(cell) <= _LONGEST else None
    if not parts or (parts[1] and parts[3]):
        return cell, ""
    affix = parts[1] or parts[3]
    has_sign = len(affix) <= 4 and any(unicodedata.category(sign) == "Sc" for sign in affix) and ")" not in affix
    if not (has_sign or _CURRENCY.fullmatch(affix)):
        return cell, ""
    currency = affix.upper().rstrip(".")
    # The reader of numbers knows that these two go with a decimal point.
    return (affix if affix in ("$", "£") and parts[2][0].isdecimal() else "") + parts[2], _CODES.get(currency, currency)


class AmountColumn:
    """Takes cells one after another, and gives their values once the file's decimal mark is known."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._digits, self._shapes = array("d"), array("i")
        self._places: dict[tuple[str, bool], int] = {}
        self._samples = [_Sample(0, "", "", 1.0)]
        self.unreadable = 0  # How many cells `values` has taken for gaps.

    def extend(self, cells: Iterable[str], lines: Iterable[int]) -> None:
        seen: dict[str, tuple[float, int]] = {}
        for cell, line in zip(cells, lines, strict=True):
            if isinstance(cell, Typed) and type(cell.value) in (int, float) and not abs(cell.value) > MAX_PAYOFF:
                digits, shape = float(cell.value), _EXACT
            else:
                digits, shape = seen.get(cell) or seen.setdefault(cell, self._parts(cell, line))
            self._digits.append(digits)
            self._shapes.append(shape)

    def _parts(self, cell: str, line: int) -> tuple[float, int]:
        if is_gap(cell):
            return np.nan, _EXACT
        if len(cell) > _LONGEST or _IRREGULAR.search(cell):
            digits, key = 1.0, (cell, False)
        else:
            text = _NO_DIGIT.sub("", cell)
            digits, key = float(text or 1), (cell.translate(_ONES), text.startswith("0"))
        shape = self._places.setdefault(key, len(self._samples))
        if shape == len(self._samples):
            self._samples.append(_Sample(line, *_split(cell), digits))
        elif not self._samples[shape].digits:  # Zero doesn't show where its mark stands.
            self._samples[shape] = _Sample(line, *_split(cell), digits)
        return digits, shape

    @property
    def numerals(self) -> list[str]:
        """A cell of each shape, from which the file's decimal mark can be told."""
        return [sample.numeral for sample in self._samples[1:]]

    def currencies(self) -> tuple[list[str], Array]:
        """The currencies that are named, after "" for none; and for each cell, the place of its own among them."""
        names = [*dict.fromkeys(sample.currency for sample in self._samples)]
        return names, np.array([names.index(sample.currency) for sample in self._samples])[np.asarray(self._shapes)]

    def values(self, numbers: Numbers, lenient: bool = False) -> Array:
        """With NaN for a gap. A cell that is no number is an error, or if `lenient`, a gap."""
        factors = np.ones((len(self._samples), 2))
        for shape, sample in enumerate(self._samples[1:], 1):
            try:
                value = numbers.read(sample.numeral, f"line {sample.line}: the {self._noun}")
            except InputError as error:
                if isinstance(error, AmbiguityError) or not lenient:
                    raise
                factors[shape] = np.nan
                continue
            ratio = float(value) / (sample.digits or 1)
            places = round(-np.log10(abs(ratio))) if ratio else 0
            is_power = np.isclose(abs(ratio) * 10.0**places, 1, rtol=1e-14, atol=0)
            # Dividing by a power of ten gives 1.65 the same float as it has when it is written 1.650.
            factors[shape] = (np.sign(ratio), 10.0**places) if is_power else (ratio, 1)
        times, over = factors[np.asarray(self._shapes)].T
        self.unreadable = int(np.isnan(times).sum())
        return np.asarray(np.asarray(self._digits) * times / over)
