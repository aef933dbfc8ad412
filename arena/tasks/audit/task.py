"""The task of `arena audit`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from arena.calls.sources import DEALS, DryRunSource
from arena.common.comparing import close, without_intervals
from arena.config.files import Sources
from arena.config.layers import Config
from arena.plugins.task import Difference, RequiredModels, Task, TaskResult, Verification, Workspace
from arena.record.counts import reply_warnings, run_calls
from arena.record.design import Lineup
from arena.record.folder import RunFolder
from arena.record.store import Record, Reopened
from arena.reporting.notebook import FrameRow, estimate_rows
from arena.reporting.report import Report
from arena.runner.cut_offs import cut_off_calls
from arena.runner.methods import methods
from arena.runner.plan import Plan
from arena.runner.reading import states_mixtures
from arena.tasks.audit.conduct import cases, conduct
from arena.tasks.audit.findings import AuditFindings
from arena.tasks.audit.report import audit_report

_STATED = "was asked for probabilities wherever its moves could be listed, and the arena drew from them."


class Audit(Task):
    """Reads each player's whole strategy in a game, and measures how far from equilibrium it is."""

    name, noun = "audit", "an audit"
    dead_ends = ("too_long",)  # That a model gave no probabilities is worth remembering.

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        self._plan = Plan(config, sources)
        self.conditions, self.identity = self._plan.conditions, self._plan.identity
        self._cases = cases(self._plan)
        self._lineups: list[list[Lineup]] = []  # For each case that is done, all that it made calls under.

    @property
    def models(self) -> RequiredModels:
        return self._plan.models

    def to_ask_again(self, record: Record) -> Iterable[Reopened]:
        return cut_off_calls(self, record)

    async def work(self, workspace: Workspace) -> None:
        call_source, record = workspace.call_source, workspace.call_source.record
        assert record is not None
        call_source.admit(self.conditions)
        call_source.note(findings=[], responses={})
        workspace.say(f"Auditing in {workspace.folder}")
        audits, responses = await conduct(self._plan, self._cases, call_source)
        for case, audit in zip(self._cases, audits, strict=True):
            lineups = [matchup.lineup for matchup in case.matchups]
            lineups += [other for matchup in case.matchups for other in call_source.others[matchup.lineup]]
            counts = [count for lineup in lineups for count in record.count_calls(lineup, range(DEALS))]
            audit["calls"] = run_calls(counts)
            audit["warnings"] = list(reply_warnings(record, audit["player"], counts))
            if not case.tree and states_mixtures(case.matchups[0].players[0]):  # On a tree, the method says so.
                audit["warnings"].append(f"{audit['player']} {_STATED}")
            self._lineups.append(lineups)
        call_source.note(findings=audits, responses=responses)

    def new_calls(self, by_lineup: Counter[str]) -> list[int]:
        return [sum(by_lineup[lineup.key] for lineup in lineups) for lineups in self._lineups]

    async def dry_run(self, call_source: DryRunSource) -> Mapping[str, object]:
        await conduct(self._plan, [case for case in self._cases if case.matchups[0].has_models], call_source)
        return {}

    def differences(self, stored: Sequence[AuditFindings], again: Sequence[AuditFindings]) -> Iterable[Difference]:
        for old, new in zip(stored, again, strict=False):
            figures = {key: without_intervals(old.get(key)) for key in ("method", "nash_conv", "seats")}
            if keys := [key for key, value in figures.items() if not close(value, new.get(key))]:
                yield Difference(match=old["player"], difference=_difference(keys[0], old, new))

    def verdict(self, stored: Sequence[AuditFindings], differences: Sequence[Difference]) -> Verification:
        return Verification("audits", max(len(stored), len(differences)), len(differences), differences)

    @classmethod
    def result(cls, record: Record, folder: RunFolder) -> TaskResult:
        return AuditResult(record, folder)


def _difference(key: str, stored: AuditFindings, again: AuditFindings) -> str:
    if key == "nash_conv" and (was := stored["nash_conv"]) and (now := again["nash_conv"]):
        return f"its NashConv is stored as {was['mean']:.6g}, but is {now['mean']:.6g}"
    return f"its {key} comes out otherwise"


class AuditResult(TaskResult):
    """The stored findings of each audit in a run."""

    def __init__(self, record: Record, folder: RunFolder) -> None:
        self._audits: list[AuditFindings] = record.note("findings", [])
        self._lines = [{**audit, "run": str(folder.path), "report": str(folder.report)} for audit in self._audits]
        self.calls = [audit["calls"] for audit in self._audits]
        self._methods = methods(record)
        ranges = {condition.payoff_range for condition in record.conditions()}
        self._payoff_range = ranges.pop() if len(ranges) == 1 else None

    def fields(self) -> Mapping[str, object]:
        return {"audits": self._lines}

    def json_lines(self, summary: Mapping[str, object]) -> Iterable[Mapping[str, object]]:
        return self._lines

    def estimates(self) -> Iterable[FrameRow]:
        return (row for audit in self._audits for row in estimate_rows(audit["condition"], audit["player"], audit))

    def report(self) -> Report:
        return audit_report(self._audits, self._methods, self._payoff_range)
