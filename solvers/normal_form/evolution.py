"""Replicator dynamics (Taylor and Jonker, 1978) and evolutionary stability (Maynard Smith and Price, 1973)."""

import itertools
from collections.abc import Sequence

import nashpy
import numpy as np
from scipy.integrate import odeint

from arena.common.arrays import Array
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import nash
from arena.solvers.normal_form.best_response import by_seat, gains
from arena.solvers.normal_form.pure import as_mixed, pure_profiles
from arena.solvers.normal_form.quantal_response import unit_payoffs
from arena.solvers.normal_form.vertex_enumeration import Equilibrium, Mixed

_TIMES = np.linspace(0, 2000, 20_001)  # In units in which payoffs differ by at most 1.


def is_symmetric(table: PayoffTable) -> bool:
    return table.seats == 2 and np.array_equal(table.exact[..., 0], table.exact[..., 1].T)


def replicator_dynamics(table: PayoffTable, start: Sequence[Array]) -> list[Array]:
    """Each seat's shares over time. A symmetric game for two has one population; any other, one for each seat."""
    payoffs = unit_payoffs(table.floats) + 1  # Positive payoffs keep rounding from driving shares off the simplex.
    if is_symmetric(table):
        return [nashpy.Game(payoffs[..., 0]).replicator_dynamics(start[0], _TIMES)] * 2

    def growth(logs: Array, _: float) -> Array:
        return np.concatenate(gains(payoffs, _shares(logs, table.shape)))

    return _shares(odeint(growth, np.log(np.concatenate(start)), _TIMES), table.shape)


def _shares(logs: Array, shape: Sequence[int]) -> list[Array]:
    weights = [np.exp(of_seat - of_seat.max(axis=-1, keepdims=True)) for of_seat in by_seat(logs, shape)]
    return [of_seat / of_seat.sum(axis=-1, keepdims=True) for of_seat in weights]


def stable_states(table: PayoffTable) -> list[Equilibrium]:
    """The evolutionarily stable strategies. With a population for each seat, the strict equilibria (Selten, 1980)."""
    if not is_symmetric(table):
        return [as_mixed(table, profile) for profile in pure_profiles(table, strict=True)]
    return [(x, y) for x, y in nash.solve(table).equilibria if x == y and _repels_mutants(table, x)]


def _repels_mutants(table: PayoffTable, mix: Mixed) -> bool:
    """Whether d A d < 0 for every shift d towards another best reply."""
    values, payoffs = table.exact[..., 0] @ np.array(mix), unit_payoffs(table.floats)[..., 0]
    first, *played = [move for move, share in enumerate(mix) if share]
    unplayed = [move for move, share in enumerate(mix) if not share and values[move] == values.max()]
    shifts = np.eye(len(mix))[played + unplayed] - np.eye(len(mix))[first]
    form, free = -shifts @ (payoffs + payoffs.T) @ shifts.T, len(played)
    if free and np.linalg.eigvalsh(form[:free, :free]).min() < 1e-10:
        return False
    # Shares of unplayed moves can only rise, so what is left need only be strictly copositive (Kaplan, 2000).
    rest = form[free:, free:] - form[free:, :free] @ np.linalg.solve(form[:free, :free], form[:free, free:])
    for size in range(1, len(unplayed) + 1):
        for part in itertools.combinations(range(len(unplayed)), size):
            roots, vectors = np.linalg.eigh(rest[np.ix_(part, part)])
            if ((roots < 1e-10) & ((vectors > 0).all(axis=0) | (vectors < 0).all(axis=0))).any():
                return False
    return True
