"""What a search for misreports finds, and its report."""

from typing import NotRequired, TypedDict

from matplotlib.figure import Figure

from arena.games.names import game_name
from arena.reporting.cells import Cell, Interval
from arena.reporting.drawing import intervals
from arena.reporting.report import Report
from arena.reporting.tables import Table
from arena.reporting.text import count, interval, seat_name
from arena.stats.estimates import Estimate

NO_GAIN = 1e-9  # A gain up to this is an error of rounding.
_CHARTED = 10


class SeatMisreport(TypedDict):
    """A way to misreport, and the seat that uses it."""

    seat: int
    misreport: str
    gain: NotRequired[Estimate]  # On the deals of the search. `best` has none.


class MisreportFindings(TypedDict):
    """The result of a search, as it is stored and as `--json` prints it."""

    game: str
    against: str  # The player in all other seats, over which a misreport has to gain.
    profitable: bool
    gain: Estimate  # That of the best misreport, on fresh deals.
    best: SeatMisreport
    deals: int  # How many fresh ones.
    tried: list[SeatMisreport]  # The most promising first.


def search_report(findings: MisreportFindings) -> Report:
    """The verdict on the best misreport, over a table of all that were tried."""
    best, against = findings["best"], findings["against"]
    fresh_deals = count(findings["deals"], "fresh deal")
    if findings["profitable"]:
        verdict = "A profitable misreport was found"
    elif findings["gain"]["mean"] > NO_GAIN:
        verdict = "More matches are needed to tell whether a misreport pays"
    else:
        verdict = "No profitable misreport was found"
    sentence = (
        f"{verdict}. The most promising was {best['misreport']}, in the {seat_name(best['seat']).lower()}. On "
        f"{fresh_deals} it gains {interval(findings['gain'])} points a match over {against}."
    )
    rows: list[list[Cell]] = [
        [seat_name(tried["seat"]), tried["misreport"], Interval(tried["gain"])] for tried in findings["tried"]
    ]
    note = (
        "The best of many looks better than it is, so it is tried again on other deals. Finding none proves no theorem."
    )
    methods = (
        f"We tried {count(len(rows), 'misreport')}, each by one seat against {against} play and paired by deal, and "
        f"measured the best again on {fresh_deals}."
    )

    def chart() -> Figure | None:
        gains = [
            (f"{seat_name(tried['seat'])}: {tried['misreport']}", tried["gain"])
            for tried in findings["tried"][:_CHARTED]
        ]
        return intervals(gains, "The most promising misreports", "Gain, in points a match", {"No gain": 0})[0]

    table = Table("The search", ["Seat", "Misreport", "Gain"], rows, note, [chart], keys=2)
    return Report(
        f"{game_name(findings['game'])}: does it pay to misreport?", [sentence], table, across=[table], methods=methods
    )
