"""What a run would cost, from a rehearsal in which random legal moves stand in for the models' replies."""

import contextlib
import dataclasses
import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from arena.agents.llm.backends import backend_for
from arena.agents.llm.messages import Call, Reply, Request
from arena.agents.llm.settings import HUMAN
from arena.calls.forecasting import Forecaster
from arena.calls.loop import complete
from arena.engine.matchup import Matchup
from arena.games.conversations.conversation import ChatGame
from arena.games.luck import Luck
from arena.games.moves import Prose, Speech
from arena.games.pricing.market import Market
from arena.record.design import Lineup
from arena.record.folder import RunFolder
from arena.record.store import Record
from arena.runner.cut_offs import reopened
from arena.runner.job import check_folder
from arena.runner.plan import Plan
from arena.runner.play import play_match
from arena.runner.setup import Setup
from arena.tasks.play.tournament import unplayed

_SAMPLE = (3, 50, 400)  # The fewest and most matches rehearsed for a lineup, and those aimed at in all.
_SPREAD = 12
_MOVE_TOKENS = 6
_FIELDS = ("thoughts", "plans", "insights", "revised")  # That modules ask for beside the move.
_FILLER = "word " * 60  # Stands in for a note.


@contextlib.contextmanager
def rehearsing(plan: Setup) -> Iterator[tuple[Forecaster, Record | None]]:
    """What is known of the models without a key or a download, and the record if there is one."""
    folder, models = RunFolder(plan.execution.out) if plan.execution.out else None, {}
    if folder:
        check_folder(plan, folder)
    for key, (name, player) in plan.models.items():
        models[key] = backend_for(player.model).prepare(player.model, player.settings, offline=True)
        plan.check_priced(name, models[key])
    with folder.reading() if folder and folder.record.exists() else contextlib.nullcontext() as record:
        yield Forecaster(models, record), record


def rehearse(plan: Plan) -> dict[str, Any]:
    """The matches, calls, tokens and dollars still to come. Nothing is called or written."""
    with rehearsing(plan) as (forecaster, record):
        left, stored = unplayed(plan, RunFolder(plan.execution.out) if plan.execution.out else None)
        again = {(each.lineup, each.deal) for each in reopened(plan, record)} if record else set()
        totals = complete(_rehearse([matchup for matchup in left if matchup.has_models], forecaster, record, again))
    planned = sum(matchup.matches for matchup in plan.matchups.values())
    return {"matches": {"planned": planned, "stored": stored}, **forecaster.summary(totals)}


async def _rehearse(
    matchups: list[Matchup], forecaster: Forecaster, record: Record | None, again: set[tuple[Lineup, int]]
) -> dict[str, float]:
    """`again` are stored matches that were cut off. They are counted whole."""
    totals: dict[str, float] = defaultdict(float)
    fewest, most, in_all = _SAMPLE
    size = max(fewest, min(most, in_all // max(1, len(matchups))))
    for matchup in (
        dataclasses.replace(each, players=tuple(own.rehearsed() for own in each.players)) for each in matchups
    ):
        played = record.played(matchup.lineup, range(matchup.matches)) if record else set()
        played -= {deal for lineup, deal in again if lineup == matchup.lineup}
        deals = list(itertools.islice((deal for deal in range(matchup.matches) if deal not in played), size))
        samples = [
            await _sampled(matchup, deal, forecaster, None if (matchup.lineup, deal) in again else record)
            for deal in deals
        ]
        left = matchup.matches - len(played)
        for key in {key for sample in samples for key in sample}:
            totals[key] += sum(sample[key] for sample in samples) * left / len(deals)
        if deals:
            varies = (
                not isinstance(matchup.game, Market | ChatGame) and getattr(matchup.game, "continuation", 0) is not None
            )
            # Further deals show how far a match's length can vary.
            others = range(matchup.matches, matchup.matches + _SPREAD - len(deals)) if varies else ()
            samples += [await _sampled(matchup, deal, forecaster, None) for deal in others]
            totals["fewest_calls"] += left * min(sample["calls"] for sample in samples)
            totals["longest"] += left * max(sample["most_calls"] for sample in samples)
    totals["most_calls"] = totals["longest"]
    return totals


async def _sampled(matchup: Matchup, deal: int, forecaster: Forecaster, record: Record | None) -> dict[str, float]:
    sample: dict[str, float] = defaultdict(float)
    await play_match(matchup, deal, StandIn(forecaster, record, matchup.lineup, deal, sample).caller)
    return sample


class StandIn:
    """Answers the calls of one match at random, and adds those that aren't stored to the totals."""

    def __init__(
        self,
        forecaster: Forecaster,
        record: Record | None,
        lineup: Lineup,
        deal: int,
        totals: dict[str, float],
    ) -> None:
        self._forecaster, self.totals = forecaster, totals
        self._cached: dict[int, int] = {}  # By seat, how much of its last prompt the provider would have kept.
        self._paid = {call.decision for call in record.calls(lineup, range(deal, deal + 1))} if record else ()

    def caller(self, branch: int, step: int, seat: int) -> Call:
        async def call(request: Request, status: Callable[[Reply], str]) -> Reply:
            reply = _FILLER
            if asked := request.asked:
                move = "word " * (asked.limit // 10) if isinstance(asked, Speech) else asked.random(Luck(request.seed))
                fields = {key: _FILLER for key in _FIELDS if f'"{key}", ' in request.messages[-1]["content"]}
                if request.model == HUMAN:
                    return Reply(json.dumps(asked.show(move)))
                reply = _FILLER if isinstance(asked, Prose) else json.dumps({**fields, "move": asked.show(move)})
            if (branch, step, seat) not in self._paid:
                visible = 0 if request.reading else _MOVE_TOKENS + len(reply) // 5
                for key, value in self._forecaster.figures(request, visible, self._cached.get(seat, 0)).items():
                    self.totals[key] += value
            self._cached[seat] = request.lasting[1] if request.lasting else 0
            thinks = self._forecaster.models[request.model, request.settings.key].thinks
            options = request.options or ()
            numbers = request.reading and request.reading.rehearsed()
            return Reply(
                reply,
                probabilities=[1 / len(options) for _ in options],
                numbers=numbers,
                thinking_tokens=int(bool(thinks)),
            )

        return call
