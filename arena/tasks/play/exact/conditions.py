"""The exact conditions of a tournament: what is left to do for them, and how it is done and checked."""

import asyncio
import json
from collections.abc import Sequence

from arena.calls.live import ReplayError
from arena.calls.sources import CallSource, LiveSource
from arena.calls.stopping import BudgetError
from arena.common.comparing import same
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.engine.matchup import Matchup
from arena.plugins.task import Difference
from arena.record.design import Condition, ConditionIdentity, identity_key
from arena.record.exact import current_results
from arena.record.store import Record
from arena.runner.plan import Plan
from arena.runner.play import play_scripted
from arena.tasks.play.exact.audits import Reusable, reusable_calls
from arena.tasks.play.exact.evaluation import Evaluation, evaluated
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.replays import replayed_by_policies

_REPLAYS = 200  # How many are drawn at a time.


class ExactConditions:
    """Raises InputError for one that can't be computed."""

    def __init__(self, plan: Plan, sources: Sources) -> None:
        self._plan, self._sources, self.fields = plan, sources, []
        for condition in plan.conditions:
            if condition.is_exact:
                try:
                    self.fields.append(field_of(plan, condition))
                except InputError as error:
                    raise InputError(f"evaluate=exact can't be used: {error}; use evaluate=sample") from None
        if plan.execution.from_audits and not self.fields:
            raise InputError("from_audits is for evaluate=exact; add that, or drop it")

    def identity(self, field: Field) -> ConditionIdentity:
        return self._plan.identity[identity_key(field.condition.label)]

    def left(self, record: Record | None) -> list[Field]:
        """Those that have no results yet, or only as far as a budget allowed."""
        stored = record.note("exact", {}) if record else {}
        results = [current_results(stored, field.condition, self.identity(field)) for field in self.fields]
        return [
            field
            for field, done in zip(self.fields, results, strict=True)
            if not done or done["stopped_by"] == "budget"
        ]

    def reusable(self, fields: Sequence[Field], record: Record | None) -> Reusable:
        """The calls that the audits spare these fields."""
        folders = [self._sources.locate(name) for name in self._plan.execution.from_audits] if fields else []
        return reusable_calls(folders, [(field, self.identity(field)) for field in self.fields], record)

    async def compute(self, call_source: LiveSource) -> None:
        """Work out and store the results of those that are left, with their replays."""
        record = call_source.record
        fields = self.left(record)
        for lineup, calls in self.reusable(fields, record).items():
            for call in calls:
                record.add_call(lineup, call, None)
        for evaluation in await evaluated(fields, call_source):
            for matchup in _replayed(evaluation):
                for start in range(0, matchup.matches, _REPLAYS):
                    deals = range(start, min(start + _REPLAYS, matchup.matches))
                    record.add_results(matchup.lineup, play_scripted(matchup, deals))
                    await asyncio.sleep(0)  # Lets Ctrl-C through.
            label = identity_key(evaluation.field.condition.label)
            record.set_notes(
                exact=record.note("exact", {}) | {label: evaluation.results(self.identity(evaluation.field))}
            )

    async def verify(self, call_source: CallSource, record: Record) -> tuple[dict[str, Matchup], list[Difference]]:
        """Compute the stored results again. Returns the matchups that play their replays, and what differs."""
        matchups, differences = dict[str, Matchup](), list[Difference]()
        for field in self.fields:
            if not (stored := current_results(record.note("exact", {}), field.condition, self.identity(field))):
                continue
            try:
                (evaluation,) = await evaluated([field], call_source)
            except (ReplayError, BudgetError) as error:
                differences.append(Difference(match=field.game.title, difference=str(error)))
                continue
            matchups |= {matchup.lineup.key: matchup for matchup in _replayed(evaluation)}
            again = json.loads(json.dumps(evaluation.results(self.identity(field))["pairings"]))
            differences += [
                Difference(match=" v ".join(lineup.players), difference="its figures come out otherwise")
                for lineup in field.condition.lineups
                if not same(stored["pairings"][lineup.key], again[lineup.key])
            ]
        return matchups, differences


def field_of(plan: Plan, condition: Condition) -> Field:
    return Field(condition, [plan.matchups[lineup.key] for lineup in condition.lineups], plan.execution)


def _replayed(evaluation: Evaluation) -> list[Matchup]:
    return [replayed_by_policies(matchup, evaluation.book) for matchup in evaluation.field.matchups]
