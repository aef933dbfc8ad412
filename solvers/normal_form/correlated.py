"""Correlated (Aumann, 1974) and coarse correlated (Moulin and Vial, 1978) equilibria, by linear programming."""

import numpy as np
import scipy

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.solvers.normal_form.best_response import own_first
from arena.solvers.normal_form.quantal_response import unit_payoffs

MAX_ENTRIES = 500_000  # Cells times moves; four times as many for a coarse equilibrium.


def best_correlated(payoffs: Array, coarse: bool) -> Array:
    """The distribution over cells with the highest total payoff that no seat wants to leave.

    A seat may leave a coarse equilibrium only before it hears what it should play.
    """
    shape, unit = payoffs.shape[:-1], unit_payoffs(payoffs)
    cells = np.arange(np.prod(shape)).reshape(shape)
    if cells.size * sum(shape) > MAX_ENTRIES * (4 if coarse else 1):
        easier = "minimax" if coarse else "coarse_correlated"
        raise TooLargeError(f"the game is too large for this; try concept={easier}")
    blocks = []
    for seat, size in enumerate(shape):
        rows, places = own_first(unit, seat), np.moveaxis(cells, seat, 0).reshape(size, -1)
        temptation = rows[None] - rows[:, None]  # By the move advised, the move made, and the others' moves.
        advised, made, others = np.indices(temptation.shape).reshape(3, -1)
        constraint = made if coarse else advised * size + made
        blocks.append(scipy.sparse.coo_array((temptation.ravel(), (constraint, places[advised, others]))))
    limits = scipy.sparse.vstack(blocks)
    shares = scipy.optimize.linprog(
        -unit.sum(axis=-1).ravel(), limits, np.zeros(limits.shape[0]), np.ones((1, cells.size)), [1]
    ).x
    return np.asarray(np.maximum(shares, 0).reshape(shape))
