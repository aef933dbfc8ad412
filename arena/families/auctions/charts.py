"""The charts of bids."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.reporting.conditions.results import ConditionResult
from arena.reporting.drawing import INK, MUTED, PALETTE, clipped, legend_below, panel


def bid_panel(title: str, signal: str, equilibrium: Sequence[Sequence[float]] | None) -> tuple[Figure, Axes]:
    """A panel of bids against signals. `equilibrium` has pairs of a signal and its bid."""
    figure, axes = panel(title, signal, "Bid")
    if equilibrium:
        signals, bids = np.array(equilibrium).T
        axes.plot(signals, signals, ":", color=MUTED, label=f"The {signal.lower()}")
        axes.plot(signals, bids, color=INK, linewidth=1.2, label="Bayes-Nash", zorder=3)
    return figure, axes


def bids(result: ConditionResult) -> Figure | None:
    by_player = defaultdict[str, list[Sequence[float]]](list)
    for match in result.exhibits:
        for player, pairs in zip(match["players"], match["details"]["bids"], strict=True):
            by_player[result.names[player]] += pairs
    bidders = [(clipped(name), np.array(pairs[:400])) for name, pairs in by_player.items() if pairs]
    if not bidders or not result.study:
        return None
    facts = result.study.facts
    figure, axes = bid_panel("Bids of the first matches", facts["signal"], facts["equilibrium_bids"])
    for colour, (name, points) in zip(PALETTE, bidders, strict=False):
        axes.plot(*points.T, "o", color=colour, alpha=0.5, markersize=4, markeredgewidth=0, label=name)
    legend_below(axes)
    return figure
