"""The charts of the probes."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, PercentFormatter

from arena.families.probes.scoreboard import SubjectScores
from arena.reporting.drawing import MUTED, PALETTE, clipped, intervals, means_and_ends, panel

if TYPE_CHECKING:
    from arena.families.probes.result import ProbeResult


def reliability(result: "ProbeResult") -> Figure | None:
    subjects = [(result.general.names[name], bins) for name, bins in result.reliability.items()]
    if not subjects:
        return None
    figure, axes = panel("Reliability; area is the number of bets", "Stated chance", "How often it held")
    figure.set_size_inches(2.6, 2.6)
    axes.plot([0, 1], [0, 1], ":", color=MUTED, label="Calibrated")
    for colour, (name, bins) in zip(PALETTE, subjects, strict=False):
        stated, counts = np.array([(bets["stated"], bets["count"]) for bets in bins]).T
        mean, low, high = means_and_ends([bets["happened"] for bets in bins])
        axes.vlines(stated, low, high, color=colour, alpha=0.4)
        axes.plot(stated, mean, color=colour, label=clipped(name))
        axes.scatter(stated, mean, 10 + 120 * counts / counts.sum(), color=colour)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(0.25))
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    return figure


def dimensions(subject: str, scores: SubjectScores, has_company: bool) -> Figure | None:
    rows = [(name.replace("_", " "), score) for name, score in scores["dimensions"].items()]
    title = f"Not comparable: {subject}" if has_company and not scores["comparable"] else subject
    figure, axes = intervals([*rows, ("Index", scores["index"])], title)
    if axes:
        axes.set_xlim(-3, 103)
    return figure
