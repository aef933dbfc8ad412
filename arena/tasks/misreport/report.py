"""The report of a search for misreports."""

from arena.reporting.report import Report
from arena.reporting.tables import Json, Table
from arena.reporting.text import count, interval


def contents(found: Json) -> Report:
    best, usual = found["best"], found["against"]
    verdict = "A profitable misreport was found" if found["profitable"] else "No profitable misreport was found"
    if not found["profitable"] and found["gain"]["mean"] > 1e-9:
        verdict = "The search was inconclusive, and more matches may settle it,"
    sentence = (
        f"{verdict} in {found['game']}. The most promising was {best['misreport']}, in seat {best['seat']}. On "
        f"{count(found['deals'], 'fresh deal')} it gains {interval(found['gain'])} a match over {usual}."
    )
    rows = [[str(each["seat"]), each["misreport"], interval(each["gain"])] for each in found["tried"]]
    note = (
        "The best of many looks better than it is, so it is tried again on other deals. Finding none proves no theorem."
    )
    methods = (
        f"We tried {count(len(rows), 'misreport')}, each by one seat against {usual} play and paired by deal, and "
        f"measured the best again on {count(found['deals'], 'fresh deal')}."
    )
    return Report(
        [sentence],
        across=[Table("The search", ["Seat", "Misreport", "Gain"], rows, note, keys=2)],
        methods=methods,
    )
