"""Dates that a spreadsheet has left as serial numbers."""

import pytest

from arena.common.errors import InputError
from arena.formats.price_layouts import PriceLayout
from arena.formats.price_panel import read_panel
from arena.formats.tables.file import TableFile
from arena.formats.tables.options import TableOptions

DAYS = ["2024-01-01", "2024-01-03"]


def read(text, dates=None):
    file = TableFile(text, TableOptions(dates=dates))
    (history,) = read_panel(PriceLayout(file, {}))
    return history.dates, file.account


@pytest.mark.parametrize(
    ("text", "option", "dates"),
    [
        ("date,A,B\n45292,1,2\n45294,1,2\n", None, DAYS),
        ("Datum;Station;Preis\n45292,0;A;1,5\n45294,0;A;1,5\n", None, DAYS),
        ("date,price\n45292.25,1\n45292.354166667,2\n", None, ["2024-01-01 06:00", "2024-01-01 08:30"]),
        ("date,time,price\n45292,06:00,1\n45292,08:30,2\n", None, ["2024-01-01 06:00", "2024-01-01 08:30"]),
        ("week,price\n45292,1\n45294,2\n", "serial", DAYS),
        ("date,price\n45292,1\n2024-01-03,2\n", "serial", DAYS),
        ("station,45292,45294\nA,1,2\n", "serial", DAYS),
    ],
)
def test_serial_numbers_become_dates_where_the_column_or_the_user_says_so(text, option, dates):
    read_dates, account = read(text, option)
    assert read_dates == dates
    assert "serial numbers, so 45292" in account


@pytest.mark.parametrize(("column", "first"), [("period", 45292), ("date", 19723)])  # R's number for 2024-01-01.
def test_other_numbers_stay_and_the_account_says_so(column, first):
    dates, account = read(f"{column},price\n{first},1\n{first + 1},2\n")
    assert dates == [str(first), str(first + 1)]
    assert f"{first} is read as the number of a period" in account
    assert "table.dates=serial" in account


def test_small_numbers_get_no_remark():
    assert "serial" not in read("date,price\n1,1\n2,2\n")[1]


def test_a_serial_number_among_dates_is_asked_about():
    with pytest.raises(InputError, match="line 2: .* a spreadsheet's 2024-01-01, set table.dates=serial"):
        read("date,price\n45292,1\n2024-01-03,2\n")
