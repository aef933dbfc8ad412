"""Whether two games are one, up to names, order and a positive affine rescaling of each player's payoffs.

Games are compared in sequence form: each seat's situations and moves, and what each combination of last moves pays.
So it doesn't matter which of two moves that are hidden from each other is written first, whether they are a table or a
tree, whether chance draws in one step or in two, or whether a final lottery is replaced by its expected payoffs.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from arena.common.arrays import Array
from arena.solvers.extensive.tree import Tree

TOLERANCE = 1e-4  # For a probability, and for a payoff as a share of its player's range.

_Cells = dict[tuple[int, ...], Array]  # By each seat's last sequence: the chance, and then the payoffs from 0 to 1.


def isomorphic(first: Tree, second: Tree) -> bool:
    """Whether two trees are the same game. Both must have perfect recall."""
    for tree in (first, second):
        tree.require_recall("comparing games")
    cells = _cells(first), _cells(second)
    if first.seats != second.seats or len(cells[0]) != len(cells[1]):
        return False
    classes = _classes(value for of_tree in cells for cell in of_tree.values() for value in cell)
    graphs = _graph(first, cells[0], classes), _graph(second, cells[1], classes)
    return bool(nx.vf2pp_is_isomorphic(*graphs, node_label="colour"))


def _last_choices(tree: Tree) -> list[int]:
    """For each sequence, the last one up to it that had an alternative."""
    last = list(range(tree.size))
    for situation in tree.situations:
        if len(situation.moves) == 1:
            last[situation.first] = last[situation.parent]
    return last


def _cells(tree: Tree) -> _Cells:
    last = _last_choices(tree)
    sums = defaultdict[tuple[int, ...], Array](lambda: np.zeros(1 + tree.seats))
    for chance, sequences, payoffs in zip(tree.chances, tree.lasts, tree.payoffs, strict=True):
        if chance:
            sums[tuple(last[sequence] for sequence in sequences)] += chance * np.r_[1, payoffs]
    totals = np.array([*sums.values()])
    means = totals[:, 1:] / totals[:, :1]
    spread = np.ptp(means, axis=0)
    spread[spread <= 1e-12 * np.abs(means).max(axis=0)] = np.inf  # Rounding must not give the indifferent a preference.
    return dict(zip(sums, np.c_[totals[:, 0], (means - means.min(axis=0)) / spread], strict=True))


def _classes(values: Iterable[float]) -> dict[float, int]:
    """A number for each value, shared by near ones. Rounding would part those on either side of a boundary."""
    ordered = np.unique([*values])
    return dict(zip(ordered.tolist(), np.cumsum(np.diff(ordered, prepend=0) > TOLERANCE).tolist(), strict=True))


def _graph(tree: Tree, cells: _Cells, classes: Mapping[float, int]) -> Any:
    graph, last = nx.Graph(), _last_choices(tree)
    graph.add_nodes_from(range(tree.seats), kind="seat")
    for index, situation in enumerate(tree.situations):
        if len(situation.moves) > 1:
            moves = range(situation.sequences.start, situation.sequences.stop)
            graph.add_node(("situation", index), kind="situation")
            graph.add_nodes_from(moves, kind="move")
            graph.add_edges_from((("situation", index), sequence) for sequence in [last[situation.parent], *moves])
    for sequences, (chance, *payoffs) in cells.items():
        graph.add_node(("cell", sequences), kind=f"chance {classes[chance]}")
        for sequence, payoff in zip(sequences, payoffs, strict=True):
            graph.add_node(link := ("payoff", sequences, sequence), kind=f"payoff {classes[payoff]}")
            graph.add_edges_from([(link, ("cell", sequences)), (link, sequence)])
    # With each node coloured by its surroundings, the search hardly has to guess.
    colours = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="kind", iterations=8)
    nx.set_node_attributes(graph, {node: hashes[-1] for node, hashes in colours.items()}, "colour")
    return graph
