"""What a symmetric table pays if all seats play alike, and when that is an equilibrium. One always is (Nash, 1951)."""

import functools
from fractions import Fraction

import numpy as np

from arena.common.errors import TooLargeError
from arena.common.numbers import nearly
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import nash
from arena.solvers.normal_form.best_response import move_values
from arena.solvers.normal_form.symmetric import SymmetricGames, companies
from arena.solvers.normal_form.symmetric_nash import symmetric_equilibria
from arena.solvers.normal_form.vertex_enumeration import Mixed


def against_all(table: PayoffTable, move: int) -> list[Fraction]:
    """What each move earns if all the other seats make this one."""
    return [table.exact[(own, *[move] * (table.seats - 1), 0)] for own in range(table.shape[0])]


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
    return min(_for_many(table), key=functools.partial(mixed_payoff, table))


def _for_many(table: PayoffTable) -> list[Mixed]:
    """The symmetric equilibria that a numerical search finds for three or more seats."""
    others = companies(table.shape[0], table.seats)
    payoffs = np.array([[table.floats[(own, *company, 0)] for company in others] for own in range(table.shape[0])])
    if not (mixes := symmetric_equilibria(SymmetricGames(payoffs[..., None], table.seats)).mixes):
        raise TooLargeError("no symmetric equilibrium of this game was found; try one with fewer moves or seats")
    return [tuple(Fraction(nearly(share)) for share in mix.tolist()) for mix in mixes]
