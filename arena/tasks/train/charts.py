"""The charts of training."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from arena.reporting.drawing import PALETTE, intervals, mark_levels, panel, whole_numbers
from arena.reporting.text import METHODS, label
from arena.tasks.train.findings import MEASURE_TITLES, TrainingFindings

_LAST = ": last policy"
_FEW_ROUNDS = 30


def learning_curves(findings: TrainingFindings) -> Figure:
    """The distance from equilibrium by round, or the loss where no distance can be measured."""
    has_distance = findings["results"][0]["history"][0]["distance"] is not None
    name = MEASURE_TITLES[findings["measure"]] if has_distance else "Loss"
    title = "Distance from equilibrium during training" if has_distance else "Loss during training"
    rounds = [entry["round"] for entry in findings["results"][0]["history"]]
    is_long = len(rounds) > _FEW_ROUNDS
    across = "Round of training (log scale)" if is_long else "Round of training"
    figure, axes = panel(title, across, name, findings["model"] or "")
    methods: dict[tuple[float | None, ...], list[str]] = defaultdict(list)  # Methods that go alike share a line.
    suffixes: dict[tuple[float | None, ...], str] = {}
    for result in findings["results"]:
        history = result["history"]
        curves = {"": tuple(entry["distance"] if has_distance else entry["loss"] for entry in history)}
        if history[0]["of_mean"] is not None:
            curves = {": mean policy": tuple(entry["of_mean"] for entry in history), _LAST: curves[""]}
        for suffix, curve in curves.items():
            methods[curve].append(METHODS[result["method"]])
            suffixes.setdefault(curve, suffix)
    for index, (curve, suffix) in enumerate(suffixes.items()):
        style, colour = ":" if suffix == _LAST else "-", PALETTE[index % len(PALETTE)]
        (line,) = axes.plot(rounds, np.array(curve, float), style, color=colour, marker="" if is_long else ".")
        figure.explain(", ".join(methods[curve]) + suffix, line)
    whole_numbers(axes.xaxis)
    if is_long:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlim(left=0)
    if has_distance:
        mark_levels(figure, {"Equilibrium (0)": 0})
    return figure


def audits(findings: TrainingFindings) -> Figure | None:
    """NashConv before and after training, in each framing."""
    rows = []
    for pair in findings["audits"]:
        framing = label(pair["condition"]) or "as trained"
        rows += [(f"{framing}: before", pair["before"]["nash_conv"]), (f"{framing}: after", pair["after"]["nash_conv"])]
    title, unit = "Distance from equilibrium, before and after training", "NashConv, in points a match"
    return intervals(rows, title, unit, {"Equilibrium (0)": 0}, about=findings["model"] or "", interval="Bounds")[0]
