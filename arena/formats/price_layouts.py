"""Which columns of a panel of prices hold what.

A *long* panel has a row for each firm and date. A *wide* one has a column for each firm, or for each date.
"""

import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from arena.common.errors import InputError, brief, unknown
from arena.formats.play_layouts import MAX_COLUMNS, NamedColumns, as_names
from arena.formats.tables.amounts import is_amount, is_gap
from arena.formats.tables.cells import SEAT_TAG, TOTALS, column_key, items_of, seat_of
from arena.formats.tables.dates import SERIAL, are_numbered, from_serial, is_date, may_be_serials
from arena.formats.tables.file import TableFile

AMOUNTS = ("price", "cost", "quantity", "profit")
# The usual names of each kind of column, best first.
_NAMES = {
    "date": "date datetime timestamp datum fecha round period turn step iteration t day week month quarter year time",
    "firm": "firm llm player station seller store shop outlet retailer supplier vendor company carrier airline site "
    "name model agent subject participant competitor brand strategy",
    "market": "market route country region area city town",
    "cost": "cost costs marginalcost unitcost mc wholesale wholesaleprice wholesalecost inputcost inputprice costprice",
    "price": "price prices move action preis prix precio fare",
    "quantity": "quantity quantities qty volume units unitssold sales sold",
    "profit": "profit profits payoff payoffs points reward payout utility score",
}
_NAMES_OF = {role: names.split() for role, names in _NAMES.items()}
_ALL_NAMES = " ".join(_NAMES.values()).split()
_PRODUCTS = ("product", "fuel", "fueltype", "grade", "item", "sku")
_MATCHES = ("match", "game", "episode", "session", "pair", "dyad", "group", "run", "trial")
_AS_IN_PLAY = {"move": "price", "player": "firm", "payoff": "profit", "round": "date", "match": "market"}
_SUFFIX = "(?:id|no|num|number|index|name|code|uuid)?"
_OF_PLAY = re.compile(
    rf"(?:seat|position|role|partner|opponent|coplayer|counterpart){_SUFFIX}|playeridingroup|\w+playeridingroup"
)
_SEATS_PLAYER = re.compile(rf"(?:{_NAMES['firm'].replace(' ', '|')}){_SUFFIX}(?:{SEAT_TAG})|(?:{SEAT_TAG})(?:name|llm)")
_NO_FIRM = re.compile(rf"|id|index|no|row|unnamed\d*|mean|average|avg|median|{'|'.join(TOTALS)}")
_PARTS_OF_A_DATE = {
    ("date", "time"): "{} {}",
    ("date", "hour"): "{} {}:00",
    ("year", "month", "day"): "{}-{}-{}",
    ("year", "month"): "{}-{}",
    ("year", "week"): "{}-W{}",
    ("year", "quarter"): "{}-Q{}",
}
_CALLED_DATE = re.compile(r"^(date|datum|fecha)|(?<!up)(date|datum)$")
_SAMPLE = 200  # Rows.


class Series(NamedTuple):
    """The place of a price in each row. `firm` and `date` are the header's, where no column gives them."""

    amounts: Mapping[str, int]
    firm: str = ""
    date: str = ""


class PriceLayout:
    """The roles of a panel's columns: as `mapped`, or else by their names and their first cells."""

    def __init__(self, file: TableFile, mapped: NamedColumns) -> None:
        for role in mapped:
            if role not in (known := [*_NAMES, *_AS_IN_PLAY, "seat", "partner"]):
                raise unknown("key", role, known, "columns.")
        self._named = {_AS_IN_PLAY.get(role, role): as_names(names) for role, names in mapped.items()}
        self._is_told_serial = file.options.dates == SERIAL
        self._names_seats = "move" in mapped  # As in a table of play, where columns don't name their players.
        self._names_matches = "match" in mapped
        given = {column_key(name) for names in self._named.values() for name in names}

        def fit(cells: Sequence[str]) -> int:
            if len(cells) > MAX_COLUMNS:
                raise InputError(f"a row has {len(cells):,} cells, and the limit is {MAX_COLUMNS:,}")
            keys = [*map(column_key, cells)]
            known = sum(
                key in given or _is_called(key, _ALL_NAMES) or bool(_tagged(cell))
                for key, cell in zip(keys, cells, strict=True)
            )
            # The firms of a wide file may have any names, but a row of them has no prices.
            return known + (
                sum(map(bool, cells)) > 1 and not any(is_amount(cell) and not self._is_date(cell) for cell in cells)
            )

        if not (sheet := file.sheet(fit)):
            raise InputError("no row names the columns; the first should have such names as date, firm and price")
        self.sheet, self._header = sheet, sheet.header.cells
        self._sample = [*itertools.islice(sheet.rows(), _SAMPLE)]
        if not self._sample:
            raise sheet.error("there are no rows under the header")
        self._taken: set[int] = set()

    @property
    def is_table_of_play(self) -> bool:
        """Whether it has what only a record of games has: seats, partners, players by seat, or lists of moves."""
        if any(self._named.get(role) for role in ("seat", "partner")) or self._named.get("firm", [])[1:]:
            return True
        for index, key in enumerate(self.sheet.keys):
            cells = self._cells(index)
            if _OF_PLAY.fullmatch(key) and not {"seat", "partner"} & {*self._named} and not self._has_dates():
                return True
            if cells and _SEATS_PLAYER.fullmatch(key) and not is_amount(cells[0]) and "firm" not in self._named:
                return True
            if cells and _tagged(self._header[index]) and items_of(cells[0]) is not None:
                return True
        return False

    @property
    def names_prices(self) -> bool:
        """Whether the user said which columns hold the prices."""
        return "price" in self._named

    def _has_dates(self) -> bool:
        is_calendar = not {"day", "week", "month", "quarter", "year"}.isdisjoint(self.sheet.keys)
        return is_calendar or any(self._holds_dates(index) for index in range(len(self._header)))

    def columns(self) -> "PanelColumns":
        self._taken = set()
        named = {role: [*map(self._place, names)] for role, names in self._named.items()}
        self._taken.update(*named.values())
        dates, template = self._dates(named.get("date"))
        firm = named["firm"] if "firm" in named else self._called(_NAMES_OF["firm"])
        if (markets := named.get("market")) is None:
            explicit, places = _NAMES_OF["market"][:2], _NAMES_OF["market"][2:]
            markets = self._called(explicit) or [index for name in places for index in self._called([name])]
            markets += [index for name in (*_PRODUCTS, *_MATCHES) for index in self._called([name])]
        currency = next(iter(self._called(["currency"])), None)
        if not dates and (across := [index for index in self._free() if self._is_date(self._header[index])]):
            firm = firm or [index for index in self._free() if index not in across][:1]
            series = [Series({"price": index}, date=self._header[index]) for index in across]
        else:
            series = self._series(named, bool(firm), bool(dates))
        columns = PanelColumns(dates, template, markets, firm[0] if firm else None, series, currency)
        self.sheet.check_distinct(columns.places)
        return columns

    def may_hold_matches(self, columns: "PanelColumns") -> bool:
        """Whether it could be an experiment's record: it has neither dates nor named markets, to judge by its start."""
        cells = {
            columns.template.format(*map(row.cell, columns.dates)): row.line for row in self._sample if columns.dates
        }
        has_dates = bool(cells) and (self.has_serial_dates(columns, cells) or not are_numbered(cells))
        is_dated = bool(columns.series[0].date) or has_dates
        has_markets = any(not _is_called(self.sheet.keys[index], _MATCHES) for index in columns.markets)
        return not is_dated and (not has_markets or self._names_matches)

    def has_serial_dates(self, columns: "PanelColumns", cells: Collection[str]) -> bool:
        """Whether these cells hold a spreadsheet's serial dates, by table.dates or by their column's name."""
        if self._is_told_serial:
            return any(may_be_serials([cell]) for cell in cells)
        is_called_date = any(_CALLED_DATE.search(self.sheet.keys[index]) for index in columns.dates)
        return is_called_date and may_be_serials(cells, usual=True)

    def _place(self, name: str) -> int:
        if column_key(name) not in self.sheet.keys:
            raise unknown("column", name, self.sheet.header.filled)
        return self.sheet.keys.index(column_key(name))

    def _free(self) -> list[int]:
        return [index for index in range(len(self._header)) if index not in self._taken]

    def _cells(self, index: int) -> list[str]:
        return [cell for row in self._sample if not is_gap(cell := row.cell(index))]

    def _kinds(self, index: int) -> int:
        return len({*self._cells(index)})

    def _is_date(self, name: str) -> bool:
        """Whether a column's name is a date."""
        return is_date(from_serial(name) if self._is_told_serial else name)

    def _holds_dates(self, index: int) -> bool:
        cells = self._cells(index)[:10]
        return bool(cells) and all(map(is_date, cells))

    def _called(self, names: Sequence[str]) -> list[int]:
        """Take the free column that has the best of these names, if there is one."""
        keys = self.sheet.keys
        places = [index for name in names for index in self._free() if _is_called(keys[index], [name])][:1]
        self._taken.update(places)
        return places

    def _dates(self, named: list[int] | None) -> tuple[list[int], str]:
        """The columns that give a row's date, and how their cells are put together."""
        keys = self.sheet.keys
        if named is not None:
            return named, _PARTS_OF_A_DATE.get(tuple(keys[index] for index in named), " ".join(["{}"] * len(named)))
        dated = [index for index in self._free() if self._holds_dates(index)]
        places, template = [], "{}"
        for parts, joined in _PARTS_OF_A_DATE.items():
            if {*parts} <= {*keys} and (parts[0] == "date" or not dated) and keys.index(parts[1]) not in dated:
                places, template = [*map(keys.index, parts)], joined
                break
        rounds = [index for index in self._free() if _is_called(keys[index], ["round", "period"])][:1]
        if dated and rounds and self._kinds(rounds[0]) > self._kinds(dated[0]):
            places, template = rounds, "{}"  # An experiment's rounds, all played on one day.
        if not places:
            usual = self._called(_NAMES_OF["date"])
            places = usual if not dated or {*usual} & {*dated} else dated[:1]
            if len(dated) > 1 and places != usual:
                first, second = (brief(self._header[index]) for index in dated[:2])
                raise self.sheet.error(f"{first} or {second} could hold the date; say which, with columns.date=NAME")
        if not places and "trial" in keys:
            places = [keys.index("trial")]
        # Other columns of time are no firms.
        self._taken.update(places, dated, (at for at in self._free() if _is_called(keys[at], _NAMES_OF["date"])))
        return places, template

    def _series(self, named: Mapping[str, list[int]], is_long: bool, has_dates: bool) -> list[Series]:
        found: dict[str, list[tuple[str, int]]] = {role: [] for role in AMOUNTS}  # Each column with its tag.
        for index in self._free():
            if tagged := _tagged(self._header[index]):
                found[tagged[0]].append((tagged[1], index))
                self._taken.add(index)
        for role in AMOUNTS:
            if role in named:
                found[role] = [((_tagged(self._header[at]) or ("", self._header[at]))[1], at) for at in named[role]]
        if "price" not in named:
            found["price"] = self._prices(found["price"], is_long, has_dates)
        prices = found["price"]
        if not prices or (is_long and prices[1:]):
            names = brief(", ".join(self.sheet.header.filled), 200)
            raise self.sheet.error(
                f"can't tell which of the columns {names} hold the prices; name them, as in columns.price=NAME, or "
                "columns.price=[first,second] columns.firm=null if each firm has its own"
            )
        seats = [re.fullmatch(SEAT_TAG, tag.casefold()) for tag, at in prices if _tagged(self._header[at])]
        are_seats = len(seats) == len(prices) and all(seats)
        if are_seats and "price" not in named:
            prices = [column for _, column in sorted(zip(map(seat_of, filter(None, seats)), prices, strict=True))]
        series = []
        for seat, (tag, place) in enumerate(prices):
            amounts = {"price": place}
            for role in AMOUNTS[1:]:
                if role in named and len(found[role]) == len(prices):
                    amounts[role] = found[role][seat][1]
                elif (own := self._of_firm(role, found[role], tag, len(prices))) is not None:
                    amounts[role] = own
            name = f"player {seat + 1}" if are_seats or self._names_seats else tag
            series.append(Series(amounts, name if prices[1:] or not (is_long or _tagged(self._header[place])) else ""))
        return series

    def _prices(self, tagged: list[tuple[str, int]], is_long: bool, has_dates: bool) -> list[tuple[str, int]]:
        """The columns with `price` in their names, or else all that hold numbers, each of which is then a firm."""
        bare: list[tuple[str, int]] = [(tag, index) for tag, index in tagged if not tag]
        if bare:
            return bare if is_long or len(tagged) < 3 else [column for column in tagged if column[0]]
        others = [index for index in self._free() if has_dates and not _NO_FIRM.fullmatch(self.sheet.keys[index])]
        untagged = [(self._header[index], index) for index in others if self._holds_amounts(index)]
        if len(tagged) == 1 and untagged and not is_long:
            return []  # It may be one series, or a firm with "Price" in its name.
        return tagged or untagged

    def _holds_amounts(self, index: int) -> bool:
        """A column that is empty so far counts: its firm may enter later."""
        cells = self._cells(index)
        return 2 * sum(map(is_amount, cells)) > len(cells) or (not cells and len(self._sample) == _SAMPLE)

    def _of_firm(self, role: str, columns: Sequence[tuple[str, int]], firm: str, firms: int) -> int | None:
        """A firm's own column of a kind. A single column of costs holds for all firms."""
        own = [index for tag, index in columns if column_key(tag) == column_key(firm)]
        if own or not columns:
            return own[0] if own else None
        if firms == 1 and columns[1:]:
            first, second = (brief(self._header[index]) for _, index in columns[:2])
            raise self.sheet.error(f"{first} or {second} could hold the {role}; say which, with columns.{role}=NAME")
        return columns[0][1] if firms == 1 or (role == "cost" and len(columns) == 1) else None


class PanelColumns(NamedTuple):
    """The places of a panel's columns."""

    dates: Sequence[int]
    template: str  # Makes one date of their cells.
    markets: Sequence[int]
    firm: int | None
    series: Sequence[Series]
    currency: int | None

    @property
    def places(self) -> list[int]:
        amounts = [index for series in self.series for index in series.amounts.values()]
        return [*self.dates, *self.markets, *(at for at in (self.firm, self.currency) if at is not None), *amounts]


def play_columns(mapped: NamedColumns) -> NamedColumns:
    """The setting `columns`, by the names that a table of play has for the roles."""
    roles = {ours: theirs for theirs, ours in _AS_IN_PLAY.items()}
    return {roles.get(role, role): names for role, names in mapped.items() if role not in ("cost", "quantity")}


def _is_called(key: str, names: Sequence[str]) -> bool:
    return bool(re.fullmatch(f"(?:{'|'.join(names)}){_SUFFIX}", key))


def _tagged(name: str) -> tuple[str, str] | None:
    """The kind of amount in a column, and the rest of its name, as "North" is in "Price North (EUR)"."""
    name = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", name)
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    for role in ("cost", "price", "quantity", "profit"):
        for size, start in itertools.product((2, 1), range(len(words))):
            if "".join(words[start : start + size]).casefold() in _NAMES_OF[role]:
                rest = " ".join(words[:start] + words[start + size :])
                seat = re.fullmatch(SEAT_TAG, column_key(rest))
                return role, next(filter(None, seat.groups())).upper() if seat else rest
    joined = re.fullmatch(rf"(price|cost|quantity|profit)(?:{SEAT_TAG})", column_key(name))
    return (joined[1], (joined[2] or joined[3]).upper()) if joined else None
