"""What the reports of all kinds of audit have in common: the verdict, and the table by seat."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.reporting.cells import Cell, Interval, Joined, formatted, text_of
from arena.reporting.tables import Table
from arena.reporting.text import seat_name, short_names
from arena.stats.estimates import Estimate
from arena.tasks.audit.findings import MOSTLY_UNSEEN, AuditHeading, Exploitability

FEW_ROWS = 24  # A longer table is thinned out, or begins with what matters most.


class AuditAccount(NamedTuple):
    """What a report says of one audit: in its own section, and in its row of the comparison."""

    finding: Sequence[str]  # The sentences that come first, and that also head the page.
    sentences: Sequence[str] = ()
    tables: Sequence[Table] = ()
    nash_conv: Cell = None
    dominated: Cell = None
    depends_on: Cell = None
    main_table: Table | None = None  # By default, the first of `tables`.


def audited_seat(audit: AuditHeading, seat: int) -> str:
    """A seat's name, in the game's own words if the audit has stored them."""
    return seat_name(seat, audit["game"].get("player_names"))


def per_match(unit: str) -> str:
    return f"an {unit}" if unit[0] in "aeiou" else f"a {unit}"


def is_mostly_unseen(audit: AuditHeading) -> bool:
    return audit.get("unseen", 0.0) > MOSTLY_UNSEEN


def fine_percent(share: float) -> str:
    """A share with enough digits to tell 99.9% from all, and 0.1% from none."""
    return f"{100 * share:.4g}%" if 0.99 < share < 1 else f"{round(100 * share, 6):.3g}%"


def figure_cell(estimate: Estimate, audit: Exploitability) -> Cell:
    """One of an audit's figures: plain if the audit is exact, and only its bounds if play is mostly unseen."""
    if is_mostly_unseen(audit):
        return Joined([("low", estimate["low"]), " to ", ("high", estimate["high"])])
    return formatted(estimate["mean"], "{:.4g}") if audit["exact"] else Interval(estimate)


def subject(audit: AuditHeading) -> str:
    """What a sentence calls the player."""
    return short_names([audit["player"]])[audit["player"]]


def verdict(audit: Exploitability) -> str:
    who, unit = subject(audit), per_match(audit["game"]["unit"])
    size = f"{text_of(figure_cell(audit['nash_conv'], audit))} points {unit}"
    if is_mostly_unseen(audit):
        bounds = f"{fine_percent(audit['unseen'])} of its play is unseen, so NashConv may be anything from {size}"
        opening = f"{who} does not play a Nash equilibrium" if audit["not_equilibrium"] else f"No verdict on {who}"
        return f"{opening}: {bounds}."
    exactly = "exactly " if audit["exact"] else ""
    if audit["not_equilibrium"]:
        return f"{who} does not play a Nash equilibrium: its distance from one (NashConv) is {exactly}{size}."
    if audit["exact"]:
        return f"{who} plays a Nash equilibrium: its NashConv is exactly {size}."
    return f"The audit can't tell whether {who} plays a Nash equilibrium: its distance from one (NashConv) is {size}."


def seat_table(audit: Exploitability, response: str = "A best response earns") -> Table:
    rows: list[list[Cell]] = []
    for seat, figures in enumerate(audit["seats"]):
        payoff = None if is_mostly_unseen(audit) else formatted(round(figures["payoff"], 12) + 0.0, "{:.4g}")
        best, gain = figure_cell(figures["best_response"], audit), figure_cell(figures["gain"], audit)
        rows.append([audited_seat(audit, seat), payoff, best, gain])
    return Table("By seat", ["Seat", "Earns against itself", response, "Gain"], rows).pruned()
