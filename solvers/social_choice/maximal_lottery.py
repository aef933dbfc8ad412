"""The mix of players that none beats on average (Fishburn, 1984), or Nash averaging (Balduzzi et al., 2018)."""

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import linprog, minimize
from scipy.special import xlogy

from arena.common.arrays import Array


def maximal_lottery(margins: Array) -> Array:
    """The maximal lottery of highest entropy, which shares a player's weight equally among its copies.

    `margins` is antisymmetric: what each row gains on each column.
    """
    count, margins = len(margins), margins / (np.abs(margins).max() or 1)
    # Some maximal lottery either holds each player or strictly beats it. That one has the largest support.
    inner = linprog(
        [0] * count + [-1],
        A_ub=np.block([[margins, np.zeros((count, 1))], [margins - np.eye(count), np.ones((count, 1))]]),
        b_ub=np.zeros(2 * count),
        A_eq=[[1] * count + [0]],
        b_eq=[1],
    ).x[:-1]
    held = inner > -margins @ inner
    lottery = np.where(held, inner, 0)
    ways = null_space(np.vstack([margins[held][:, held], np.ones(held.sum())]), 1e-9)
    if ways.size:
        start, beaten = inner[held], -margins[~held][:, held]

        def mix(along: Array) -> Array:
            return np.asarray(np.maximum(start + ways @ along, 1e-15))

        limits = np.vstack([np.eye(held.sum()), beaten])
        result = minimize(
            lambda along: (xlogy(shares := mix(along), shares).sum(), ways.T @ np.log(shares)),
            np.zeros(ways.shape[1]),
            jac=True,
            method="SLSQP",
            constraints={
                "type": "ineq",
                "fun": lambda along: limits @ (start + ways @ along),
                "jac": lambda _: limits @ ways,
            },
            tol=1e-14,
        )
        lottery[held] = mix(result.x)
    return np.asarray(lottery / lottery.sum())
