"""The charts of training."""

import numpy as np
from matplotlib.figure import Figure

from arena.reporting.drawing import PALETTE, intervals, legend_below, panel
from arena.reporting.tables import Json
from arena.reporting.text import MEASURES, METHODS, label


def learning(found: Json) -> Figure:
    measured = found["results"][0]["history"][0]["distance"] is not None
    name = MEASURES[found["measure"]] if measured else "loss"
    figure, axes = panel(f"{name[0].upper()}{name[1:]} by round", "Round", "")
    lines: dict[bytes, tuple[list[str], Json, str]] = {}  # Methods that go alike share a line.
    for own in found["results"]:
        for key in (
            each for each in (("of_mean", "distance") if measured else ("loss",)) if own["history"][0][each] is not None
        ):
            course = np.array([each[key] for each in own["history"]]).tobytes()
            lines.setdefault(course, ([], own, key))[0].append(METHODS[own["method"]])
    for at, (names, own, key) in enumerate(lines.values()):
        last = key == "distance" and own["history"][0]["of_mean"] is not None
        rounds, values = ([each[name] for each in own["history"]] for name in ("round", key))
        shown = ", ".join(names) + (": last" if last else ": mean" * (key == "of_mean"))
        axes.plot(
            rounds,
            values,
            ":" if last else "-",
            color=PALETTE[at % len(PALETTE)],
            label=shown,
            marker="." * (len(rounds) < 20),
        )
    if not found["model"]:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlim(left=0)
    axes.set_ylim(bottom=0 if measured else None)
    legend_below(axes)
    return figure


def audits(found: Json) -> Figure | None:
    rows = [
        (f"{label(each['condition'])}: {when}", each[when]["nash_conv"])
        for each in found["audits"]
        for when in ("before", "after")
    ]
    figure, axes = intervals(rows, "NashConv")
    if axes:
        axes.set_xlim(left=0)
    return figure
