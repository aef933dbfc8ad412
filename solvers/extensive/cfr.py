"""CFR+ (Tammelin, 2014): regret matching without negative regrets, alternating updates and linear averaging."""

from typing import Any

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
    situations = np.array(
        [(each.seat, each.first, each.first + len(each.moves), each.parent) for each in tree.situations]
    )
    stakes = np.ascontiguousarray((tree.chances[:, None] * tree.payoffs).T)
    policy, regrets, average, done = tree.uniform, np.zeros(tree.size), np.zeros(tree.size), 0
    while done < most and nash_conv(tree, tree.policy(average)) > tolerance:
        until = min(most, done + max(10, int(done * _CHECKS)))
        _iterate(situations, tree.lasts, stakes, policy, regrets, average, done, until)
        done = until
    return tree.policy(average), done


@compiled
def _iterate(
    situations: Any, lasts: Any, stakes: Any, policy: Any, regrets: Any, average: Any, done: int, until: int
) -> None:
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
            for at in range(len(situations) - 1, -1, -1):
                if situations[at, 0] == seat:
                    first, end, expected, total = situations[at, 1], situations[at, 2], 0.0, 0.0
                    for move in range(first, end):
                        expected += policy[move] * values[move]
                    values[situations[at, 3]] += expected
                    for move in range(first, end):
                        regrets[move] = max(0.0, regrets[move] + values[move] - expected)
                        total += regrets[move]
                    for move in range(first, end):
                        average[move] += iteration * plan[move]
                        policy[move] = regrets[move] / total if total > 0 else 1 / (end - first)
            for at in range(len(situations)):
                if situations[at, 0] == seat:
                    for move in range(situations[at, 1], situations[at, 2]):
                        plan[move] = plan[situations[at, 3]] * policy[move]
