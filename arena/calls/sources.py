"""Where questions go that no tournament asks: to the models, to a record that is being verified, or to a stand-in."""

import dataclasses
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from arena.agents.llm.backends import backend_for
from arena.agents.llm.messages import Reply, Request, UnscorableError
from arena.agents.llm.player import ModelPlayer
from arena.calls.forecasting import Forecaster
from arena.calls.live import Calls, Place, replaying
from arena.calls.stopping import BudgetError
from arena.engine.match import Caller
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.record.store import Record
from arena.runner.workers import InProcess
from arena.tasks.play.dry_run import StandIn

DEALS = 2**48  # Their calls are stored under deals below this.


class CallSource(ABC):
    concurrency = 1
    record: Record | None

    @abstractmethod
    def caller(self, lineup: Lineup, deal: int) -> Caller:
        """A call that can't be afforded raises BudgetError."""

    @abstractmethod
    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        """Make a model ready that the set-up didn't name. Raises UnscorableError if it can't score as it should."""

    def was_scored(self, lineup: Lineup) -> bool:
        """Whether the record holds calls under deal 0, where an audit keeps those that score."""
        return self.record is not None and any(self.record.calls(lineup, range(1)))

    def admit(self, conditions: Sequence[Condition]) -> None:  # noqa: B027
        """Calls are about to be made for these conditions' lineups."""

    def enlist(self, beside: Lineup, lineup: Lineup) -> None:  # noqa: B027
        """Matches are about to be played with another lineup, in the condition of the first."""

    def keep(self, lineup: Lineup, result: StoredMatch) -> None:  # noqa: B027
        """One of those matches has ended."""

    def note(self, **notes: Any) -> None:  # noqa: B027
        """Store what has been found."""


class LiveSource(CallSource):
    record: Record

    def __init__(self, record: Record, workers: InProcess, calls: Calls) -> None:
        self.record, self._workers, self._calls, self.concurrency = record, workers, calls, calls.concurrency
        self.conditions: list[Condition] = []
        self.others: dict[Lineup, list[Lineup]] = defaultdict(list)

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        return self._calls.caller(lineup, deal)

    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        if (key := (player.model, player.settings.key)) not in self._calls.models:
            self._calls.models[key] = await self._workers.prepare(player.model, player.settings)

    def admit(self, conditions: Sequence[Condition]) -> None:
        self.conditions += [dataclasses.replace(each, matches=DEALS) for each in conditions]
        self.note()

    def enlist(self, beside: Lineup, lineup: Lineup) -> None:
        self.others[beside].append(lineup)
        self.conditions = [
            dataclasses.replace(each, lineups=[*each.lineups, lineup]) if beside in each.lineups else each
            for each in self.conditions
        ]
        self.note()

    def keep(self, lineup: Lineup, result: StoredMatch) -> None:
        self.record.add_results(lineup, [result])

    def note(self, **notes: Any) -> None:
        self.record.set_design(self.conditions, **notes)


class StoredSource(CallSource):
    record: Record

    def __init__(self, record: Record) -> None:
        self.record = record

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        async def missing(place: Place, request: Request, status: Callable[[Reply], str]) -> Reply:
            raise BudgetError(f"no reply is stored for a question to {request.model}")

        return replaying(self.record.calls(lineup, range(deal, deal + 1)), missing)

    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        if player.settings.decide == "score" and not player.modules and not self.was_scored(lineup):
            raise UnscorableError(f"{player.model} was not scored")


class DryRunSource(CallSource):
    def __init__(self, forecaster: Forecaster, record: Record | None) -> None:
        self._forecaster, self.record = forecaster, record
        self.totals: dict[str, float] = defaultdict(float)

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        return StandIn(self._forecaster, self.record, lineup, deal, self.totals).caller

    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        readiness = backend_for(player.model).prepare(player.model, player.settings, offline=True)
        self._forecaster.models[player.model, player.settings.key] = readiness
