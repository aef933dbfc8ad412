"""The equilibria of a game in extensive form, as JSON."""

from typing import Any

from arena.games.numbers import nearly
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import evaluate, nash_conv
from arena.solvers.extensive.tree import Array, Tree


def solution(tree: Tree, method: str, tolerance: float | None) -> dict[str, Any]:
    found = equilibrium.solve(tree, method, tolerance)
    result = {
        "method": found.method,
        "complete": found.complete,
        "equilibria": [_written(tree, each) for each in found.policies],
    }
    if found.iterations is not None:
        result["iterations"] = found.iterations
    if tree.is_constant_sum and found.policies:
        result["value"] = float(evaluate(tree, found.policies[0])[0][0])
    return result


def _written(tree: Tree, policy: Array) -> dict[str, Any]:
    strategies: list[dict[str, Any]] = [{} for _ in range(tree.seats)]
    for situation in tree.situations:
        own, caption = strategies[situation.seat], situation.caption
        mix = dict(zip(situation.labels, map(nearly, policy[situation.sequences]), strict=True))
        own[f"{caption} #{len(own) + 1}" if caption in own else caption] = mix
    return {
        "strategies": strategies,
        "payoffs": [*map(nearly, evaluate(tree, policy)[0])],
        "nash_conv": round(nash_conv(tree, policy), 12),
    }
