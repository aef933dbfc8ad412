"""The charts of a matrix game."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MultipleLocator

from arena.common.arrays import Array
from arena.common.geometry import convex_hull
from arena.reporting.drawing import (
    MUTED,
    PALETTE,
    SQUARE,
    first_of,
    in_percent,
    intervals,
    lines_with_bands,
    look,
    panel,
    stacked,
    whole_numbers,
)
from arena.reporting.layout import INK, ChartFigure
from arena.reporting.text import seat_name

if TYPE_CHECKING:
    from arena.families.matrix.result import MatrixResult

_EQUILIBRIA = 8  # The most that get a bar.


def _mark_play(chart: ChartFigure, equilibria: Array, names: Sequence[str], points: Array) -> None:
    """A star for each equilibrium, and a mark for each pairing, which is named unless they are too many."""
    plot = chart.plot.plot
    if len(equilibria):
        chart.explain("Nash equilibrium", *plot(*equilibria.T, "*", color=INK, markersize=17, markerfacecolor="none"))
    if len(names) > 2 * len(PALETTE):
        chart.explain("A pairing", *plot(*points.T, "o", color=PALETTE[0], alpha=0.5))
        return
    marks: dict[tuple[float, ...], Line2D] = {}  # Pairings at one point share a mark, so that none is hidden.
    for name, point in zip(names, map(tuple, points.round(9)), strict=True):
        if point not in marks:
            (marks[point],) = plot(*point, linestyle="none", alpha=0.85, **look(len(marks)))
        chart.explain(name, marks[point])


def strategy_space(result: "MatrixResult") -> Figure | None:
    """How often each of two seats plays its first of two moves."""
    if result.game.table.shape != (2, 2):
        return None
    across, up = (f"How often the {seat_name(seat).lower()} plays {result.actions[seat][0]}" for seat in (0, 1))
    chart, axes = panel("Play beside the equilibria of one round", across, up, height=SQUARE)
    plays = result.named_plays
    points = np.array([play["frequencies"] for _, play in plays]).reshape(-1, 2, 2)[:, :, 0]
    _mark_play(chart, np.array(result.equilibria)[:, :, 0], [name for name, _ in plays], points)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(0.25))
        in_percent(axis)
    axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    return chart


def payoff_space(result: "MatrixResult") -> Figure | None:
    plays = result.named_plays
    if result.game.seats != 2 or not plays:
        return None
    across, up = (f"{seat_name(seat)}'s points a round" for seat in (0, 1))
    chart, axes = panel("What the chosen moves pay, beside the equilibria", across, up, height=SQUARE)
    cells = result.game.table.floats.reshape(-1, 2)
    chart.explain("Possible payoffs", *axes.fill(*convex_hull(cells).T, color=MUTED, alpha=0.25))
    paid = np.reshape([np.outer(first, second).ravel() @ cells for first, second in result.equilibria], (-1, 2))
    points = np.array([np.ravel(play["joint"]) @ cells for _, play in plays])
    _mark_play(chart, paid, [name for name, _ in plays], points)
    axes.margins(0.07)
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
        title, unit = "How often each pair of moves is played", "Share of rounds (first seat's move/second seat's)"
        return stacked([name for name, _ in rows], cells, [shares for _, shares in rows], title, unit)
    moves = list(dict.fromkeys(itertools.chain(*actions)))
    if len(moves) > 2 * len(PALETTE):
        return None
    profiles = equilibria + [(name, [*map(np.array, play["frequencies"])]) for name, play in plays]
    rows = [
        (
            f"{name}: {seat_name(seat).lower()}",
            np.array([mix[labels.index(move)] if move in labels else 0 for move in moves]),
        )
        for name, mixes in profiles
        for seat, (labels, mix) in enumerate(zip(actions, mixes, strict=True))
    ]
    title = "How often each seat makes each move"
    return stacked([name for name, _ in rows], moves, [shares for _, shares in rows], title, "Share of rounds")


def nash_conv(result: "MatrixResult") -> Figure | None:
    rows = [(name, play["nash_conv"]) for name, play in result.named_plays]
    title, unit = "How far each pairing is from an equilibrium of one round", "NashConv, in points a round"
    return intervals(rows, title, unit, {"Equilibrium (0)": 0})[0]


def cooperation(result: "MatrixResult") -> Figure | None:
    names = [name for name in result.general.focus if len(result.by_round.get(name, ())) > 1]
    if not names:
        return None
    about = first_of(len(PALETTE), len(names), "players")
    chart, axes = panel("Cooperation by round", "Round", "Moves that cooperate", about)
    lines = {}
    for name in names[: len(PALETTE)]:
        middles = [sum(stretch["rounds"]) / 2 for stretch in result.by_round[name]]
        lines[result.general.names[name]] = middles, [stretch["cooperation"] for stretch in result.by_round[name]]
    lines_with_bands(chart, lines)
    axes.set_ylim(-0.04, 1.04)
    whole_numbers(axes.xaxis)
    in_percent(axes.yaxis)
    return chart
