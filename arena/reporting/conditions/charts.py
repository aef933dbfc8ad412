"""The charts that any condition has."""

from collections.abc import Mapping
from typing import Final

import numpy as np
from matplotlib.figure import Figure

from arena.record.measures import Measure
from arena.reporting.conditions.results import ConditionResult, Curve, sharpest
from arena.reporting.drawing import (
    first_of,
    gist,
    heat_map,
    in_percent,
    intervals,
    lines_with_bands,
    panel,
    stacked,
    whole_numbers,
)
from arena.reporting.layout import ROWS

_COLUMNS = 18  # The most whose names fit side by side.
_FAULTS: Final = ("invalid", "cut_off", "refused", "too_long", "missing")


def _payoff_unit(result: ConditionResult) -> str:
    return "Points a match" if result.payoff_measure == "payoff" else "Points a round"


def payoffs(result: ConditionResult) -> Figure | None:
    measure = result.payoff_measure
    rows = [(result.names[name], sharpest(player.estimates, measure)) for name, player in result.players.items()]
    return intervals(rows, "What each player earns", _payoff_unit(result))[0]


def cross_table(result: ConditionResult) -> Figure | None:
    """Each player's payoff against each other, in a game for two."""
    players, names, measure = result.players, result.names, result.payoff_measure
    rows = result.compared[:ROWS]
    rivals = [name for name in players if any(name in players[row].against for row in rows)]
    columns = rivals[:_COLUMNS]
    estimates = [[sharpest(players[row].against.get(column, {}), measure) for column in columns] for row in rows]
    means = np.array([[estimate["mean"] if estimate else np.nan for estimate in row] for row in estimates])
    if result.condition.game["seats"] != 2 or np.isfinite(means).sum() < 3:
        return None
    about = f"{first_of(len(rows), len(result.compared), 'players')} {first_of(len(columns), len(rivals), 'opponents')}"
    title, unit = "What each player earns against each opponent", f"{_payoff_unit(result)}, of the row's player"
    figure, axes = heat_map([names[row] for row in rows], [names[name] for name in columns], means, title, unit, about)
    axes.set_xlabel("Opponent")
    return figure


def replies(result: ConditionResult) -> Figure | None:
    """What was wrong with the models' replies. None if all were usable."""
    calls = {result.names[name]: result.players[name].calls for name in result.models}
    failed = {fault: [totals[fault] / totals["made"] for totals in calls.values()] for fault in _FAULTS}
    parts = {fault.replace("_", " ").capitalize(): shares for fault, shares in failed.items() if any(shares)}
    if not parts:
        return None
    shares = np.column_stack([1 - np.sum([*parts.values()], axis=0), *parts.values()])
    return stacked(
        [*calls], ["Usable", *parts], shares, "How many of each model's replies were usable", "Share of calls"
    )


def ablation(result: ConditionResult) -> Figure | None:
    rows = [(f"{result.names[line['player']]} +{line['module']}", line["gain"]) for line in result.ablation]
    return intervals(rows, "What each module adds to a model", "Gain, in points a match", {"The plain model (0)": 0})[0]


def curves(title: str, measure: Measure, by_name: Mapping[str, Curve]) -> Figure:
    figure, axes = panel(title, measure.along, measure.title, gist(measure))
    lines_with_bands(figure, {name: (curve["steps"], curve["values"]) for name, curve in by_name.items()})
    whole_numbers(axes.xaxis)
    if measure.share:
        in_percent(axes.yaxis)
    return figure
