"""What a report adds to the measures of bargaining."""

from collections.abc import Sequence
from functools import partial

from arena.families.bargaining import charts
from arena.plugins.analysis import AnalysisResult, ExhibitAnalysis
from arena.reporting.tables import Chart


class DealResult(AnalysisResult):
    """Draws the deals of the first matches."""

    def measure_charts(self) -> Sequence[Chart]:
        return [partial(charts.deals, self.general)]


class DealAnalysis(ExhibitAnalysis):
    chart, result_class = "deals", DealResult
