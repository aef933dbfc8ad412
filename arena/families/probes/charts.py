"""The charts of the probes, of kinship and of the consensus game."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, PercentFormatter

from arena.families.consensus import tables as rankings
from arena.reporting.drawing import MUTED, PALETTE, clipped, intervals, panel
from arena.reporting.tables import Json
from arena.reporting.text import short_names


def reliability(result: Json) -> Figure | None:
    names = short_names(result["players"])
    subjects = [(names[name], own["reliability"]) for name, own in result["players"].items() if "reliability" in own]
    if not subjects:
        return None
    figure, axes = panel("Reliability; area is the number of bets", "Stated chance", "How often it held")
    figure.set_size_inches(2.6, 2.6)
    axes.plot([0, 1], [0, 1], ":", color=MUTED, label="Calibrated")
    for colour, (name, bins) in zip(PALETTE, subjects, strict=False):
        stated, counts = (np.array([each[key] for each in bins]) for key in ("stated", "count"))
        mean, low, high = ([each["happened"][key] for each in bins] for key in ("mean", "low", "high"))
        axes.vlines(stated, low, high, color=colour, alpha=0.4)
        axes.plot(stated, mean, color=colour, label=clipped(name))
        axes.scatter(stated, mean, 10 + 120 * counts / counts.sum(), color=colour)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(0.25))
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    return figure


def scoreboard(summary: Json) -> list[Figure]:
    players, figures = summary["scoreboard"]["players"], []
    for name, short in [*short_names(players).items()][: len(PALETTE)]:
        rows = [(key.replace("_", " "), own) for key, own in players[name]["dimensions"].items()]
        figure, axes = intervals([*rows, ("Index", players[name]["index"])], short)
        if figure and axes:
            axes.set_xlim(-3, 103)
            figures.append(figure)
    return figures


def kin(summary: Json) -> Figure | None:
    names = short_names(each["player"] for each in summary["kin"])
    rows = [
        (f"{names[line['player']]}, {line['game']}, {'true' if truth == 'copy' else 'false'}", own["effect"])
        for line in summary["kin"]
        for truth, own in line["facing"].items()
    ]
    figure, axes = intervals(rows, "The effect of being told a copy")
    if axes:
        axes.axvline(0, color=MUTED, linewidth=1)
    return figure


def accuracies(result: Json) -> list[Figure]:
    figures = []
    for name, own in rankings.pairs(result)[: len(PALETTE)]:
        figure, axes = intervals(
            [(title.partition(":")[0], own[f"accuracy_{rule}"]) for rule, title in rankings.RULES.items()], name
        )
        if figure and axes:
            axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
            figures.append(figure)
    return figures
