"""The task of `arena run`: play a plan's matches."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping

from arena.calls.sources import CallSource, DryRunSource, LiveSource
from arena.config.files import Sources
from arena.config.layers import Config
from arena.engine.matchup import Matchup
from arena.plugins.task import RequiredModels, Task, TaskResult, Verification, Workspace
from arena.record.design import Lineup
from arena.record.folder import RunFolder
from arena.record.store import Record, Reopened
from arena.reporting.text import count
from arena.runner.anchors import store_anchors
from arena.runner.cut_offs import cut_off_calls, with_what_followed
from arena.runner.plan import Plan
from arena.runner.scheduler import Scheduler
from arena.runner.sequential import sequential_test_of
from arena.tasks.play.dry_run import add_forecast
from arena.tasks.play.summary import TournamentResult
from arena.tasks.play.verification import verify


class Tournament(Task):
    """Plays whatever part of a plan its record lacks."""

    name, noun = "play", "a tournament"

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        self.plan = Plan(config, sources)
        self.conditions, self.identity = self.plan.conditions, self.plan.identity
        self.shows_progress = not self.plan.has_human
        self._planned = sum(matchup.matches for matchup in self.plan.matchups.values())
        self._left: list[Matchup] = []  # Those that may have matches to play.
        self._stored = 0
        self._scheduler: Scheduler | None = None
        self._expected_calls: int | None = None

    @property
    def models(self) -> RequiredModels:
        return self.plan.models

    def models_needed(self, record: Record | None) -> RequiredModels | None:
        self._take_stock(record)
        if not self._left:
            return None
        return self.models if any(matchup.has_models for matchup in self._left) else {}

    def to_ask_again(self, record: Record) -> Iterable[Reopened]:
        return with_what_followed(cut_off_calls(self, record), record, self.plan.matchups)

    async def work(self, workspace: Workspace) -> None:
        call_source = workspace.call_source
        assert isinstance(call_source, LiveSource)  # A dry run samples the matches, and a verification replays them.
        assert workspace.workers is not None
        record = call_source.record
        await store_anchors(self.plan, record, workspace.say)
        self._scheduler = Scheduler(record, workspace.workers, call_source.calls)
        self._expected_calls = self._scheduler.expected_calls(self._left)
        if others := record.count_all_played() - self._stored:
            workspace.say(f"These settings leave out {others:,} stored matches; the earlier ones bring them back")
        if self._left:
            up_to = "up to " if self.execution.precision else ""
            workspace.say(
                f"Playing {up_to}{count(self._planned - self._stored, 'match', 'matches')} in {workspace.folder}"
            )
        while due := self._due(record):
            await self._scheduler.play(due)

    def status(self, calls_made: int) -> tuple[float | None, str]:
        done = self._stored + (self._scheduler.played if self._scheduler else 0)
        matches = f"{done:,} of {self._planned:,} matches"
        if self._expected_calls and calls_made <= self._expected_calls:
            calls = f"{calls_made:,} of about {self._expected_calls:,} calls"
            return calls_made / self._expected_calls, f"{calls}, {matches}"
        return done / max(1, self._planned), f"{matches}, {calls_made:,} calls" if calls_made else matches

    async def dry_run(self, call_source: DryRunSource) -> Mapping[str, object]:
        record = call_source.record
        self._take_stock(record)
        again = {(match.lineup, match.deal) for match in self.to_ask_again(record)} if record else set()
        await add_forecast([matchup for matchup in self._left if matchup.has_models], call_source, again)
        return {"matches": {"planned": self._planned, "stored": self._stored}}

    async def verify(self, call_source: CallSource, record: Record) -> Verification:
        return await verify(self.plan, record)

    @classmethod
    def result(cls, record: Record, folder: RunFolder) -> TaskResult:
        return TournamentResult(record)

    def _take_stock(self, record: Record | None) -> None:
        """Find the matchups that may have matches left to play, and how many matches are stored."""
        matchups = list(self.plan.matchups.values())
        if record is None:
            self._left, self._stored = matchups, 0
            return
        again = {(match.lineup, match.deal) for match in self.to_ask_again(record)}
        undone = Counter(lineup for lineup, deal in again if record.count_played(lineup, range(deal, deal + 1)))
        played = {
            matchup.lineup: record.count_played(matchup.lineup, range(matchup.matches)) - undone[matchup.lineup]
            for matchup in matchups
        }
        settled: set[Lineup] = set()
        for condition in self.conditions:
            test = sequential_test_of(record, condition)
            if test and test.finished and undone.keys().isdisjoint(condition.lineups):
                settled.update(condition.lineups)
        self._left = [
            matchup
            for matchup in matchups
            if played[matchup.lineup] < matchup.matches and matchup.lineup not in settled
        ]
        self._stored = sum(played.values())

    def _due(self, record: Record) -> list[Matchup]:
        """The matchups that are to play now. Under `precision`, they play up to the next look at the results."""
        limits = {
            lineup: test.planned(lineup)
            for condition in self.conditions
            if (test := sequential_test_of(record, condition))
            for lineup in condition.lineups
        }
        due = [
            dataclasses.replace(matchup, matches=limits[matchup.lineup]) if matchup.lineup in limits else matchup
            for matchup in self._left
        ]
        return [
            matchup for matchup in due if record.count_played(matchup.lineup, range(matchup.matches)) < matchup.matches
        ]
