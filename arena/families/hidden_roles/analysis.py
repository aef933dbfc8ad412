"""What a report adds to the measures of Werewolf and Avalon."""

from collections.abc import Sequence
from functools import partial

from arena.families.hidden_roles import charts
from arena.plugins.analysis import Analysis, AnalysisResult, stored_name
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.tables import Chart


class AccusationAnalysis(Analysis):
    """Draws who accused whom in the first matches."""

    order = 20

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return stored_name(condition, "chart") == "accusations"

    def result(self, general: ConditionResult, tallies: SeatTallies) -> AnalysisResult:
        return AccusationResult(general)


class AccusationResult(AnalysisResult):
    def measure_charts(self) -> Sequence[Chart]:
        return [partial(charts.accusations, match, self.general.names) for match in self.general.exhibits]
