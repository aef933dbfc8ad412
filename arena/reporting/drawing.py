"""The colours and the plain kinds of chart that all charts share."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arena.common.arrays import Array
from arena.common.text import printable
from arena.reporting.text import shortened
from arena.stats.estimates import Estimate

# Okabe and Ito's palette, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
INK, GRID, MUTED = "#010101", "#dddddd", "#888888"  # The page replaces the first two.
MARKERS = "os^D"
ROWS = 30

Rows = Sequence[tuple[str, Estimate | None]]


def clipped(text: str) -> str:
    return shortened(" ".join(printable(text).split()), 56)


def _rows(labels: Sequence[str], title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(3.4, 0.24 * len(labels) + 0.2))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_yticks(range(len(labels)), map(clipped, labels))
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.grid(axis="x")
    axes.set_title(clipped(title), y=1)
    return figure, axes


def _titled(title: str, rows: int) -> str:
    return f"{title} (first {ROWS})" if rows > ROWS else title


def means_and_ends(estimates: Sequence[Estimate]) -> Array:
    """Three rows: the means, the lows and the highs."""
    return np.array([[estimate["mean"], estimate["low"], estimate["high"]] for estimate in estimates]).T


def intervals(
    rows: Rows, title: str, unit: str = "", marks: Mapping[str, float] | None = None
) -> tuple[Figure, Axes] | tuple[None, None]:
    """A dot with its interval for each row that has one. `unit` labels the axis; `marks` are named reference lines."""
    known = [(name, estimate) for name, estimate in rows if estimate]
    if not known:
        return None, None
    shown = known[:ROWS]
    figure, axes = _rows([name for name, _ in shown], _titled(title, len(known)))
    mean, low, high = means_and_ends([estimate for _, estimate in shown])
    axes.hlines(range(len(shown)), low, high, color=PALETTE[0])
    axes.plot(mean, range(len(shown)), "o", color=PALETTE[0], markersize=5)
    axes.set_xlabel(unit)
    for (name, place), dashes in zip((marks or {}).items(), itertools.cycle(("--", ":", "-."))):
        axes.axvline(place, color=MUTED, linestyle=dashes, linewidth=1, label=clipped(name))
    if marks:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure, axes


def stacked(labels: Sequence[str], parts: Sequence[str], shares: Any, title: str) -> Figure:
    figure, axes = _rows(labels[:ROWS], _titled(title, len(labels)))
    shares = np.array(shares)[:ROWS]
    bars = [
        axes.barh(range(len(shares)), column, 0.7, shares[:, :at].sum(axis=1), color=PALETTE[at % len(PALETTE)])
        for at, column in enumerate(shares.T)
    ]
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(bars, map(clipped, parts), loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
    return figure


def panel(title: str, across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(3.6, 2.2))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlabel=across, ylabel=up)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_title(clipped(title), y=1)
    return figure, axes


def mark_pairings(axes: Axes, names: Sequence[str], points: Any) -> tuple[list[Line2D], Sequence[str]]:
    """Each has a mark of its own, unless they are too many to tell apart. Returns the entries for a legend."""
    if len(names) > 2 * len(PALETTE):
        return axes.plot(*points.T, "o", color=PALETTE[0], alpha=0.5), ["A pairing"]
    return [
        axes.plot(*point, MARKERS[at % len(MARKERS)], color=PALETTE[at % len(PALETTE)], alpha=0.85)[0]
        for at, point in enumerate(points)
    ], names


def line_with_band(axes: Axes, places: Sequence[float], estimates: Sequence[Estimate], index: int) -> Line2D:
    """Means joined by a line in the colour of that `index`, with a pale band for their intervals."""
    mean, low, high = means_and_ends(estimates)
    colour, marker = PALETTE[index % len(PALETTE)], MARKERS[index % len(MARKERS)]
    axes.fill_between(places, low, high, color=colour, alpha=0.1, linewidth=0)
    return axes.plot(places, mean, marker=marker, markersize=3, color=colour)[0]


def legend_below(axes: Axes) -> None:
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=3, handlelength=1.5, columnspacing=1)
