"""A panel of prices, as a competition authority has it: markets of named firms, over dates, with gaps."""

import itertools
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.common.arrays import Array
from arena.common.errors import InputError, TooLargeError, brief
from arena.formats.price_layouts import AMOUNTS, PanelColumns, PriceLayout
from arena.formats.tables.amounts import AmountColumn
from arena.formats.tables.cells import Row, usual_spellings
from arena.formats.tables.dates import SERIAL, Period, are_numbered, from_serial, may_be_serials, read_periods

MAX_PRICES = 2_000_000
MAX_CELLS = 5_000_000  # Each market's firms times its periods, in all.
MAX_MARKETS = 10_000
MAX_FIRMS = 1_000  # In one market.
_MOST_APART = 5
_BATCH = 2_000  # Rows.

Indices = NDArray[np.int_]


class RestartError(InputError):
    """A firm has two prices for a market's first period, as it would if another match began there."""


@dataclass(frozen=True)
class PriceHistory:
    """One market's prices. Arrays go by period and firm, with NaN for a gap."""

    market: str  # Empty if the file names none.
    firms: Sequence[str]
    dates: Sequence[str]  # Of each period: its date, or its number in the file.
    prices: Array
    costs: Array | None = None
    quantities: Array | None = None
    profits: Array | None = None
    lines: Indices | None = None  # Where the file has each price.


class _NameColumn:
    """A column of few different texts, each with the line on which it first comes."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self._places: dict[str, int] = {}
        self._codes = array("i")

    def extend(self, cells: Iterable[str], lines: Iterable[int]) -> None:
        for cell, line in zip(cells, lines, strict=True):
            if cell not in self._places:
                self._places[cell], self.lines[cell] = len(self._places), line
            self._codes.append(self._places[cell])

    @property
    def codes(self) -> Indices:
        return np.asarray(self._codes)

    def merged(self) -> tuple[list[str], Indices, list[str]]:
        """The names, with those that differ only in case or spacing as one; each cell's place; and what was joined."""
        usual = usual_spellings(Counter(dict(zip(self.lines, np.bincount(self.codes).tolist(), strict=True))))
        places = {name: place for place, name in enumerate(dict.fromkeys(usual[name] for name in self.lines))}
        joined = [f"{brief(name, 40)} is taken for {brief(usual[name], 40)}" for name in usual if usual[name] != name]
        return [*map(str, places)], np.array([places[usual[name]] for name in self.lines])[self.codes], joined[:3]


class _PanelCells:
    """The cells of a panel, with an entry in each column for every price."""

    def __init__(self, columns: PanelColumns) -> None:
        self._columns = columns
        self.lines, self.markets, self.firms, self.dates = array("i"), _NameColumn(), _NameColumn(), _NameColumn()
        self.currencies = _NameColumn()
        roles = [role for role in AMOUNTS if any(role in series.amounts for series in columns.series)]
        self.amounts = {role: AmountColumn(role) for role in roles}

    def currency_of_prices(self) -> tuple[list[str], Array]:
        """The currencies, of which the first is none, and each price's place among them."""
        if not self.currencies.lines:
            return self.amounts["price"].currencies()
        names = ["", *self.currencies.lines]
        return names, np.array([names.index(name) for name in self.currencies.lines])[self.currencies.codes]

    def take(self, rows: Sequence[Row]) -> None:
        columns, width = self._columns, max(self._columns.places) + 1
        lines = [row.line for row in rows]
        cells = [*zip(*(row.cells + [""] * (width - len(row.cells)) for row in rows), strict=False)]
        blank = [""] * len(rows)
        markets = [*map(", ".join, zip(*(cells[at] for at in columns.markets), strict=True))] or blank
        dates = [*itertools.starmap(columns.template.format, zip(*(cells[at] for at in columns.dates), strict=True))]
        for series in columns.series:
            self.lines.extend(lines)
            self.markets.extend(markets, lines)
            if columns.currency is not None:
                self.currencies.extend(map(str.upper, cells[columns.currency]), lines)
            self.firms.extend([series.firm] * len(rows) if columns.firm is None else cells[columns.firm], lines)
            self.dates.extend(dates or [series.date] * len(rows), lines)
            for role, column in self.amounts.items():
                column.extend(cells[series.amounts[role]] if role in series.amounts else blank, lines)
        if len(self.lines) > MAX_PRICES:
            raise _too_many_prices()
        if len(self.markets.lines) > MAX_MARKETS:
            raise TooLargeError(
                f"it has over {MAX_MARKETS:,} markets, which is the limit; split the file, or name the column of "
                "markets in columns.market"
            )


def _too_many_prices() -> InputError:
    return TooLargeError(f"it has over {MAX_PRICES:,} prices, which is the limit; split the file by market")


def read_panel(layout: PriceLayout, lenient: bool = False) -> list[PriceHistory]:
    """Each market's history, in the file's order. A price that is no number is an error, or if `lenient`, a gap."""
    sheet, columns = layout.sheet, layout.columns()
    if not sheet.file.is_json and (sheet.file.text.count("\n") - 100) * len(columns.series) > MAX_PRICES:
        raise _too_many_prices()
    cells, rows = _PanelCells(columns), sheet.rows()
    while batch := [*itertools.islice(rows, max(1, _BATCH // len(columns.series)))]:
        cells.take(batch)
    numbers = sheet.file.numbers(numeral for column in cells.amounts.values() for numeral in column.numerals)
    amounts = {role: column.values(numbers, lenient) for role, column in cells.amounts.items()}
    lines, prices = np.asarray(cells.lines), amounts["price"]
    are_serials = layout.has_serial_dates(columns, cells.dates.lines)
    is_numbered = not are_serials and are_numbered(cells.dates.lines)
    is_dated = bool(columns.dates or columns.series[0].date) and not is_numbered
    if lenient and is_dated:
        prices[prices == 0] = np.nan
    # On a real date, 0 stands for a firm that was closed. In an experiment it may be a price.
    if (is_wrong := prices <= 0 if is_dated else prices < 0).any():
        first = np.argmax(is_wrong)
        raise InputError(f"line {lines[first]}: the price is {prices[first]:g}; leave the cell empty if there is none")
    for noun, column, is_read in (
        ("firm", cells.firms, columns.firm is not None),
        ("market", cells.markets, columns.markets),
    ):
        if is_read and "" in column.lines and len(column.lines) > 1:
            raise InputError(f"line {column.lines['']}: the row names no {noun}; fill it in, or see columns.{noun}")
    markets, market_of, joined_markets = cells.markets.merged()
    firms, firm_of, joined_firms = cells.firms.merged()
    remarks = [*joined_markets, *joined_firms]
    if columns.firm is None and not layout.names_prices:
        _check_are_alike(firms, firm_of, prices)
    if columns.dates or columns.series[0].date:
        periods = read_periods(cells.dates.lines, SERIAL if are_serials else sheet.file.options.dates, sheet.file.doubt)
        remarks.append(_on_serials(cells.dates.lines, are_serials))
        positions = np.array([period.position for period in periods])[cells.dates.codes]
    else:
        positions = _counted(market_of * len(firms) + firm_of)
        periods = [Period(number, str(number)) for number in range(1, positions.max() + 1)]
        remarks.append("no column holds dates, so each firm's rows are taken to be in order")
    priced = np.flatnonzero(np.isfinite(prices))
    if not priced.size:
        raise sheet.error("no row has a price")
    priced = priced[np.argsort(market_of[priced], kind="stable")]
    _, firsts, pairs = np.unique(market_of * len(firms) + firm_of, return_index=True, return_inverse=True)
    panel = _Panel(
        firms,
        firm_of,
        positions,
        dict(periods),
        is_numbered,
        lines[firsts][pairs] if columns.firm is not None else None,
        lines,
        amounts,
        cells.currency_of_prices(),
    )
    groups = np.split(priced, np.flatnonzero(np.diff(market_of[priced])) + 1)
    histories = [panel.history(markets[market_of[entries[0]]], entries) for entries in groups]
    if unreadable := sum(column.unreadable for column in cells.amounts.values()):
        remarks.append(f"cells that are no numbers, and count as gaps: {unreadable:,}")
    sheet.used(columns.places, *remarks)
    return histories


def _on_serials(cells: Collection[str], are_serials: bool) -> str:
    """How numbers were read that are a spreadsheet's dates, or may be."""
    serials = [cell for cell in cells if may_be_serials([cell])]
    if are_serials:
        return f"dates are a spreadsheet's serial numbers, so {serials[0]} is {from_serial(serials[0])}"
    if may_be_serials(cells):
        return (
            f"{serials[0]} is read as the number of a period; if it is a spreadsheet's date, "
            f"{from_serial(serials[0])}, set table.dates={SERIAL}"
        )
    return ""


def _check_are_alike(firms: Sequence[str], firm_of: Indices, prices: Array) -> None:
    """In a wide file, a column on another scale than the rest is more likely an input's price, or a tax."""
    is_priced = np.isfinite(prices)
    counts = np.bincount(firm_of[is_priced], minlength=len(firms))
    present = np.flatnonzero(counts)
    means = np.bincount(firm_of[is_priced], prices[is_priced], len(firms))[present] / counts[present]
    if means.size and means.max() > _MOST_APART * means.min():
        dear, cheap = (brief(firms[present[place]]) for place in (means.argmax(), means.argmin()))
        raise InputError(
            f"the column {dear} is over {_MOST_APART} times {cheap}, so they may not be rivals' prices; name those "
            "that are, as in columns.price=[first,second]"
        )


def _counted(groups: Indices) -> Indices:
    """Each entry's number within its group, from 1."""
    order = np.argsort(groups, kind="stable")
    numbers = np.empty(len(groups), int)
    numbers[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order]) + 1
    return numbers


@dataclass
class _Panel:
    """The values of a panel, with an entry in each array for every price."""

    firms: Sequence[str]
    firm_of: Indices
    positions: Indices
    labels: Mapping[int, str]  # By position.
    is_numbered: bool
    first_lines: Indices | None  # In a long file: where the firm first comes in its market, with a price or without.
    lines: Indices
    amounts: Mapping[str, Array]
    currencies: tuple[list[str], Array]
    cells: int = 0  # Of the histories so far.

    def history(self, market: str, entries: Indices) -> PriceHistory:
        firms, firsts, columns = np.unique(self.firm_of[entries], return_index=True, return_inverse=True)
        if self.first_lines is not None:  # Firms take their seats in that order.
            order = np.argsort(self.first_lines[entries][firsts], kind="stable")
            firms, columns = firms[order], np.argsort(order)[columns]
        positions = np.unique(self.positions[entries])
        if self.is_numbered and positions[-1] - positions[0] < 2 * len(positions):  # Periods keep their numbers.
            positions = np.arange(positions[0], positions[-1] + 1)
        rows, shape = np.searchsorted(positions, self.positions[entries]), (len(positions), len(firms))
        self._check_size(market, *shape)
        self._check_currency(entries)
        dates = [self.labels.get(position, str(position)) for position in positions.tolist()]
        names = [self.firms[firm] for firm in firms]
        self._check_repeats(entries, rows * len(firms) + columns, names, dates)

        def table(values: NDArray[Any], gap: float) -> NDArray[Any]:
            filled = np.full(shape, gap, values.dtype)
            filled[rows, columns] = values[entries]
            return filled

        known = {
            role: table(values, np.nan) for role, values in self.amounts.items() if np.isfinite(values[entries]).any()
        }
        return PriceHistory(
            market, names, dates, known["price"], *map(known.get, AMOUNTS[1:]), lines=table(self.lines, 0)
        )  # type: ignore[misc]

    def _check_size(self, market: str, periods: int, firms: int) -> None:
        self.cells += periods * firms
        if firms > MAX_FIRMS:
            raise TooLargeError(
                f"{brief(market) if market else 'its one market'} has {firms:,} firms, and the limit is {MAX_FIRMS:,}; "
                "name the column that says who competes with whom in columns.market"
            )
        if self.cells > MAX_CELLS:
            raise TooLargeError(
                f"its markets' firms times their dates come to over {MAX_CELLS:,}, which is the limit; give the firms "
                "common dates, such as days, or split the file by market"
            )

    def _check_currency(self, entries: Indices) -> None:
        names, places = self.currencies
        named = entries[places[entries] > 0]
        if (others := named[places[named] != places[named[:1]]]).size:
            raise InputError(
                f"line {self.lines[others[0]]}: the price is in {names[places[others[0]]]}, but that on line "
                f"{self.lines[named[0]]} is in {names[places[named[0]]]}; give a market's prices in one currency"
            )

    def _check_repeats(self, entries: Indices, cells: Indices, firms: Sequence[str], dates: Sequence[str]) -> None:
        order = np.lexsort((self.lines[entries], cells))
        repeats = np.flatnonzero(np.diff(cells[order]) == 0)
        if repeats.size:
            lines = self.lines[entries][order]
            first = repeats[np.argmin(lines[repeats + 1])]
            period, firm = divmod(int(cells[order][first]), len(firms))
            who = brief(firms[firm]) if firms[firm] else "the series"
            when = f"period {dates[period]}" if self.is_numbered else dates[period]
            raise (InputError if period else RestartError)(
                f"line {lines[first + 1]}: {who} already has a price for {when}, on line {lines[first]}; remove one, "
                "or name the column that tells them apart in columns.market or columns.firm"
            )
