"""Score each forecast against the next move of the seat that it was about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.agents.player import Decision, Forecast
from arena.games.environment import Environment
from arena.games.moves import Choice, MoveKind, Number, Speech
from arena.record.measures import rate
from arena.stats.averages import mean

MEASURES = {
    "forecast_accuracy": rate("Forecasts right", "How often a forecast of +predict was the other's very next move."),
    "forecast_error": rate(
        "Forecast error", "How far a forecast number was from the true one, as a share of the range."
    ),
}


@dataclass(frozen=True)
class Forecasts:
    """The forecasts of one match: those still open, and the scores of the rest."""

    waiting: tuple[tuple[int, Forecast], ...] = ()  # With the seat that made each.
    scored: tuple[tuple[int, str, float], ...] = ()

    def after(self, environment: Environment, made: Mapping[int, Decision]) -> "Forecasts":
        """The forecasts after a turn that is about to be played."""
        game, state = environment.game, environment.position
        waiting, scored = list(self.waiting), list(self.scored)
        waiting += [(seat, forecast) for seat, decision in made.items() for forecast in decision.forecasts]
        for seat, decision in made.items():
            asked, name = environment.asked[seat], game.called(state, seat)
            if game.covert(state) or isinstance(asked, Speech):
                continue
            due = [(author, forecast) for author, forecast in waiting if author != seat and forecast.name == name]
            waiting = [entry for entry in waiting if entry not in due]
            if decision.source != "fallback":
                for author, forecast in due:
                    scored += [(author, *score) for score in _scores(forecast, asked, decision.move).items()]
        return Forecasts(tuple(waiting), tuple(scored))

    def measures(self, seats: int) -> dict[str, list[float | None]]:
        return {
            name: [mean([score for *whose, score in self.scored if whose == [seat, name]]) for seat in range(seats)]
            for name in MEASURES
            if self.scored
        }


def _scores(forecast: Forecast, asked: MoveKind, move: Any) -> dict[str, float]:
    """A forecast's scores by measure. It has none if the other was asked for another kind of move."""
    alike = type(asked) is type(forecast.asked)
    if not alike or (isinstance(asked, Choice) and asked.labels != getattr(forecast.asked, "labels", None)):
        return {}
    scores = {}
    if asked.options or not isinstance(asked, Number):
        scores["forecast_accuracy"] = float(forecast.move == move)
    if isinstance(asked, Number) and asked.high > asked.low:
        scores["forecast_error"] = min(1.0, abs(forecast.move - move) / (asked.high - asked.low))
    return scores
