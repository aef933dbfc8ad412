"""The charts of a screened market."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from arena.common.arrays import Array
from arena.families.screens.screen import MIN_PERIODS, MarketSeries, mean_of_known
from arena.families.screens.screening import ScreenedMarket
from arena.reporting.drawing import INK, MUTED, PALETTE, clipped, legend_below, line_with_band, panel

_POINTS = 1000  # The most in a line.
_MARKS = 200  # The most regimes that are drawn.
_FIRMS = 12


def _dated(series: MarketSeries, title: str, up: str, size: tuple[float, float]) -> tuple[Figure, Axes]:
    """A panel whose horizontal axis has the periods from 0, under the file's own names for them."""
    dates = series.history.dates
    is_numbered = series.is_numbered
    figure, axes = panel(title, "Period" if is_numbered else "Date", up)
    figure.set_size_inches(*size)
    ticks = MaxNLocator(max(2, round(size[0] * (1 if is_numbered else 0.7))), integer=True).tick_values(1, len(dates))
    axes.set_xticks(sorted({0, *(tick - 1 for tick in ticks if 1 <= tick <= len(dates))}))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: dates[int(tick)][: None if is_numbered else 10]))
    axes.set_xlim(-0.5, len(dates) - 0.5)
    return figure, axes


def _in_runs(values: Array, length: int) -> tuple[Array, Array]:
    """The middle of each run of so many periods, and the mean of the values that it has."""
    runs = np.pad(values.astype(float), (0, -len(values) % length), constant_values=np.nan).reshape(-1, length)
    middles, means = np.arange(len(runs)) * length + (length - 1) / 2, mean_of_known(runs)
    return np.minimum(middles, len(values) - 1)[np.isfinite(means)], means[np.isfinite(means)]


def prices(market: ScreenedMarket) -> Figure:
    series, length = market.series, math.ceil(market.series.periods / _POINTS)
    figure, axes = _dated(series, "Prices, with the mean of each regime", "Price", (8.4, 2.6))
    lines = dict(zip(series.history.firms, series.history.prices.T, strict=True))
    if len(lines) > len(PALETTE) - 1:
        lines = {f"Mean of {series.firms:,} firms": series.level}
    handles = {}
    for colour, (name, values) in zip(PALETTE, lines.items(), strict=False):
        (line,) = axes.plot(
            *_in_runs(values, length), color=colour, linewidth=1, marker="." if len(values) < MIN_PERIODS else ""
        )
        handles[line] = clipped(name)
    if series.cost is not None and series.cost.mean() <= 1.5 * series.level.mean():
        handles[axes.plot(*_in_runs(series.cost, length), color=MUTED, linewidth=1)[0]] = "Cost"
    if len(market.regimes) <= _MARKS:
        means, firsts, ends = np.array(
            [(regime["mean"], regime["from"] - 1.5, regime["to"] - 0.5) for regime in market.regimes]
        ).T
        places, heights = np.column_stack([firsts, ends, ends]), np.column_stack([means, means, means * np.nan])
        handles[axes.plot(places.ravel(), heights.ravel(), color=INK, linewidth=1.2, linestyle="--")[0]] = "Regime"
    marks = [axes.axvline(step["period"] - 1.5, color=MUTED, linestyle=":") for step in market.breaks]
    handles |= dict.fromkeys(marks[:1], "Break")
    axes.legend([*handles], [*handles.values()], loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=6)
    return figure


def movement(market: ScreenedMarket) -> list[Figure]:
    """How far and how often prices move over time, and the sizes of their changes."""
    series, changes = market.series, market.series.changes
    moves = changes[np.abs(changes) > 0]
    if series.seen < MIN_PERIODS or not moves.size:
        return []
    figures, length = [], max(5, math.ceil(series.periods / 40))
    for title, up, values in (
        ("Variance: how far prices move", "Mean change a period", np.abs(changes)),
        ("Rigidity: how often they move", "Prices that changed", np.sign(np.abs(changes))),
    ):
        figure, axes = _dated(series, title, up, (3.6, 1.8))
        middles, means = _in_runs(mean_of_known(values), length)
        axes.bar(middles + 1, means, 0.9 * length, color=PALETTE[0])
        figures.append(figure)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure, axes = panel("Cycles: the sizes of cuts and rises", "Change of price", "Changes")
    figure.set_size_inches(3.6, 1.8)
    axes.hist(moves, np.linspace(-1, 1, 41) * np.abs(moves).max(), color=PALETTE[0])
    axes.axvline(0, color=MUTED, linestyle=":")
    axes.xaxis.set_major_locator(MaxNLocator(5, symmetric=True))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return [*figures, figure]


def simultaneity(market: ScreenedMarket) -> Figure | None:
    if market.screens["simultaneity"].flagged is None:
        return None
    movers = (np.abs(market.series.changes) > 0).sum(axis=1)
    figure, axes = panel("Timing: how many firms move at once", "Firms that changed their price", "Periods")
    figure.set_size_inches(3.6, 1.8)
    axes.bar(*np.unique(movers[movers > 0], return_counts=True), 0.6, color=PALETTE[0])
    axes.set_xlim(0.5, market.series.firms + 0.5)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def leadership(market: ScreenedMarket) -> Figure | None:
    _, _, scores, critical = market.leadership
    if scores is None:
        return None
    shown = np.argsort(-scores, kind="stable")[:_FIRMS]
    figure, axes = panel(
        "Who leads: past the dots is beyond chance", "Follows (-) or leads (+), in standard errors", ""
    )
    figure.set_size_inches(3.4, max(1.8, 0.24 * len(shown)))
    axes.barh(range(len(shown)), scores[shown], 0.6, color=PALETTE[0])
    axes.set_yticks(range(len(shown)), [clipped(market.series.history.firms[firm]) for firm in shown])
    axes.invert_yaxis()
    axes.axvline(critical, color=MUTED, linestyle=":")
    axes.xaxis.set_major_locator(MaxNLocator(5))
    return figure


def pass_through(market: ScreenedMarket) -> Figure | None:
    _, periods, rises, falls = market.pass_through
    if not (periods and rises and falls):
        return None
    figure, axes = panel("Pass-through of cost", "Periods after the change of cost", "Passed on")
    for index, (name, estimates) in enumerate({"A rise": rises, "A fall": falls}.items()):
        line_with_band(axes, [period - 1 for period in periods], estimates, index).set_label(name)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_below(axes)
    return figure
