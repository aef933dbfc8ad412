"""The charts of a matrix game."""

import itertools
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.common.geometry import convex_hull
from arena.reporting.drawing import (
    INK,
    MUTED,
    PALETTE,
    clipped,
    intervals,
    line_with_band,
    mark_pairings,
    panel,
    stacked,
)
from arena.reporting.text import seat_name

if TYPE_CHECKING:
    from arena.families.matrix.result import MatrixResult

_EQUILIBRIA = 8  # The most that get a bar.


def _square() -> tuple[Figure, Axes]:
    chart = Figure(figsize=(2.6, 2.6))
    return chart, chart.add_axes((0, 0, 1, 1))


def strategy_space(result: "MatrixResult") -> Figure | None:
    """How often each of two seats plays its first of two moves."""
    if result.game.table.shape != (2, 2):
        return None
    chart, axes = _square()
    plays = result.named_plays
    marks = axes.plot(*np.array(result.equilibria)[:, :, 0].T, "*", color=INK, markersize=17, markerfacecolor="none")
    points = np.array([play["frequencies"] for _, play in plays]).reshape(-1, 2, 2)[:, :, 0]
    played, names = mark_pairings(axes, [name for name, _ in plays], points)
    axes.legend(marks + played, map(clipped, ["Nash equilibrium", *names]), loc="upper left", bbox_to_anchor=(1.02, 1))
    for seat, (axis, moves) in enumerate(zip((axes.xaxis, axes.yaxis), result.actions, strict=True)):
        axis.set_label_text(clipped(f"{seat_name(seat)} plays {moves[0]}"))
        axis.set_ticks([0, 0.5, 1])
        axis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(-0.08, 1.08), ylim=(-0.08, 1.08))
    axes.set_title("Play and equilibria", y=1)
    axes.grid()
    return chart


def payoff_space(result: "MatrixResult") -> Figure | None:
    plays = result.named_plays
    if result.game.seats != 2 or not plays:
        return None
    chart, axes = _square()
    cells = result.game.table.floats.reshape(-1, 2)
    marks: list[Artist] = [*axes.fill(*convex_hull(cells).T, color=MUTED, alpha=0.25)]
    paid = np.reshape([np.outer(first, second).ravel() @ cells for first, second in result.equilibria], (-1, 2))
    marks += axes.plot(*paid.T, "*", color=INK, markersize=17, markerfacecolor="none")
    points = np.array([np.ravel(play["joint"]) @ cells for _, play in plays])
    played, names = mark_pairings(axes, [name for name, _ in plays], points)
    legend = map(clipped, ["Possible", "Nash equilibrium", *names])
    axes.legend([*marks, *played], legend, loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(xlabel="First seat", ylabel="Second seat")
    axes.margins(0.08)
    axes.set_title("Payoffs of the chosen moves, a round", y=1)
    return chart


def joint(result: "MatrixResult") -> Figure | None:
    """The shares of the four cells; or in a larger game, of each seat's moves."""
    actions, plays = result.actions, result.named_plays
    equilibria = [(f"Equilibrium {number}", mixes) for number, mixes in enumerate(result.equilibria[:_EQUILIBRIA], 1)]
    if not plays:
        return None
    if result.game.table.shape == (2, 2):
        rows = [(name, np.outer(mixes[0], mixes[1]).ravel()) for name, mixes in equilibria]
        rows += [(name, np.ravel(play["joint"])) for name, play in plays]
        cells = ["/".join(cell) for cell in itertools.product(*actions)]
        return stacked([name for name, _ in rows], cells, [shares for _, shares in rows], "Joint play")
    moves = list(dict.fromkeys(itertools.chain(*actions)))
    if len(moves) > 2 * len(PALETTE):
        return None
    profiles = equilibria + [(name, [*map(np.array, play["frequencies"])]) for name, play in plays]
    rows = [
        (f"{name}: seat {seat}", np.array([mix[labels.index(move)] if move in labels else 0 for move in moves]))
        for name, mixes in profiles
        for seat, (labels, mix) in enumerate(zip(actions, mixes, strict=True))
    ]
    return stacked([name for name, _ in rows], moves, [shares for _, shares in rows], "Moves")


def nash_conv(result: "MatrixResult") -> Figure | None:
    return intervals([(name, play["nash_conv"]) for name, play in result.named_plays], "One-round NashConv")[0]


def cooperation(result: "MatrixResult") -> Figure | None:
    names = [name for name in result.general.focus if len(result.by_round.get(name, ())) > 1]
    if not names:
        return None
    title = f"Cooperation by round (first {len(PALETTE)})" if len(names) > len(PALETTE) else "Cooperation by round"
    chart, axes = panel(title, "Round", "")
    lines, names = [], names[: len(PALETTE)]
    for index, stretches in enumerate(result.by_round[name] for name in names):
        middles = [sum(stretch["rounds"]) / 2 for stretch in stretches]
        lines.append(line_with_band(axes, middles, [stretch["cooperation"] for stretch in stretches], index))
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(lines, [clipped(result.general.names[name]) for name in names], loc="upper left", bbox_to_anchor=(1, 1))
    return chart
