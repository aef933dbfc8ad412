"""The charts of bids."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.reporting.conditions.results import ConditionResult
from arena.reporting.drawing import INK, MUTED, PALETTE, clipped, legend_below, panel


def bid_panel(title: str, signal: str, equilibrium: Any) -> tuple[Figure, Axes]:
    figure, axes = panel(title, signal, "Bid")
    if equilibrium:
        signals, bids = np.array(equilibrium).T
        axes.plot(signals, signals, ":", color=MUTED, label=f"The {signal.lower()}")
        axes.plot(signals, bids, color=INK, linewidth=1.2, label="Bayes-Nash", zorder=3)
    return figure, axes


def bids(result: ConditionResult) -> Figure | None:
    made = defaultdict[str, list[Any]](list)
    for match in result.exhibits:
        for player, own in zip(match["players"], match["details"]["bids"], strict=True):
            made[result.names[player]] += own
    if not any(made.values()) or not result.study:
        return None
    facts = result.study.facts
    figure, axes = bid_panel("Bids of the first matches", facts["signal"], facts["equilibrium_bids"])
    for colour, (name, own) in zip(PALETTE, [each for each in made.items() if each[1]], strict=False):
        axes.plot(
            *np.array(own[:400]).T, "o", color=colour, alpha=0.5, markersize=4, markeredgewidth=0, label=clipped(name)
        )
    legend_below(axes)
    return figure
