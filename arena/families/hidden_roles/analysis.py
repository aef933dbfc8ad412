"""What a report adds to the measures of Werewolf and Avalon."""

from collections.abc import Sequence
from functools import partial

from arena.families.hidden_roles import charts
from arena.plugins.analysis import AnalysisResult, ExhibitAnalysis
from arena.reporting.tables import Chart


class AccusationResult(AnalysisResult):
    """Draws who accused whom in the first matches."""

    def measure_charts(self) -> Sequence[Chart]:
        return [partial(charts.accusations, match, self.general.names) for match in self.general.exhibits]


class AccusationAnalysis(ExhibitAnalysis):
    chart, result_class = "accusations", AccusationResult
