"""A game that a formula solves, or value iteration on its positions, as JSON."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from arena.games.rules import Game
from arena.games.trees.nodes import END
from arena.plugins.registry import declared, study_of
from arena.solvers.extensive.positions import Positions, positions_of


class SolutionTable(TypedDict):
    title: str
    columns: list[str]
    rows: list[list[str | float | list[float]]]


class TheorySolution(TypedDict):
    """What a study says of its game. A study may add more, and a report shows these."""

    method: str
    theory: str
    predictions: dict[str, float]  # Each measure in equilibrium.
    strategy: NotRequired[dict[str, float]]
    solutions: NotRequired[dict[str, list[float]]]  # The payoffs of each bargaining solution.
    bids: NotRequired[list[list[float]]]
    table: NotRequired[SolutionTable]


class UniformPlay(TypedDict):
    value: float
    best_responses: list[float]
    nash_conv: float


class PositionSolution(TypedDict):
    method: str
    value: float
    first_moves: list[str]
    size: dict[str, int | None]
    uniform: UniformPlay


def solution(game: Game[Any, Any]) -> Mapping[str, object] | None:
    """None for any other game."""
    if positions := positions_of(game):
        return _from_positions(game, positions)
    study = study_of(game)
    if not study.theory():
        return None
    stored = declared(game, {})
    figures = stored["references"].get("equilibrium", {}) if stored else {}
    predictions = {name: figure["mean"] for name, figure in figures.items()}
    return {**TheorySolution(method="theory", theory=study.theory(), predictions=predictions), **study.solution()}


def _from_positions(game: Game[Any, Any], positions: Positions) -> PositionSolution:
    start, (value, best) = game.start(), positions.evaluate(positions.uniform)
    size: dict[str, int | None] = {
        "positions": len(positions.states),
        "end_positions": int((positions.movers == END).sum()),
    }
    asked = game.view(start, 0).asked
    return {
        "method": "value_iteration",
        "value": float(positions.solved[0]),
        "first_moves": [asked.name(move) for move in positions.perfect(start)] if asked else [],
        "size": size | dict(zip(("histories", "ends"), positions.histories() or (None, None), strict=True)),
        "uniform": {"value": value, "best_responses": list(best), "nash_conv": sum(best)},
    }
