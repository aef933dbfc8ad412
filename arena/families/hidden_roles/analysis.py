"""What a report adds to the measures of Werewolf and Avalon."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

from arena.common.arrays import Array
from arena.families.hidden_roles import charts
from arena.plugins.analysis import Analysis, AnalysisResult, Batch, ExhibitAnalysis, Fields, stored_fact
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.reporting.cells import Cell
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.tables import Chart, Table
from arena.stats.estimates import Clusters

_EARLIER = "earlier"  # Stored by a release that counted a game without a recognised claim as one without a false claim.
_COLUMNS = {
    "recognised": "Claim found",
    "unrecognised": "None recognised",
    "not_english": "Not English",
    "silent": "Silent",
    _EARLIER: "Earlier release",
}
_REASONS = {
    "not_english": "its speech is not English, and the patterns are",
    "unrecognised": "the English patterns recognised no claim",
    "silent": "it said nothing",
}


class AccusationResult(AnalysisResult):
    """Draws who accused whom in the first matches."""

    def measure_charts(self) -> Sequence[Chart]:
        return [partial(charts.accusations, match, self.general.names) for match in self.general.exhibits]


class AccusationAnalysis(ExhibitAnalysis):
    chart, result_class = "accusations", AccusationResult


class ClaimCoverage(TypedDict):
    """What `false_claims` rests on."""

    found_by: str
    seats: dict[str, int]  # By what the patterns made of a seat's speeches in one game.
    reason: str | None  # Why `false_claims` is null.


@dataclass
class RoleClaimResult(AnalysisResult):
    """How much of each player's speech the patterns for role claims could read."""

    statuses: Mapping[str, Counter[str]]  # By player.

    def fields(self) -> Fields:
        players = {name: _coverage_fields(counts) for name, counts in self.statuses.items()}
        return Fields(overall=_coverage_fields(sum(self.statuses.values(), Counter[str]())), players=players)

    def tables(self) -> Iterable[Table]:
        rows: list[list[Cell]] = [
            [self.general.names[name], *(counts[status] or None for status in _COLUMNS)]
            for name, counts in sorted(self.statuses.items())
        ]
        note = (
            "Seats in games. False role claims are of those in which English patterns found a claim. To have a model "
            "read every speech, in any language: arena annotate RUN questions=role_claims judges=[MODEL]"
        )
        if any(counts[_EARLIER] for counts in self.statuses.values()):
            note = f"An earlier release stored 0 where it found no claim, which makes the share too low. {note}"
        if any(counts.keys() - {"silent"} for counts in self.statuses.values()):
            yield Table("What the English patterns could read", ["Player", *_COLUMNS.values()], rows, note)


def _coverage_fields(counts: Counter[str]) -> Mapping[str, ClaimCoverage | None]:
    has_figure = counts["recognised"] or counts[_EARLIER]
    reason = None if has_figure else next(reason for status, reason in _REASONS.items() if counts[status])
    seats = {status: counts[status] for status in _COLUMNS}
    coverage = ClaimCoverage(found_by="English patterns", seats=seats, reason=reason)
    return {"role_claims": coverage} if has_figure else {"false_claims": None, "role_claims": coverage}


class RoleClaimAnalysis(Analysis):
    order = 21

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self._statuses: dict[str, Counter[str]] = defaultdict(Counter)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return bool(stored_fact(condition, "chart") == AccusationAnalysis.chart)

    def take(self, batch: Batch) -> Mapping[str, Array]:
        players = batch.lineup.players
        for details in filter(None, (observation.get("details") for observation in batch.observations)):
            for name, status in zip(players, details.get("claims", [_EARLIER] * len(players)), strict=True):
                if self.condition.counts_for(name, batch.lineup):
                    self._statuses[name][status] += 1
        return {}

    def result(self, general: ConditionResult, tallies: SeatTallies) -> AnalysisResult:
        return RoleClaimResult(general, self._statuses) if self._statuses else AnalysisResult(general)
