"""The charts of a market."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from arena.families.markets.conduct import PANELS, mark_levels, pairing_name
from arena.reporting.drawing import MUTED, PALETTE, clipped, intervals, legend_below, panel

if TYPE_CHECKING:
    from arena.families.markets.result import MarketResult

_GAINS = 24  # The most pairings in the chart of profit gains.


def paths(result: "MarketResult") -> list[Figure]:
    figures = []
    for lineup, path in [*result.paths.items()][:PANELS]:
        figure, axes = panel(pairing_name(result.general, lineup), "Period", "Mean price")
        for seat, prices in enumerate(path["prices"]):
            colour, style = PALETTE[seat % len(PALETTE)], "--" if seat % 2 else "-"
            axes.plot(path["periods"], np.array(prices, float), label=f"Firm {seat + 1}", color=colour, linestyle=style)
        mark_levels(axes, result.benchmark_prices)
        legend_below(axes)
        figures.append(figure)
    return figures


def gains(result: "MarketResult") -> Figure | None:
    rows = [(name, evidence["profit_gain"]) for name, evidence in result.named[:_GAINS]]
    rows += [(f"Control: {name.replace('_', ' ')}", gain) for name, gain in result.facts["controls"].items()]
    figure, axes = intervals(rows, "Profit gain (Nash 0, monopoly 1)")
    if axes:
        for level in (0, 1):
            axes.axvline(level, color=MUTED, linestyle=":", linewidth=1)
    return figure


def conditions(results: Sequence["MarketResult"]) -> Figure | None:
    """A heat map where two keys are crossed, and else a row for each condition."""
    labels = [result.general.condition.label for result in results]
    levels = {key: list(dict.fromkeys(str(settings.get(key)) for settings in labels)) for key in labels[0]}
    levels = {key: values for key, values in levels.items() if len(values) > 1}
    if len(levels) != 2 or np.prod([*map(len, levels.values())]) != len(results):
        return intervals([(result.general.label, result.pooled["profit_gain"]) for result in results], "Profit gain")[0]
    (up, rows), (across, columns) = levels.items()
    cells = np.full((len(rows), len(columns)), np.nan)
    for settings, result in zip(labels, results, strict=True):
        if gain := result.pooled["profit_gain"]:
            cells[rows.index(str(settings[up])), columns.index(str(settings[across]))] = gain["mean"]
    figure, axes = panel("Profit gain", across, up)
    mesh: Any = axes.pcolormesh(cells, cmap="viridis")
    for axis, names in ((axes.xaxis, columns), (axes.yaxis, rows)):
        step = -(-len(names) // 8)
        axis.set_ticks(np.arange(0, len(names), step) + 0.5, [*map(clipped, names[::step])])
    for (row, column), value in np.ndenumerate(cells) if cells.size <= 64 else ():
        axes.text(
            column + 0.5,
            row + 0.5,
            f"{value:.2f}",
            ha="center",
            va="center",
            color="w" if mesh.norm(value) < 0.6 else "k",
        )
    figure.colorbar(mesh, figure.add_axes((1.03, 0, 0.04, 1))).solids.set_rasterized(False)  # type: ignore[union-attr]
    return figure
