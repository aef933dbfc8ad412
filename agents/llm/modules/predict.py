"""Forecast the others first: the "social chain of thought" of Akata et al. (2025)."""

import dataclasses

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, say
from arena.agents.llm.modules.others import others, shown
from arena.agents.player import Decision, Forecast, NoMove


class Predict(Module):
    """Forecasts each other seat's next move, and replies to that. The forecasts are scored."""

    name = "predict"

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        forecasts = []
        for other in others(deliberation.view, deliberation.luck):
            answer = await deliberation.ask("forecast", say(deliberation, "forecast", who=other.name), other.asked)
            deliberation.note(f"forecast of {other.name}", shown(other.asked, answer.move) if answer else None)
            if answer:
                forecasts.append(Forecast(other.name, other.asked, answer.move))
        if forecasts:
            moves = "; ".join(f"{name}: {shown(asked, move)}" for name, asked, move in forecasts)
            deliberation.asides.append(say(deliberation, "forecasts", moves=moves[0].upper() + moves[1:]))
        decision = await rest(deliberation)
        return dataclasses.replace(decision, forecasts=forecasts) if isinstance(decision, Decision) else decision
