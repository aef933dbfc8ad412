"""The charts of a market."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from arena.families.markets.conduct import PANELS, mark_benchmarks, pairing_name, rounded
from arena.reporting.drawing import PALETTE, first_of, heat_map, intervals, panel, whole_numbers

if TYPE_CHECKING:
    from arena.families.markets.result import MarketResult

_GAINS = 24  # The most pairings in the chart of profit gains.
_UNIT = "Profit gain, from Nash (0) to monopoly (1)"
_MARKS = {"Nash profit": 0, "Monopoly profit": 1}


def paths(result: "MarketResult") -> list[Figure]:
    figures: list[Figure] = []
    for lineup, path in [*result.paths.items()][:PANELS]:
        figure, axes = panel("Prices over time", "Period", "Mean price", pairing_name(result.general, lineup))
        prices = np.array(path["prices"], float)
        if len(prices) > len(PALETTE):
            lines = axes.plot(path["periods"], prices.T, color=PALETTE[0], linewidth=0.8, alpha=0.6)
            figure.explain(f"One of {len(prices)} firms", lines[0])
        else:
            for seat, (colour, own) in enumerate(zip(PALETTE, prices, strict=False)):
                (line,) = axes.plot(path["periods"], own, "--" if seat % 2 else "-", color=colour)
                figure.explain(f"Firm {seat + 1}: {result.general.names[lineup.players[seat]]}", line)
        mark_benchmarks(figure, result.benchmark_prices, "price")
        whole_numbers(axes.xaxis)
        figures.append(figure)
    return figures


def gains(result: "MarketResult") -> Figure | None:
    rows = [(name, rounded(evidence["profit_gain"])) for name, evidence in result.named[:_GAINS]]
    rows += [(f"Control: {name.replace('_', ' ')}", rounded(gain)) for name, gain in result.facts["controls"].items()]
    about = first_of(_GAINS, len(result.named), "pairings")
    return intervals(rows, "How far profits are above the Nash level", _UNIT, _MARKS, about=about)[0]


def conditions(results: Sequence["MarketResult"]) -> Figure | None:
    """A heat map where two keys are crossed, and else a row for each condition."""
    labels = [result.general.condition.label for result in results]
    levels = {key: list(dict.fromkeys(str(settings.get(key)) for settings in labels)) for key in labels[0]}
    levels = {key: values for key, values in levels.items() if len(values) > 1}
    if len(levels) != 2 or np.prod([*map(len, levels.values())]) != len(results):
        by_condition = [(result.general.label, result.pooled["profit_gain"]) for result in results]
        return intervals(by_condition, "Profit gain in each condition", _UNIT, _MARKS)[0]
    (up, rows), (across, columns) = levels.items()
    cells = np.full((len(rows), len(columns)), np.nan)
    for settings, result in zip(labels, results, strict=True):
        if gain := result.pooled["profit_gain"]:
            cells[rows.index(str(settings[up])), columns.index(str(settings[across]))] = gain["mean"]
    if np.isnan(cells).all():
        return None
    figure, axes = heat_map(rows, columns, cells, "Profit gain in each condition", _UNIT)
    axes.set(xlabel=across, ylabel=up)
    return figure
