"""What a report adds to the measures of bargaining."""

from collections.abc import Sequence
from functools import partial

from arena.families.bargaining import charts
from arena.plugins.analysis import Analysis, AnalysisResult, stored_name
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.tables import Chart


class DealAnalysis(Analysis):
    """Draws the deals of the first matches."""

    order = 20

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return stored_name(condition, "chart") == "deals"

    def result(self, general: ConditionResult, tallies: SeatTallies) -> AnalysisResult:
        return DealResult(general)


class DealResult(AnalysisResult):
    def measure_charts(self) -> Sequence[Chart]:
        return [partial(charts.deals, self.general)]
