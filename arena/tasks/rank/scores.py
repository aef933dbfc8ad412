"""Payoffs on a scale on which random play is 0 and equilibrium play is 1, so that unlike games can be averaged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena.common.arrays import Array
from arena.stats.estimates import Bounds, Clusters, Estimate, Tally, difference_bounds, mean_of_means, paired_gaps
from arena.tasks.rank.runs import GamePayoffs

DEFAULT_ANCHORS = ("random", "nash")
_MIN_EQUAL_GAPS = 6  # Equal gaps in so many deals pass a sign test.


@dataclass
class GameScores:
    """One game's scores, by player: its payoffs as they are, or on an anchored scale."""

    game: GamePayoffs
    tallies: dict[str, Tally]
    bounds: Bounds

    @classmethod
    def of_payoffs(cls, game: GamePayoffs, clusters: Clusters) -> "GameScores":
        tallies = {name: game.tally(name, clusters) for name in game.players}
        return cls(game, {name: tally for name, tally in tallies.items() if tally.weights.any()}, game.bounds)

    def estimate(self, name: str) -> Estimate | None:
        return self.tallies[name].estimate(self.bounds)

    def why_unanchored(self, rough: bool = False) -> str | None:
        """Why the game has no anchored scale, if it has none. For a `rough` one, the anchors' gap may be chance."""
        low, high = self.game.anchors or DEFAULT_ANCHORS
        if low not in self.tallies or high not in self.tallies:
            return f"{low} and {high} are not both among its players"
        gaps = paired_gaps(self.tallies[high], self.tallies[low])
        gap = gaps.estimate(difference_bounds(self.bounds))
        by_deal = gaps.means[~np.isnan(gaps.means)]
        is_constant = len(by_deal) >= _MIN_EQUAL_GAPS and by_deal.std() <= 1e-9 * abs(by_deal.mean())
        if not gap or gap["mean" if is_constant or rough else "low"] <= 0:
            return f"{high} doesn't clearly earn more than {low}"
        return None

    def anchored(self) -> "GameScores":
        """The scores on the scale on which the first anchor is 0 and the second is 1."""
        low, high = (self.tallies[name] for name in self.game.anchors or DEFAULT_ANCHORS)
        zero, span = _mean(low), _mean(high) - _mean(low)
        tallies = {}
        for name, tally in self.tallies.items():
            score = (_mean(tally) - zero) / span
            # To first order, so that the anchors' own noise is in each deal's value.
            noise = _residuals(tally) - (1 - score) * _residuals(low) - score * _residuals(high)
            values = np.where(tally.weights > 0, noise * (tally.weights > 0).sum() / span, np.nan)
            deals = np.arange(len(values)) * tally.clusters.size
            tallies[name] = Tally(tally.clusters).add(deals, score + values - np.nanmean(values))
        return GameScores(self.game, tallies, ((self.bounds[0] - zero) / span, (self.bounds[1] - zero) / span))


def _mean(tally: Tally) -> float:
    return float(tally.sums.sum() / tally.weights.sum())


def _residuals(tally: Tally) -> Array:
    return np.asarray((tally.sums - _mean(tally) * tally.weights) / tally.weights.sum())


class MeanScores:
    """Mean scores over games that each weigh the same, for the players that have a score in all of them."""

    def __init__(self, games: Sequence[GameScores]) -> None:
        self._games = games
        self._bounds = tuple(np.mean([game.bounds for game in games], axis=0).tolist())
        self.names = sorted(set.intersection(*(set(game.tallies) for game in games)))

    def rating(self, name: str) -> Estimate:
        tallies = [game.tallies[name] for game in self._games]
        rating = mean_of_means(tallies, self._bounds) if len(tallies) > 1 else tallies[0].estimate(self._bounds)
        assert rating is not None
        return rating

    def difference(self, first: str, second: str, alpha: float) -> Estimate | None:
        gaps = [paired_gaps(game.tallies[first], game.tallies[second]) for game in self._games]
        return mean_of_means(gaps, difference_bounds(self._bounds), alpha)
