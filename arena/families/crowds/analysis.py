"""A crowd's regret; and how often each move is made, beside the equilibrium and beside people."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from matplotlib.figure import Figure

from arena.common.arrays import Array
from arena.families.crowds.held_out import best_gain
from arena.families.crowds.study import CrowdObservation
from arena.plugins.analysis import Analysis, AnalysisResult, Batch, ExhibitAnalysis, Fields, stored_fact
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.reporting.cells import Cell, estimated, share
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.drawing import in_percent, look, panel, whole_numbers
from arena.reporting.layout import INK
from arena.reporting.tables import Chart, Table
from arena.stats import estimates
from arena.stats.estimates import Clusters, Estimate, Scale, certain

_SOURCES = ("equilibrium", "people")  # Those of the distributions that a player's is set beside.


class RegretAnalysis(Analysis):
    """Puts a regret that luck doesn't flatter in place of each match's own, which has hindsight."""

    order = 10

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return bool(stored_fact(condition, "regret_is_held_out"))

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self._gains: dict[Lineup, Array] = {}  # Sums by cluster, presentation, seat and move.
        self._matches: dict[Lineup, Array] = {}  # By the first three.

    def take(self, batch: Batch) -> Mapping[str, Array]:
        lineup, presentations = batch.lineup, self.condition.game["presentations"]
        counts = ~np.isnan(batch.measures["regret"])  # It doesn't where a move was made for the seat.
        for deal, observation, seats in zip(batch.deals, batch.observations, counts, strict=True):
            if gains := cast(CrowdObservation, observation).get("gains"):
                if lineup not in self._gains:
                    self._gains[lineup] = np.zeros((self.clusters.count, presentations, *np.shape(gains)))
                    self._matches[lineup] = np.zeros(self._gains[lineup].shape[:-1])
                place = deal // self.clusters.size, deal % presentations
                self._gains[lineup][place] += np.array(gains) * seats[:, None]
                self._matches[lineup][place] += seats
        return {"regret": np.full(counts.shape, np.nan)}

    def complete(self, tallies: SeatTallies) -> None:
        regret = self.condition.game["study"]["measures"]["regret"]
        scale = Scale(regret["low"], regret["high"])
        for lineup, gains in self._gains.items():
            is_certain = tallies.is_certain(lineup)
            for seat in range(len(lineup.players)):
                counts = tallies.sample("payoff", [(lineup, seat)]).seen.weights[:, None] > 0
                sums, matches = gains[:, :, [seat]] * counts[..., None, None], self._matches[lineup][..., seat] * counts
                tallies.put("regret", (lineup, seat), best_gain(self.clusters, sums, matches, scale, is_certain))

    def result(self, general: ConditionResult, tallies: SeatTallies) -> AnalysisResult:
        return AnalysisResult(general)


def _parts(general: ConditionResult) -> dict[str, str]:
    """The title of each part of the distribution, by its name. They are the measures with a dot in their names."""
    assert general.study is not None
    return {name: measure.title for name, measure in general.study.measures.items() if "." in name}


def _mix(general: ConditionResult, figures: Mapping[str, Estimate | None]) -> list[float]:
    return [estimate["mean"] for part in _parts(general) if (estimate := figures.get(part))]


def _reference_mixes(general: ConditionResult) -> dict[str, list[float]]:
    return {source: mix for source in _SOURCES if (mix := _mix(general, general.references.get(source, {})))}


@dataclass
class DistributionResult(AnalysisResult):
    distances: dict[str, dict[str, Estimate | None]]  # By player, and by the source of the other distribution.

    @property
    def _mixes(self) -> dict[str, list[float]]:
        """The distribution of each player that has one."""
        return {name: _mix(self.general, self.general.players[name].estimates) for name in self.distances}

    def fields(self) -> Fields:
        return Fields(
            players={
                name: {f"distance_from_{source}": distance for source, distance in distances.items()}
                for name, distances in self.distances.items()
            }
        )

    def tables(self) -> Iterator[Table]:
        references = _reference_mixes(self.general)
        rows: list[list[Cell]] = [
            [self.general.names[name], *map(share, mix), *map(estimated, self.distances[name].values())]
            for name, mix in self._mixes.items()
        ]
        for source, mix in references.items():
            distances = [np.abs(np.subtract(mix, other)).sum() / 2 for other in references.values()]
            rows.append([source.capitalize(), *map(share, mix), *map(estimated, map(certain, distances))])
        columns = ["", *_parts(self.general).values(), *(f"From {source}" for source in references)]
        note = "A distance is the share of the moves that would have to change, from 0 to 1, without what luck adds."
        yield Table("How often each", columns, rows, note)

    def measure_charts(self) -> Sequence[Chart]:
        return [self._chart]

    def _chart(self) -> Figure:
        move = next(iter(_parts(self.general))).partition(".")[0]
        chart, axes = panel(f"How often each {move} is made", move.capitalize(), f"Share of {move}s")
        moves = np.array([*_parts(self.general).values()], float)
        for index, (name, mix) in enumerate(self._mixes.items()):
            chart.explain(self.general.names[name], *axes.plot(moves, mix, markersize=3.5, **look(index)))
        for source, mix in _reference_mixes(self.general).items():
            dashes = "--" if source == "equilibrium" else ":"
            chart.explain(source.capitalize(), *axes.plot(moves, mix, dashes, color=INK, linewidth=1.2))
        whole_numbers(axes.xaxis)
        in_percent(axes.yaxis)
        return chart


class DistributionAnalysis(ExhibitAnalysis):
    chart = "distribution"

    def result(self, general: ConditionResult, tallies: SeatTallies) -> DistributionResult:
        references = _reference_mixes(general)
        distances = {
            name: {source: self._distance(general, tallies, name, mix) for source, mix in references.items()}
            for name, player in general.players.items()
            if _mix(general, player.estimates)
        }
        return DistributionResult(general, distances)

    def _distance(self, general: ConditionResult, tallies: SeatTallies, name: str, mix: list[float]) -> Estimate | None:
        """Total variation: how much more often the player makes those moves that it makes more often."""
        shares = [tallies.of_player(part, name) for part in _parts(general)]
        if all(sample.scale.low == sample.scale.high and not sample.is_bracketed for sample in shares):
            return certain(round(np.abs(np.subtract([sample.seen.mean for sample in shares], mix)).sum() / 2, 9))
        matches = shares[0].seen.weights[:, None]
        excess = np.column_stack([sample.seen.sums for sample in shares]) - matches * mix
        options = np.stack([np.zeros_like(excess), excess], axis=-1)[:, None]
        sample = best_gain(self.clusters, options, matches, Scale(-1, 1), is_certain=False)
        distance = sample.with_luck_of(shares[0]).with_missing(shares[0].missing).estimate()
        return estimates.clipped(distance, (0, 1)) if distance else None
