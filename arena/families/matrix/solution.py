"""The solution concepts of a game in normal form, as `arena solve --json` prints them.

Probabilities and payoffs are text, such as "1/3", so that they stay exact.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NotRequired, TypedDict

import numpy as np

from arena.common.numbers import nearly
from arena.games.matrix.table import PayoffTable, Profile
from arena.solvers.normal_form import nash, welfare
from arena.solvers.normal_form.best_response import expected_payoffs, own_first
from arena.solvers.normal_form.dominance import iterated_dominance
from arena.solvers.normal_form.minimax import maximin
from arena.solvers.normal_form.vertex_enumeration import Equilibrium


class MixedProfile(TypedDict):
    strategies: list[list[str]]  # By seat and move.
    payoffs: list[str]


class PureProfile(TypedDict):
    moves: list[str]
    payoffs: list[str]
    probability: NotRequired[str]  # In a correlated equilibrium.
    least_discount: NotRequired[str]  # From which grim triggers sustain it.


class CorrelatedEquilibrium(TypedDict):
    cells: list[PureProfile]
    payoffs: list[str]


class DominatedMove(TypedDict):
    round: int
    seat: int
    move: str
    by: dict[str, str]  # The mixture that beats it.


class IteratedDominance(TypedDict):
    survivors: list[list[str]]
    eliminated: list[DominatedMove]


class PricesOfEquilibria(TypedDict):
    price_of_anarchy: float | None  # None unless the equilibrium's total payoff is positive.
    price_of_stability: float | None
    complete: bool


class ReplicatorPath(TypedDict):
    start: list[list[float]]  # By seat and move.
    end: list[list[float]]
    average: list[list[float]]  # Over the second half of the path.
    settled: bool


class SolutionConcepts(TypedDict, total=False):
    """Each concept other than Nash equilibrium that was asked for, and the `actions` that they speak of."""

    actions: list[list[str]]
    correlated: CorrelatedEquilibrium
    coarse_correlated: CorrelatedEquilibrium
    dominance: IteratedDominance
    minimax: MixedProfile
    pareto: list[PureProfile]
    anarchy: PricesOfEquilibria
    replicator: ReplicatorPath
    evolutionarily_stable: list[MixedProfile]
    discount: PureProfile | None


class NashSearch(TypedDict, total=False):
    """How the equilibria of a table or a tree were found."""

    method: str
    complete: bool  # Whether they are all the extreme ones.
    value: float  # The first seat's, in a constant-sum game for two.


class NormalFormSolution(SolutionConcepts, NashSearch, total=False):
    equilibria: list[MixedProfile]


def solution(table: PayoffTable, concepts: Sequence[str], method: str) -> NormalFormSolution:
    """A table under each of the `concepts`, which are "nash" or keys of CONCEPTS. `method` is for "nash"."""
    solved: NormalFormSolution = {"actions": [list(moves) for moves in table.actions]}
    if "nash" in concepts:
        needs_all = len(concepts) == 1 or method != "exact"
        equilibria, complete = nash.solve(table, method) if needs_all else nash.all_or_one(table)
        solved |= {"method": method, "complete": complete}
        solved["equilibria"] = [written(table, equilibrium) for equilibrium in equilibria]
        if table.seats == 2 and table.constant_sum is not None and equilibria:
            solved["value"] = float(expected_payoffs(table.exact, equilibria[0])[0])
    for concept in concepts:
        if concept != "nash":
            solved = {**solved, **CONCEPTS[concept](table)}
    return solved


def written(table: PayoffTable, equilibrium: Equilibrium) -> MixedProfile:
    """An equilibrium in fractions; or in decimals, if a probability is known only as a decimal."""
    rounded = any(share.denominator > 10**6 and not 10**20 % share.denominator for mix in equilibrium for share in mix)
    text: Callable[[Fraction], str] = (lambda value: nearly(float(value))) if rounded else str
    return {
        "strategies": [[text(share) for share in mix] for mix in equilibrium],
        "payoffs": [text(payoff) for payoff in expected_payoffs(table.exact, equilibrium)],
    }


def _pure(table: PayoffTable, profile: Profile) -> PureProfile:
    moves = [labels[move] for labels, move in zip(table.actions, profile, strict=True)]
    return {"moves": moves, "payoffs": [*map(str, table.exact[profile])]}


def _correlated(table: PayoffTable, coarse: bool = False) -> CorrelatedEquilibrium:
    from arena.solvers.normal_form.correlated import best_correlated

    joint = best_correlated(table.floats, coarse)
    support = map(tuple, np.argwhere(joint > 1e-10))
    return {
        "cells": [{**_pure(table, profile), "probability": nearly(joint[profile])} for profile in support],
        "payoffs": [*map(nearly, np.tensordot(joint, table.floats, table.seats))],
    }


def _dominance(table: PayoffTable) -> IteratedDominance:
    alive, steps = iterated_dominance(table)
    eliminated = []
    for step in steps:
        labels = table.actions[step.seat]
        better = {labels[move]: nearly(share) for move, share in step.by.items()}
        eliminated.append(DominatedMove(round=step.round, seat=step.seat, move=labels[step.move], by=better))
    survivors = [[labels[move] for move in moves] for labels, moves in zip(table.actions, alive, strict=True)]
    return {"survivors": survivors, "eliminated": eliminated}


def _minimax(table: PayoffTable) -> MixedProfile:
    values, mixes = zip(*(maximin(own_first(table.floats, seat)) for seat in range(table.seats)), strict=True)
    return {"strategies": [[*map(nearly, mix)] for mix in mixes], "payoffs": [*map(nearly, values)]}


def _anarchy(table: PayoffTable) -> PricesOfEquilibria:
    equilibria, complete = nash.all_or_one(table)
    anarchy, stability = (None if price is None else float(price) for price in welfare.prices(table, equilibria))
    return {"price_of_anarchy": anarchy, "price_of_stability": stability, "complete": complete}


def _replicator(table: PayoffTable) -> ReplicatorPath:
    from arena.solvers.normal_form.evolution import replicator_dynamics

    # Uniform shares are at rest in many games, so the first move starts a little ahead.
    start = [0.9 / size + 0.1 * np.eye(size)[0] for size in table.shape]
    paths = replicator_dynamics(table, start)
    return {
        "start": [shares.round(6).tolist() for shares in start],
        "end": [np.abs(path[-1].round(6)).tolist() for path in paths],
        "average": [np.abs(path[len(path) // 2 :].mean(axis=0).round(6)).tolist() for path in paths],
        "settled": all(np.ptp(path[-len(path) // 4 :], axis=0).max() < 0.01 for path in paths),
    }


def _stable(table: PayoffTable) -> list[MixedProfile]:
    from arena.solvers.normal_form.evolution import stable_states

    return [written(table, state) for state in stable_states(table)]


def _discount(table: PayoffTable) -> PureProfile | None:
    sustained = welfare.least_discount(table, nash.all_or_one(table).equilibria)
    return {**_pure(table, sustained[0]), "least_discount": str(sustained[1])} if sustained else None


CONCEPTS: dict[str, Callable[[PayoffTable], SolutionConcepts]] = {
    "correlated": lambda table: {"correlated": _correlated(table)},
    "coarse_correlated": lambda table: {"coarse_correlated": _correlated(table, coarse=True)},
    "dominance": lambda table: {"dominance": _dominance(table)},
    "minimax": lambda table: {"minimax": _minimax(table)},
    "pareto": lambda table: {"pareto": [_pure(table, profile) for profile in welfare.pareto_frontier(table)]},
    "anarchy": lambda table: {"anarchy": _anarchy(table)},
    "replicator": lambda table: {"replicator": _replicator(table)},
    "evolutionarily_stable": lambda table: {"evolutionarily_stable": _stable(table)},
    "discount": lambda table: {"discount": _discount(table)},
}
