"""What a seat can guarantee itself (von Neumann, 1928)."""

import numpy as np

from arena.common.arrays import Array


def maximin(payoffs: Array) -> tuple[float, Array]:
    """The value of a zero-sum game to the player of its rows, and a mix of rows that earns it."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    low, scale = payoffs.min(), np.ptp(payoffs) or 1.0
    result = linprog(
        [0] * rows + [-1],
        A_ub=np.column_stack([-(payoffs.T - low) / scale, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
    )
    mix = np.maximum(result.x[:-1], 0)
    return float((mix @ payoffs).min()), mix
