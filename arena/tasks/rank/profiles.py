"""Payoffs on a scale on which random play is 0 and equilibrium play is 1, so that unlike games can be averaged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena.stats.estimates import ALPHA, Clusters, Estimate, Tally, difference_bounds, mean_of_means, paired_gaps
from arena.tasks.rank.runs import GamePayoffs

ANCHORS = ("random", "nash")
_FEWEST_ALIKE = 6  # Equal gaps in so many deals pass a sign test.


@dataclass
class Scale:
    """One game's scores, by player."""

    table: GamePayoffs
    scores: dict[str, Tally]
    bounds: tuple[float, float]

    @classmethod
    def plain(cls, table: GamePayoffs, clusters: Clusters) -> "Scale":
        tallies = {name: table.tally(name, clusters) for name in table.players}
        return cls(
            table, {name: own for name, own in tallies.items() if own.weights.any()}, tuple(table.facts["bounds"])
        )

    def anchored(self, rough: bool = False) -> "Scale | str":
        """Or else why it can't be. For a `rough` scale, the gap between the anchors may be chance."""
        names = self.table.facts.get("anchors", ANCHORS)
        if not self.scores.keys() >= set(names):
            return f"{' and '.join(names)} are not both among its players"
        low, high = (self.scores[name] for name in names)
        gap = paired_gaps(high, low)
        found = gap.estimate(difference_bounds(self.bounds))
        gaps = gap.means[~np.isnan(gap.means)]
        alike = len(gaps) >= _FEWEST_ALIKE and gaps.std() <= 1e-9 * abs(gaps.mean())
        if not found or found["mean" if alike or rough else "low"] <= 0:
            return f"{names[1]} doesn't clearly earn more than {names[0]}"
        least, span = _mean(low), _mean(high) - _mean(low)
        scores = {}
        for name, own in self.scores.items():
            # To first order, so that the anchors' own noise is in each deal's value.
            score = (_mean(own) - least) / span
            noise = _residuals(own) - (1 - score) * _residuals(low) - score * _residuals(high)
            values = np.where(own.weights > 0, noise * (own.weights > 0).sum() / span, np.nan)
            scores[name] = Tally(own.clusters).add(
                np.arange(len(values)) * own.clusters.size, score + values - np.nanmean(values)
            )
        return Scale(self.table, scores, ((self.bounds[0] - least) / span, (self.bounds[1] - least) / span))


def _mean(tally: Tally) -> float:
    return float(tally.sums.sum() / tally.weights.sum())


def _residuals(tally: Tally) -> np.ndarray[tuple[int, ...], np.dtype[np.float64]]:
    return np.asarray((tally.sums - _mean(tally) * tally.weights) / tally.weights.sum())


class Means:
    """Over games, each weighing the same, for the players that have a score in all of them."""

    def __init__(self, scales: Sequence[Scale]) -> None:
        self._scales = scales
        self._bounds = tuple(np.mean([each.bounds for each in scales], axis=0).tolist())
        self.names = sorted(set.intersection(*(set(each.scores) for each in scales)))

    def rating(self, name: str) -> Estimate:
        tallies = [each.scores[name] for each in self._scales]
        found = mean_of_means(tallies, self._bounds) if tallies[1:] else tallies[0].estimate(self._bounds)
        assert found is not None
        return found

    def difference(self, first: str, second: str, alpha: float = ALPHA) -> Estimate | None:
        gaps = [paired_gaps(each.scores[first], each.scores[second]) for each in self._scales]
        return mean_of_means(gaps, difference_bounds(self._bounds), alpha)
