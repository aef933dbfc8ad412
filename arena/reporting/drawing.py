"""The colours and the plain kinds of chart that all charts share."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, MultipleLocator
from numpy.typing import ArrayLike

from arena.common.arrays import Array
from arena.record.measures import Measure
from arena.reporting.layout import INK, ROWS, ChartFigure, Inscription
from arena.reporting.text import figure as written
from arena.reporting.text import percent
from arena.stats.estimates import Estimate, is_certain

# Okabe and Ito's palette, which colour-blind readers can tell apart, with grey for its yellow, which white hides.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999")
MUTED = "#888888"
ON_PALE = "#111111"  # For a text on a pale colour, which stays pale on a dark page.
MARKERS = "os^D"
INTERVAL = "95% interval"
SQUARE = 210  # The height of a plot whose two axes are alike, in points.
_DASHES = ("--", ":", "-.")
_PALE = 0.22  # The opacity of a band.
_MARKED = 40  # The most points of a line that each get a marker.

Rows = Sequence[tuple[str, Estimate | None]]


def first_of(shown: int, total: int, things: str) -> str:
    """A sentence that says what a chart leaves out. It is empty if the chart has all."""
    return f"The first {shown:,} of {total:,} {things}." if shown < total else ""


def gist(measure: Measure) -> str:
    """The first sentence of a measure's meaning, to go under a chart's title."""
    sentence, stop, _ = measure.meaning.partition(". ")
    return sentence + stop


def means_and_ends(estimates: Sequence[Estimate]) -> Array:
    """Three rows: the means, the lows and the highs."""
    return np.array([[estimate["mean"], estimate["low"], estimate["high"]] for estimate in estimates]).T


def in_percent(axis: Axis) -> None:
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0.0:,g}%".replace("-", "−"))


def whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def panel(title: str, across: str, up: str, about: str = "", height: float = 150) -> tuple[ChartFigure, Axes]:
    """An empty plot with labelled axes. `about` goes under the title, and says whom or what the chart is about."""
    figure = ChartFigure(title, about, height)
    figure.plot.set(xlabel=across, ylabel=up)
    return figure, figure.plot


def named_rows(labels: Sequence[str], title: str, unit: str, about: str = "") -> tuple[ChartFigure, Axes]:
    """An empty plot with a row at each of the heights 0, 1, 2 and so on, from the top down."""
    figure, axes = panel(title, unit, "", about)
    figure.rows = labels[:ROWS]
    if len(labels) > ROWS:
        figure.about = f"{about}{'. ' if about else ''}{first_of(ROWS, len(labels), 'rows')}"
    axes.set_ylim(len(figure.rows) - 0.5, -0.5)
    return figure, axes


def intervals(
    rows: Rows,
    title: str,
    unit: str = "",
    marks: Mapping[str, float] | None = None,
    *,
    about: str = "",
    is_share: bool = False,
    limits: tuple[float, float] | None = None,
    interval: str = INTERVAL,
) -> tuple[ChartFigure, Axes] | tuple[None, None]:
    """A dot with its interval for each row that has one.

    `unit` labels the axis, as the title does by default. `marks` are named reference lines. `limits` are the ends of
    a scale that is to be shown whole, and `interval` is the legend's name for the intervals.
    """
    known = [(name, estimate) for name, estimate in rows if estimate]
    if not known:
        return None, None
    figure, axes = named_rows([name for name, _ in known], title, unit or title, about)
    estimates = [estimate for _, estimate in known[:ROWS]]
    mean, low, high = means_and_ends(estimates)
    heights, is_exact = np.arange(len(estimates)), all(map(is_certain, estimates))
    (dots,) = axes.plot(mean, heights, "o", color=PALETTE[0], markersize=5.5, zorder=3)
    figure.explain("Exact value" if is_exact else "Estimate", dots)
    if not is_exact:
        ends = np.column_stack([low, high, np.full(len(low), np.nan)]).ravel()
        figure.explain(interval, *axes.plot(ends, heights.repeat(3), color=PALETTE[0], solid_capstyle="butt"))
    mark_levels(figure, marks or {}, is_upright=True)
    if limits:
        axes.update_datalim([(limit, 0) for limit in limits if np.isfinite(limit)])
    if is_share:
        in_percent(axes.xaxis)
    return figure, axes


def mark_rows(figure: ChartFigure, marks: Mapping[str, Sequence[float | None]]) -> None:
    """Mark on each row of `intervals` the figures that it is compared with, by their source."""
    for (source, places), (marker, colour) in zip(marks.items(), (("x", INK), ("D", PALETTE[1])), strict=False):
        values = np.array(places[:ROWS], float)
        if np.isfinite(values).any():
            style: dict[str, Any] = {"color": colour, "markersize": 7, "markerfacecolor": "none", "zorder": 4}
            figure.explain(source, *figure.plot.plot(values, range(len(values)), marker, **style))


def mark_levels(figure: ChartFigure, levels: Mapping[str, float], is_upright: bool = False) -> None:
    """Draw named reference lines across the plot."""
    rule = figure.plot.axvline if is_upright else figure.plot.axhline
    for (name, level), dashes in zip(levels.items(), itertools.cycle(_DASHES)):
        figure.explain(name, rule(level, color=INK, linestyle=dashes, linewidth=0.9, zorder=1.5))
    figure.plot.autoscale_view()  # A line within the present limits doesn't ask for new ones.


def stacked(
    labels: Sequence[str], parts: Sequence[str], shares: Any, title: str, unit: str = "Share", about: str = ""
) -> ChartFigure:
    """A bar for each label, divided among the parts. Parts past the palette's end get paler colours."""
    figure, axes = named_rows(labels, title, unit, about)
    shares = np.array(shares, float)[:ROWS]
    starts = shares.cumsum(axis=1) - shares
    for index, part in enumerate(parts):
        colour = np.array(to_rgb(PALETTE[index % len(PALETTE)]))
        colour = colour if index < len(PALETTE) else 0.65 + 0.35 * colour
        pieces = [(row, starts[row, index], share) for row, share in enumerate(shares[:, index]) if share > 0]
        figure.explain(part, bars(axes, pieces, colour))
        figure.inscriptions += [
            Inscription(percent(share), start + share / 2, row, share, _legible_on(colour))
            for row, start, share in pieces
        ]
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_locator(MultipleLocator(0.25))
    in_percent(axes.xaxis)
    return figure


def bars(axes: Axes, pieces: Sequence[tuple[int, float, float]], colour: Any) -> PolyCollection:
    """Level bars in one colour, each given by its row, its start and its length."""
    corners = np.array([(0, -0.38), (1, -0.38), (1, 0.38), (0, 0.38)])
    boxes = [corners * (length, 1) + (start, row) for row, start, length in pieces]
    axes.add_collection(drawn := PolyCollection(boxes, facecolors=[colour], linewidths=0))
    return drawn


def heat_map(
    rows: Sequence[str], columns: Sequence[str], values: Array, title: str, unit: str, about: str = ""
) -> tuple[ChartFigure, Axes]:
    """A coloured cell for each value that isn't NaN, with the value in it if there is room. `unit` names the scale."""
    figure, axes = panel(title, "", "", about)
    least, most = np.nanmin(values), np.nanmax(values)
    if np.isclose(least, most, atol=1e-12):
        least, most = least - (abs(least) or 1), most + (abs(most) or 1)
    edges = (np.arange(len(names) + 1) - 0.5 for names in (columns, rows))
    cells = axes.pcolormesh(*edges, np.ma.masked_invalid(values), cmap="cividis", vmin=least, vmax=most)
    figure.rows, figure.columns, figure.colour_bar = rows, columns, (unit, cells)
    if len(rows) <= ROWS:
        colours, scale = cells.to_rgba(values), np.nanmax(abs(values))
        figure.inscriptions = [
            Inscription(written(values[row, column], scale), column, row, 1, _legible_on(colours[row, column]))
            for row, column in np.argwhere(np.isfinite(values))
        ]
    axes.invert_yaxis()
    return figure, axes


def _legible_on(colour: Any) -> str:
    """White or near black, whichever has the more contrast with that colour."""
    luminance = np.dot(np.power(colour[:3], 2.2), (0.2126, 0.7152, 0.0722))
    return "#ffffff" if luminance < 0.18 else ON_PALE


def look(index: int) -> dict[str, Any]:
    """The colour and the marker of a series. They repeat only after 28."""
    return {"color": PALETTE[index % len(PALETTE)], "marker": MARKERS[index % len(MARKERS)]}


def band(axes: Axes, places: ArrayLike, low: Array, high: Array, colour: str) -> PolyCollection:
    """A pale area between two lines."""
    return axes.fill_between(places, low, high, color=colour, alpha=_PALE, linewidth=0)


def lines_with_bands(figure: ChartFigure, lines: Mapping[str, tuple[Sequence[float], Sequence[Estimate]]]) -> None:
    """For each name, its means at some places joined by a line, with a pale band for their intervals."""
    has_bands = False
    for index, (name, (places, estimates)) in enumerate(lines.items()):
        mean, low, high = means_and_ends(estimates)
        every = -(-len(places) // _MARKED)
        figure.explain(name, *figure.plot.plot(places, mean, markersize=3.5, markevery=every, **look(index)))
        if not all(map(is_certain, estimates)):
            band(figure.plot, places, low, high, look(index)["color"])
            has_bands = True
    if has_bands:
        figure.explain(INTERVAL, Patch(facecolor=PALETTE[0] if len(lines) == 1 else MUTED, alpha=_PALE))
