"""CFR+ (Tammelin, 2014): regret matching without negative regrets, alternating updates and linear averaging."""

import numpy as np

from arena.common.arrays import Array
from arena.solvers.compiling import compiled
from arena.solvers.extensive.best_response import nash_conv
from arena.solvers.extensive.tree import Tree

_CHECKS = 0.05  # NashConv is measured whenever the iterations have grown by this share.


def cfr_plus(tree: Tree, tolerance: float, most: int) -> tuple[Array, int]:
    """The average policy once its NashConv is within the tolerance, or after the most iterations, and their number.

    It converges to an equilibrium if there are two players and their payoffs have a constant sum.
    """
    tree.require_recall("CFR+", "; method=normal_form does without")
    situations = np.array([(info.seat, info.first, info.sequences.stop, info.parent) for info in tree.situations])
    stakes = np.ascontiguousarray((tree.chances[:, None] * tree.payoffs).T)
    policy = tree.uniform
    regrets, average = np.zeros(tree.size), np.zeros(tree.size)
    done = 0
    while done < most and nash_conv(tree, tree.policy(average)) > tolerance:
        until = min(most, done + max(10, int(done * _CHECKS)))
        _iterate(situations, tree.lasts, stakes, policy, regrets, average, done, until)
        done = until
    return tree.policy(average), done


@compiled
def _iterate(
    situations: Array, lasts: Array, stakes: Array, policy: Array, regrets: Array, average: Array, done: int, until: int
) -> None:
    """Run the iterations after `done`, up to `until`, updating the policy, the regrets and the average in place."""
    plan, values = policy.copy(), np.zeros(len(policy))
    for _, first, end, parent in situations:
        for move in range(first, end):
            plan[move] *= plan[parent]
    for iteration in range(done + 1, until + 1):
        for seat in range(len(stakes)):
            values[:] = 0
            for leaf in range(len(lasts)):
                weight = stakes[seat, leaf]
                for other in range(len(stakes)):
                    weight *= plan[lasts[leaf, other]] if other != seat else 1.0
                values[lasts[leaf, seat]] += weight
            for index in range(len(situations) - 1, -1, -1):
                if situations[index, 0] == seat:
                    first, end = situations[index, 1], situations[index, 2]
                    expected = total = 0.0
                    for move in range(first, end):
                        expected += policy[move] * values[move]
                    values[situations[index, 3]] += expected
                    for move in range(first, end):
                        regrets[move] = max(0.0, regrets[move] + values[move] - expected)
                        total += regrets[move]
                    for move in range(first, end):
                        average[move] += iteration * plan[move]
                        policy[move] = regrets[move] / total if total > 0 else 1 / (end - first)
            for index in range(len(situations)):
                if situations[index, 0] == seat:
                    for move in range(situations[index, 1], situations[index, 2]):
                        plan[move] = plan[situations[index, 3]] * policy[move]
