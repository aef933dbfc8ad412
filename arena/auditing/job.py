"""An audit in a run folder: carried out, rehearsed, or verified."""

import contextlib
import dataclasses
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from arena.agents.llm.backends import backend_for
from arena.agents.llm.messages import Reply, Request, UnscorableError
from arena.agents.llm.player import ModelPlayer
from arena.auditing.conduct import Case, cases, conduct
from arena.auditing.desk import DEALS, Desk, deciding
from arena.record.design import Lineup
from arena.record.folder import RunFolder
from arena.record.history import Result
from arena.record.store import Record
from arena.reports.progress import Progress
from arena.running.calls import Calls, Place, ReplayError, replaying
from arena.running.fixture import Fixture
from arena.running.loop import complete
from arena.running.match import Caller
from arena.running.plan import Plan
from arena.running.rehearsal import StandIn, forecast
from arena.running.run import Models, Run, check_priced, unplayed
from arena.running.stopping import BudgetError
from arena.running.workers import InProcess
from arena.stats.counts import call_counts
from arena.stats.summary import reply_warnings


def _ways(plan: Plan) -> Iterator[tuple[str, ModelPlayer]]:
    """Each model, in each way in which it may be asked."""
    for name, player in plan.models.values():
        yield name, deciding(player, "generate")
        if player.given.decide != "generate":
            yield name, deciding(player, "score")


def _scorable(fixture: Fixture, models: Models) -> bool:
    player = fixture.players[0]
    assert isinstance(player, ModelPlayer)
    return player.given.decide != "generate" and (player.model, deciding(player, "score").settings.key) in models


class Audit(Run):
    _DEAD_ENDS = ("too_long",)  # That a model gave no probabilities is worth remembering.

    def __init__(self, plan: Plan, progress: Progress) -> None:
        super().__init__(plan, progress)
        self._cases = cases(plan)
        self._made: list[int] = []

    @property
    def made_by_line(self) -> list[int]:
        return self._made

    def _unplayed(self) -> list[Fixture]:
        unplayed(self._plan, self.folder)  # Refuses a folder of another kind, or with other settings.
        return list(self._plan.fixtures.values())

    async def _prepare(self, workers: InProcess) -> Models:
        models = await super()._prepare(workers)
        for _, player in _ways(self._plan):
            with contextlib.suppress(UnscorableError):
                models[player.model, player.settings.key] = await workers.prepare(player.model, player.settings)
        return models

    async def _work(
        self, record: Record, workers: InProcess, calls: Calls, models: Models, left: list[Fixture]
    ) -> None:
        desk = _LiveDesk(self._plan, record, calls, models)
        self._progress.say(f"Auditing in {self.folder and self.folder.path}")
        async with calls.under_way():
            lines, responses = await conduct(self._plan, self._cases, desk)
        for case, line in zip(self._cases, lines, strict=True):
            lineups = desk.lineups_of(case)
            counts = [count for lineup in lineups for count in record.count_calls(lineup, range(DEALS))]
            line["calls"] = {"made": 0, "reused": 0} | call_counts(counts)
            line["warnings"] = list(reply_warnings(record, line["player"], counts))
            self._made.append(sum(calls.made_for[lineup.key] for lineup in lineups))
        record.set_design(desk.conditions, findings=lines, responses=responses)

    def _show_progress(self) -> None:
        if self._calls:
            self._progress.update(None, f"Auditing: {self._calls.made:,} calls made", self._calls.faults)


class _LiveDesk(Desk):
    def __init__(self, plan: Plan, record: Record, calls: Calls, models: Models) -> None:
        self._record, self._calls, self._models, self.lanes = record, calls, models, calls.lanes
        self.conditions = [
            dataclasses.replace(each, matches=DEALS, lineups=[*each.lineups]) for each in plan.conditions
        ]
        self._others: dict[str, list[Lineup]] = defaultdict(list)
        record.set_design(self.conditions, findings=[], responses={})

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        return self._calls.caller(lineup, deal)

    def can_score(self, fixture: Fixture) -> bool:
        return _scorable(fixture, self._models)

    def enlist(self, fixture: Fixture, lineup: Lineup) -> None:
        self._others[fixture.lineup.key].append(lineup)
        self.conditions = [
            dataclasses.replace(each, lineups=[*each.lineups, lineup]) if fixture.lineup in each.lineups else each
            for each in self.conditions
        ]
        self._record.set_design(self.conditions)

    def keep(self, lineup: Lineup, result: Result) -> None:
        self._record.add_results(lineup, [result])

    def lineups_of(self, case: Case) -> list[Lineup]:
        return [lineup for each in case.fixtures for lineup in [each.lineup, *self._others[each.lineup.key]]]


class _RecordDesk(Desk):
    def __init__(self, record: Record) -> None:
        self._record = record

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        async def missing(place: Place, request: Request, status: Callable[[Reply], str]) -> Reply:
            raise BudgetError(f"no reply is stored for situation {place[1]}")

        return replaying(self._record.calls(lineup, range(deal, deal + 1)), missing)

    def can_score(self, fixture: Fixture) -> bool:
        return any(self._record.calls(fixture.lineup, range(1)))


async def verify(plan: Plan, record: Record) -> dict[str, Any]:
    """Work out the findings again from the stored replies."""
    stored, differences = record.note("findings"), []
    try:
        lines, _ = await conduct(plan, cases(plan), _RecordDesk(record))
        differences = [
            {"match": old["player"], "difference": f"its {key} comes out otherwise"}
            for old, new in zip(stored, lines, strict=False)
            for key in [key for key in ("method", "nash_conv", "seats") if not _close(old.get(key), new.get(key))][:1]
        ]
    except (ReplayError, BudgetError) as error:
        differences = [{"match": "the audit", "difference": str(error)}]
    counts = {"checked": max(len(stored), len(differences)), "different": len(differences)}
    return {"ok": not differences, "audits": counts, "differences": differences}


def _close(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return all(_close(value, new.get(key)) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_close, old, new))
    return (
        math.isclose(old, new, abs_tol=1e-9) if isinstance(old, float) and isinstance(new, float) else bool(old == new)
    )


class _RehearsalDesk(Desk):
    def __init__(self, models: Models, record: Record | None) -> None:
        self._models, self._record = models, record
        self.totals: dict[str, float] = defaultdict(float)

    def caller(self, lineup: Lineup, deal: int) -> Caller:
        return StandIn(self._models, self._record, lineup, deal, self.totals).caller

    def can_score(self, fixture: Fixture) -> bool:
        return _scorable(fixture, self._models)


def rehearse(plan: Plan) -> dict[str, Any]:
    """What the audit would cost if the models played at random."""
    folder, audited, models = RunFolder(plan.execution.out) if plan.execution.out else None, cases(plan), {}
    unplayed(plan, folder)
    for name, player in _ways(plan):
        with contextlib.suppress(UnscorableError):
            readiness = backend_for(player.model).prepare(player.model, player.settings, offline=True)
            check_priced(plan, name, readiness)
            models[player.model, player.settings.key] = readiness
    with folder.reading() if folder and folder.record.exists() else contextlib.nullcontext() as record:
        desk = _RehearsalDesk(models, record)
        complete(conduct(plan, [case for case in audited if case.fixtures[0].has_models], desk))
    return {"calls": forecast(desk.totals, models)}
