"""Who accused whom, and who voted against whom."""

from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from arena.reporting.conditions.results import Exhibit
from arena.reporting.drawing import INK, MUTED, PALETTE, clipped
from arena.reporting.text import percent

_EDGES = {"votes": (MUTED, 0.08, "Voted against"), "accusations": (PALETTE[5], 0.22, "Accused")}


def accusations(match: Exhibit, names: Mapping[str, str]) -> Figure:
    """One match as a graph of its seats, with an arrow for accusations and one for votes."""
    details, influence = match["details"], match["measures"]["influence"]
    figure = Figure(figsize=(4.6, 3.6))
    axes = figure.add_axes((0, 0, 1, 1))
    import networkx as nx  # Slow to import, and every run loads each family's analysis.

    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(range(len(influence)), key=lambda seat: details["names"][seat]))
    places = nx.circular_layout(graph)
    sizes = [60 + 500 * (influence[seat] or 0) for seat in graph]
    colours = [PALETTE[details["hidden"][seat]] for seat in graph]
    nx.draw_networkx_nodes(graph, places, ax=axes, node_size=sizes, node_color=colours)
    for key, (colour, bend, _) in _EDGES.items():
        edges = [(source, target) for source, target, _ in details[key]]
        widths = [min(3, 0.3 + 0.5 * count) for _, _, count in details[key]]
        style = {"edge_color": colour, "connectionstyle": f"arc3,rad={bend}", "alpha": 0.8, "arrowsize": 8}
        nx.draw_networkx_edges(graph, places, edges, widths, ax=axes, node_size=sizes, **style)
    for seat, (x, y) in places.items():
        sway = "" if influence[seat] is None else f", {percent(influence[seat])}"
        label = f"{details['names'][seat]}, {match['roles'][seat]}{sway}\n{clipped(names[match['players'][seat]])[:24]}"
        alignment = "center" if abs(x) < 0.3 else "left" if x > 0 else "right"
        axes.annotate(label, (1.22 * x, 1.35 * y), ha=alignment, va="center", fontsize=8, color=INK)
    marks = [Line2D([], [], color=colour, label=label) for colour, _, label in _EDGES.values()]
    axes.legend(handles=marks, loc="upper center", bbox_to_anchor=(0.5, 0.02), ncols=2)
    ending = "won" if match["measures"]["win_rate"][details["hidden"].index(True)] else "lost"
    axes.set_title(f"Deal {match['deal']}: orange {ending}. Size and percent are influence", y=1)
    axes.set(xlim=(-2.1, 2.1), ylim=(-1.65, 1.65))
    axes.axis("off")
    return figure
