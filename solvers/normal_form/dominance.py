"""Iterated elimination of strictly dominated moves. The order of elimination doesn't change what is left."""

from typing import NamedTuple

import numpy as np

from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form.best_response import own_first
from arena.solvers.normal_form.minimax import maximin


class Elimination(NamedTuple):
    """A strictly dominated move, and the round in which it is struck out."""

    round: int
    seat: int
    move: int
    by: dict[int, float]  # The move, or the mix, that always earns more.


def iterated_dominance(table: PayoffTable) -> tuple[list[list[int]], list[Elimination]]:
    """Each seat's surviving moves, and how the others fell."""
    alive, steps = [list(range(size)) for size in table.shape], []
    for number in range(1, sum(table.shape)):
        fallen = []
        for seat, moves in enumerate(alive):
            rows = own_first(table.floats[np.ix_(*alive)], seat)
            for row in np.flatnonzero((rows < rows.max(axis=0)).all(axis=1)):  # A best reply is never dominated.
                gaps = rows - rows[row]
                margin, mix = gaps.min(axis=1).max(), np.eye(len(rows))[gaps.min(axis=1).argmax()]
                if margin <= 0:
                    margin, mix = maximin(gaps)
                    margin -= 1e-9 * np.ptp(rows)
                if margin > 0:
                    by = {moves[other]: float(mix[other]) for other in np.flatnonzero(mix > 1e-12)}
                    fallen.append(Elimination(number, seat, moves[row], by))
        if not fallen:
            break
        steps += fallen
        for step in fallen:
            alive[step.seat].remove(step.move)
    return alive, steps
