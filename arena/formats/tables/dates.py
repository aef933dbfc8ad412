"""Dates in cells, in any usual spelling, or numbers of periods in their place."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from arena.common.errors import InputError, brief

SERIAL = "serial"  # As table.dates: numbers are a spreadsheet's, which counts days.

_LONGEST = 60
_DAY = 86_400
# English, German, French, Spanish, Italian, Portuguese and Dutch. A month may be cut short after three letters.
_MONTHS = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_NUMBER = re.compile(r"(?:round|period|week|day|month|[tpw])?[ _]?(-?\d{1,13})(?:[.,]0+)?")
_TIME = re.compile(
    r"(?:t|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:z|utc|gmt)?(?:([-+]\d\d):?(\d\d)?)?$"
)
_FILLERS = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b|[年月日]")
_SERIAL = re.compile(r"(\d{5})(?:[.,](\d+))?( .+)?")  # The day, its fraction, and a time from another column.
_SERIAL_ZERO = datetime.datetime(1899, 12, 30)
# 1990 to 2099. Lower numbers may as well be the days of R or Stata, which count from 1970 and 1960.
_USUAL_SERIALS = range(32_874, 73_051)
_ORDERS = {"day_first": (2, 1, 0), "month_first": (2, 0, 1), "year_first": (0, 1, 2)}  # Of year, month and day.


class Period(NamedTuple):
    """A cell's place in time, and how a report writes it."""

    position: int  # Its number, or for a date, in seconds.
    label: str


_Readings = Mapping[str, Period]  # Of a date, by the order of its parts; under "" if its spelling leaves no choice.


def is_date(cell: str) -> bool:
    """Whether a cell is a date under some order of its parts."""
    return bool(_day(_split(cell)[0]))


def are_numbered(cells: Mapping[str, int]) -> bool:
    """Whether these cells count periods, and are no dates such as 20260131."""
    return all(_NUMBER.fullmatch(_plain(cell)) for cell in cells) and not all(map(is_date, cells))


def may_be_serials(cells: Iterable[str], usual: bool = False) -> bool:
    """Whether these could all be a spreadsheet's serial numbers of dates; if `usual`, of the years 1990 to 2099."""
    serials = (_SERIAL.fullmatch(_plain(cell)) for cell in cells)
    return all(serial and (not usual or int(serial[1]) in _USUAL_SERIALS) for serial in serials)


def from_serial(cell: str) -> str:
    """A spreadsheet's serial number as a date: 45292.5 is 2024-01-01 12:00:00. Any other cell stays as it is."""
    if not (serial := _SERIAL.fullmatch(_plain(cell))):
        return cell
    seconds = round(_DAY * float(f"0.{serial[2] or 0}"))
    moment = _SERIAL_ZERO + datetime.timedelta(int(serial[1]), seconds)
    return str(moment).removesuffix(" 00:00:00") + (serial[3] or "")


def read_periods(cells: Mapping[str, int], order: str | None, doubt: Callable[[str], None]) -> list[Period]:
    """The period of each cell, which comes with its first line. `order` is table.dates.

    Where day and month could change places, the other cells settle it, or else `doubt` raises its message.
    """
    if order == SERIAL:
        dates = {from_serial(cell): line for cell, line in cells.items()}
        periods = dict(zip(dates, read_periods(dates, None, doubt), strict=True))
        return [periods[from_serial(cell)] for cell in cells]
    if are_numbered(cells):
        numbers = (int(match[1]) for cell in cells if (match := _NUMBER.fullmatch(_plain(cell))))
        return [Period(number, str(number)) for number in numbers]
    firsts: dict[str, str] = {}  # For each day, the first cell that has it.
    for cell in cells:
        firsts.setdefault(_split(cell)[0], cell)
    days = {text: _day(text) for text in firsts}
    if unread := [firsts[text] for text, day in days.items() if not day]:
        cell = next((cell for cell in unread if not _NUMBER.fullmatch(_plain(cell))), unread[0])
        advice = "write dates as in 2026-01-31 or 31 Jan 2026, or number all the periods"
        if may_be_serials([cell]):
            advice = f"if that is a spreadsheet's {from_serial(cell)}, set table.dates={SERIAL}; or else {advice}"
        raise InputError(f"line {cells[cell]}: the date is {brief(cell)}; {advice}")
    open_days = {firsts[text]: day for text, day in days.items() if "" not in day}
    settled = _order(open_days, cells, order, doubt) if open_days else ""
    return [_at(days[text].get("") or days[text][settled], time, zone) for text, time, zone in map(_split, cells)]


def _at(day: Period, seconds: int, zone: int) -> Period:
    """A zone orders the hours in which clocks go back. Midnight stands for its day, in any zone."""
    if not seconds:
        return day
    time = f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}".removesuffix(":00")
    return Period(day.position + seconds - zone, f"{day.label} {time}")


def _order(
    dates: Mapping[str, _Readings], lines: Mapping[str, int], given: str | None, doubt: Callable[[str], None]
) -> str:
    """The one order of day, month and year under which all of these are dates."""
    orders, cause = [given] if given else [*_ORDERS], f"table.dates is {given}"
    for cell, date in dates.items():
        fitting = [order for order in orders if order in date]
        if not fitting:
            raise InputError(f"line {lines[cell]}: {brief(cell)} is no date, since {cause}; write all dates alike")
        if not given and {*orders} - {*fitting} - {"year_first"}:
            cause = f"line {lines[cell]} has the {fitting[0].replace('_', ' ')}"
        orders = fitting

    def span(order: str) -> int:
        positions = [date[order].position for date in dates.values()]
        return max(positions) - min(positions)

    # Almost any 15/01/26 could have its year first. That counts only if it brings the dates closer together.
    if orders[1:] and orders[-1] == "year_first" and span("year_first") >= min(map(span, orders[:-1])):
        orders.pop()
    for cell, date in dates.items():
        if rival := next((order for order in orders if date[order] != date[orders[0]]), None):
            doubt(
                f"line {lines[cell]}: the date {brief(cell)} could be {date[orders[0]].label} or "
                f"{date[rival].label}, and no other row settles it; say which, with table.dates={orders[0]} "
                f"or table.dates={rival}"
            )
    return orders[0]


def _plain(cell: str) -> str:
    """A cell in lower case, without accents or a spreadsheet's leading apostrophe."""
    if not cell.isascii():
        cell = "".join(sign for sign in unicodedata.normalize("NFKD", cell) if not unicodedata.combining(sign))
    return " ".join(cell.lower().removeprefix("'").split())


def _split(cell: str) -> tuple[str, int, int]:
    """A cell's day, its time of day, and how far its zone is ahead of UTC, both in seconds."""
    text = _plain(cell) if len(cell) <= _LONGEST else ""
    if not (time := _TIME.search(text)):
        return text, 0, 0
    hour, minute, second = int(time[1]), int(time[2]), int(time[3] or 0)
    if hour > 24 or minute > 59 or second > 60:
        return "", 0, 0
    hour = hour % 12 + (12 if time[4] == "pm" else 0) if time[4] else hour
    zone = 3600 * int(time[5]) + 60 * int(time[5][0] + (time[6] or "0")) if time[5] else 0
    return text[: time.start()], 3600 * hour + 60 * minute + second, zone


def _day(text: str) -> _Readings:
    parts = re.findall(r"\d+|[^\W\d_]+", _FILLERS.sub(" ", text))
    numbers, words = [part for part in parts if part.isdecimal()], [part for part in parts if not part.isdecimal()]
    lengths = [*map(len, numbers)]
    if words[1:] or not numbers:
        return {}
    if not words and lengths == [8]:
        numbers, lengths = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]], [4, 2, 2]
    if not words and len(numbers) == 3:
        orders = {"": _ORDERS["year_first"]} if lengths[0] == 4 else _ORDERS
        readings = {order: _period(*(numbers[at] for at in places)) for order, places in orders.items()}
        return {order: period for order, period in readings.items() if period}
    if words and words[0] in _MONTH_OF and parts[1:2] == words and lengths == [2, 2]:  # As in 24-Jan-31.
        day, year, month = *numbers, str(_MONTH_OF[words[0]])
        usual = _period(year, month, day)
        readings = {"day_first": usual, "month_first": usual, "year_first": _period(day, month, year)}
        return {order: period for order, period in readings.items() if period}
    if words and words[0] in _MONTH_OF:
        period = _with_named_month(str(_MONTH_OF[words[0]]), numbers)
    elif len(numbers) == 2 and lengths.count(4) == 1 and not re.fullmatch(r"\d{4}[.,]\d+", text):
        year, part = sorted(numbers, key=len, reverse=True)
        period = _part_of_year(year, words[0] if words else "m", int(part))
    else:
        period = None
    return {"": period} if period else {}


def _with_named_month(month: str, numbers: list[str]) -> Period | None:
    if len(numbers) == 1:  # Jan-26 is how a spreadsheet shows a month.
        return _part_of_year(numbers[0], "m", int(month))
    if len(numbers) > 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _period(year, month, day)


def _part_of_year(year: str, unit: str, number: int) -> Period | None:
    """A month, a quarter or a week."""
    if unit in ("w", "week", "kw") and 1 <= number <= 53 and (start := _period(year, "1", "1")):
        return Period(start.position + 7 * _DAY * (number - 1), f"{year}-W{number:02d}")
    if unit == "q" and (start := _period(year, str(3 * number - 2), "1")):
        return Period(start.position, f"{year}-Q{number}")
    if unit == "m" and (start := _period(year, str(number), "1")):
        return Period(start.position, start.label[:7])
    return None


def _period(year: str, month: str, day: str) -> Period | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        date = datetime.date(century + int(year), int(month), int(day))
    except ValueError:
        return None
    return Period(date.toordinal() * _DAY, date.isoformat()) if date.year >= 1500 else None
