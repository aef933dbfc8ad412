"""A game that a formula solves, or value iteration on its positions, as JSON."""

from typing import Any

from arena.games.rules import Game
from arena.games.trees.nodes import END
from arena.plugins.registry import declared, study_of
from arena.solvers.extensive.positions import Positions, positions_of


def solution(game: Game[Any, Any]) -> dict[str, Any] | None:
    """None for any other game."""
    if positions := positions_of(game):
        return _from_positions(game, positions)
    study = study_of(game)
    if not study or not study.theory():
        return None
    about = declared(game, {})["study"]
    predictions = {name: own["mean"] for name, own in about["references"].get("equilibrium", {}).items()}
    return {"method": "theory", "theory": study.theory(), "predictions": predictions, **study.solution()}


def _from_positions(game: Game[Any, Any], positions: Positions) -> dict[str, Any]:
    start, (value, best) = game.start(), positions.evaluate(positions.uniform)
    size = {"positions": len(positions.states), "end_positions": int((positions.movers == END).sum())}
    asked = game.view(start, 0).asked
    return {
        "method": "value_iteration",
        "value": float(positions.solved[0]),
        "first_moves": [asked.name(move) for move in positions.perfect(start)] if asked else [],
        "size": size | dict(zip(("histories", "ends"), positions.histories() or (None, None), strict=True)),
        "uniform": {"value": value, "best_responses": best, "nash_conv": sum(best)},
    }
