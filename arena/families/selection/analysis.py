"""With the key `evolve`, a run's own report shows each condition before and after selection."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from arena.common.errors import InputError
from arena.config.settings import SelectionSettings
from arena.families.selection.meetings import Meetings
from arena.families.selection.population import FieldGame
from arena.families.selection.report import condition_table, field_table, selection_findings, share_table
from arena.families.selection.selection import Selection, select
from arena.plugins.analysis import Across, Analysis, AnalysisResult, Fields
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.report import Finding
from arena.reporting.tables import Table


@dataclass
class SelectionResult(AnalysisResult):
    selection: Selection | None
    obstacle: str = ""  # Why there is none.

    def fields(self) -> Fields:
        return Fields(beside={"selection": self.selection})

    def tables(self) -> Iterator[Table]:
        if self.selection:
            yield share_table(self.selection)
            yield field_table(self.selection)

    def verdict_table(self) -> Table | None:
        return share_table(self.selection) if self.selection else None

    def verdicts(self) -> list[Finding]:
        return [" ".join(selection_findings(self.selection))] if self.selection else []

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        named = [(result.general.label or result.general.game, result) for result in results]
        selections = [(name, result.selection) for name, result in named if result.selection]
        return Across(
            tables=[condition_table(selections)] if len(selections) > 1 else [],
            warnings=[
                f"No selection is shown for {name}: {result.obstacle}." for name, result in named if result.obstacle
            ],
        )


class SelectionAnalysis(Analysis):
    order = 60
    evaluations = ("sample", "exact")

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "evolve" in condition.game

    def result(self, general: ConditionResult, tallies: SeatTallies) -> SelectionResult:
        settings = SelectionSettings(**self.condition.game["evolve"])
        try:
            population = FieldGame(Meetings(tallies, self.condition.names), settings)
            return SelectionResult(general, select(population, settings.generations))
        except InputError as error:
            return SelectionResult(general, None, str(error))
