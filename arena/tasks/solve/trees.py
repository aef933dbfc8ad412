"""The equilibria of a game in extensive form, as `arena solve --json` prints them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NotRequired, TypedDict

from arena.common.arrays import Array
from arena.common.numbers import nearly
from arena.families.matrix.solution import NashSearch
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import evaluate, nash_conv
from arena.solvers.extensive.exact import ExactPolicy, exact_payoffs
from arena.solvers.extensive.tree import Tree

_TOO_LONG = 10**4000  # Python neither writes nor reads whole numbers of many more digits.

BehaviourStrategy = dict[str, dict[str, str]]  # By situation and move: a probability as exact text, such as "1/3".


class TreeEquilibrium(TypedDict):
    strategies: list[BehaviourStrategy]
    payoffs: list[str]
    nash_conv: float


class ExtensiveFormSolution(NashSearch):
    equilibria: list[TreeEquilibrium]
    iterations: NotRequired[int]


def solution(tree: Tree, method: str, tolerance: float | None) -> ExtensiveFormSolution:
    """The equilibria that a method finds. `tolerance` is the NashConv at which `cfr_plus` stops."""
    solved = equilibrium.solve(tree, method, tolerance)
    if solved.exact is None:
        equilibria = [_from_floats(tree, policy) for policy in solved.policies]
    else:
        equilibria = [_from_fractions(tree, policy) for policy in solved.exact]
    result = ExtensiveFormSolution(method=solved.method, complete=solved.complete, equilibria=equilibria)
    if solved.iterations is not None:
        result["iterations"] = solved.iterations
    if tree.is_constant_sum and solved.policies:
        result["value"] = float(evaluate(tree, solved.policies[0])[0][0])
    return result


def _from_fractions(tree: Tree, policy: ExactPolicy) -> TreeEquilibrium:
    return {
        "strategies": _strategies(tree, [*map(_fraction, policy)]),
        "payoffs": [*map(_fraction, exact_payoffs(tree, policy))],
        "nash_conv": 0.0,
    }


def _fraction(value: Fraction) -> str:
    return str(value) if max(abs(value.numerator), value.denominator) < _TOO_LONG else f"{float(value):#.10g}"


def _from_floats(tree: Tree, policy: Array) -> TreeEquilibrium:
    return {
        "strategies": _strategies(tree, [*map(nearly, policy)]),
        "payoffs": [*map(nearly, evaluate(tree, policy)[0])],
        "nash_conv": round(nash_conv(tree, policy), 12),
    }


def _strategies(tree: Tree, probabilities: Sequence[str]) -> list[BehaviourStrategy]:
    """Each seat's strategy, given a probability for each sequence. A caption that comes again gets a number."""
    strategies: list[BehaviourStrategy] = [{} for _ in range(tree.seats)]
    for situation in tree.situations:
        strategy, caption = strategies[situation.seat], situation.caption
        mix = dict(zip(situation.labels, probabilities[situation.sequences], strict=True))
        strategy[f"{caption} #{len(strategy) + 1}" if caption in strategy else caption] = mix
    return strategies
