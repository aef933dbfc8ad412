"""The charts of an audit."""

import numpy as np
from matplotlib.figure import Figure

from arena.families.auctions.charts import bid_panel
from arena.reporting.drawing import PALETTE, ROWS, legend_below, stacked
from arena.reporting.tables import Json
from arena.reporting.text import seat_name


def audited_seat(audit: Json, seat: int) -> str:
    """A seat's name. Not every stored audit has the game's names for them."""
    return seat_name(seat, audit["game"].get("player_names"))


def policy(audit: Json, key: str, title: str) -> Figure | None:
    entries = audit["policy"]
    entries = sorted(entries, key=lambda each: -each["reach"])[:ROWS] if len(entries) > ROWS else entries
    moves = list(dict.fromkeys(move for each in entries for move in each["shown"].values()))
    if len(moves) > len(PALETTE) or not any(each[key] for each in entries):
        return None
    named = [{each["shown"][move]: share for move, share in (each[key] or {}).items()} for each in entries]
    shares = [[own.get(move, 0) for move in moves] for own in named]
    return stacked(
        [f"{audited_seat(audit, each['seat'])} {each['situation']}" for each in entries], moves, shares, title
    )


def bid_function(audit: Json) -> Figure:
    figure, axes = bid_panel("The bid function", audit["signal"], audit["equilibrium_bids"])
    signals, mean, low, high = np.array(
        [[each[key] for key in ("value", "mean", "low", "high")] for each in audit["policy"]], float
    ).T
    axes.fill_between(signals, low, high, color=PALETTE[0], alpha=0.2, linewidth=0, label="80% of its bids")
    axes.plot(signals, mean, "o-", color=PALETTE[0], markersize=3, label="Its mean bid")
    legend_below(axes)
    return figure
