"""The charts of training."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from arena.reporting.drawing import PALETTE, intervals, legend_below, panel
from arena.reporting.text import METHODS, label
from arena.tasks.train.findings import MEASURE_TITLES, TrainingFindings


def learning_curves(findings: TrainingFindings) -> Figure:
    """The distance from equilibrium by round, or the loss where no distance can be measured."""
    has_distance = findings["results"][0]["history"][0]["distance"] is not None
    name = MEASURE_TITLES[findings["measure"]] if has_distance else "Loss"
    figure, axes = panel(f"{name} by round", "Round", "")
    rounds = [entry["round"] for entry in findings["results"][0]["history"]]
    methods: dict[tuple[float | None, ...], list[str]] = defaultdict(list)  # Methods that go alike share a line.
    suffixes: dict[tuple[float | None, ...], str] = {}
    for result in findings["results"]:
        history = result["history"]
        curves = {"": tuple(entry["distance"] if has_distance else entry["loss"] for entry in history)}
        if history[0]["of_mean"] is not None:
            curves = {": mean": tuple(entry["of_mean"] for entry in history), ": last": curves[""]}
        for suffix, curve in curves.items():
            methods[curve].append(METHODS[result["method"]])
            suffixes.setdefault(curve, suffix)
    marker = "." if len(rounds) < 20 else ""
    for index, (curve, suffix) in enumerate(suffixes.items()):
        style = ":" if suffix == ": last" else "-"
        name = ", ".join(methods[curve]) + suffix
        axes.plot(rounds, np.array(curve, float), style, color=PALETTE[index % len(PALETTE)], label=name, marker=marker)
    if not findings["model"]:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlim(left=0)
    axes.set_ylim(bottom=0 if has_distance else None)
    legend_below(axes)
    return figure


def audits(findings: TrainingFindings) -> Figure | None:
    """NashConv before and after training, in each framing."""
    rows = []
    for pair in findings["audits"]:
        rows.append((f"{label(pair['condition'])}: before", pair["before"]["nash_conv"]))
        rows.append((f"{label(pair['condition'])}: after", pair["after"]["nash_conv"]))
    figure, axes = intervals(rows, "NashConv")
    if axes:
        axes.set_xlim(left=0)
    return figure
