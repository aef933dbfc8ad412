"""Each measure of a model, split by the columns of its population of personas."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from arena.common.arrays import Array
from arena.families.personas.population import PopulationFacts, drawn
from arena.plugins.analysis import Across, Analysis, AnalysisResult, Batch, Fields
from arena.plugins.tallies import Seat, SeatTallies
from arena.record.design import Condition
from arena.record.measures import rate
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.conditions.tables import PAYOFF, cells, titles
from arena.reporting.tables import Table
from arena.stats.estimates import ALPHA, Clusters, Estimates, Tally, clipped
from arena.stats.samples import Sample

Splits = dict[str, dict[str, Estimates]]  # By column and level.


@dataclass
class PersonaResult(AnalysisResult):
    population: PopulationFacts
    players: dict[str, Splits]

    def fields(self) -> Fields:
        return Fields(players={name: {"personas": splits} for name, splits in self.players.items()})

    def tables(self) -> Iterator[Table]:
        measures = {**PAYOFF, "cooperation": rate("Cooperation"), **self.general.seat_measures}
        rows = [
            [self.general.names[name], f"{column}: {level}", *cells(estimates, measures)]
            for name, splits in self.players.items()
            for column, levels in splits.items()
            for level, estimates in levels.items()
        ]
        note = (
            "Corrected so that all the intervals of a measure hold at once. Traits may go together, so a gap need not "
            "be due to the one that shows it."
        )
        yield Table("By persona", ["Player", "Personas with", *titles(measures)], rows, note, keys=2)

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        warnings = []
        for result in results:
            size, unsplit = result.population["count"], result.population["unsplit"]
            if result.general.condition.matches % size:
                warnings.append(f"All personas play equally often only when matches is a multiple of {size:,}.")
            if unsplit:
                warnings.append(
                    f"Results are not split by {', '.join(unsplit)}: their values are many, and not all numbers."
                )
        return Across(warnings=[*dict.fromkeys(warnings)])


class PersonaAnalysis(Analysis):
    order = 30  # After the analyses whose measures it splits.

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "personas" in condition.game

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self._population: PopulationFacts = condition.game["personas"]
        # By column, the level of each persona's number. 0 is no persona.
        self._levels = {column: np.array(["", *levels]) for column, levels in self._population["levels"].items()}
        # By seat, column and level, and then by measure.
        self._tallies: dict[tuple[Seat, str, str], dict[str, Tally]] = defaultdict(
            lambda: defaultdict(lambda: Tally(clusters))
        )

    def take(self, batch: Batch) -> Mapping[str, Array]:
        nobody = [None] * len(batch.lineup.players)
        stored = [observation.get("personas", nobody) for observation in batch.observations]
        personas = np.nan_to_num(np.array(stored, float)).astype(int)
        for (column, levels), seat in itertools.product(self._levels.items(), range(len(nobody))):
            taken = levels[personas[:, seat]]
            for level in set(taken.tolist()) - {""}:
                tallies = self._tallies[(batch.lineup, seat), column, level]
                for name, values in batch.measures.items():
                    tallies[name].add(batch.deals[taken == level], values[taken == level, seat])
        return {}

    def result(self, general: ConditionResult, tallies: SeatTallies) -> PersonaResult:
        """Bonferroni's correction makes a measure's intervals hold at once, over all players, columns and levels."""
        voids = {seat: tallies.sample("payoff", [seat]).missing for seat in tallies.all_seats}
        rows = [
            (player, column, level)
            for player, (column, levels) in itertools.product(general.players, self._levels.items())
            for level in sorted(set(levels.tolist()), key=_in_order)
            if any((seat, column, level) in self._tallies for seat in tallies.seats[player])
        ]
        players: dict[str, Splits] = {}
        for player, column, level in rows:
            seats = {seat: self._tallies[seat, column, level] for seat in tallies.seats[player]}
            missing = {seat: self._voids(seat, column, level, voids[seat]) for seat in seats}
            estimates: Estimates = {}
            for name in dict.fromkeys(itertools.chain(*seats.values())):
                parts = [tallies.part(name, seat, seats[seat][name], missing[seat]) for seat in seats]
                if estimate := Sample.pooled(self.clusters, parts).estimate(ALPHA / len(rows)):
                    scale = tallies.scales[name]
                    estimates[name] = estimate if scale.open_ended else clipped(estimate, scale.bounds)
            players.setdefault(player, {}).setdefault(column, {})[level] = estimates
        return PersonaResult(general, self._population, players)

    def _voids(self, seat: Seat, column: str, level: str, voids: Array) -> Array:
        """How many of a seat's void matches in each cluster can have had a persona of one level."""
        size, count, condition = self.clusters.size, self._population["count"], self.condition
        planned = np.zeros(self.clusters.count)
        for cluster in np.flatnonzero(voids).tolist():
            deals = range(cluster * size, min((cluster + 1) * size, condition.matches))
            personas = [drawn(count, condition.seed, deal, seat[1]) for deal in deals]
            planned[cluster] = np.count_nonzero(self._levels[column][personas] == level)
        return np.asarray(np.clip(planned - self._tallies[seat, column, level]["payoff"].weights, 0, voids))


def _in_order(level: str) -> tuple[float, str]:
    try:
        return float(level.split()[0]), level
    except (ValueError, IndexError):
        return np.inf, level.casefold()
