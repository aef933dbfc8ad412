"""Equilibria in pure strategies, for any number of players."""

from fractions import Fraction

import numpy as np

from arena.games.matrix.table import PayoffTable, Profile
from arena.solvers.normal_form.vertex_enumeration import Equilibrium


def pure_profiles(table: PayoffTable, strict: bool = False) -> list[Profile]:
    """The profiles from which nobody gains by moving, or with `strict`, from which everybody loses."""
    stable = np.ones(table.shape, bool)
    for seat in range(table.seats):
        payoffs = table.exact[..., seat]
        best = payoffs == payoffs.max(axis=seat, keepdims=True)
        stable &= best & (best.sum(axis=seat, keepdims=True) == 1) if strict else best
    return [tuple(profile) for profile in np.argwhere(stable).tolist()]


def as_mixed(table: PayoffTable, profile: Profile) -> Equilibrium:
    """A pure profile as probabilities of 0 and 1."""
    seats = zip(profile, table.shape, strict=True)
    return tuple(tuple(Fraction(move == played) for move in range(size)) for played, size in seats)


def pure_equilibria(table: PayoffTable) -> list[Equilibrium]:
    return [as_mixed(table, profile) for profile in pure_profiles(table)]
