"""The charts of deals, beside the Pareto frontier and the bargaining solutions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, PercentFormatter

from arena.common.arrays import Array
from arena.reporting.conditions.results import ConditionResult, Exhibit
from arena.reporting.drawing import INK, MUTED, PALETTE, clipped, panel

_SOLUTIONS = {
    "nash": ("Nash's solution", "*", 15),
    "kalai_smorodinsky": ("Kalai-Smorodinsky", "D", 7),
    "egalitarian": ("Egalitarian", "s", 10),
}
_OWN_FRONTIERS = 3


def _square(title: str, unit: str) -> tuple[Figure, Axes]:
    figure, axes = panel(title, f"First seat's {unit}", f"Second seat's {unit}")
    figure.set_size_inches(2.6, 2.6)
    axes.grid()
    return figure, axes


def _plot_deals(axes: Axes, result: ConditionResult, matches: Sequence[Exhibit], points: Sequence[Array]) -> None:
    """Mark each match at its point. A mark's area is the number of matches there."""
    by_lineup: dict[str, Counter[tuple[float, ...]]] = defaultdict(Counter)
    for match, point in zip(matches, points, strict=True):
        by_lineup[result.lineup_name(match["players"])][tuple(np.round(point, 3))] += 1
    for at, (name, counts) in enumerate(sorted(by_lineup.items())[: 2 * len(PALETTE)]):
        colour, marker = PALETTE[at % len(PALETTE)], "o^"[at // len(PALETTE)]
        scatter = partial(axes.scatter, color=colour, marker=marker, alpha=0.6, linewidths=0)
        first, second = np.array([*counts]).T
        scatter(first, second, [min(300, 22 * count) for count in counts.values()])
        scatter([], [], 25, label=clipped(name))
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))


def _on_frontier(result: ConditionResult, matches: Sequence[Exhibit], title: str) -> Figure:
    figure, axes = _square(title, "payoff")
    details = matches[0]["details"]
    line = "-" if len(details["frontier"]) == 2 else ".:"
    axes.plot(*np.array(details["frontier"]).T, line, color=MUTED, label="Pareto frontier")
    for key, (name, mark, size) in _SOLUTIONS.items():
        axes.plot(*details["solutions"][key], mark, color=INK, markerfacecolor="none", markersize=size, label=name)
    _plot_deals(axes, result, matches, [match["details"]["payoffs"] for match in matches])
    return figure


def deals(result: ConditionResult) -> list[Figure]:
    """The deals beside their frontier. Where frontiers differ, all are scaled to one, and a few are drawn apart."""
    by_frontier = defaultdict(list)
    for match in result.exhibits:
        if np.max(match["details"]["frontier"]) > 0:
            by_frontier[str(match["details"]["frontier"])].append(match)
    matches = [match for group in by_frontier.values() for match in group]
    if len(by_frontier) < 2:
        return [_on_frontier(result, matches, f"The first {len(matches)} outcomes")] if matches else []
    figure, axes = _square(f"{len(matches)} outcomes, over the most to share", "part")
    axes.plot([0, 1], [1, 0], color=MUTED, label="Nothing wasted")
    details = [match["details"] for match in matches]
    scaled = [np.divide(deal["payoffs"], np.sum(deal["frontier"], axis=1).max()) for deal in details]
    _plot_deals(axes, result, matches, [np.clip(point, -1, 2) for point in scaled])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(0.5))
        axis.set_major_formatter(PercentFormatter(1))
    shaped = [group for group in by_frontier.values() if len(group[0]["details"]["frontier"]) > 2][:_OWN_FRONTIERS]
    return [figure, *(_on_frontier(result, group, f"Deal {group[0]['deal']}") for group in shaped)]
