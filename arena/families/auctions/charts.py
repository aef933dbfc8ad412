"""The charts of bids."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.reporting.conditions.results import ConditionResult
from arena.reporting.drawing import MUTED, PALETTE, first_of, look, panel
from arena.reporting.layout import INK, ChartFigure


def bid_panel(
    title: str, signal: str, equilibrium: Sequence[Sequence[float]] | None, about: str
) -> tuple[ChartFigure, Axes]:
    """A panel of bids against signals. `equilibrium` has pairs of a signal and its bid."""
    figure, axes = panel(title, f"The bidder's {signal.lower()}", "Bid", about, 180)
    if equilibrium:
        signals, bids = np.array(equilibrium).T
        figure.explain(f"Bid equal to the {signal.lower()}", *axes.plot(signals, signals, ":", color=MUTED))
        figure.explain("Bayes-Nash equilibrium", *axes.plot(signals, bids, color=INK, linewidth=1.2, zorder=3))
    return figure, axes


def bids(result: ConditionResult) -> Figure | None:
    by_player = defaultdict[str, list[Sequence[float]]](list)
    for match in result.exhibits:
        for player, pairs in zip(match["players"], match["details"]["bids"], strict=True):
            by_player[result.names[player]] += pairs
    bidders = [(name, np.array(pairs[:400])) for name, pairs in by_player.items() if pairs]
    if not bidders or not result.study:
        return None
    facts = result.study.facts
    about = f"A mark is one bid in the first matches. {first_of(len(PALETTE), len(bidders), 'players')}"
    figure, axes = bid_panel(
        f"Bids at each {facts['signal'].lower()}", facts["signal"], facts["equilibrium_bids"], about
    )
    for index, (name, points) in enumerate(bidders[: len(PALETTE)]):
        (marks,) = axes.plot(*points.T, linestyle="none", alpha=0.65, markersize=4, markeredgewidth=0, **look(index))
        figure.explain(name, marks)
    return figure
