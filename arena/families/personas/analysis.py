"""Each measure of a model, split by the columns of its population of personas."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from arena.common.arrays import Array
from arena.families.personas.population import PopulationFacts
from arena.plugins.analysis import Across, Analysis, AnalysisResult, Batch, Fields
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.record.measures import rate
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.conditions.tables import PAYOFF, cells, titles
from arena.reporting.tables import Table
from arena.stats.estimates import Clusters, Estimates, Tally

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
            "Columns of the file may go together, so a gap need not be due to the one that shows it. No correction is "
            "made for the number of splits."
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
        # By player, column and level, and then by measure.
        self._tallies: dict[tuple[str, str, str], dict[str, Tally]] = defaultdict(
            lambda: defaultdict(lambda: Tally(clusters))
        )

    def take(self, batch: Batch) -> Mapping[str, Array]:
        nobody = [None] * len(batch.lineup.players)
        stored = [observation.get("personas", nobody) for observation in batch.observations]
        personas = np.nan_to_num(np.array(stored, float)).astype(int)
        for (column, levels), (seat, player) in itertools.product(
            self._levels.items(), enumerate(batch.lineup.players)
        ):
            drawn = levels[personas[:, seat]]
            for level in set(drawn.tolist()) - {""}:
                for name, values in batch.measures.items():
                    self._tallies[player, column, level][name].add(
                        batch.deals[drawn == level], values[drawn == level, seat]
                    )
        return {}

    def result(self, general: ConditionResult, tallies: SeatTallies) -> PersonaResult:
        players: dict[str, Splits] = {}
        for player, (column, levels) in itertools.product(general.players, self._levels.items()):
            for level in sorted(set(levels.tolist()), key=_in_order):
                if measures := self._tallies.get((player, column, level)):
                    players.setdefault(player, {}).setdefault(column, {})[level] = {
                        name: estimate
                        for name, tally in measures.items()
                        if (estimate := tallies.scales[name].estimate(tally))
                    }
        return PersonaResult(general, self._population, players)


def _in_order(level: str) -> tuple[float, str]:
    try:
        return float(level.split()[0]), level
    except (ValueError, IndexError):
        return np.inf, level.casefold()
