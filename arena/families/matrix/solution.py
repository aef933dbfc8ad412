"""The solution concepts of a game in normal form, as JSON."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from arena.common.numbers import nearly
from arena.games.matrix.table import PayoffTable, Profile
from arena.solvers.normal_form import nash, welfare
from arena.solvers.normal_form.best_response import expected_payoffs, own_first
from arena.solvers.normal_form.dominance import iterated_dominance
from arena.solvers.normal_form.minimax import maximin
from arena.solvers.normal_form.vertex_enumeration import Equilibrium


def solution(table: PayoffTable, concepts: Sequence[str], method: str) -> dict[str, Any]:
    found: dict[str, Any] = {"actions": [list(own) for own in table.actions]}
    if "nash" in concepts:
        equilibria, complete = (
            nash.solve(table, method) if len(concepts) == 1 or method != "exact" else nash.all_or_one(table)
        )
        found |= {"method": method, "complete": complete, "equilibria": [written(table, each) for each in equilibria]}
        if table.seats == 2 and table.constant_sum is not None and equilibria:
            found["value"] = float(expected_payoffs(table.exact, equilibria[0])[0])
    return found | {name: CONCEPTS[name](table) for name in concepts if name != "nash"}


def written(table: PayoffTable, equilibrium: Equilibrium) -> dict[str, Any]:
    """In fractions; or, where a probability is known only as a decimal, in decimals."""
    rounded = any(share.denominator > 10**6 and not 10**20 % share.denominator for mix in equilibrium for share in mix)
    text: Callable[[Fraction], str] = (lambda value: nearly(float(value))) if rounded else str
    return {
        "strategies": [[text(share) for share in mix] for mix in equilibrium],
        "payoffs": [text(payoff) for payoff in expected_payoffs(table.exact, equilibrium)],
    }


def _cell(table: PayoffTable, profile: Profile) -> dict[str, Any]:
    moves = [own[move] for own, move in zip(table.actions, profile, strict=True)]
    return {"moves": moves, "payoffs": [*map(str, table.exact[profile])]}


def _correlated(table: PayoffTable, coarse: bool = False) -> dict[str, Any]:
    from arena.solvers.normal_form.correlated import best_correlated

    joint = best_correlated(table.floats, coarse)
    return {
        "cells": [
            {**_cell(table, tuple(at)), "probability": nearly(joint[tuple(at)])} for at in np.argwhere(joint > 1e-10)
        ],
        "payoffs": [*map(nearly, np.tensordot(joint, table.floats, table.seats))],
    }


def _dominance(table: PayoffTable) -> dict[str, Any]:
    alive, steps = iterated_dominance(table)
    return {
        "survivors": [[labels[move] for move in own] for labels, own in zip(table.actions, alive, strict=True)],
        "eliminated": [
            {
                "round": step.round,
                "seat": step.seat,
                "move": table.actions[step.seat][step.move],
                "by": {table.actions[step.seat][move]: nearly(share) for move, share in step.by.items()},
            }
            for step in steps
        ],
    }


def _minimax(table: PayoffTable) -> dict[str, Any]:
    values, mixes = zip(*(maximin(own_first(table.floats, seat)) for seat in range(table.seats)), strict=True)
    return {"strategies": [[*map(nearly, mix)] for mix in mixes], "payoffs": [*map(nearly, values)]}


def _pareto(table: PayoffTable) -> list[dict[str, Any]]:
    return [_cell(table, profile) for profile in welfare.pareto_frontier(table)]


def _anarchy(table: PayoffTable) -> dict[str, Any]:
    equilibria, complete = nash.all_or_one(table)
    anarchy, stability = (price and float(price) for price in welfare.prices(table, equilibria))
    return {"price_of_anarchy": anarchy, "price_of_stability": stability, "complete": complete}


def _replicator(table: PayoffTable) -> dict[str, Any]:
    from arena.solvers.normal_form.evolution import replicator_dynamics

    # Uniform shares are at rest in many games, so the first move starts a little ahead.
    start = [0.9 / size + 0.1 * np.eye(size)[0] for size in table.shape]
    paths = replicator_dynamics(table, start)
    return {
        "start": [own.round(6).tolist() for own in start],
        "end": [np.abs(own[-1].round(6)).tolist() for own in paths],
        "average": [np.abs(own[len(own) // 2 :].mean(axis=0).round(6)).tolist() for own in paths],
        "settled": all(np.ptp(own[-len(own) // 4 :], axis=0).max() < 0.01 for own in paths),
    }


def _stable(table: PayoffTable) -> list[dict[str, Any]]:
    from arena.solvers.normal_form.evolution import stable_states

    return [written(table, each) for each in stable_states(table)]


def _discount(table: PayoffTable) -> dict[str, Any] | None:
    found = welfare.least_discount(table, nash.all_or_one(table).equilibria)
    return found and {**_cell(table, found[0]), "least_discount": str(found[1])}


CONCEPTS: dict[str, Callable[[PayoffTable], Any]] = {
    "correlated": _correlated,
    "coarse_correlated": lambda table: _correlated(table, coarse=True),
    "dominance": _dominance,
    "minimax": _minimax,
    "pareto": _pareto,
    "anarchy": _anarchy,
    "replicator": _replicator,
    "evolutionarily_stable": _stable,
    "discount": _discount,
}
