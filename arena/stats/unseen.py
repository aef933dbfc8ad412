"""Bounds on what a policy earns and loses, when each of its probabilities is only known to be at least so much.

What a situation's known probabilities leave over is *unseen*, and may fall on any legal move. The bounds let it fall
differently in each history, as if the player saw everything, so they hold for every way in which it really can.
"""

import functools
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.solvers.extensive.best_response import best_response, values
from arena.solvers.extensive.tree import CHANCE, END, Tree


class _Depth(NamedTuple):
    """The histories of one length, with those of one parent side by side."""

    nodes: Array
    parents: Array
    starts: Array  # Where each parent's children begin among the nodes.


class _Histories:
    """A tree's histories as arrays. Each is described with the step that leads to it."""

    def __init__(self, tree: Tree) -> None:
        count = len(tree.nodes)
        self.parents, lengths = np.zeros(count, int), np.zeros(count, int)
        self.movers = np.full(count, -1)  # The seat that made the step, or -1 for chance.
        self.sequences = np.zeros(count, int)  # Chance's steps have an empty one, whose probability is 1.
        self.chances = np.ones(count)
        self.payoffs = np.zeros((count, tree.seats))
        self.lasts = np.tile(np.arange(tree.seats), (count, 1))  # Each seat's last sequence so far.
        for index, node in enumerate(tree.nodes):
            if node.kind == END:
                self.payoffs[index] = node.values
                continue
            children = slice(node.children.start, node.children.stop)
            self.parents[children], lengths[children] = index, lengths[index] + 1
            self.lasts[children] = self.lasts[index]
            if node.kind == CHANCE:
                self.chances[children] = node.values
            else:
                situation = tree.situations[node.kind]
                self.movers[children] = situation.seat
                self.sequences[children] = situation.first + np.arange(len(situation.moves))
                self.lasts[children, situation.seat] = self.sequences[children]
        self.depths = []
        for length in range(1, lengths.max() + 1):
            nodes = np.flatnonzero(lengths == length)
            starts = np.flatnonzero(np.diff(self.parents[nodes], prepend=-1))
            self.depths.append(_Depth(nodes, self.parents[nodes[starts]], starts))

    def steps(self, policy: Array) -> Array:
        """The probability of each step."""
        return np.asarray(self.chances * policy[self.sequences])

    def reach(self, steps: Array) -> Array:
        """The product of the steps' probabilities, down to each history."""
        reach = steps.copy()
        for depth in self.depths:
            reach[depth.nodes] *= reach[self.parents[depth.nodes]]
        return reach

    def ceiling(self, payoffs: Array, steps: Array) -> tuple[Array, Array]:
        """The most that each history can be worth, and the part of that which comes of its own unseen probability."""
        worth, of_unseen = payoffs.copy(), np.zeros(len(payoffs))
        for nodes, parents, starts in reversed(self.depths):
            unseen = 1 - np.add.reduceat(steps[nodes], starts)
            of_unseen[parents] = unseen * np.maximum.reduceat(worth[nodes], starts)
            worth[parents] = np.add.reduceat(steps[nodes] * worth[nodes], starts) + of_unseen[parents]
        return worth, of_unseen


_histories = functools.lru_cache(maxsize=4)(_Histories)


class Range(NamedTuple):
    """The least and the most that some figures can be."""

    low: Array
    high: Array


class UnseenBounds(NamedTuple):
    """What holds for every policy whose probabilities are at least the known ones."""

    payoffs: Range  # Each seat's, and last their sum.
    best_responses: Range  # By seat.
    least_losses: Array  # By sequence: the least by which its situation's best move beats it.


def unseen_bounds(tree: Tree, policy: Array, least: Array) -> UnseenBounds:
    """The bounds for known probabilities `least`. The lower ones rest on the best response to `policy`, a guess."""
    histories, response = _histories(tree), best_response(tree, policy)
    known, possible = histories.steps(least), histories.steps(least + 1 - tree.totals(least))
    responding = histories.steps(response)
    earned_low, earned_high, by_arrivals = np.zeros((3, tree.size))
    for seat in range(tree.seats):
        is_own, payoffs, lasts = histories.movers == seat, histories.payoffs[:, seat], histories.lasts[:, seat]
        is_counted = np.ones(len(payoffs), bool)  # What a seat's own decisions are worth is left to `values`.
        is_counted[histories.parents[is_own]] = False
        reach = histories.reach(np.where(is_own, 1.0, known))
        ceiling, high = histories.ceiling(payoffs, np.where(is_own, 0.0, known))
        floor, low = (-side for side in histories.ceiling(-payoffs, np.where(is_own, responding, known)))
        for earned, of_unseen in (earned_low, low), (earned_high, high):
            earned += np.bincount(lasts, reach * is_counted * (payoffs + of_unseen), tree.size)
        # Unseen moves may also lead to a decision, and do so wherever that makes a move look better.
        arrivals = histories.reach(np.where(is_own, 1.0, possible)) - reach
        excuses = arrivals * np.minimum(0, floor[histories.parents] - ceiling)
        by_arrivals += np.bincount(histories.sequences[is_own], excuses[is_own], tree.size)
    worth_low, worth_high = values(tree, earned_low, response), values(tree, earned_high)
    columns = [*histories.payoffs.T, histories.payoffs.sum(axis=1)]
    payoffs_low, payoffs_high = (
        np.array([sign * histories.ceiling(sign * column, known)[0][0] for column in columns]) for sign in (-1, 1)
    )
    return UnseenBounds(
        Range(payoffs_low, payoffs_high),
        Range(worth_low[: tree.seats], worth_high[: tree.seats]),
        tree.totals(response * worth_low) - worth_high + by_arrivals,
    )
