"""The exact best reply to firms whose strategies are known, as Lopes de Moraes and De Losso (2026) work it out."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.solvers.learning.policy_iteration import DecisionProblem

DISCOUNT = 0.95  # That of Calvano et al.


class FirmProblem(NamedTuple):
    """What a firm faces among rivals whose strategies are fixed."""

    problem: DecisionProblem
    policy: Array  # Where the search for its best reply begins.
    shares: Array  # By state, how much of the time the firms' own play spends there.
    usual: Array  # What its own strategy earns, from each state that has a share.


def best_reply_gain(firms: Iterable[FirmProblem], discount: float) -> float | None:
    """How much more a firm would earn by its best reply, as a share of what it earns. None if one earns nothing.

    It is the mean over the firms, and over the states in which they end up.
    """
    gains = []
    for problem, policy, shares, usual in firms:
        if usual.min() <= 0:
            return None
        best = problem.best_values(policy, discount)[shares > 0]
        gains.append(shares[shares > 0] @ (best / usual - 1))
    return max(0.0, round(float(np.mean(gains)), 6))
