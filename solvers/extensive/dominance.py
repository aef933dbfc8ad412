"""Moves that no belief can justify."""

import itertools

import numpy as np

from arena.common.arrays import Array
from arena.games.trees.nodes import END
from arena.solvers.extensive.tree import Tree


def dominated(tree: Tree) -> Array:
    """For each sequence, whether another move of its situation never pays less and may pay more.

    That must hold in every history of the situation, however play goes on. Where another seat moves next without
    having seen the move, it is taken to do the same after both.
    """
    least, most = np.zeros((2, len(tree.nodes), tree.seats))
    for index, node in reversed(list(enumerate(tree.nodes))):
        below = slice(node.children.start, node.children.stop)
        if node.kind == END:
            least[index] = most[index] = node.values
        else:
            least[index], most[index] = least[below].min(0), most[below].max(0)

    def beats(seat: int, pairs: list[tuple[int, int]]) -> bool:
        gain = False
        while pairs:
            better, worse = pairs.pop()
            one, other = tree.nodes[better], tree.nodes[worse]
            if one.kind == other.kind != END and (one.moves, one.values) == (other.moves, other.values):
                pairs += zip(one.children, other.children, strict=True)
            elif least[better, seat] < most[worse, seat]:
                return False
            else:
                gain |= most[better, seat] > least[worse, seat]
        return gain

    flags = np.zeros(tree.size, bool)
    for situation in tree.situations:
        children = [tree.nodes[index].children for index in situation.nodes]
        for better, worse in itertools.permutations(range(len(situation.moves)), 2):
            if not flags[situation.first + worse]:
                outcomes = [(after[better], after[worse]) for after in children]
                flags[situation.first + worse] = beats(situation.seat, outcomes)
    return flags
