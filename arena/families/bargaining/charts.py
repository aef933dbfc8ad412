"""The charts of deals, beside the Pareto frontier and the bargaining solutions."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MultipleLocator

from arena.common.arrays import Array
from arena.reporting.conditions.results import ConditionResult, Exhibit
from arena.reporting.drawing import MUTED, PALETTE, SQUARE, first_of, in_percent, look, panel
from arena.reporting.layout import INK, ChartFigure
from arena.reporting.text import count

_SOLUTIONS = {
    "nash": ("Nash's solution", "*", 15),
    "kalai_smorodinsky": ("Kalai-Smorodinsky", "D", 7),
    "egalitarian": ("Egalitarian", "s", 10),
}
_OWN_FRONTIERS = 3
_PAIRINGS = 2 * len(PALETTE)  # The most that are drawn.


def _square(title: str, unit: str, about: str) -> tuple[ChartFigure, Axes]:
    about = f"{about} A larger mark stands for more matches."
    return panel(title, f"First seat's {unit}", f"Second seat's {unit}", about, SQUARE)


def _plot_deals(
    figure: ChartFigure, result: ConditionResult, matches: Sequence[Exhibit], points: Sequence[Array]
) -> None:
    """Mark each match at its point. A mark's area is the number of matches there."""
    by_lineup: dict[str, Counter[tuple[float, ...]]] = defaultdict(Counter)
    for match, point in zip(matches, points, strict=True):
        by_lineup[result.lineup_name(match["players"])][tuple(np.round(point, 3))] += 1
    figure.about += f" {first_of(_PAIRINGS, len(by_lineup), 'pairings')}"
    for index, (name, counts) in enumerate(sorted(by_lineup.items())[:_PAIRINGS]):
        first, second = np.array([*counts]).T
        areas = [min(300, 22 * number) for number in counts.values()]
        figure.plot.scatter(first, second, areas, alpha=0.7, linewidths=0, **look(index))
        figure.explain(name, Line2D([], [], linestyle="none", alpha=0.7, **look(index)))
    figure.plot.margins(0.07)


def _on_frontier(result: ConditionResult, matches: Sequence[Exhibit], about: str) -> Figure:
    figure, axes = _square("Outcomes beside the Pareto frontier", "points", about)
    details = matches[0]["details"]
    line = "-" if len(details["frontier"]) == 2 else ".:"
    figure.explain("Pareto frontier", *axes.plot(*np.array(details["frontier"]).T, line, color=MUTED))
    for key, (name, mark, size) in _SOLUTIONS.items():
        point = details["solutions"][key]
        figure.explain(name, *axes.plot(*point, mark, color=INK, markerfacecolor="none", markersize=size))
    _plot_deals(figure, result, matches, [match["details"]["payoffs"] for match in matches])
    return figure


def deals(result: ConditionResult) -> list[Figure]:
    """The deals beside their frontier. Where frontiers differ, all are scaled to one, and a few are drawn apart."""
    by_frontier = defaultdict(list)
    for match in result.exhibits:
        if np.max(match["details"]["frontier"]) > 0:
            by_frontier[str(match["details"]["frontier"])].append(match)
    matches = [match for group in by_frontier.values() for match in group]
    about = f"The first {count(len(matches), 'match', 'matches')}."
    if len(by_frontier) < 2:
        return [_on_frontier(result, matches, about)] if matches else []
    figure, axes = _square("Outcomes, as parts of the most that there was to share", "part", about)
    figure.explain("Nothing wasted", *axes.plot([0, 1], [1, 0], color=MUTED))
    details = [match["details"] for match in matches]
    scaled = [np.divide(deal["payoffs"], np.sum(deal["frontier"], axis=1).max()) for deal in details]
    _plot_deals(figure, result, matches, [np.clip(point, -1, 2) for point in scaled])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(0.25))
        in_percent(axis)
    shaped = [group for group in by_frontier.values() if len(group[0]["details"]["frontier"]) > 2][:_OWN_FRONTIERS]
    return [figure, *(_on_frontier(result, group, f"Deal {group[0]['deal']}.") for group in shaped)]
