"""Who accused whom, and who voted against whom."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from arena.reporting.conditions.results import Exhibit
from arena.reporting.drawing import MUTED, ON_PALE, PALETTE, SQUARE
from arena.reporting.layout import ChartFigure, Inscription
from arena.reporting.text import percent

_EDGES = {"votes": (MUTED, 0.08, "Voted against"), "accusations": (PALETTE[5], 0.22, "Accused")}
_NODE = 30  # The width of a seat's mark, in points.


def accusations(match: Exhibit, names: Mapping[str, str]) -> Figure:
    """One match as a graph of its seats, with an arrow for accusations and one for votes."""
    details, influence = match["details"], match["measures"]["influence"]
    ending = "won" if match["measures"]["win_rate"][details["hidden"].index(True)] else "lost"
    about = f"Deal {match['deal']}: the hidden side (orange squares) {ending}. A thicker arrow stands for more times."
    figure = ChartFigure("Who accused whom, and who voted against whom", about, SQUARE)
    figure.has_axes, axes = False, figure.plot
    seats = sorted(range(len(influence)), key=lambda seat: details["names"][seat])
    angles = np.linspace(0, 2 * np.pi, len(seats), endpoint=False)
    places = {seat: (np.sin(angle), np.cos(angle)) for seat, angle in zip(seats, angles, strict=True)}
    for key, (colour, bend, name) in _EDGES.items():
        arrow: dict[str, Any] = {
            "arrowstyle": "-|>",
            "connectionstyle": f"arc3,rad={bend}",
            "color": colour,
            "mutation_scale": 9,
        }
        arrow |= dict.fromkeys(("shrinkA", "shrinkB"), 0.62 * _NODE)
        for source, target, times in details[key]:
            if source != target:
                width = min(3, 0.4 + 0.5 * times)
                axes.add_artist(FancyArrowPatch(places[source], places[target], linewidth=width, **arrow))
        if details[key]:
            figure.explain(name, Line2D([], [], color=colour, marker=">", markersize=4))
    for seat, place in places.items():
        marker, colour, size = ("s", PALETTE[1], 0.9 * _NODE) if details["hidden"][seat] else ("o", PALETTE[4], _NODE)
        sway = "" if influence[seat] is None else f", influence {percent(influence[seat])}"
        name = f"{details['names'][seat]}: {match['roles'][seat]}{sway}, {names[match['players'][seat]]}"
        figure.explain(name, *axes.plot(*place, marker, color=colour, markersize=size))
        figure.inscriptions.append(Inscription(details["names"][seat], *place, 1, ON_PALE))
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.17, 1.17))
    return figure
