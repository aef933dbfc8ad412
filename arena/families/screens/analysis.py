"""The screens on simulated markets, where they can be held against the verdict."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from arena.common.arrays import Array
from arena.families.markets.analysis import MarketAnalysis
from arena.families.markets.conduct import pairing_name
from arena.families.screens.screen import MIN_PERIODS, MarketSeries, Screen
from arena.families.screens.screening import CAVEAT, TITLES, FlagCount, flag_counts, screen_market
from arena.families.screens.stored import played_history
from arena.plugins.analysis import Analysis, AnalysisResult, Batch, Fields
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.reporting.cells import Cell, Joined
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.tables import Table
from arena.stats.estimates import Clusters

_MATCHES, _PERIODS = 20, 20_000  # The most that a condition has screened, though each lineup gets one match.


@dataclass
class SimulatedScreens(AnalysisResult):
    screened: Mapping[Lineup, list[Mapping[str, Screen]]]

    comes_last = True

    def fields(self) -> Fields:
        def summary(matches: list[Mapping[str, Screen]]) -> dict[str, object]:
            return {"screens": {"matches": len(matches), "counts": flag_counts(matches)}}

        everything = [screens for matches in self.screened.values() for screens in matches]
        pairings = {lineup: summary(matches) for lineup, matches in self.screened.items()}
        return Fields(pairings=pairings, beside=summary(everything))

    def tables(self) -> Iterator[Table]:
        rows = [
            [pairing_name(self.general, lineup), *map(_flag_cell, flag_counts(matches).values())]
            for lineup, matches in self.screened.items()
        ]
        note = (
            "What someone who saw only the prices would find: the matches that each screen flags, of a pairing's first "
            f"few on which it could be run. A screen that could be run on none is left out. {CAVEAT}"
        )
        yield Table("Screens on the prices alone", ["Firms", *TITLES.values()], rows, note)


def _flag_cell(counts: FlagCount) -> Cell:
    return Joined([("flagged", counts["flagged"]), " of ", ("run", counts["run"])]) if counts["run"] else None


class ScreenAnalysis(Analysis):
    order = 30

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return MarketAnalysis.applies(condition) and not condition.game.get("imported")

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self._screened: dict[Lineup, list[Mapping[str, Screen]]] = defaultdict(list)

    def take(self, batch: Batch) -> Mapping[str, Array]:
        for match in batch.matches:
            most = max(1, min(_MATCHES, _PERIODS // max(match.rounds, MIN_PERIODS)) // len(self.condition.lineups))
            if len(self._screened.get(batch.lineup, ())) >= most:
                break
            if history := played_history(self.condition, batch.lineup, match):
                self._screened[batch.lineup].append(screen_market(MarketSeries(history)).screens)
        return {}

    def result(self, general: ConditionResult, tallies: SeatTallies) -> SimulatedScreens:
        ordered = {lineup: self._screened[lineup] for lineup in general.pairings if lineup in self._screened}
        return SimulatedScreens(general, ordered)
