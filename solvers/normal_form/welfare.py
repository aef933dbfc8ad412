"""How good outcomes are for all: the Pareto frontier, the price of anarchy, and the patience that cooperation takes."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from arena.games.matrix.table import PayoffTable, Profile
from arena.solvers.normal_form.best_response import expected_payoffs
from arena.solvers.normal_form.vertex_enumeration import Equilibrium


def pareto_frontier(table: PayoffTable) -> list[Profile]:
    """The profiles on which no other improves for some seat without costing another."""
    payoffs = table.floats.reshape(-1, table.seats)
    left, frontier = np.lexsort(-payoffs.T), []
    while len(left):
        frontier += left[(payoffs[left] == payoffs[left[0]]).all(axis=1)].tolist()
        left = left[(payoffs[left] > payoffs[left[0]]).any(axis=1)]
    return [tuple(map(int, np.unravel_index(cell, table.shape))) for cell in sorted(frontier)]


def prices(table: PayoffTable, equilibria: Sequence[Equilibrium]) -> tuple[Fraction | None, Fraction | None]:
    """The highest total payoff over that of the worst equilibrium (anarchy), and of the best (stability).

    A ratio has no meaning unless the totals are positive.
    """
    best = max(sum(cell) for cell in table.cells)
    totals = [sum(expected_payoffs(table.exact, profile)) for profile in equilibria]
    anarchy, stability = (Fraction(best / total) if total > 0 else None for total in (min(totals), max(totals)))
    return anarchy, stability


def least_discount(table: PayoffTable, equilibria: Sequence[Equilibrium]) -> tuple[Profile, Fraction] | None:
    """The best profile that grim triggers can sustain, and the least discount factor at which they do (Friedman, 1971).

    A deviator is punished for ever with its worst stage equilibrium, so the threat is credible. The best profile
    is that of the highest total, and then of the highest least payoff.
    """
    punishments = np.min([expected_payoffs(table.exact, mixes) for mixes in equilibria], axis=0)
    best = [table.exact[..., seat].max(axis=seat, keepdims=True) for seat in range(table.seats)]
    temptations = np.stack([np.broadcast_to(most, table.shape) for most in best], axis=-1)
    for profile in sorted(np.ndindex(table.shape), key=lambda cell: (-sum(table.exact[cell]), -min(table.exact[cell]))):
        seats = list(zip(temptations[profile], table.exact[profile], punishments, strict=True))
        # As in the prisoner's dilemma: t is a seat's temptation, r its reward and p its punishment.
        if all(r > p or t == r >= p for t, r, p in seats):
            return profile, max(((t - r) / (t - p) for t, r, p in seats if t > r), default=Fraction())
    return None
