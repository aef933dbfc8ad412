"""Subgame-perfect play in a game of perfect information (Kuhn, 1953)."""

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.trees.nodes import CHANCE, END
from arena.solvers.extensive.tree import Tree


def backward_induction(tree: Tree) -> Array:
    """A subgame-perfect pure policy. A seat that is indifferent takes the first of its best moves."""
    if not tree.has_perfect_information:
        raise InputError("backward induction needs perfect information, and this game hides some; leave the method out")
    policy, worth = np.zeros(tree.size), np.zeros((len(tree.nodes), tree.seats))
    policy[: tree.seats] = 1
    tolerance = 1e-12 * np.abs(tree.payoffs).max()
    for index, node in reversed(list(enumerate(tree.nodes))):
        below = worth[node.children.start : node.children.stop]
        if node.kind in (CHANCE, END):
            worth[index] = node.values if node.kind == END else np.array(node.values) @ below
        else:
            situation = tree.situations[node.kind]
            best = int(np.argmax(below[:, situation.seat] >= below[:, situation.seat].max() - tolerance))
            policy[situation.first + best], worth[index] = 1, below[best]
    return policy
