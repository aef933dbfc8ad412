"""The charts of the probes."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MultipleLocator

from arena.families.probes.scoreboard import SubjectScores
from arena.reporting.drawing import (
    INTERVAL,
    MUTED,
    PALETTE,
    SQUARE,
    first_of,
    in_percent,
    intervals,
    look,
    means_and_ends,
    panel,
)
from arena.reporting.layout import INK

if TYPE_CHECKING:
    from arena.families.probes.result import ProbeResult


def reliability(result: "ProbeResult") -> Figure | None:
    subjects = [(result.general.names[name], bins) for name, bins in result.reliability.items()]
    if not subjects:
        return None
    about = f"A larger mark stands for more bets. {first_of(len(PALETTE), len(subjects), 'subjects')}"
    figure, axes = panel("Do stated chances come true?", "Stated chance", "Share that came true", about, SQUARE)
    for index, (name, bins) in enumerate(subjects[: len(PALETTE)]):
        stated, counts = np.array([(bets["stated"], bets["count"]) for bets in bins]).T
        mean, low, high = means_and_ends([bets["happened"] for bets in bins])
        axes.vlines(stated, low, high, color=PALETTE[index], linewidth=1, alpha=0.6)
        axes.scatter(stated, mean, 12 + 120 * counts / counts.sum(), **look(index))
        figure.explain(name, *axes.plot(stated, mean, markersize=3.5, **look(index)))
    figure.explain(INTERVAL, Line2D([], [], color=MUTED, linestyle="none", marker="|", markersize=10))
    figure.explain("Perfect calibration", *axes.plot([0, 1], [0, 1], "--", color=INK, linewidth=0.9))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(0.25))
        in_percent(axis)
    return figure


def dimensions(subject: str, scores: SubjectScores, has_company: bool) -> Figure | None:
    rows = [(name.replace("_", " ").capitalize(), score) for name, score in scores["dimensions"].items()]
    about = f"Not comparable: {subject}" if has_company and not scores["comparable"] else subject
    title, unit = "Scores in the battery, by dimension", "Score from 0 to 100, model-labelled"
    return intervals([*rows, ("Index", scores["index"])], title, unit, about=about, limits=(0, 100))[0]
