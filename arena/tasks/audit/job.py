"""An audit in a run folder: carried out, rehearsed, or verified."""

from typing import Any

from arena.calls.live import Calls, ReplayError
from arena.calls.loop import complete
from arena.calls.sources import DEALS, DryRunSource, LiveSource, StoredSource
from arena.calls.stopping import BudgetError
from arena.record.counts import call_counts
from arena.record.store import Record
from arena.reporting.progress import Progress
from arena.runner.job import Job
from arena.runner.plan import Plan
from arena.runner.workers import InProcess
from arena.tasks.audit.conduct import cases, conduct
from arena.tasks.play.dry_run import rehearsing
from arena.tasks.play.summary import reply_warnings
from arena.tasks.play.verification import close


class Audit(Job[Plan]):
    _DEAD_ENDS = ("too_long",)  # That a model gave no probabilities is worth remembering.

    def __init__(self, plan: Plan, progress: Progress) -> None:
        super().__init__(plan, progress)
        self._cases = cases(plan)
        self._made: list[int] = []

    @property
    def made_by_line(self) -> list[int]:
        return self._made

    async def _work(self, record: Record, workers: InProcess, calls: Calls) -> None:
        call_source = LiveSource(record, workers, calls)
        call_source.admit(self._plan.conditions)
        call_source.note(findings=[], responses={})
        self._progress.say(f"Auditing in {self.folder and self.folder.path}")
        async with calls.under_way():
            lines, responses = await conduct(self._plan, self._cases, call_source)
        for case, line in zip(self._cases, lines, strict=True):
            lineups = [lineup for each in case.matchups for lineup in [each.lineup, *call_source.others[each.lineup]]]
            counts = [count for lineup in lineups for count in record.count_calls(lineup, range(DEALS))]
            line["calls"] = {"made": 0, "reused": 0} | call_counts(counts)
            line["warnings"] = list(reply_warnings(record, line["player"], counts))
            self._made.append(sum(calls.made_for[lineup.key] for lineup in lineups))
        call_source.note(findings=lines, responses=responses)


async def verify(plan: Plan, record: Record) -> dict[str, Any]:
    """Work out the findings again from the stored replies."""
    stored, differences = record.note("findings"), []
    try:
        lines, _ = await conduct(plan, cases(plan), StoredSource(record))
        differences = [
            {"match": old["player"], "difference": f"its {key} comes out otherwise"}
            for old, new in zip(stored, lines, strict=False)
            for key in [key for key in ("method", "nash_conv", "seats") if not close(old.get(key), new.get(key))][:1]
        ]
    except (ReplayError, BudgetError) as error:
        differences = [{"match": "the audit", "difference": str(error)}]
    counts = {"checked": max(len(stored), len(differences)), "different": len(differences)}
    return {"ok": not differences, "audits": counts, "differences": differences}


def rehearse(plan: Plan) -> dict[str, Any]:
    """What the audit would cost if the models played at random."""
    audited = [case for case in cases(plan) if case.matchups[0].has_models]
    with rehearsing(plan) as (forecaster, record):
        complete(conduct(plan, audited, call_source := DryRunSource(forecaster, record)))
    return forecaster.summary(call_source.totals)
