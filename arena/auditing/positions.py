"""The exact audit of a script that looks only at the position, in a game whose tree may be far too large."""

from typing import Any

from arena.running.fixture import Fixture
from arena.solvers.positions import positions_of
from arena.stats.estimates import Estimate

_POSITIONAL = ("random", "always", "nash")


def applies(fixture: Fixture) -> bool:
    return type(fixture.players[0]).name in _POSITIONAL and positions_of(fixture.game) is not None


def findings(fixture: Fixture) -> dict[str, Any]:
    game, positions = fixture.game, positions_of(fixture.game)
    assert positions is not None
    players = [fixture.players[0].seated(game, seat) for seat in (0, 1)]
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
