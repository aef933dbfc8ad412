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
    """A tree's table of payoffs, and by seat the strategy that each move of the table stands for."""

    table: PayoffTable
    strategies: list[list[Strategy]]

    def policy(self, tree: Tree, profile: Sequence[Sequence[Fraction | float]]) -> Array:
        """The policy that plays like these mixes, given perfect recall (Kuhn, 1953)."""
        plan = np.zeros(tree.size)
        for strategies, mix in zip(self.strategies, profile, strict=True):
            for strategy, share in zip(strategies, mix, strict=True):
                plan[[tree.situations[situation].first + move for situation, move in strategy.items()]] += float(share)
        return tree.policy(plan)


def normal_form(tree: Tree) -> NormalForm:
    """The reduced normal form, with exact payoffs. Raises TooLargeError past the limits of a table."""
    by_seat = [list(_strategies(tree, seat)) for seat in range(tree.seats)]
    check_size(shape := [*map(len, by_seat)])
    if math.prod(shape) * len(tree.chances) > _MAX_WORK:
        raise TooLargeError("the game's normal form is too large")
    reach = [Fraction(1)] * len(tree.nodes)
    ends = {}
    for index, node in enumerate(tree.nodes):
        for number, child in enumerate(node.children):
            reach[child] = reach[index] * (recovered(node.values[number]) if node.kind == CHANCE else 1)
        if node.kind == END:
            ends[index] = [reach[index] * recovered(payoff) for payoff in node.values]
    scale = math.lcm(*(value.denominator for values in ends.values() for value in values))
    stakes = np.array([[int(value * scale) for value in values] for values in ends.values()], object)
    stakes = stakes.astype(np.int64) if np.abs(stakes).sum() < 2**62 else stakes
    allowed = [np.array([[end in left for end in ends] for _, left in listed], stakes.dtype) for listed in by_seat]
    axes = string.ascii_lowercase[: tree.seats]
    totals = np.einsum(f"{','.join(axis + 'y' for axis in axes)},yz->{axes}z", *allowed, stakes)
    strategies = [[strategy for strategy, _ in listed] for listed in by_seat]
    names = tuple(tuple(_name(tree, strategy) for strategy in listed) for listed in strategies)
    cells = tuple(tuple(Fraction(value, scale) for value in cell) for cell in totals.reshape(-1, tree.seats).tolist())
    return NormalForm(PayoffTable(names, cells), strategies)


def _name(tree: Tree, strategy: Strategy) -> str:
    return ", ".join(tree.situations[situation].labels[move] for situation, move in strategy.items()) or "none"


def _strategies(tree: Tree, seat: int) -> Iterator[tuple[Strategy, set[int]]]:
    """Each strategy, with the ends that it leaves possible."""
    open_ones: list[tuple[Strategy, list[int], set[int]]] = [({}, [0], set())]
    count = 1
    while open_ones:
        strategy, stack, ends = open_ones.pop()
        while stack:
            node = tree.nodes[index := stack.pop()]
            if node.kind == END:
                ends.add(index)
            elif node.kind == CHANCE or tree.situations[node.kind].seat != seat:
                stack += reversed(node.children)
            elif node.kind in strategy:
                stack.append(node.children[strategy[node.kind]])
            else:
                for move in reversed(range(1, len(node.children))):
                    open_ones.append(({**strategy, node.kind: move}, [*stack, index], set(ends)))
                    if (count := count + 1) > MAX_MOVES:
                        name = tree.called(seat)
                        raise TooLargeError(f"the game's normal form has over {MAX_MOVES} strategies for {name}")
                strategy[node.kind] = 0
                stack.append(node.children[0])
        yield strategy, ends
