"""Dates in their usual spellings."""

import pytest

from arena.common.errors import InputError
from arena.formats.tables.dates import read_periods


def refuse(message):
    raise InputError(message)


def periods(*cells, order=None):
    return read_periods({cell: line for line, cell in enumerate(cells, 2)}, order, refuse)


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-14", "2026/3/14", "2026.03.14", "20260314", "14/03/2026", "3/14/2026", "14.03.2026", "14.3.26"),
        *("14 March 2026", "March 14th, 2026", "14-Mar-26", "14MAR2026", "Sat, 14 Mar 2026", "14. März 2026"),
        *("14 de marzo de 2026", "2026年3月14日", "'2026-03-14", "2026-03-14 00:00:00", "2026-03-14T00:00:00+01:00"),
        "3/14/2026 12:00 AM",
    ],
)
def test_one_day_in_many_spellings(cell):
    assert periods(cell, "2026-03-14")[0] == periods("2026-03-14")[0]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (
            ["Dec 2025", "2026-01", "02/2026", "2026M03", "Apr-26"],
            ["2025-12", "2026-01", "2026-02", "2026-03", "2026-04"],
        ),
        (["Q4 2025", "2026Q1"], ["2025-Q4", "2026-Q1"]),
        (["2025-W52", "2026-W01"], ["2025-W52", "2026-W01"]),
        (["Week 9", "week 10", "11.0"], ["9", "10", "11"]),
        (["01/02/2026", "13/02/2026"], ["2026-02-01", "2026-02-13"]),
        (["01/02/2026", "01/13/2026"], ["2026-01-02", "2026-01-13"]),
        (["2026-03-14 9:30 am", "2026-03-14 1:05 pm"], ["2026-03-14 09:30", "2026-03-14 13:05"]),
        (["2026-10-25T02:30+02:00", "2026-10-25T02:10+01:00"], ["2026-10-25 02:30", "2026-10-25 02:10"]),
    ],
)
def test_periods_come_in_order(cells, labels):
    assert [period.label for period in sorted(periods(*cells))] == labels


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2026", "01/02/2026"], "line 3: the date '01/02/2026' could be 2026-02-01 or 2026-01-02.*table.dates="),
        (["13/01/2026", "01/14/2026"], "line 3: '01/14/2026' is no date, since line 2 has the day first"),
        (["26/01/14", "26/01/15"], "line 2.*could be 2014-01-26 or 2026-01-14"),
        (["2026-02-28", "2026-02-30"], "line 3: the date is '2026-02-30'"),
        (["1", "2", "soon"], "line 4: the date is 'soon'"),
    ],
)
def test_a_doubtful_date_is_refused_by_row(cells, message):
    with pytest.raises(InputError, match=message):
        periods(*cells)


def test_a_key_settles_the_order():
    assert periods("01/02/2026", order="month_first")[0].label == "2026-01-02"
