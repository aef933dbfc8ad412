"""The job that runs a task: for real in a run's folder, as a dry run, or again on the stored replies."""

import contextlib
import shlex
from collections.abc import Iterator, Mapping
from importlib.metadata import version

from arena.agents.llm.backends import backend_for
from arena.agents.llm.messages import Readiness
from arena.calls.forecasting import Forecaster
from arena.calls.live import Calls, PilotOverError, ReadyModels
from arena.calls.loop import complete
from arena.calls.sources import DryRunSource, LiveSource, StoredSource
from arena.calls.stopping import StoppedError
from arena.common.errors import InputError
from arena.config.secrets import stored_values
from arena.plugins.task import RequiredModels, Task, Verification, Workspace
from arena.record.folder import RunFolder
from arena.record.store import Record
from arena.reporting.progress import Progress
from arena.runner.identity import binding, check_joins
from arena.runner.workers import InProcess, workers_for

_PILOT_CALLS = 20  # For each model.


class Job:
    """One run of a task. Nothing is written until its settings, its folder and every model have been checked."""

    def __init__(self, task: Task, shows_progress: bool = False, is_pilot: bool = False) -> None:
        self.task, self._progress = task, Progress(shows_progress and task.shows_progress)
        self._is_pilot = is_pilot
        self.folder = RunFolder(task.execution.out) if task.execution.out else None
        self.calls: Calls | None = None  # From when the work has begun.

    def run(self) -> None:
        """Do the work on the models. A pilot ends after a few calls."""
        for account in self.task.sources.accounts:
            self._progress.say(account)
        try:
            with self._progress, contextlib.suppress(PilotOverError):
                complete(self._run(), self._show_progress)
        except (InputError, OSError):
            if self._follow_folder():  # The record is open and doesn't mind, but other files can't be written.
                raise StoppedError("the run's folder was renamed while it was in use") from None
            raise
        finally:
            self._follow_folder()

    def dry_run(self) -> Mapping[str, object]:
        """The calls, tokens and dollars that the work would still take. Nothing is called or written."""
        with self._checked_record() as record:
            models: ReadyModels = {}
            for key, (name, player) in self.task.models.items():
                models[key] = backend_for(player.model).prepare(player.model, player.settings, offline=True)
                self._check_priced(name, models[key])
            call_source = DryRunSource(Forecaster(models, record), record)
            return {**complete(self.task.dry_run(call_source)), **call_source.forecaster.summary(call_source.totals)}

    def verify(self, record: Record, folder: RunFolder) -> Verification:
        """Do the work again on the stored replies, offline, and compare."""
        check_joins(record, self.task.identity, self.task.name, folder.path)
        return complete(self.task.verify(StoredSource(record), record))

    @property
    def has_begun(self) -> bool:
        """Whether anything may have been stored."""
        return self.calls is not None and (self.task.stores_settings or self.calls.made > 0)

    def how_to_resume(self, remedy: str | None = None) -> str:
        """The command that goes on with the work, with a `remedy` unless a player's own setting would hide that."""
        if remedy and remedy.startswith("llm."):
            key = remedy.partition("=")[0].removeprefix("llm.")
            for path, _ in stored_values(self.task.given):
                if path[-1] == key and path[0] != "llm":
                    out = self.folder.path if self.folder else None
                    return f"the same command and out={out}, with a higher {key} in {path[0]}"
        command = "the same command"
        if self.folder and self.has_begun and self.task.stores_settings:
            command = f"arena run {shlex.quote(str(self.folder.path))}" + (" --pilot" if self._is_pilot else "")
        return f"{command} {remedy}" if remedy else command

    async def _run(self) -> None:
        task, execution = self.task, self.task.execution
        async with contextlib.AsyncExitStack() as stack:
            is_locked = False
            if self.folder and self.folder.path.exists():
                self.folder.check_usable()
                stack.enter_context(self.folder.locked())
                is_locked = True
            with self._checked_record() as stored:
                needed = task.models_needed(stored)
            workers = InProcess() if needed is None else await stack.enter_async_context(workers_for(execution))
            models = await self._prepare(workers, needed or {})
            self.folder = self.folder or RunFolder.new()
            if not is_locked:
                stack.enter_context(self.folder.locked())
            record = stack.enter_context(self.folder.writing())
            if task.stores_settings:
                self._reopen(record)
                self._store_settings(self.folder, record, models)
            record.set_aside_dead_ends(task.dead_ends)
            pilot = _PILOT_CALLS * len({model for model, _ in models}) if self._is_pilot else None
            self.calls = calls = Calls(
                record, workers.send, models, execution.budget, execution.concurrency, execution.min_usable, pilot
            )
            call_source = LiveSource(record, calls, workers.prepare)
            async with calls.under_way():
                await task.work(Workspace(call_source, workers, self.folder.path, self._progress.say))
            calls.conclude()

    @contextlib.contextmanager
    def _checked_record(self) -> Iterator[Record | None]:
        """The folder's record, if it has one. A folder that holds anything but a like run is refused."""
        if self.folder:
            self.folder.check_usable()
        if not self.folder or not self.folder.record.exists():
            yield None
            return
        with self.folder.reading() as record:
            check_joins(record, self.task.identity, self.task.name, self.folder.path)
            yield record

    def _show_progress(self) -> None:
        if self.calls:
            self._progress.update(*self.task.status(self.calls.made), self.calls.faults)

    def _follow_folder(self) -> bool:
        """Go on under the folder's new name, if it has been renamed; and say whether it has."""
        if self.folder is None or (moved := self.folder.where_now()) is self.folder:
            return False
        self._progress.say(f"{self.folder.path} is now {moved.path}")
        self.folder = moved
        return True

    def _reopen(self, record: Record) -> None:
        """Set aside the replies that were cut off, if there is more room now, so that they are asked for again."""
        if reopened := [*self.task.to_ask_again(record)]:
            replies = sum(len(match.calls) for match in reopened)
            self._progress.say(f"With more room, {replies:,} stored replies are set aside")
        for match in reopened:
            record.reopen(*match)

    async def _prepare(self, workers: InProcess, needed: RequiredModels) -> ReadyModels:
        """Check each model, and load it if it is embedded."""
        execution, say = self.task.execution, self._progress.say
        models: ReadyModels = {}
        # Hosted models go first: a missing key should be found before a download.
        for key, (name, player) in sorted(needed.items(), key=lambda item: item[0][0].startswith("hf/")):
            if is_new := all(model != player.model for model, _ in models):
                say(f"Loading {player.model}")
            models[key] = readiness = await workers.prepare(player.model, player.settings)
            self._check_priced(name, readiness)
            if is_new and readiness.retirement:
                say(readiness.retirement)
            if is_new and not readiness.is_bounded and execution.budget.usd is not None:
                say(
                    f"No limit is known to bound what a call of {player.model} costs, so each counts as at least twice "
                    "its dearest so far. The budget can be passed only by what the first call, or the last "
                    f"{execution.concurrency}, cost beyond that."
                )
            for setting in readiness.unapplied:
                say(f"{name} doesn't take llm.{setting}, so it is not applied")
        return models

    def _check_priced(self, name: str, readiness: Readiness) -> None:
        if self.task.execution.budget.usd is not None and readiness.price is None and not readiness.reports_cost:
            raise InputError(
                f"budget.usd needs a price for {name}, and none is known; give dollars for a million tokens, "
                "as in llm.price.input=0.15 llm.price.output=0.6"
            )

    def _store_settings(self, folder: RunFolder, record: Record, models: ReadyModels) -> None:
        task, required = self.task, self.task.models
        unapplied: dict[str, list[str]] = record.note("unapplied", {})
        for key, readiness in models.items():
            if readiness.unapplied and key in required:
                unapplied[required[key][0]] = list(readiness.unapplied)
        check_joins(record, task.identity, task.name, folder.path)
        record.set_design(
            task.conditions_to_store(record),
            bound=binding(record),
            identity=task.identity,
            config=task.config,
            unapplied=unapplied,
            versions=sorted({*record.note("versions", []), version("nash-arena")}),
        )
        task.sources.trust.remember(task.config)
        folder.write_config(task.config)
