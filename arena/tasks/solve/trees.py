"""The equilibria of a game in extensive form, as JSON."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from arena.common.arrays import Array
from arena.common.numbers import nearly
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import evaluate, nash_conv
from arena.solvers.extensive.exact import ExactPolicy, exact_payoffs
from arena.solvers.extensive.tree import Tree

_TOO_LONG = 10**4000  # Python neither writes nor reads whole numbers of many more digits.


def solution(tree: Tree, method: str, tolerance: float | None) -> dict[str, Any]:
    solved = equilibrium.solve(tree, method, tolerance)
    if solved.exact is None:
        equilibria = [_from_floats(tree, policy) for policy in solved.policies]
    else:
        equilibria = [_from_fractions(tree, policy) for policy in solved.exact]
    result: dict[str, Any] = {"method": solved.method, "complete": solved.complete, "equilibria": equilibria}
    if solved.iterations is not None:
        result["iterations"] = solved.iterations
    if tree.is_constant_sum and solved.policies:
        result["value"] = float(evaluate(tree, solved.policies[0])[0][0])
    return result


def _from_fractions(tree: Tree, policy: ExactPolicy) -> dict[str, Any]:
    return {
        "strategies": _strategies(tree, [*map(_fraction, policy)]),
        "payoffs": [*map(_fraction, exact_payoffs(tree, policy))],
        "nash_conv": 0.0,
    }


def _fraction(value: Fraction) -> str:
    return str(value) if max(abs(value.numerator), value.denominator) < _TOO_LONG else f"{float(value):#.10g}"


def _from_floats(tree: Tree, policy: Array) -> dict[str, Any]:
    return {
        "strategies": _strategies(tree, [*map(nearly, policy)]),
        "payoffs": [*map(nearly, evaluate(tree, policy)[0])],
        "nash_conv": round(nash_conv(tree, policy), 12),
    }


def _strategies(tree: Tree, probabilities: Sequence[str]) -> list[dict[str, Any]]:
    """For each seat, the probability of each move by situation."""
    strategies: list[dict[str, Any]] = [{} for _ in range(tree.seats)]
    for situation in tree.situations:
        strategy, caption = strategies[situation.seat], situation.caption
        mix = dict(zip(situation.labels, probabilities[situation.sequences], strict=True))
        strategy[f"{caption} #{len(strategy) + 1}" if caption in strategy else caption] = mix
    return strategies
