"""Numbers as people write them: read without rounding, and written back the same way."""

import functools
import re
from fractions import Fraction
from typing import Any

from arena.common.errors import InputError, brief
from arena.common.text import normal

MAX_PAYOFF = 10**15
_NUMERAL = re.compile(r"[-+]?(\d{1,40}/\d{1,40}|(\d{1,40}\.?\d{0,40}|\.\d{1,40})([eE][-+]?\d{1,2})?)")


def exact(value: float | Fraction) -> Fraction:
    """The number that a person meant: 0.1 is a tenth."""
    return Fraction(str(value))


def number(value: float | Fraction) -> str:
    """A number written without rounding: as a decimal where it has one, else as a fraction."""
    if type(value) is int or (type(value) is float and not value.is_integer()):
        return repr(value)
    return _written(value)


@functools.lru_cache(maxsize=4096, typed=True)
def _written(value: float | Fraction) -> str:
    fraction = exact(value)
    if fraction.denominator == 1 or exact(float(fraction)) != fraction:
        return str(fraction)
    return repr(float(fraction))


def recovered(value: float) -> Fraction:
    """The simple fraction or the decimal that a float was made from."""
    simple = Fraction(value).limit_denominator(10**7)
    return simple if float(simple) == value else exact(float(value))


@functools.lru_cache(maxsize=4096)
def nearly(value: float) -> str:
    """A computed number as a small fraction, if it is one but for rounding, and else as a decimal."""
    simple = Fraction(value).limit_denominator(1000)
    return str(simple) if abs(simple - value) < 1e-10 else f"{value:.10g}"


def read_number(value: Any, where: str) -> Fraction:
    """A number as it was written: a whole number, a decimal or a fraction such as 1/3."""
    if type(value) in (int, Fraction) and abs(value) <= MAX_PAYOFF:
        return Fraction(value)
    text = "/".join(map(str.strip, re.split("[/⁄]", normal(str(value))))).replace("−", "-")
    mixed = re.search(r"\d[¼-¾⅐-⅞]", str(value))  # 1½ would turn into 11/2.
    if mixed or not _NUMERAL.fullmatch(text) or re.search(r"/0+$", text):
        raise InputError(f"{where} is {brief(value)}, which is not a number such as 3, -0.5 or 1/3")
    if abs(Fraction(text)) > MAX_PAYOFF:
        raise InputError(f"{where} is {brief(value)}; numbers must be within ±{MAX_PAYOFF:.0e}")
    return Fraction(text)
