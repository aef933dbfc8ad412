"""Play a plan's matches."""

import dataclasses
from collections import Counter

from arena.calls.live import Calls
from arena.engine.matchup import Matchup
from arena.record.folder import RunFolder
from arena.record.store import Record
from arena.reporting.progress import Progress
from arena.runner.cut_offs import reopened
from arena.runner.job import Job
from arena.runner.plan import Plan
from arena.runner.scheduler import Scheduler
from arena.runner.sequential import sequential_test_of
from arena.runner.setup import RequiredModels
from arena.runner.workers import InProcess


class Run(Job[Plan]):
    def __init__(self, plan: Plan, progress: Progress) -> None:
        super().__init__(plan, progress)
        self._scheduler: Scheduler | None = None
        self._planned = sum(matchup.matches for matchup in plan.matchups.values())
        self._left, self._stored = list[Matchup](), 0
        self._expected: int | None = None

    def _needed(self) -> RequiredModels | None:
        self._left, self._stored = unplayed(self._plan, self.folder)
        return self._plan.models if any(each.has_models for each in self._left) else {} if self._left else None

    async def _work(self, record: Record, workers: InProcess, calls: Calls) -> None:
        self._scheduler = Scheduler(record, workers, calls)
        self._expected = self._scheduler.expected_calls(self._left)
        if others := record.count_all_played() - self._stored:
            self._progress.say(f"These settings leave out {others:,} stored matches; the earlier ones bring them back")
        if self._left and self.folder:
            self._progress.say(
                f"Playing {'up to ' * bool(self._plan.execution.precision)}{self._planned - self._stored:,} matches in "
                f"{self.folder.path}"
            )
        while due := _due(self._plan, record, self._left):
            await self._scheduler.play(due)

    def _show_progress(self) -> None:
        if self._scheduler and self._calls:
            done = self._stored + self._scheduler.played
            share, text, made = done / self._planned, f"{done:,} of {self._planned:,} matches", self._calls.made
            if self._expected and made <= self._expected:
                share, text = made / self._expected, f"{made:,} of about {self._expected:,} calls, {text}"
            elif made:
                text += f", {made:,} calls"
            self._progress.update(share, text, self._calls.faults)


def unplayed(plan: Plan, folder: RunFolder | None) -> tuple[list[Matchup], int]:
    """The matchups that may have matches left to play, and how many matches are stored."""
    matchups = list(plan.matchups.values())
    if not folder or not folder.record.exists():
        return matchups, 0
    with folder.reading() as record:
        again = {(each.lineup, each.deal) for each in reopened(plan, record)}
        undone = Counter(lineup for lineup, deal in again if record.count_played(lineup, range(deal, deal + 1)))
        counts = [record.count_played(each.lineup, range(each.matches)) - undone[each.lineup] for each in matchups]
        settled = {
            lineup
            for each in plan.conditions
            if (looks := sequential_test_of(record, each)) and looks.finished and undone.keys().isdisjoint(each.lineups)
            for lineup in each.lineups
        }
    left = [
        each
        for each, count in zip(matchups, counts, strict=True)
        if count < each.matches and each.lineup not in settled
    ]
    return left, sum(counts)


def _due(plan: Plan, record: Record, left: list[Matchup]) -> list[Matchup]:
    """Those that are to play now. Under `precision`, that is up to the next look."""
    limits = {
        lineup: looks.planned(lineup)
        for each in plan.conditions
        if (looks := sequential_test_of(record, each))
        for lineup in each.lineups
    }
    due = [dataclasses.replace(each, matches=limits[each.lineup]) if each.lineup in limits else each for each in left]
    return [each for each in due if record.count_played(each.lineup, range(each.matches)) < each.matches]
