"""The charts of a market."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.families.markets.tables import CALVANO, pairings
from arena.reporting.drawing import INK, MUTED, PALETTE, clipped, intervals, legend_below, panel
from arena.reporting.tables import Json
from arena.reporting.text import label

_PANELS = 6  # The most pairings that get charts of their own.


def _benchmarks(axes: Axes, result: Json, key: str) -> None:
    for name, point in result["game"].get("benchmarks", {}).items():
        level = np.mean(point[key]) if key == "prices" else np.sum(point[key]) / len(point[key])
        axes.axhline(level, color=MUTED, linestyle=":", linewidth=1)
        axes.annotate(name.capitalize(), (1.01, level), xycoords=("axes fraction", "data"), va="center", color=MUTED)


def paths(result: Json) -> list[Figure]:
    figures = []
    for name, each in pairings(result)[:_PANELS]:
        figure, axes = panel(name, "Period", "Mean price")
        for seat, prices in enumerate(each["path"]["prices"]):
            style = {"color": PALETTE[seat % len(PALETTE)], "linestyle": "--" if seat % 2 else "-"}
            axes.plot(each["path"]["periods"], np.array(prices, float), label=f"Firm {seat + 1}", **style)  # type: ignore[arg-type]
        _benchmarks(axes, result, "prices")
        legend_below(axes)
        figures.append(figure)
    return figures


def gains(result: Json) -> Figure | None:
    rows = [
        (name, dict.fromkeys(gain, gain["mean"]) if gain and each["certain"] else gain)
        for name, each in pairings(result)[:24]
        for gain in [each["profit_gain"]]
    ]
    rows += [(f"Control: {name.replace('_', ' ')}", own["profit_gain"]) for name, own in result["controls"].items()]
    figure, axes = intervals(rows, "Profit gain (Nash 0, monopoly 1)")
    for level in (0, 1) if axes else ():
        axes.axvline(level, color=MUTED, linestyle=":", linewidth=1)  # type: ignore[union-attr]
    return figure


def impulses(result: Json) -> list[Figure]:
    figures, decides = [], result["game"]["decides"]
    for name, each in [pair for pair in pairings(result) if pair[1]["deviation"]][:_PANELS]:
        response = each["deviation"]["impulse_response"]
        figure, axes = panel(name, "Period; the deviation is in 1", f"Mean {decides}")
        periods = np.arange(len(response["rivals"]))
        for who, colour in zip(("deviator", "rivals"), PALETTE, strict=False):
            axes.plot(periods, response[who], color=colour, label=who.capitalize())
            if result["game"]["as_published"]:
                named = "Calvano et al." if who == "rivals" else None
                axes.plot(CALVANO["periods"], CALVANO[who], "o", color=colour, markerfacecolor="none", label=named)
        band = [
            np.add(response["twin_rivals"], [own[key] for own in response["rivals_change"]]) for key in ("low", "high")
        ]
        if not each["certain"]:
            axes.fill_between(periods, band[0], band[1], color=PALETTE[1], alpha=0.15, linewidth=0)
        axes.plot(periods, response["twin_rivals"], color=INK, linestyle="--", linewidth=1, label="Rivals, unforced")
        _benchmarks(axes, result, "prices" if decides == "price" else "quantities")
        legend_below(axes)
        figures.append(figure)
    return figures


def conditions(summary: Json) -> Figure | None:
    """A heat map where two keys are crossed, and else a row for each condition."""
    results = summary["results"]
    levels = {
        key: list(dict.fromkeys(str(each["condition"].get(key)) for each in results)) for key in results[0]["condition"]
    }
    levels = {key: own for key, own in levels.items() if len(own) > 1}
    if len(levels) != 2 or np.prod([*map(len, levels.values())]) != len(results):
        return intervals(
            [(label(each["condition"]), each["overall"]["profit_gain"]) for each in results], "Profit gain"
        )[0]
    (up, rows), (across, columns) = levels.items()
    cells = np.full((len(rows), len(columns)), np.nan)
    for each in results:
        place = rows.index(str(each["condition"][up])), columns.index(str(each["condition"][across]))
        cells[place] = (each["overall"]["profit_gain"] or {}).get("mean", np.nan)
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
