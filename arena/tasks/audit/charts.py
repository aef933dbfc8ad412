"""The charts of an audit."""

from typing import Literal

import numpy as np
from matplotlib.figure import Figure

from arena.families.auctions.charts import bid_panel
from arena.reporting.drawing import PALETTE, ROWS, legend_below, stacked
from arena.reporting.text import seat_name
from arena.tasks.audit.findings import AuditHeading, BidFindings, TreeFindings


def audited_seat(audit: AuditHeading, seat: int) -> str:
    """A seat's name, in the game's own words if the audit has stored them."""
    return seat_name(seat, audit["game"].get("player_names"))


def policy(audit: TreeFindings, which: Literal["probabilities", "equilibrium"], title: str) -> Figure | None:
    """A stacked bar for each of the situations that are reached most. None if there are more moves than colours."""
    entries = audit["policy"]
    if len(entries) > ROWS:
        entries = sorted(entries, key=lambda entry: -entry["reach"])[:ROWS]
    moves = list(dict.fromkeys(move for entry in entries for move in entry["shown"].values()))
    if len(moves) > len(PALETTE) or not any(entry[which] for entry in entries):
        return None
    mixes = [{entry["shown"][move]: share for move, share in (entry[which] or {}).items()} for entry in entries]
    situations = [f"{audited_seat(audit, entry['seat'])} {entry['situation']}" for entry in entries]
    return stacked(situations, moves, [[mix.get(move, 0) for move in moves] for mix in mixes], title)


def bid_function(audit: BidFindings) -> Figure:
    """The player's bids at each value, beside those of the Bayes-Nash equilibrium."""
    figure, axes = bid_panel("The bid function", audit["signal"], audit["equilibrium_bids"])
    points = [[bids["value"], bids["mean"], bids["low"], bids["high"]] for bids in audit["policy"]]
    signals, mean, low, high = np.array(points, float).T
    axes.fill_between(signals, low, high, color=PALETTE[0], alpha=0.2, linewidth=0, label="80% of its bids")
    axes.plot(signals, mean, "o-", color=PALETTE[0], markersize=3, label="Its mean bid")
    legend_below(axes)
    return figure
