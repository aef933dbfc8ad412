"""Where a task's replies come from: the models, a record that is being verified, or a stand-in for a dry run."""

import dataclasses
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence

from arena.agents.llm.backends import backend_for
from arena.agents.llm.messages import Readiness, Reply, Request, UnscorableError
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import ModelSettings
from arena.calls.forecasting import Forecaster
from arena.calls.live import Caller, Calls, Place, replaying
from arena.calls.stand_in import StandIn
from arena.calls.stopping import BudgetError
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.record.store import Record

DEALS = 2**48  # The calls of a task that admits its own conditions are stored under deals below this.


class CallSource(ABC):
    """The source of a task's replies, which also takes what the task wants stored. Only a live one stores it."""

    concurrency = 1  # How many questions are worth asking at once.

    def __init__(self, record: Record | None) -> None:
        self.record = record
        self.others: dict[Lineup, list[Lineup]] = defaultdict(list)  # Those that were enlisted beside each lineup.
        self.notes: dict[str, object] = {}  # For the record, which stores them as JSON.

    @abstractmethod
    def caller(self, lineup: Lineup, deal: int) -> Caller:
        """The way to make the calls of one match. A call that can't be afforded raises BudgetError."""

    @abstractmethod
    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        """Make a model ready that the set-up didn't name. Raises UnscorableError if it can't score as it should."""

    def was_scored(self, lineup: Lineup) -> bool:
        """Whether the record holds calls under deal 0, where an audit keeps those that score."""
        return self.record is not None and any(self.record.calls(lineup, range(1)))

    def admit(self, conditions: Sequence[Condition]) -> None:  # noqa: B027
        """Announce that calls are about to be made for these conditions' lineups."""

    def enlist(self, beside: Lineup, lineup: Lineup) -> None:
        """Announce that matches are about to be played with another lineup, in the condition of the first."""
        self.others[beside].append(lineup)

    def keep(self, lineup: Lineup, result: StoredMatch) -> None:  # noqa: B027
        """Store a match of an enlisted lineup."""

    def note(self, **notes: object) -> None:
        """Store what has been found."""
        self.notes |= notes


class LiveSource(CallSource):
    """Takes a reply from the record if it is there, and else from the model."""

    record: Record

    def __init__(
        self, record: Record, calls: Calls, prepare: Callable[[str, ModelSettings], Awaitable[Readiness]]
    ) -> None:
        super().__init__(record)
        self.calls, self._prepare, self.concurrency = calls, prepare, calls.concurrency
        self.conditions: list[Condition] = []

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        return self.calls.caller(lineup, deal)

    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        if (key := (player.model, player.settings.key)) not in self.calls.models:
            self.calls.models[key] = await self._prepare(player.model, player.settings)

    def admit(self, conditions: Sequence[Condition]) -> None:
        self.conditions += [dataclasses.replace(condition, matches=DEALS) for condition in conditions]
        self.note()

    def enlist(self, beside: Lineup, lineup: Lineup) -> None:
        super().enlist(beside, lineup)
        for index, condition in enumerate(self.conditions):
            if beside in condition.lineups:
                self.conditions[index] = dataclasses.replace(condition, lineups=[*condition.lineups, lineup])
        self.note()

    def keep(self, lineup: Lineup, result: StoredMatch) -> None:
        self.record.add_results(lineup, [result])

    def note(self, **notes: object) -> None:
        self.record.set_design(self.conditions, **notes)


class StoredSource(CallSource):
    """Takes every reply from the record."""

    record: Record

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        async def missing(place: Place, request: Request, status: Callable[[Reply], str]) -> Reply:
            raise BudgetError(f"no reply is stored for a question to {request.model}")

        return replaying(self.record.calls(lineup, range(deal, deal + 1)), missing, checks_models=True)

    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        if player.settings.decide == "score" and not player.modules and not self.was_scored(lineup):
            raise UnscorableError(f"{player.model} was not scored")


class DryRunSource(CallSource):
    """Makes replies up, and adds what those that aren't stored would cost to its totals."""

    def __init__(self, forecaster: Forecaster, record: Record | None) -> None:
        super().__init__(record)
        self.forecaster = forecaster
        self.totals: dict[str, float] = defaultdict(float)

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        return StandIn(self.forecaster, self.record, lineup, deal, self.totals).caller

    async def ready(self, player: ModelPlayer, lineup: Lineup) -> None:
        readiness = backend_for(player.model).prepare(player.model, player.settings, offline=True)
        self.forecaster.models[player.model, player.settings.key] = readiness
