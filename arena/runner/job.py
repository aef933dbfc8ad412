"""Work in a run's folder: its lock, its record, its models, and the calls that are made to them."""

import contextlib
import shlex
from abc import ABC, abstractmethod
from importlib.metadata import version
from typing import Any, Generic, TypeVar

from arena.calls.live import Calls, PilotOverError
from arena.calls.loop import complete
from arena.calls.stopping import StoppedError
from arena.common.errors import InputError
from arena.config.secrets import stored_values
from arena.record.folder import RunFolder
from arena.record.store import Record
from arena.reporting.progress import Progress
from arena.runner.cut_offs import reopened
from arena.runner.identity import binding, check_joins
from arena.runner.setup import ReadyModels, RequiredModels, Setup
from arena.runner.workers import InProcess, workers_for

_PILOT_CALLS = 20  # For each model.

S = TypeVar("S", bound=Setup)


class Job(ABC, Generic[S]):
    """Nothing is written until the set-up, the folder and every model have been checked."""

    _DEAD_ENDS: tuple[str, ...] = ("too_long", "unscored")  # Replies that stop a run. The server may have been mended.

    def __init__(self, plan: S, progress: Progress) -> None:
        self._plan, self._progress = plan, progress
        self.folder = RunFolder(plan.execution.out) if plan.execution.out else None
        self.is_pilot = False  # Then it ends after a few calls.
        self._calls: Calls | None = None

    @abstractmethod
    async def _work(self, record: Record, workers: InProcess, calls: Calls) -> None: ...

    def _needed(self) -> RequiredModels | None:
        """The models that the work still needs, or None if no work is left."""
        return self._plan.models

    def _show_progress(self) -> None:
        if self._calls:
            self._progress.update(None, f"{self._calls.made:,} calls made", self._calls.faults)

    @property
    def begun(self) -> bool:
        return self._calls is not None

    @property
    def made_by_line(self) -> list[int]:
        """The calls that this process has made and stored, for each summary that it prints."""
        return [self._calls.made if self._calls else 0]

    @property
    def spent(self) -> dict[str, Any]:
        """The calls that this process has made, and their cost."""
        return {"made": self._calls.made, "usd": self._calls.usd} if self._calls else {"made": 0, "usd": 0.0}

    @property
    def resume(self) -> str:
        """The command that goes on with this run."""
        return f"arena run {shlex.quote(str(self.folder.path))}" if self.folder and self.begun else "the same command"

    def resume_with(self, remedy: str | None) -> str:
        """The same with one more setting, unless a player's own or a sweep would hide that."""
        key = (remedy or "").partition("=")[0].removeprefix("llm.")
        own = (path for path, _ in stored_values(self._plan.given) if path[-1] == key and path[0] != "llm")
        if remedy and remedy.startswith("llm.") and (path := next(own, None)):
            return f"the same command and out={self.folder and self.folder.path}, with a higher {key} in {path[0]}"
        return f"{self.resume} {remedy}" if remedy else self.resume

    def carry_out(self) -> None:
        for account in self._plan.sources.accounts:
            self._progress.say(account)
        try:
            with self._progress, contextlib.suppress(PilotOverError):
                complete(self._carry_out(), self._show_progress)
        except (InputError, OSError):
            if self._follow_folder():  # The record is open and doesn't mind, but other files can't be written.
                raise StoppedError("the run's folder was renamed while it was in use") from None
            raise
        finally:
            self._follow_folder()

    def _follow_folder(self) -> bool:
        """Go on under the folder's new name, if it has been renamed; and say whether it has."""
        if self.folder is None or (moved := self.folder.where_now()) is self.folder:
            return False
        self._progress.say(f"{self.folder.path} is now {moved.path}")
        self.folder = moved
        return True

    async def _carry_out(self) -> None:
        plan = self._plan
        async with contextlib.AsyncExitStack() as stack:
            if self.folder and (locked := self.folder.path.exists()):
                self.folder.check_usable()
                stack.enter_context(self.folder.locked())
                check_folder(plan, self.folder)
            else:
                locked = False
            cast = self._needed()
            workers = InProcess() if cast is None else await stack.enter_async_context(workers_for(plan.execution))
            models = await self._prepare(workers, cast or {})
            self.folder = self.folder or RunFolder.new()
            if not locked:
                stack.enter_context(self.folder.locked())
            record = stack.enter_context(self.folder.writing())
            self._reopen(record)
            self._store_plan(self.folder, record, models)
            record.set_aside_dead_ends(self._DEAD_ENDS)
            pilot = _PILOT_CALLS * len({model for model, _ in models}) if self.is_pilot else None
            self._calls = Calls(record, workers.send, models, plan.execution, pilot)
            await self._work(record, workers, self._calls)
            self._calls.conclude()

    def _reopen(self, record: Record) -> None:
        """Have what was cut off asked again, if there is more room now."""
        if again := [*reopened(self._plan, record)]:
            self._progress.say(
                f"With more room, {sum(len(each.calls) for each in again):,} stored replies are set aside"
            )
        for each in again:
            record.reopen(*each)

    async def _prepare(self, workers: InProcess, cast: RequiredModels) -> ReadyModels:
        models: ReadyModels = {}
        # Hosted models go first: a missing key should be found before a download.
        for key, (name, player) in sorted(cast.items(), key=lambda item: item[0][0].startswith("hf/")):
            if is_new := all(model != player.model for model, _ in models):
                self._progress.say(f"Loading {player.model}")
            models[key] = readiness = await workers.prepare(player.model, player.settings)
            self._plan.check_priced(name, readiness)
            if is_new and readiness.retirement:
                self._progress.say(readiness.retirement)
            if is_new and not readiness.is_bounded and self._plan.execution.budget.usd is not None:
                self._progress.say(
                    f"No limit is known to bound what a call of {player.model} costs, so each counts as at least twice "
                    "its dearest so far. The budget can be passed only by what the first call, or the last "
                    f"{self._plan.execution.concurrency}, cost beyond that."
                )
            for setting in readiness.unapplied:
                self._progress.say(f"{name} doesn't take llm.{setting}, so it is not applied")
        return models

    def _store_plan(self, folder: RunFolder, record: Record, models: ReadyModels) -> None:
        plan, cast = self._plan, self._plan.models
        unapplied: dict[str, Any] = record.note("unapplied", {})
        for key, readiness in models.items():
            if readiness.unapplied and key in cast:
                unapplied[cast[key][0]] = list(readiness.unapplied)
        check_joins(record, plan.identity, plan.task, folder.path)
        record.set_design(
            plan.conditions,
            bound=binding(record),
            identity=plan.identity,
            config=plan.config,
            unapplied=unapplied,
            versions=sorted({*record.note("versions", []), version("nash-arena")}),
        )
        plan.sources.trust.remember(plan.config)
        folder.write_config(plan.config)


def check_folder(plan: Setup, folder: RunFolder) -> None:
    """Refuse one that holds anything but a like run."""
    folder.check_usable()
    if folder.record.exists():
        with folder.reading() as record:
            check_joins(record, plan.identity, plan.task, folder.path)
