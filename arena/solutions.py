"""The equilibria of a game, as `arena solve` prints them."""

from fractions import Fraction
from typing import Any

from arena.config.files import Sources
from arena.config.games import build_game
from arena.games.errors import InputError
from arena.games.matrix.repeated import RepeatedGame
from arena.solvers import nash
from arena.stats.matrix import written


def solve(game: Any, /, method: str = "exact", **parameters: Any) -> dict[str, Any]:
    """The Nash equilibria of one round of a two-player game, as exact fractions.

    The default method lists every extreme equilibrium. Nashpy's are `support_enumeration`,
    `vertex_enumeration`, `lemke_howson` and `linear_program`.
    """
    rules = build_game(game, parameters, Sources())
    if not isinstance(rules, RepeatedGame):
        raise InputError(f"{rules.title} is not a matrix game, and no solver is known for it")
    solution = nash.solve(rules.stage, method)
    equilibria = [written(rules, each) for each in solution.equilibria]
    found = {
        "game": rules.title,
        "actions": [list(own) for own in rules.table.actions],
        "method": method,
        "complete": solution.complete,
        "equilibria": equilibria,
    }
    if rules.stage.constant_sum is not None and equilibria:
        return {**found, "value": float(Fraction(equilibria[0]["payoffs"][0]))}
    return found
