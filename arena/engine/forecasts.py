"""Score each forecast against the next move of the seat that it was about."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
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
    waiting: tuple[tuple[int, Forecast], ...] = ()  # With the seat that made each.
    scored: tuple[tuple[int, str, float], ...] = ()

    def after(self, environment: Environment, made: Mapping[int, Decision]) -> "Forecasts":
        """Takes a turn that is about to be played."""
        game, state = environment.game, environment.position
        waiting = [*self.waiting, *((seat, each) for seat, decision in made.items() for each in decision.forecasts)]
        scored = list(self.scored)
        for seat, decision in made.items() if not game.covert(state) else ():
            asked, name = environment.asked[seat], game.called(state, seat)
            due = [
                each for each in waiting if each[0] != seat and each[1].name == name and not isinstance(asked, Speech)
            ]
            waiting = [each for each in waiting if each not in due]
            for by, forecast in due if decision.source != "fallback" else ():
                scored += [(by, *score) for score in _scores(forecast, asked, decision.move).items()]
        return replace(self, waiting=tuple(waiting), scored=tuple(scored))

    def measures(self, seats: int) -> dict[str, list[float | None]]:
        return {
            name: [mean([score for *whose, score in self.scored if whose == [seat, name]]) for seat in range(seats)]
            for name in MEASURES
            if self.scored
        }


def _scores(forecast: Forecast, asked: MoveKind, move: Any) -> dict[str, float]:
    """Nothing, if the other was asked for another kind of move than was forecast."""
    alike = type(asked) is type(forecast.asked)
    if not alike or (isinstance(asked, Choice) and asked.labels != getattr(forecast.asked, "labels", None)):
        return {}
    scores = (
        {"forecast_accuracy": float(forecast.move == move)} if asked.options or not isinstance(asked, Number) else {}
    )
    if isinstance(asked, Number) and asked.high > asked.low:
        scores["forecast_error"] = min(1.0, abs(forecast.move - move) / (asked.high - asked.low))
    return scores
