"""The exact audit of a script that looks only at the position, in a game whose tree may be far too large."""

from arena.engine.matchup import Matchup
from arena.solvers.extensive.positions import positions_of
from arena.stats.estimates import Estimate
from arena.tasks.audit.case import AuditCase, LineupLabels
from arena.tasks.audit.findings import PositionFindings

_POSITIONAL_PLAYERS = ("random", "always", "nash")


class PositionAudit(AuditCase):
    """Reads a script's policy once in each position of a zero-sum game for two, however play got there."""

    @staticmethod
    def applies_to(matchup: Matchup) -> bool:
        return type(matchup.players[0]).name in _POSITIONAL_PLAYERS and positions_of(matchup.game) is not None

    def findings(self, labels: LineupLabels) -> PositionFindings:
        (matchup,) = self.matchups
        game, positions = matchup.game, positions_of(matchup.game)
        assert positions is not None
        players = [matchup.players[0].seated(game, seat) for seat in (0, 1)]
        policy = positions.policy(lambda state, seat: players[seat].policy(game.view(state, seat)) or {})
        value, best_payoffs = positions.evaluate(policy)
        return {
            **self._heading(labels),
            "method": "positions",
            "exact": True,
            "size": {"positions": len(positions.states)},
            "nash_conv": _exactly(sum(best_payoffs)),
            "not_equilibrium": sum(best_payoffs) > 1e-9,
            "seats": [
                {"payoff": payoff + 0.0, "best_response": _exactly(best), "gain": _exactly(best - payoff)}
                for payoff, best in zip((value, -value), best_payoffs, strict=True)
            ],
            "policy": None,
        }


def _exactly(figure: float) -> Estimate:
    rounded = round(figure, 12) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    return Estimate(mean=rounded, low=rounded, high=rounded)
