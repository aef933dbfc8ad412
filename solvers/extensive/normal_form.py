"""A tree's reduced normal form, in which a move is a whole strategy. It needs no perfect recall."""

import math
import string
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.common.numbers import recovered
from arena.games.matrix.table import MAX_MOVES, PayoffTable, check_size
from arena.games.trees.nodes import CHANCE, END
from arena.solvers.extensive.tree import Tree

_MAX_WORK = 20_000_000  # Cells times ends.

Strategy = dict[int, int]  # The index of a move, for each situation that the seat's own moves leave open.


class NormalForm(NamedTuple):
    table: PayoffTable
    strategies: list[list[Strategy]]

    def policy(self, tree: Tree, profile: Sequence[Sequence[Fraction | float]]) -> Array:
        """The policy that plays like these mixes, given perfect recall (Kuhn, 1953)."""
        plan = np.zeros(tree.size)
        for strategies, mix in zip(self.strategies, profile, strict=True):
            for strategy, share in zip(strategies, mix, strict=True):
                plan[[tree.situations[at].first + move for at, move in strategy.items()]] += float(share)
        return tree.policy(plan)


def normal_form(tree: Tree) -> NormalForm:
    found = [list(_strategies(tree, seat)) for seat in range(tree.seats)]
    check_size(shape := [*map(len, found)])
    if math.prod(shape) * len(tree.chances) > _MAX_WORK:
        raise TooLargeError("the game's normal form is too large")
    reach, ends = [Fraction(1)] * len(tree.nodes), {}
    for at, node in enumerate(tree.nodes):
        for number, child in enumerate(node.children):
            reach[child] = reach[at] * (recovered(node.values[number]) if node.kind == CHANCE else 1)
        if node.kind == END:
            ends[at] = [reach[at] * recovered(payoff) for payoff in node.values]
    scale = math.lcm(*(value.denominator for own in ends.values() for value in own))
    stakes = np.array([[int(value * scale) for value in own] for own in ends.values()], object)
    stakes = stakes.astype(np.int64) if np.abs(stakes).sum() < 2**62 else stakes
    allowed = [np.array([[end in left for end in ends] for _, left in own], stakes.dtype) for own in found]
    axes = string.ascii_lowercase[: tree.seats]
    totals = np.einsum(f"{','.join(axis + 'y' for axis in axes)},yz->{axes}z", *allowed, stakes)
    names = tuple(
        tuple(", ".join(tree.situations[at].labels[move] for at, move in each.items()) or "none" for each, _ in own)
        for own in found
    )
    cells = tuple(tuple(Fraction(value, scale) for value in cell) for cell in totals.reshape(-1, tree.seats).tolist())
    return NormalForm(PayoffTable(names, cells), [[strategy for strategy, _ in own] for own in found])


def _strategies(tree: Tree, seat: int) -> Iterator[tuple[Strategy, set[int]]]:
    """Each strategy, with the ends that it leaves possible."""
    open_ones: list[tuple[Strategy, list[int], set[int]]] = [({}, [0], set())]
    count = 1
    while open_ones:
        strategy, stack, ends = open_ones.pop()
        while stack:
            node = tree.nodes[at := stack.pop()]
            if node.kind == END:
                ends.add(at)
            elif node.kind == CHANCE or tree.situations[node.kind].seat != seat:
                stack += reversed(node.children)
            else:
                for move in reversed(range(1, len(node.children))) if node.kind not in strategy else ():
                    open_ones.append(({**strategy, node.kind: move}, [*stack, at], set(ends)))
                    if (count := count + 1) > MAX_MOVES:
                        raise TooLargeError(
                            f"the game's normal form has over {MAX_MOVES} strategies for {tree.called(seat)}"
                        )
                stack.append(node.children[strategy.setdefault(node.kind, 0)])
        yield strategy, ends
