"""Equilibria of a symmetric game in which all seats play alike. There always is one (Nash, 1951)."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
import scipy

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.common.numbers import nearly
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import nash
from arena.solvers.normal_form.best_response import move_values
from arena.solvers.normal_form.quantal_response import unit_payoffs
from arena.solvers.normal_form.vertex_enumeration import Mixed

_STARTS = 8  # For each support.


def against_all(table: PayoffTable, move: int) -> list[Fraction]:
    """What each move earns if all the other seats make this one."""
    return [*table.exact[(slice(None), *[move] * (table.seats - 1), 0)]]


def common_payoff(table: PayoffTable, move: int) -> Fraction:
    """What each seat gets if all make this move."""
    return against_all(table, move)[move]


def is_stable(table: PayoffTable, move: int) -> bool:
    """Whether it is an equilibrium that all make this move."""
    return common_payoff(table, move) == max(against_all(table, move))


def stable_moves(table: PayoffTable) -> list[int]:
    return [move for move in range(table.shape[0]) if is_stable(table, move)]


def mixed_payoff(table: PayoffTable, mix: Mixed) -> Fraction:
    """What each seat gets if all play this strategy."""
    return Fraction(move_values(table.exact, [np.array(mix)] * table.seats, 0) @ np.array(mix))


@functools.lru_cache(maxsize=256)
def worst_equilibrium(table: PayoffTable) -> Mixed:
    """The symmetric equilibrium in pure strategies that pays least; or if there is none, a mixed one."""
    if moves := stable_moves(table):
        worst = min(moves, key=functools.partial(common_payoff, table))
        return tuple(Fraction(move == worst) for move in range(table.shape[0]))
    if table.seats == 2:
        mixes = [mix for mix, other in nash.solve(table).equilibria if mix == other]
        return min(mixes, key=functools.partial(mixed_payoff, table))
    for mix in _mixed_equilibria(unit_payoffs(table.floats)):
        return mix
    raise TooLargeError("no symmetric equilibrium of this game was found; try one with fewer moves or seats")


def _mixed_equilibria(payoffs: Array) -> Iterator[Mixed]:
    """Search each support, the smallest first, for shares that make its moves equally good."""
    moves, seats, generator = len(payoffs), payoffs.shape[-1], np.random.default_rng(0)

    def spread(shares: Array, support: Sequence[int]) -> Array:
        mix = np.zeros(moves)
        mix[[*support]] = shares
        return mix

    def errors(shares: Array, support: Sequence[int]) -> Array:
        values = move_values(payoffs, [spread(shares, support)] * seats, 0)[[*support]]
        return np.append(values[1:] - values[0], shares.sum() - 1)

    for size in range(2, moves + 1):
        for support in itertools.combinations(range(moves), size):
            for start in generator.dirichlet([1] * size, _STARTS):
                mix = spread(scipy.optimize.root(errors, start, args=(support,), tol=1e-13).x, support)
                values = move_values(payoffs, [mix] * seats, 0)
                if mix.min() >= 0 and abs(mix.sum() - 1) < 1e-12 and values.max() - values @ mix < 1e-10:
                    yield tuple(Fraction(nearly(share)) for share in mix.tolist())
