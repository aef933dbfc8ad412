"""Level-k reasoning (Stahl and Wilson, 1995; Nagel, 1995)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.solvers.normal_form.best_response import move_values


def levels(payoffs: NDArray[Any], highest: int) -> list[list[NDArray[np.float64]]]:
    """Each level's profile. Level 0 is uniform, and each next one is uniform over the best replies to the last."""
    found = [[np.full(size, 1 / size) for size in payoffs.shape[:-1]]]
    for _ in range(highest):
        values = [move_values(payoffs, found[-1], seat) for seat in range(payoffs.ndim - 1)]
        best = [own >= own.max() - 1e-12 * np.abs(payoffs).max() for own in values]
        found.append([own / own.sum() for own in best])
    return found
