"""Level-k reasoning (Stahl and Wilson, 1995; Nagel, 1995)."""

import numpy as np

from arena.common.arrays import Array
from arena.solvers.normal_form.best_response import move_values


def levels(payoffs: Array, highest: int) -> list[list[Array]]:
    """Each level's profile. Level 0 is uniform, and each next one is uniform over the best replies to the last."""
    profiles = [[np.full(size, 1 / size) for size in payoffs.shape[:-1]]]
    for _ in range(highest):
        values = [move_values(payoffs, profiles[-1], seat) for seat in range(payoffs.ndim - 1)]
        best = [by_move >= by_move.max() - 1e-12 * np.abs(payoffs).max() for by_move in values]
        profiles.append([flags / flags.sum() for flags in best])
    return profiles
