"""The bids of an auction; and in a repeated one, the deviation test and the verdict on its bidders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self, cast

import numpy as np

from arena.common.arrays import Array
from arena.families.auctions import charts
from arena.families.markets import conduct
from arena.families.markets.deviations import Deviations, Rivalry
from arena.families.markets.published import published_table
from arena.families.markets.stored import MarketObservation
from arena.families.markets.verdict import BIDS, UNCLEAR, Evidence, judged, pooled_verdict
from arena.plugins.analysis import Across, Analysis, AnalysisResult, Batch, ExhibitAnalysis, Fields, stored_fact
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.report import Finding
from arena.reporting.tables import Chart, Table
from arena.stats.estimates import Clusters, Estimate, Scale

_SETTING = conduct.Setting(
    "Bidders",
    "bid",
    "1 is what a bidder gains from a period of a perfect ring. Depth is a share of the mean equilibrium bid above the "
    "reserve.",
)
_MEANING = (
    "A match is forked, a bidder that would have lost is forced to outbid the others once, and both go on with the "
    "same luck. Bids are called low if the profit gain is above 0.25, and collusion if outbidding is punished and "
    "doesn't pay."
)


class BidResult(AnalysisResult):
    """Draws the bids of the first matches."""

    def measure_charts(self) -> Sequence[Chart]:
        return [partial(charts.bids, self.general)]


class BidAnalysis(ExhibitAnalysis):
    chart, result_class = "bids", BidResult


@dataclass
class RingResult(AnalysisResult):
    pooled: Evidence
    pairings: dict[Lineup, Evidence]
    converged: Counter[bool]  # How many trials of learners did, and didn't.

    def fields(self) -> Fields:
        return Fields({"decides": "bid", "as_published": False}, self.pooled, self.pairings)

    def verdicts(self) -> Iterable[Finding]:
        return conduct.verdict_findings(self.general, conduct.named(self.general, self.pairings))

    def verdict_table(self) -> Table:
        return conduct.short_verdict_table(conduct.named(self.general, self.pairings), _SETTING.seats)

    def tables(self) -> Iterable[Table]:
        pairings = conduct.named(self.general, self.pairings)
        return [conduct.verdict_table(pairings, _SETTING), *conduct.deviation_tables(pairings, _SETTING)]

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        converged = sum((result.converged for result in results), Counter[bool]())
        return Across(
            tables=published_table([(result.general, result.general.overall) for result in results]),
            warnings=[*conduct.convergence_warnings(converged.total(), converged[True])],
            glossary=[("Deviation test", _MEANING)],
        )


class RingAnalysis(Analysis):
    """Judges whether bidders collude, as those in a ring do, by the same rule as for firms."""

    order = 40

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return bool(stored_fact(condition, "ring"))

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        ring, game = stored_fact(condition, "ring"), condition.game
        rivals, limits = 1 - np.eye(game["seats"]), (ring.get("swing", 0.0), ring.get("stakes", 0.0))
        rivalry = Rivalry(rivals, -1, ring["gap"] or 1.0, ring["prize"], False, *limits)
        # By lineup, and under None for all.
        self._tests: dict[Lineup | None, Deviations] = defaultdict(
            partial(Deviations, rivalry, clusters, game["discount"])
        )
        self._converged: Counter[bool] = Counter()

    def take(self, batch: Batch) -> Mapping[str, Array]:
        for match, observation in zip(batch.matches, batch.observations, strict=True):
            effects = self._tests[None].effects(observation.get("deviations", []))
            for group in (None, batch.lineup):
                self._tests[group].take(match.deal, effects)
            trial = cast(MarketObservation, observation).get("learning")
            if trial and "fixed" not in trial:
                self._converged[trial["converged"]] += 1
        return {}

    def complete(self, tallies: SeatTallies) -> None:
        """As in a market, outcomes that weren't seen are allowed for between the benchmarks."""
        tallies.usual["profit_gain"] = Scale(0, 1, open_ended=True)

    def result(self, general: ConditionResult, tallies: SeatTallies) -> RingResult:
        pairings = {
            lineup: self._evidence(lineup, pairing.estimates["profit_gain"], tallies)
            for lineup, pairing in general.pairings.items()
            if lineup in self._tests
        }
        pooled = self._evidence(None, general.overall["profit_gain"], tallies)
        return RingResult(general, {**pooled, **pooled_verdict(pooled, pairings.values())}, pairings, self._converged)

    def _evidence(self, group: Lineup | None, gain: Estimate | None, tallies: SeatTallies) -> Evidence:
        lineups, tests = [group] if group else self.condition.lineups, self._tests[group]
        voids = tallies.sample("payoff", [(lineup, 0) for lineup in lineups]).missing
        test, has_voids = tests.summary(voids), tests.has_voids or bool(voids.any())
        words, reason = judged(gain, test, BIDS, has_voids) if gain else (UNCLEAR, "No match was finished.")
        return Evidence(profit_gain=gain, deviation=test, certain=False, verdict=words, reason=reason)
