"""A tree's histories as arrays, on which expectations are taken for all of them at once.

*Steps* give each history's probability, given the one before it. They may have a second axis, as policies may.
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.games.rules import Chance
from arena.games.trees.nodes import CHANCE, END
from arena.solvers.extensive.tree import Tree


class PlayedOut(NamedTuple):
    """A state, with the turns of the seats that led to it: each with the state before it, and the moves by seat."""

    state: Any
    turns: tuple[tuple[Any, dict[int, Any]], ...]


class Histories:
    """The nodes of a tree, each with its parent and with the move or the draw that leads to it."""

    def __init__(self, tree: Tree) -> None:
        self.tree, size = tree, len(tree.nodes)
        self.parents = np.zeros(size, int)
        self.sequences = np.zeros(size, int)  # That of the move. After a draw it is 0, which every policy gives 1.
        self._odds, depths = np.ones(size), np.zeros(size, int)
        for index, node in enumerate(tree.nodes):
            children = slice(node.children.start, node.children.stop)
            self.parents[children], depths[children] = index, depths[index] + 1
            if node.kind == CHANCE:
                self._odds[children] = _as_drawn(np.array(node.values, float))
            elif node.kind != END:
                self.sequences[children] = tree.situations[node.kind].first + np.arange(len(node.children))
        self.ends = np.flatnonzero([node.kind == END for node in tree.nodes])
        self.payoffs = np.array([tree.nodes[end].values for end in self.ends.tolist()], float)  # By end and seat.
        self.movers = np.where(self.sequences > 0, tree.owners[self.sequences], CHANCE)  # Who leads to each.
        # For each depth: its histories, and where each run of siblings begins among them.
        levels = [np.flatnonzero(depths == depth) for depth in range(1, depths.max() + 1)]
        self._levels = [(nodes, np.flatnonzero(np.diff(self.parents[nodes], prepend=-1))) for nodes in levels]

    def steps(self, policy: Array) -> Array:
        return np.asarray((policy[self.sequences].T * self._odds).T)

    def reach(self, steps: Array) -> Array:
        """The probability of each history."""
        reach = steps.copy()
        for nodes, _ in self._levels:
            reach[nodes] *= reach[self.parents[nodes]]
        return reach

    def values(self, steps: Array, at_ends: Array) -> Array:
        """The expectation, from each history on, of some figures that are given by end."""
        values = np.zeros((len(self.parents), at_ends.shape[1]))
        values[self.ends] = at_ends
        for nodes, starts in reversed(self._levels):
            values[self.parents[nodes[starts]]] = np.add.reduceat(steps[nodes, None] * values[nodes], starts)
        return values

    def least_values(self, least: Array, at_ends: Array) -> Array:
        """The least that figures can be expected to be, if the steps are only known to be at least these."""
        values = np.zeros((len(self.parents), at_ends.shape[1]))
        values[self.ends] = at_ends
        for nodes, starts in reversed(self._levels):
            unseen = np.maximum(1 - np.add.reduceat(least[nodes], starts), 0)
            seen = np.add.reduceat(least[nodes, None] * values[nodes], starts)
            values[self.parents[nodes[starts]]] = seen + unseen[:, None] * np.minimum.reduceat(values[nodes], starts)
        return np.asarray(values[0])

    def gradient(self, steps: Array, at_ends: Array) -> Array:
        """By sequence, how much the expectation of each figure grows with the probability of its move."""
        weights = self.reach(steps)[self.parents] * (self.sequences > 0)
        values = self.values(steps, at_ends)
        return np.column_stack([np.bincount(self.sequences, weights * column, self.tree.size) for column in values.T])

    def endings(self) -> list[PlayedOut]:
        """How play comes to each end. A tree keeps no states, so the rules are walked again."""
        by_node = dict(self._walked())
        return [by_node[end] for end in self.ends.tolist()]

    def _walked(self) -> Iterator[tuple[int, PlayedOut]]:
        tree, game = self.tree, self.tree.game
        stack: list[tuple[int, PlayedOut, dict[int, Any]]] = [(0, PlayedOut(game.start(), ()), {})]
        while stack:
            index, so_far, made = stack.pop()
            node, (state, turns) = tree.nodes[index], so_far
            if node.kind == END:
                yield index, so_far
            elif isinstance(turn := game.turn(state), Chance):
                for child, outcome in zip(node.children, node.moves, strict=True):
                    stack.append((child, PlayedOut(game.after(state, outcome), turns), {}))
            else:
                situation = tree.situations[node.kind]
                for child, move in zip(node.children, situation.moves, strict=True):
                    moves = {**made, situation.seat: move}
                    if len(moves) == len(turn):
                        stack.append((child, PlayedOut(game.after(state, moves), (*turns, (state, moves))), {}))
                    else:
                        stack.append((child, so_far, moves))


@functools.lru_cache(maxsize=16)
def histories_of(tree: Tree) -> Histories:
    return Histories(tree)


def _as_drawn(odds: Array) -> Array:
    """The probabilities with which outcomes are really drawn, where rounding keeps the listed ones from a sum of 1."""
    drawn = np.diff(np.minimum(odds.cumsum(), 1), prepend=0)
    drawn[odds.argmax()] += 1 - drawn.sum()
    return odds if abs(odds.sum() - 1) < 1e-12 else drawn
