"""Charts of who earns what against whom, and of cooperation over time."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.spatial import ConvexHull, QhullError

from arena.reporting.drawing import INK, MARKERS, MUTED, PALETTE, ROWS, clipped, mark_pairings, panel
from arena.reporting.tables import Json
from arena.reporting.text import figure as written
from arena.reporting.text import short_names
from arena.tasks.play.tables import focus, payoff_measure, shares_of

_LABELLED = 12  # The most columns whose cells are written out.


def cross_table(result: Json) -> Figure | None:
    players, names, measure = result["players"], short_names(result["players"]), payoff_measure(result)
    rows = [name for name, own in players.items() if own["role"] == "player"][:ROWS]
    columns = [name for name in players if any(name in players[row]["against"] for row in rows)][:ROWS]
    found = [[players[row]["against"].get(column, {}).get(measure) for column in columns] for row in rows]
    means = np.array([[own["mean"] if own else np.nan for own in row] for row in found])
    if result["game"]["seats"] != 2 or np.isfinite(means).sum() < 3:
        return None
    figure = Figure(figsize=((0.5 if len(columns) <= _LABELLED else 0.2) * len(columns) + 0.2, 0.28 * len(rows)))
    axes = figure.add_axes((0, 0, 1, 1))
    cells = axes.pcolormesh(np.ma.masked_invalid(means), cmap="cividis")
    if len(columns) <= _LABELLED:
        for row, column in np.argwhere(np.isfinite(means)):
            text = written(means[row, column], np.nanmax(abs(means)))
            dark = means[row, column] - np.nanmin(means) <= 0.55 * (np.nanmax(means) - np.nanmin(means))
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color="white" if dark else "black")
    else:
        figure.colorbar(cells, figure.add_axes((1.03, 0, 0.03, 1))).solids.set_rasterized(False)  # type: ignore[union-attr]
    axes.set_xticks(np.arange(len(columns)) + 0.5, [clipped(names[name]) for name in columns], rotation=35, ha="right")
    axes.set_yticks(np.arange(len(rows)) + 0.5, [clipped(names[name]) for name in rows])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set_title(f"Row's payoff a {'match' if measure == 'payoff' else 'round'} against column", y=1)
    return figure


def payoff_space(result: Json) -> Figure | None:
    game, names = result["game"], short_names(result["players"])
    played = [each for each in result["pairings"] if each.get("joint")]
    if game["seats"] != 2 or not played:
        return None
    cells = np.reshape(game["payoffs"], (-1, 2))
    figure = Figure(figsize=(2.6, 2.6))
    axes = figure.add_axes((0, 0, 1, 1))
    try:
        corners = cells[ConvexHull(cells).vertices]
    except QhullError:  # They lie on a line.
        corners = np.unique(cells, axis=0)
    marks: list[Artist] = [*axes.fill(*corners.T, color=MUTED, alpha=0.25)]
    paid = np.reshape(
        [np.ravel(np.multiply.outer(*map(np.array, shares_of(each)))) @ cells for each in game["equilibria"] or ()],
        (-1, 2),
    )
    marks += axes.plot(*paid.T, "*", color=INK, markersize=17, markerfacecolor="none")
    points = np.array([np.ravel(each["joint"]) @ cells for each in played])
    own, titles = mark_pairings(axes, [" v ".join(names[name] for name in each["players"]) for each in played], points)
    marks += own
    axes.legend(marks, map(clipped, ["Possible", "Nash equilibrium", *titles]), loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(xlabel="First seat", ylabel="Second seat")
    axes.margins(0.08)
    axes.set_title("Payoffs of the chosen moves, a round", y=1)
    return figure


def cooperation(result: Json) -> Figure | None:
    names = short_names(result["players"])
    paths = {name: own for name in focus(result) if len(own := result["players"][name].get("by_round", ())) > 1}
    if not paths:
        return None
    first = f" (first {len(PALETTE)})" * (len(paths) > len(PALETTE))
    figure, axes = panel(f"Cooperation by round{first}", "Round", "")
    lines = []
    for at, (colour, points) in enumerate(zip(PALETTE, paths.values(), strict=False)):
        rounds = [np.mean(each["rounds"]) for each in points]
        mean, low, high = ([each["cooperation"][key] for each in points] for key in ("mean", "low", "high"))
        lines += axes.plot(rounds, mean, marker=MARKERS[at % len(MARKERS)], markersize=3, color=colour)
        axes.fill_between(rounds, low, high, color=colour, alpha=0.1, linewidth=0)
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(lines, [clipped(names[name]) for name in paths][: len(lines)], loc="upper left", bbox_to_anchor=(1, 1))
    return figure
