"""Expected payoffs, best responses and NashConv on a tree with perfect recall, for all seats at once."""

import numpy as np

from arena.common.arrays import Array
from arena.solvers.extensive.tree import Tree


def gather(tree: Tree, seat: int, weights: Array) -> Array:
    """Sum what each end is worth into the seat's last sequence on the way to it."""
    if weights.ndim == 1:
        return np.bincount(tree.lasts[:, seat], weights, tree.size)
    return np.asarray(tree.ends_to_sequences[seat] @ weights)


def earnings(tree: Tree, plan: Array, payoffs: Array | None = None) -> Array:
    """For each sequence, what its seat gets from the ends that follow with no more moves of its own.

    Each end is weighted by the probability that chance and the other seats lead there.
    """
    payoffs, total = tree.payoffs if payoffs is None else payoffs, np.zeros(plan.shape)
    reach = [plan[last] for last in tree.lasts.T]
    for seat in range(tree.seats):
        weights = (tree.chances * payoffs[:, seat] * np.ones(reach[0].shape[::-1])).T
        for other in reach[:seat] + reach[seat + 1 :]:
            weights *= other
        total += gather(tree, seat, weights)
    return total


def values(tree: Tree, earned: Array, policy: Array | None = None) -> Array:
    """What each sequence earns in all, if its seat goes on by the policy, or without one, as well as it can.

    The first entries, those of the empty sequences, are the seats' payoffs.
    """
    total = earned.copy()
    for level in reversed(tree.levels):
        by_move = total[level.sequences]
        if policy is None:
            np.add.at(total, level.parents, np.maximum.reduceat(by_move, level.starts))
        else:
            np.add.at(total, level.parents, np.add.reduceat(by_move * policy[level.sequences], level.starts))
    return total


def evaluate(tree: Tree, policy: Array) -> tuple[Array, Array]:
    """Each seat's payoff, and what its best response would get."""
    earned = earnings(tree, tree.plan(policy))
    return values(tree, earned, policy)[: tree.seats], values(tree, earned)[: tree.seats]


def nash_conv(tree: Tree, policy: Array) -> float:
    """The sum over seats of what a best response would gain (Lanctot et al., 2017). 0 exactly at equilibria."""
    payoffs, best = evaluate(tree, policy)
    return float(np.maximum(best - payoffs, 0).sum())


def best_moves(tree: Tree, totals: Array, tolerance: float | Array = 0.0) -> Array:
    """The policy that is uniform over the moves with the highest totals."""
    return tree.policy((totals >= np.maximum.reduceat(totals, tree.starts)[tree.runs] - tolerance) * 1.0)


def best_response(tree: Tree, policy: Array) -> Array:
    """Each seat's best response to the others' policy.

    The others are taken to slip once in a billion moves, so that it also plays well where they never lead.
    """
    plan = tree.plan(policy + 1e-9 * (tree.uniform - policy))
    stakes = values(tree, earnings(tree, plan, np.abs(tree.payoffs)))
    return best_moves(tree, values(tree, earnings(tree, plan)), 1e-13 * tree.totals(stakes))
