"""Random legal replies, which stand in for a model's in a dry run."""

import json
from collections.abc import Callable

from arena.agents.llm.messages import Call, Reply, Request
from arena.agents.llm.settings import HUMAN
from arena.calls.forecasting import Forecaster
from arena.games.luck import Luck
from arena.games.moves import Number, Prose, Speech
from arena.record.design import Lineup
from arena.record.store import Record

_MOVE_TOKENS = 6
_FIELDS = ("thoughts", "plans", "insights", "revised")  # That modules ask for beside the move.
_FILLER = "word " * 60  # Stands in for a note.


class StandIn:
    """Answers the calls of one match at random, and adds those that aren't stored to the totals.

    If it `is_lowest`, it names the lowest legal number wherever a move is one.
    """

    def __init__(
        self,
        forecaster: Forecaster,
        record: Record | None,
        lineup: Lineup,
        deal: int,
        totals: dict[str, float],
        is_lowest: bool = False,
    ) -> None:
        self._forecaster, self.totals, self._is_lowest = forecaster, totals, is_lowest
        self._cached: dict[int, int] = {}  # By seat, how much of its last prompt the provider would have kept.
        self._paid = {call.decision for call in record.calls(lineup, range(deal, deal + 1))} if record else ()

    def caller(self, branch: int, step: int, seat: int) -> Call:
        async def call(request: Request, status: Callable[[Reply], str]) -> Reply:
            reply = _FILLER
            if asked := request.asked:
                move = "word " * (asked.limit // 10) if isinstance(asked, Speech) else asked.random(Luck(request.seed))
                move = asked.low if self._is_lowest and isinstance(asked, Number) else move
                fields = {key: _FILLER for key in _FIELDS if f'"{key}", ' in request.messages[-1]["content"]}
                if request.model == HUMAN:
                    return Reply(json.dumps(asked.show(move)))
                reply = _FILLER if isinstance(asked, Prose) else json.dumps({**fields, request.key: asked.show(move)})
            if (branch, step, seat) not in self._paid:
                visible = 0 if request.reading else _MOVE_TOKENS + len(reply) // 5
                for key, value in self._forecaster.figures(request, visible, self._cached.get(seat, 0)).items():
                    self.totals[key] += value
            self._cached[seat] = request.lasting[1] if request.lasting else 0
            thinks = self._forecaster.models[request.model, request.settings.key].thinks
            evenly = [1 / len(request.options) for _ in request.options] if request.options else []
            numbers = request.reading and request.reading.rehearsed()
            return Reply(reply, probabilities=evenly, numbers=numbers, thinking_tokens=1 if thinks else 0)

        return call
