"""Carry out a plan in a run folder."""

import contextlib
import dataclasses
import shlex
from importlib.metadata import version
from typing import Any

from arena.agents.llm.messages import Readiness
from arena.games.errors import InputError
from arena.record.folder import RunFolder
from arena.record.store import Record
from arena.reports.progress import Progress
from arena.running.budget import Ledger
from arena.running.calls import Calls
from arena.running.fixture import Fixture
from arena.running.identity import binding, check_joins
from arena.running.loop import complete
from arena.running.plan import Plan
from arena.running.scheduler import Scheduler
from arena.running.workers import InProcess, workers_for
from arena.stats.sequential import looks_of

Models = dict[tuple[str, str], Readiness]  # By model and settings.


class Run:
    """Nothing is written until the plan, the folder and every model have been checked."""

    _DEAD_ENDS: tuple[str, ...] = ("too_long", "unscored")  # Replies that stop a run. The server may have been mended.

    def __init__(self, plan: Plan, progress: Progress) -> None:
        self._plan, self._progress = plan, progress
        self.folder = RunFolder(plan.execution.out) if plan.execution.out else None
        self._calls: Calls | None = None
        self._scheduler: Scheduler | None = None
        self._planned = sum(fixture.matches for fixture in plan.fixtures.values())
        self._stored = 0
        self._expected: int | None = None

    @property
    def begun(self) -> bool:
        return self._calls is not None

    @property
    def made_by_line(self) -> list[int]:
        """The calls that this process has made and stored, for each summary that it prints."""
        return [self._calls.made if self._calls else 0]

    @property
    def resume(self) -> str:
        """The command that goes on with this run."""
        return f"arena run {shlex.quote(str(self.folder.path))}" if self.folder and self.begun else "the same command"

    def play(self) -> None:
        with self._progress:
            complete(self._play(), self._show_progress)

    async def _play(self) -> None:
        plan = self._plan
        async with contextlib.AsyncExitStack() as stack:
            if self.folder:
                self.folder.check_usable()
            locked = bool(self.folder and self.folder.path.exists())
            if self.folder and locked:
                stack.enter_context(self.folder.locked())
            left = self._unplayed()
            workers = await stack.enter_async_context(workers_for(plan.execution)) if left else InProcess()
            models = await self._prepare(workers) if any(fixture.has_models for fixture in left) else {}
            self.folder = self.folder or RunFolder.new()
            if not locked:
                stack.enter_context(self.folder.locked())
            record = stack.enter_context(self.folder.writing())
            self._store_plan(self.folder, record, models)
            record.forget_dead_ends(self._DEAD_ENDS)
            ledger = Ledger(record, plan.execution.budget)
            self._calls = Calls(record, ledger, workers.send, models, plan.execution.concurrency)
            await self._work(record, workers, self._calls, models, left)

    def _unplayed(self) -> list[Fixture]:
        left, self._stored = unplayed(self._plan, self.folder)
        return left

    async def _work(
        self, record: Record, workers: InProcess, calls: Calls, models: Models, left: list[Fixture]
    ) -> None:
        self._scheduler = Scheduler(record, workers, calls)
        self._expected = self._scheduler.expected_calls(left)
        if others := record.count_all_played() - self._stored:
            self._progress.say(f"These settings leave out {others:,} stored matches; the earlier ones bring them back")
        if left and self.folder:
            self._progress.say(
                f"Playing {'up to ' * bool(self._plan.execution.precision)}{self._planned - self._stored:,} matches in "
                f"{self.folder.path}"
            )
        while due := _due(self._plan, record, left):
            await self._scheduler.play(due)

    async def _prepare(self, workers: InProcess) -> Models:
        models: Models = {}
        # Hosted models go first: a missing key should be found before a download.
        for key, (name, player) in sorted(self._plan.models.items(), key=lambda item: item[0][0].startswith("hf/")):
            if all(model != player.model for model, _ in models):
                self._progress.say(f"Loading {player.model}")
            models[key] = readiness = await workers.prepare(player.model, player.settings)
            check_priced(self._plan, name, readiness)
            for setting in readiness.unapplied:
                self._progress.say(f"{name} doesn't take llm.{setting}, so it is not applied")
        return models

    def _store_plan(self, folder: RunFolder, record: Record, models: Models) -> None:
        plan = self._plan
        unapplied: dict[str, Any] = record.note("unapplied", {})
        for key, readiness in models.items():
            if readiness.unapplied and key in plan.models:
                unapplied[plan.models[key][0]] = list(readiness.unapplied)
        check_joins(record, plan.identity, plan.task, folder.path)
        record.set_design(
            plan.conditions,
            bound=binding(record),
            identity=plan.identity,
            config=plan.config,
            unapplied=unapplied,
            versions=sorted({*record.note("versions", []), version("nash-arena")}),
        )
        folder.write_config(plan.config)

    def _show_progress(self) -> None:
        if self._scheduler and self._calls:
            done = self._stored + self._scheduler.played
            share, text, made = done / self._planned, f"{done:,} of {self._planned:,} matches", self._calls.made
            if self._expected and made <= self._expected:
                share, text = made / self._expected, f"{made:,} of about {self._expected:,} calls, {text}"
            elif made:
                text += f", {made:,} calls"
            self._progress.update(share, text, self._calls.faults)


def unplayed(plan: Plan, folder: RunFolder | None) -> tuple[list[Fixture], int]:
    """The fixtures that may have matches left to play, and how many matches are stored. Refuses an unlike run."""
    fixtures = list(plan.fixtures.values())
    if not folder or not folder.record.exists():
        return fixtures, 0
    with folder.reading() as record:
        check_joins(record, plan.identity, plan.task, folder.path)
        counts = [record.count_played(fixture.lineup, range(fixture.matches)) for fixture in fixtures]
        settled = {
            lineup
            for each in plan.conditions
            if (looks := looks_of(record, each)) and looks.finished
            for lineup in each.lineups
        }
    left = [
        each
        for each, count in zip(fixtures, counts, strict=True)
        if count < each.matches and each.lineup not in settled
    ]
    return left, sum(counts)


def _due(plan: Plan, record: Record, left: list[Fixture]) -> list[Fixture]:
    """Those that are to play now. Under `precision`, that is up to the next look."""
    limits = {
        lineup: looks.planned(lineup)
        for each in plan.conditions
        if (looks := looks_of(record, each))
        for lineup in each.lineups
    }
    due = [dataclasses.replace(each, matches=limits[each.lineup]) if each.lineup in limits else each for each in left]
    return [each for each in due if record.count_played(each.lineup, range(each.matches)) < each.matches]


def check_priced(plan: Plan, name: str, readiness: Readiness) -> None:
    if plan.execution.budget.usd is None:
        return
    if readiness.price is None:
        raise InputError(
            f"budget.usd needs a price for {name}, and none is known; give dollars for a million tokens, "
            "as in llm.price.input=0.15 llm.price.output=0.6"
        )
    if "max_tokens" in readiness.unapplied:
        raise InputError(f"budget.usd can't hold for {name}, which takes no llm.max_tokens; use budget.calls")
