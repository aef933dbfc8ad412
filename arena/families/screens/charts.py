"""The charts of a screened market."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from arena.common.arrays import Array
from arena.families.screens.screen import MIN_PERIODS, MarketSeries, mean_of_known
from arena.families.screens.screening import ScreenedMarket
from arena.reporting.drawing import (
    MUTED,
    PALETTE,
    bars,
    first_of,
    in_percent,
    lines_with_bands,
    mark_levels,
    named_rows,
    panel,
    whole_numbers,
)
from arena.reporting.layout import INK, ChartFigure
from arena.reporting.text import shortened

_POINTS = 1000  # The most in a line.
_MARKS = 200  # The most regimes that are drawn.
_FIRMS = 12
_LOW = 110  # The height of a plot of bars, in points.


def _dated(series: MarketSeries, title: str, up: str, height: float, about: str = "") -> tuple[ChartFigure, Axes]:
    """A panel whose horizontal axis has the periods from 0, under the file's own names for them."""
    dates, is_numbered = series.history.dates, series.is_numbered
    figure, axes = panel(title, "Period" if is_numbered else "Date", up, about, height)
    ticks = MaxNLocator(6 if is_numbered else 4, steps=[1, 2, 3, 5, 10], integer=True).tick_values(1, len(dates))
    axes.xaxis.set_major_locator(FixedLocator(sorted({0, *(tick - 1 for tick in ticks if 1 <= tick <= len(dates))})))
    axes.xaxis.set_major_formatter(lambda tick, _: dates[int(tick)][: None if is_numbered else 10])
    axes.set_xlim(-0.5, len(dates) - 0.5)
    return figure, axes


def _in_runs(values: Array, length: int) -> tuple[Array, Array]:
    """The middle of each run of so many periods, and the mean of the values that it has."""
    runs = np.pad(values.astype(float), (0, -len(values) % length), constant_values=np.nan).reshape(-1, length)
    middles, means = np.arange(len(runs)) * length + (length - 1) / 2, mean_of_known(runs)
    return np.minimum(middles, len(values) - 1)[np.isfinite(means)], means[np.isfinite(means)]


def prices(market: ScreenedMarket, about: str = "") -> Figure:
    series, length = market.series, math.ceil(market.series.periods / _POINTS)
    where = f" in {shortened(series.history.market, 40)}" if series.history.market else ""
    figure, axes = _dated(series, f"Prices{where}, with the mean of each regime", "Price", 180, about)
    lines = dict(zip(series.history.firms, series.history.prices.T, strict=True))
    if len(lines) > len(PALETTE) - 1:
        lines = {f"Mean of {series.firms:,} firms": series.level}
    for colour, (name, values) in zip(PALETTE, lines.items(), strict=False):
        (line,) = axes.plot(
            *_in_runs(values, length), color=colour, linewidth=1, marker="." if len(values) < MIN_PERIODS else ""
        )
        figure.explain(name, line)
    if series.cost is not None and series.cost.mean() <= 1.5 * series.level.mean():
        figure.explain("Cost", *axes.plot(*_in_runs(series.cost, length), color=MUTED, linewidth=1))
    if len(market.regimes) <= _MARKS:
        means, firsts, ends = np.array(
            [(regime["mean"], regime["from"] - 1.5, regime["to"] - 0.5) for regime in market.regimes]
        ).T
        places, heights = np.column_stack([firsts, ends, ends]), np.column_stack([means, means, means * np.nan])
        figure.explain("Mean of a regime", *axes.plot(places.ravel(), heights.ravel(), "--", color=INK, linewidth=1.2))
    if breaks := [axes.axvline(step["period"] - 1.5, color=MUTED, linestyle=":") for step in market.breaks]:
        figure.explain("Break", breaks[0])
    return figure


def movement(market: ScreenedMarket) -> list[Figure]:
    """How far and how often prices move over time, and the sizes of their changes."""
    series, changes = market.series, market.series.changes
    moves = changes[np.abs(changes) > 0]
    if series.seen < MIN_PERIODS or not moves.size:
        return []
    figures: list[Figure] = []
    length = max(5, math.ceil(series.periods / 40))
    for title, up, values in (
        ("Variance: how far prices move", "Size of a period's change in price", np.abs(changes)),
        ("Rigidity: how often prices move", "Share of prices that changed", np.sign(np.abs(changes))),
    ):
        figure, axes = _dated(series, title, up, _LOW)
        middles, means = _in_runs(mean_of_known(values), length)
        figure.explain(f"Mean of {length} periods", _columns(axes, middles + 1, means, 0.9 * length))
        figures.append(figure)
    in_percent(axes.yaxis)
    figure, axes = panel("Cycles: the sizes of cuts and rises", "Change in price", "Number of changes", height=_LOW)
    counts, edges = np.histogram(moves, np.linspace(-1, 1, 41) * np.abs(moves).max())
    middles, width = (edges[:-1] + edges[1:]) / 2, 0.9 * (edges[1] - edges[0])
    figure.explain("Cuts", _columns(axes, middles[:20], counts[:20], width, PALETTE[1]))
    figure.explain("Rises", _columns(axes, middles[20:], counts[20:], width))
    whole_numbers(axes.yaxis)
    return [*figures, figure]


def _columns(axes: Axes, places: Array, heights: Array, width: float, colour: str = PALETTE[0]) -> PolyCollection:
    """Upright bars. As one collection they are many times quicker to draw than those of `Axes.bar`."""
    corners = np.array([(-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)])
    boxes = [corners * (width, height) + (place, 0) for place, height in zip(places, heights, strict=True)]
    drawn = PolyCollection(boxes, facecolors=colour, linewidths=0)
    drawn.sticky_edges.y.append(0)
    axes.add_collection(drawn)
    axes.autoscale_view()
    return drawn


def simultaneity(market: ScreenedMarket) -> Figure | None:
    if market.screens["simultaneity"].flagged is None:
        return None
    movers = (np.abs(market.series.changes) > 0).sum(axis=1)
    title = "Timing: how many firms move at once"
    figure, axes = panel(title, "Firms that changed their price", "Number of periods", height=_LOW)
    figure.explain(
        "Periods with so many changes", _columns(axes, *np.unique(movers[movers > 0], return_counts=True), 0.6)
    )
    axes.set_xlim(0.5, market.series.firms + 0.5)
    whole_numbers(axes.xaxis)
    whole_numbers(axes.yaxis)
    return figure


def leadership(market: ScreenedMarket) -> Figure | None:
    _, _, scores, critical = market.leadership
    if scores is None:
        return None
    shown = np.argsort(-scores, kind="stable")[:_FIRMS]
    names = [market.series.history.firms[firm] for firm in shown]
    title, unit = "Leadership: whose changes come first", "Follows (−) or leads (+), in standard errors"
    figure, axes = named_rows(names, title, unit, first_of(_FIRMS, len(scores), "firms"))
    figure.explain(
        "A firm's lead", bars(axes, [(row, 0, score) for row, score in enumerate(scores[shown])], PALETTE[0])
    )
    mark_levels(figure, {"A greater lead is beyond chance": critical}, is_upright=True)
    return figure


def pass_through(market: ScreenedMarket) -> Figure | None:
    _, periods, rises, falls = market.pass_through
    if not (periods and rises and falls):
        return None
    figure, axes = panel("Pass-through: how prices follow cost", "Periods after the change in cost", "Share passed on")
    lags = [period - 1 for period in periods]
    lines_with_bands(figure, {"A rise in cost": (lags, rises), "A fall in cost": (lags, falls)})
    mark_levels(figure, {"Passed on in full": 1})
    whole_numbers(axes.xaxis)
    in_percent(axes.yaxis)
    return figure
