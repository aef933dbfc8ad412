"""The equilibria of a tree, by a named method or by the one that suits it."""

import functools
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError, TooLargeError, unknown
from arena.solvers.extensive.backward_induction import backward_induction
from arena.solvers.extensive.exact import ExactPolicy
from arena.solvers.extensive.lemke import lemke
from arena.solvers.extensive.normal_form import normal_form
from arena.solvers.extensive.tree import Tree
from arena.solvers.normal_form import nash

METHODS = ("exact", "backward_induction", "sequence_form", "normal_form", "cfr_plus")
_UPDATES = 1_000_000_000  # Ends times iterations, after which CFR+ stops: some seconds.
_APPROXIMATE = "method=cfr_plus looks for an approximate equilibrium"


class TreeSolution(NamedTuple):
    """The equilibria that were found, as policies, and the method that found them."""

    method: str
    policies: list[Array]
    complete: bool = False  # Whether these are all the extreme equilibria of the reduced normal form.
    iterations: int | None = None
    exact: list[ExactPolicy] | None = None  # The same policies as fractions, if the method rounds nothing.


@functools.lru_cache(maxsize=64)
def solve(tree: Tree, method: str = "exact", tolerance: float | None = None) -> TreeSolution:
    """Equilibria of a tree with perfect recall. `exact` picks a method; `tolerance` is the NashConv for CFR+."""
    if method not in METHODS:
        raise unknown("method for a game tree,", method, METHODS)
    tree.require_recall("finding an equilibrium move by move", "; arena solve with method=normal_form does without")
    if method == "backward_induction" or (method == "exact" and tree.has_perfect_information):
        return TreeSolution("backward_induction", [backward_induction(tree)])
    if method == "sequence_form" or (method == "exact" and tree.is_constant_sum):
        return _by_sequence_form(tree)
    if method == "cfr_plus":
        from arena.solvers.extensive.cfr import cfr_plus

        wanted = 1e-4 * float(np.ptp(tree.payoffs)) if tolerance is None else tolerance
        policy, iterations = cfr_plus(tree, wanted, min(10**6, _UPDATES // tree.lasts.size))
        return TreeSolution(method, [policy], iterations=iterations)
    try:
        return _by_normal_form(tree)
    except TooLargeError as error:
        if tree.seats != 2:
            raise TooLargeError(f"{error}; {_APPROXIMATE}") from None
        if method == "normal_form":
            raise TooLargeError(f"{error}; method=sequence_form finds one equilibrium") from None
    return _by_sequence_form(tree)


def _by_normal_form(tree: Tree) -> TreeSolution:
    """The equilibria of the reduced normal form. Those that play alike are listed once."""
    form = normal_form(tree)
    equilibria, complete = nash.all_or_one(form.table)
    policies = (form.policy(tree, profile) for profile in equilibria)
    distinct = {policy.round(12).tobytes(): policy for policy in policies}
    return TreeSolution("normal_form", [*distinct.values()], complete)


def _by_sequence_form(tree: Tree) -> TreeSolution:
    """One equilibrium: by linear programming if the payoffs have a constant sum, and else by Lemke's algorithm."""
    if tree.seats != 2:
        raise InputError(f"method=sequence_form is for two players, and this game has {tree.seats}; leave it out")
    if tree.is_constant_sum:
        from arena.solvers.extensive.sequence_form import sequence_form

        return TreeSolution("sequence_form", [sequence_form(tree)])
    try:
        policy = lemke(tree)
    except TooLargeError as error:
        raise TooLargeError(f"{error}; {_APPROXIMATE}") from None
    return TreeSolution("sequence_form", [np.array(policy, float)], exact=[policy])


def nearest(tree: Tree, policy: Array) -> Array:
    """The equilibrium whose plan is nearest to a policy's: of all in a constant-sum game, else of those found."""
    if tree.is_constant_sum:
        from arena.solvers.extensive.sequence_form import sequence_form

        return sequence_form(tree, near=policy)
    return min(solve(tree).policies, key=lambda other: np.abs(tree.plan(other) - tree.plan(policy)).sum())


@functools.lru_cache(maxsize=64)
def highest_entropy(tree: Tree) -> Array:
    """Of the equilibria found, the one whose moves are hardest to guess; the first of equals."""
    return max(solve(tree).policies, key=lambda policy: round(-float(tree.plan(policy) @ np.log(policy + 1e-300)), 9))
