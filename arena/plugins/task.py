"""The interface of a command that keeps its work in a run's folder."""

import functools
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, Self, TypedDict, get_args

from arena.agents.llm.player import ModelPlayer
from arena.calls.live import ReplayError
from arena.calls.sources import CallSource, DryRunSource
from arena.calls.stopping import BudgetError
from arena.common.comparing import close, without_intervals
from arena.common.errors import unknown
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.loading import from_run
from arena.config.settings import execution_of
from arena.config.storable import storable
from arena.config.trust import Trust
from arena.engine.matchup import Matchup
from arena.plugins.discovery import import_from_each, subclasses
from arena.record.counts import RunCalls
from arena.record.design import Condition, ConditionIdentity
from arena.record.folder import RunFolder
from arena.record.history import StoredMatch
from arena.record.store import Record, Reopened
from arena.reporting.notebook import FrameRow
from arena.reporting.report import Report

# By a model and the key of its settings: a player that uses it, after that player's name.
RequiredModels = dict[tuple[str, str], tuple[str, ModelPlayer]]


class Workers(Protocol):
    """Where scripted matches are played: in this process, or on a cluster."""

    size: int
    is_local: bool

    async def play(self, matchup: Matchup, deals: Sequence[int]) -> list[StoredMatch]: ...


@dataclass(frozen=True)
class Workspace:
    """What a job gives a task to work with. In a dry run or a verification there is only a source of replies."""

    call_source: CallSource
    workers: Workers | None = None
    folder: Path | None = None
    say: Callable[[str], None] = lambda message: None


Unit = Literal["audits", "findings", "matches"]  # What a verification checks.
UNITS: tuple[Unit, ...] = get_args(Unit)


class Difference(TypedDict):
    match: str
    difference: str


class Completeness(TypedDict):
    """How a run's record differs from its plan, in matches."""

    planned: int
    missing: int
    gaps: int  # The missing ones that come before a stored deal of their lineup.
    spared: int  # Those that `precision` made needless. They don't count as planned.
    left_out: int  # Stored matches that the settings don't plan, so that they are neither reported nor checked.


@dataclass(frozen=True)
class Verification:
    """How much of a record came out as it is stored."""

    unit: Unit
    checked: int
    different: int
    differences: Sequence[Difference]  # The first of them.
    completeness: Completeness | None = None  # Where the unit is matches.


class TaskResult(ABC):
    """What a run's record says, as JSON and as a report. Making one runs none of the user's code."""

    calls: Sequence[RunCalls]  # For each line of JSON. The job changes them in place, to tell its own from the rest.

    @abstractmethod
    def fields(self) -> Mapping[str, object]:
        """The summary that the library returns."""

    @abstractmethod
    def report(self) -> Report: ...

    def json_lines(self, summary: Mapping[str, object]) -> Iterable[Mapping[str, object]]:
        """What `--json` prints, given the fields with the run's place."""
        return [summary]

    def estimates(self) -> Iterable[FrameRow]:
        """The rows of its data frame."""
        return ()

    def replays(self) -> Mapping[str, object] | None:
        """The matches that its page replays, as `Replays` gives them, if they aren't those of its own record."""
        return None

    def note_copy(self, path: str) -> None:  # noqa: B027
        """Have the report name the file in which the user had the result saved. The record doesn't know it."""


class Task(ABC):
    """A command's settings, work and result. One `Job` runs it on a live, stored or dry-run source of replies.

    All bad input is refused while it is made, before any call. A subclass with a `name`, in the module `task` of a
    folder of `arena.tasks`, is found.
    """

    name: ClassVar[str]  # As the key `task` has it.
    noun: ClassVar[str]  # What messages call its run, as in "a tournament".
    # The statuses of stored replies that stop the work. They are asked again, as the server may have been mended.
    dead_ends: tuple[str, ...] = ("too_long", "unscored")
    stores_settings: ClassVar[bool] = True  # Whether its settings become those of the run.

    def __init__(self, config: Config, sources: Sources) -> None:
        self.given, self.sources = config, sources
        self.execution = execution_of(config)
        sources.trust.check_scheduler(self.execution.scheduler)
        self.conditions: list[Condition] = []
        self.identity: dict[str, ConditionIdentity] = {}  # By the key of each condition's label.
        self.shows_progress = True

    @classmethod
    def stored_in(cls, folder: RunFolder, record: Record, trust: Trust) -> Self:
        """The task as a run's record has it."""
        return cls(*from_run(folder, record.note("config", {}), {}, trust))

    @functools.cached_property
    def config(self) -> Config:
        """The settings as the run keeps them."""
        paths = self.sources.folders if self.sources.used_folders else []
        return dict(storable({**self.given, "out": None, "paths": paths, "files": self.sources.texts}))

    @property
    @abstractmethod
    def models(self) -> RequiredModels: ...

    @abstractmethod
    async def work(self, workspace: Workspace) -> None:
        """Do what is left to do, and note the `findings` with the source of replies."""

    @classmethod
    @abstractmethod
    def result(cls, record: Record, folder: RunFolder) -> TaskResult: ...

    def models_needed(self, record: Record | None) -> RequiredModels | None:
        """The models that what is left of the work needs, or None if nothing is left."""
        return self.models

    def conditions_to_store(self, record: Record) -> Sequence[Condition]:
        return self.conditions

    def to_ask_again(self, record: Record) -> Iterable[Reopened]:
        """The stored calls that are set aside before the work goes on, as those that were cut off at a lower limit."""
        return ()

    def status(self, calls_made: int) -> tuple[float | None, str]:
        """For the progress bar: the share of the work that is done, if that is known, and a few words."""
        return None, f"{calls_made:,} calls made"

    def new_calls(self, by_lineup: Counter[str]) -> list[int]:
        """The calls that a job has made, for each line of the result."""
        return [by_lineup.total()]

    async def dry_run(self, call_source: DryRunSource) -> Mapping[str, object]:
        """Add what the work would still take to the source's totals, and return any more fields for the forecast."""
        await self.work(Workspace(call_source))
        return {}

    async def verify(self, call_source: CallSource, record: Record) -> Verification:
        """Work the findings out again from the stored replies, and compare."""
        stored = record.note("findings", {})
        try:
            await self.work(Workspace(call_source))
        except (ReplayError, BudgetError) as error:
            return self.verdict(stored, [Difference(match=self.name, difference=str(error))])
        again = json.loads(json.dumps(call_source.notes["findings"]))
        return self.verdict(stored, [*self.differences(stored, again)])

    def differences(self, stored: Any, again: Any) -> Iterable[Difference]:
        """Where the stored findings differ from those that were worked out again."""
        for key, value in stored.items():
            if not close(without_intervals(value), again.get(key)):
                yield Difference(match=self.name, difference=f"its {key} comes out otherwise")

    def verdict(self, stored: Any, differences: Sequence[Difference]) -> Verification:
        return Verification("findings", 1, min(1, len(differences)), differences)


def task_named(name: str) -> type[Task]:
    for folder in (name, None):  # Most are in a folder of their own name, and then no other task is imported.
        import_from_each("arena.tasks", "task", folder)
        tasks = {task.name: task for task in subclasses(Task) if "name" in vars(task)}
        if name in tasks:
            return tasks[name]
    raise unknown("task", name, tasks)
