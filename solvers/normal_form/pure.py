"""Equilibria in pure strategies, for any number of players."""

from fractions import Fraction

import numpy as np

from arena.games.matrix.table import PayoffTable, Profile
from arena.solvers.normal_form.vertex_enumeration import Equilibrium


def pure_profiles(table: PayoffTable, strict: bool = False) -> list[Profile]:
    """The profiles from which nobody gains by moving, or with `strict`, from which everybody loses."""
    stable = np.ones(table.shape, bool)
    for seat in range(table.seats):
        own = table.exact[..., seat]
        best = own == own.max(axis=seat, keepdims=True)
        stable &= best & (best.sum(axis=seat, keepdims=True) == 1) if strict else best
    return [tuple(profile) for profile in np.argwhere(stable).tolist()]


def as_mixed(table: PayoffTable, profile: Profile) -> Equilibrium:
    return tuple(
        tuple(Fraction(each == move) for each in range(size)) for move, size in zip(profile, table.shape, strict=True)
    )


def pure_equilibria(table: PayoffTable) -> list[Equilibrium]:
    return [as_mixed(table, profile) for profile in pure_profiles(table)]
