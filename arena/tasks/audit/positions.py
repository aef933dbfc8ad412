"""The exact audit of a script that looks only at the position, in a game whose tree may be far too large."""

from typing import Any

from arena.engine.matchup import Matchup
from arena.solvers.extensive.positions import positions_of
from arena.stats.estimates import Estimate

_POSITIONAL = ("random", "always", "nash")


def applies(matchup: Matchup) -> bool:
    return type(matchup.players[0]).name in _POSITIONAL and positions_of(matchup.game) is not None


def findings(matchup: Matchup) -> dict[str, Any]:
    game, positions = matchup.game, positions_of(matchup.game)
    assert positions is not None
    players = [matchup.players[0].seated(game, seat) for seat in (0, 1)]
    value, best = positions.evaluate(
        positions.policy(lambda state, seat: players[seat].policy(game.view(state, seat)) or {})
    )

    def exactly(figure: float) -> Estimate:
        return Estimate(mean=round(figure, 12) + 0.0, low=round(figure, 12) + 0.0, high=round(figure, 12) + 0.0)

    return {
        "method": "positions",
        "exact": True,
        "size": {"positions": len(positions.states)},
        "nash_conv": exactly(sum(best)),
        "not_equilibrium": sum(best) > 1e-9,
        "seats": [
            {"payoff": paid + 0.0, "best_response": exactly(most), "gain": exactly(most - paid)}
            for paid, most in zip((value, -value), best, strict=True)
        ],
        "policy": None,
    }
