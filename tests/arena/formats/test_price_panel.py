"""Panels of prices in their usual layouts."""

import json

import numpy as np
import pytest

from arena.common.errors import InputError
from arena.formats import price_panel
from arena.formats.price_layouts import PriceLayout
from arena.formats.tables.file import TableFile

GAP = np.nan
PRICES = [[1.65, 1.7], [1.6, GAP], [1.55, 1.5]]
ROWS = [("2026-01-13", "North", 1.65), ("2026-01-13", "East", 1.7), ("2026-01-14", "North", 1.6)]
ROWS += [("2026-01-15", "North", 1.55), ("2026-01-15", "East", 1.5)]
LONG = "date,firm,price\n" + "".join(f"{date},{firm},{price}\n" for date, firm, price in ROWS)


def read(text, **columns):
    return price_panel.read_panel(PriceLayout(TableFile(text), columns))


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        LONG + "2026-01-14,East,n/a\n",
        LONG.replace("15,North", "15, north"),
        LONG.replace("date,firm,price", "Day,Station name,Price (EUR/l)").replace(",1.", ",EUR 1."),
        "Tag;Brand;Station;Preis\n15.01.2026;X;North;1,55 €\n15.01.2026;X;East;1,5 €\n14.01.2026;X;North;1,600 €\n"
        "13.01.2026;X;East;1,70 €\n13.01.2026;X;North;1,65 €\n",
        "Prices\n\ndate,North,East,Mean\n13 Jan 2026,1.65,1.7,2\n14 Jan 2026,1.6,,2\n15 Jan 2026,1.55,1.5,2\n",
        ",North,East\n2026-01-13,1.65,1.7\n2026-01-14,1.6,\n2026-01-15,155e-2,3/2\n",
        "year,month,day,price_North,price_East\n2026,1,13,₹1.65,₹1.7\n2026,1,14,₹1.6,-\n2026,1,15,₹1.55,₹1.5\n",
        "station,1/13/2026,1/14/2026,1/15/2026\nNorth,1.65,1.6,1.55\nEast,1.7,,1.5\n",
        json.dumps([{"date": date, "seller": firm, "price": price} for date, firm, price in ROWS]),
    ],
)
def test_one_panel_in_many_layouts(text):
    (history,) = read(text)
    assert (history.firms, history.dates) == (["North", "East"], ["2026-01-13", "2026-01-14", "2026-01-15"])
    np.testing.assert_array_equal(history.prices, PRICES)


def test_markets_have_their_own_firms_periods_costs_and_quantities():
    text = "week,city,fuel,firm,price,wholesale price,volume\n"
    text += '1,Ulm,diesel,A,"$1,200.50",900,5\n1,Ulm,e5,A,$0.00,0.5,6\n3,Ulm,diesel,B,$0.05,,7\n2,Bonn,e5,C,3 kr,1,8\n'
    diesel, petrol, bonn = read(text)
    assert [history.market for history in (diesel, petrol, bonn)] == ["Ulm, diesel", "Ulm, e5", "Bonn, e5"]
    np.testing.assert_array_equal(diesel.prices, [[1200.5, GAP], [GAP, GAP], [GAP, 0.05]])
    assert (diesel.costs[0, 0], petrol.prices[0, 0], bonn.quantities[0, 0], bonn.firms) == (900, 0, 8, ["C"])


def test_a_wide_file_has_one_cost_for_all_or_one_for_each():
    assert read("t,A,B,cost\n1,2,3,1\n")[0].costs.tolist() == [[1, 1]]
    assert read("t,price2,price1,cost1,cost2\n1,3,2,1,1.5\n")[0].costs.tolist() == [[1, 1.5]]


def test_periods_without_dates_or_within_one():
    assert read("price\n1.2\n1.3\n")[0].dates == ["1", "2"]
    assert read("timestamp,round,price\n2026-01-02,1,2\n2026-01-02,2,2\n")[0].dates == ["1", "2"]


def test_towns_of_one_region_are_markets_of_their_own():
    histories = read("date,region,city,firm,price\n01-Jan-24,South,Ulm,A,1\n02-Jan-24,South,Bonn,B,2\n")
    assert [(history.market, *history.dates) for history in histories] == [
        ("South, Ulm", "2024-01-01"),
        ("South, Bonn", "2024-01-02"),
    ]


def test_columns_can_be_named():
    (history,) = read("when,who,e5,diesel\n1,A,2,3\n", date="when", firm="who", price="diesel")
    assert history.prices.tolist() == [[3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "14 Jan 2026,North,1.61\n", "line 7: 'North' already has a price for 2026-01-14, on line 4"),
        ("date,A,B\n2026-01-13,1,2\n2026-01-13,1,3\n", "line 3: 'A' already has a price for 2026-01-13, on line 2"),
        (LONG.replace("1.55", "cheap"), "line 5: the price is 'cheap'"),
        (LONG.replace("1.55", "1.55%"), "line 5: the price is '1.55%'"),
        (LONG.replace("1.55", "-1"), "line 5: the price is -1"),
        (
            LONG.replace("1.65", "€1.65").replace("1.55", "£1.55"),
            "line 5: the price is in GBP, but that on line 2 is in EUR",
        ),
        (LONG.replace("14,North", "14,"), "line 4: the row names no firm"),
        (LONG.replace("2026-01-14", ""), "line 4: the date is ''"),
        ("date;price\n2026-01-13;1.654\n", "line 2.*table.decimal"),
        ("date,firm,e5,diesel\n2026-01-13,A,1,2\n", "can't tell which of the columns.*columns.price"),
        ("date,Aldi,Price Chopper\n2026-01-13,1,2\n", "can't tell which of the columns"),
        ("date,firm,price\n", "no rows"),
        (LONG.replace("1.55", "0"), "line 5: the price is 0"),
        ("date,price,currency\n2022-12-31,7.5,HRK\n2023-01-01,1,EUR\n", "line 3: the price is in EUR, but .* in HRK"),
        ("date,Shell,BP,Brent\n2026-01-13,1.6,1.7,80\n", "the column 'Brent' is over 5 times 'Shell'"),
        ("date,price\n24-Jan-01,1\n24-Jan-02,1\n", "line 2: the date '24-Jan-01' could be 2001-01-24 or 2024-01-01"),
    ],
)
def test_bad_rows_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("limit", ["MAX_PRICES", "MAX_CELLS", "MAX_FIRMS", "MAX_MARKETS"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(price_panel, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read("t,market,A,B\n1,x,1,2\n1,y,1,2\n")
