"""The charts that any condition has."""

from collections.abc import Mapping
from typing import Final

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.record.measures import Measure
from arena.reporting.conditions.results import ConditionResult, Curve, sharpest
from arena.reporting.drawing import MUTED, ROWS, clipped, intervals, line_with_band, panel, stacked
from arena.reporting.text import figure as written

_LABELLED = 12  # The most columns whose cells are written out.
_FAULTS: Final = ("invalid", "cut_off", "refused", "too_long", "missing")


def payoffs(result: ConditionResult) -> Figure | None:
    measure = result.payoff_measure
    rows = [(result.names[name], sharpest(player.estimates, measure)) for name, player in result.players.items()]
    return intervals(rows, "Payoff a match" if measure == "payoff" else "Payoff a round")[0]


def cross_table(result: ConditionResult) -> Figure | None:
    """Each player's payoff against each other, in a game for two."""
    players, names, measure = result.players, result.names, result.payoff_measure
    rows = result.compared[:ROWS]
    columns = [name for name in players if any(name in players[row].against for row in rows)][:ROWS]
    estimates = [[sharpest(players[row].against.get(column, {}), measure) for column in columns] for row in rows]
    means = np.array([[estimate["mean"] if estimate else np.nan for estimate in row] for row in estimates])
    if result.condition.game["seats"] != 2 or np.isfinite(means).sum() < 3:
        return None
    figure = Figure(figsize=((0.5 if len(columns) <= _LABELLED else 0.2) * len(columns) + 0.2, 0.28 * len(rows)))
    axes = figure.add_axes((0, 0, 1, 1))
    cells = axes.pcolormesh(np.ma.masked_invalid(means), cmap="cividis")
    if len(columns) <= _LABELLED:
        for row, column in np.argwhere(np.isfinite(means)):
            text = written(means[row, column], np.nanmax(abs(means)))
            dark = means[row, column] - np.nanmin(means) <= 0.55 * (np.nanmax(means) - np.nanmin(means))
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color="white" if dark else "black")
    else:
        figure.colorbar(cells, figure.add_axes((1.03, 0, 0.03, 1))).solids.set_rasterized(False)  # type: ignore[union-attr]
    axes.set_xticks(np.arange(len(columns)) + 0.5, [clipped(names[name]) for name in columns], rotation=35, ha="right")
    axes.set_yticks(np.arange(len(rows)) + 0.5, [clipped(names[name]) for name in rows])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set_title(f"Row's payoff a {'match' if measure == 'payoff' else 'round'} against column", y=1)
    return figure


def replies(result: ConditionResult) -> Figure:
    calls = {result.names[name]: result.players[name].calls for name in result.models}
    failed = np.array([[totals[fault] / totals["made"] for fault in _FAULTS] for totals in calls.values()])
    parts = ["usable", *(fault.replace("_", " ") for fault in _FAULTS)]
    return stacked([*calls], parts, np.column_stack([1 - failed.sum(axis=1), failed]), "Replies")


def ablation(result: ConditionResult) -> Figure | None:
    rows = [(f"{result.names[line['player']]}+{line['module']}", line["gain"]) for line in result.ablation]
    chart, axes = intervals(rows, "Gain a match over the plain model")
    if axes:
        axes.axvline(0, color=MUTED, linewidth=1)
    return chart


def curves(title: str, measure: Measure, by_name: Mapping[str, Curve]) -> Figure:
    chart, axes = panel(title, measure.along, "")
    lines = [
        line_with_band(axes, curve["steps"], curve["values"], index) for index, curve in enumerate(by_name.values())
    ]
    if measure.share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(lines, map(clipped, by_name), loc="upper left", bbox_to_anchor=(1, 1))
    return chart
