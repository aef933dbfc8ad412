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
from arena.tasks.play.exact.conditions import ExactConditions
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.forecast import add_exact_forecast
from arena.tasks.play.summary import TournamentResult
from arena.tasks.play.verification import completeness, verify
from arena.tasks.play.ways import both_ways


class Tournament(Task):
    """Plays whatever part of a plan its record lacks."""

    name, noun = "play", "a tournament"

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        self.plan = Plan(config, sources)
        self.conditions, self.identity = self.plan.conditions, self.plan.identity
        self.shows_progress = not self.plan.has_human
        self._exact = ExactConditions(self.plan, sources)
        self._sampled = {
            lineup.key: self.plan.matchups[lineup.key]
            for condition in self.conditions
            if not condition.is_exact
            for lineup in condition.lineups
        }
        if self._exact.fields:
            self.dead_ends = ("too_long",)  # That a model gave no probabilities is worth remembering.
        self._planned = sum(matchup.matches for matchup in self._sampled.values())
        self._unread: list[Field] = []  # The exact conditions that are still to be computed.
        self._is_reading = False
        self._left: list[Matchup] = []  # Those that may have matches to play.
        self._stored = 0
        self._scheduler: Scheduler | None = None
        self._expected_calls: int | None = None

    @property
    def models(self) -> RequiredModels:
        return self.plan.models

    def models_needed(self, record: Record | None) -> RequiredModels | None:
        self._take_stock(record)
        self._exact.reusable(self._unread, record)  # An audit that doesn't fit is refused before any call.
        left = [*self._left, *(matchup for field in self._unread for matchup in field.matchups)]
        if not left:
            return None
        return self.models if any(matchup.has_models for matchup in left) else {}

    def to_ask_again(self, record: Record) -> Iterable[Reopened]:
        return with_what_followed(cut_off_calls(self, record), record, self.plan.matchups)

    async def work(self, workspace: Workspace) -> None:
        call_source = workspace.call_source
        assert isinstance(call_source, LiveSource)  # A dry run samples the matches, and a verification replays them.
        assert workspace.workers is not None
        record = call_source.record
        await store_anchors(self.plan, record, workspace.say)
        if self._unread:
            pairings = sum(len(field.matchups) for field in self._unread)
            workspace.say(f"Computing {count(pairings, 'pairing')} from the players' policies in {workspace.folder}")
            self._is_reading = True
            await self._exact.compute(call_source)
            self._is_reading = False
        replays = sum(
            record.count_played(matchup.lineup, range(matchup.matches))
            for field in self._exact.fields
            for matchup in field.matchups
        )
        self._scheduler = Scheduler(record, workspace.workers, call_source.calls)
        self._expected_calls = self._scheduler.expected_calls(self._left)
        if others := record.count_all_played() - self._stored - replays:
            workspace.say(f"These settings leave out {others:,} stored matches; the earlier ones bring them back")
        if self._left:
            up_to = "up to " if self.execution.precision else ""
            workspace.say(
                f"Playing {up_to}{count(self._planned - self._stored, 'match', 'matches')} in {workspace.folder}"
            )
        while due := self._due(record):
            await self._scheduler.play(due)

    def status(self, calls_made: int) -> tuple[float | None, str]:
        if self._is_reading:
            fewest = sum(field.fewest_calls for field in self._unread)
            if calls_made <= fewest:
                return calls_made / max(1, fewest), f"{calls_made:,} of about {fewest:,} calls"
            return None, f"{calls_made:,} calls made"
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
        reusable = self._exact.reusable(self._unread, record)
        widths = [await add_exact_forecast(field, call_source, reusable) for field in self._unread]
        fields: dict[str, object] = {"matches": {"planned": self._planned, "stored": self._stored}}
        if self.models and not self.plan.has_human:
            fields["ways"] = await both_ways(self.plan, self._exact.fields, call_source, max(widths, default=0.0))
        return fields

    async def verify(self, call_source: CallSource, record: Record) -> Verification:
        replays, differences = await self._exact.verify(call_source, record)
        matches = await verify(self._sampled | replays, record)
        different = matches.different + len(differences)
        sampled = [condition for condition in self.conditions if not condition.is_exact]
        counts = completeness(sampled, record, matches.checked)
        differences += matches.differences
        return Verification("matches", max(matches.checked, different), different, differences, counts)

    @classmethod
    def result(cls, record: Record, folder: RunFolder) -> TaskResult:
        return TournamentResult(record)

    def _take_stock(self, record: Record | None) -> None:
        """Find the matchups that may have matches left to play, and how many matches are stored."""
        matchups, self._unread = list(self._sampled.values()), self._exact.left(record)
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
