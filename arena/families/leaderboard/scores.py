"""Mean scores over games, with intervals.

A game's score is its mean payoff on its scale, held to the limits. Each end of an interval joins the games' own ends
(Zou and Donner, 2008). Their spreads add up deal by deal, so luck that games or players share counts as shared.
Their allowances for unseen outcomes add up as independent errors do. What is no matter of chance adds up in full:
voids, unplayed label orders, the error of measured anchors, and the bias of a score that may lie at a limit.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.families.leaderboard.ground import Payoffs
from arena.families.leaderboard.scale import LIMITS, AnchoredScale
from arena.stats.estimates import ALPHA, Estimate, critical
from arena.stats.standings import Ratings


class _End(NamedTuple):
    """One end of a score's interval."""

    start: float  # Where it would be if there were no chance.
    spread: Array  # By cluster. Its length is how far the spread of the deals takes the end from there.
    unseen: float = 0.0  # How far outcomes that weren't seen take it, at right angles to that.


@dataclass(frozen=True, eq=False)
class GameScore:
    """One player's score in one game."""

    name: str
    payoffs: Payoffs
    scale: AnchoredScale

    @property
    def _as_anchor(self) -> float | None:
        """An anchor scores 0 or 1 by definition."""
        return float(self.scale.names.index(self.name)) if self.name in self.scale.names else None

    @property
    def mean(self) -> float:
        return self.scale.score(self.payoffs.rated.seen.mean) if self._as_anchor is None else self._as_anchor

    @property
    def worst(self) -> float:
        return self.scale.score(self.payoffs.worst.mean) if self._as_anchor is None else self._as_anchor

    def end(self, side: int, alpha: float) -> _End:
        """The low end for side -1, and the high one for 1."""
        sample, scale = self.payoffs.sample, self.scale
        tally = sample.lower if side < 0 else sample.upper
        no_spread = np.zeros(len(tally.sums))
        if self._as_anchor is not None:
            return _End(self._as_anchor, no_spread)
        payoff = replace(sample, seen=tally, lower=tally, upper=tally).estimate(alpha)
        assert payoff is not None
        without_chance = sample.extreme(side).mean if sample.unplayed else payoff["mean"]
        ends = [scale.furthest(value, side) for value in (without_chance, payoff["low" if side < 0 else "high"])]
        start, far = np.clip(ends, *LIMITS).tolist()
        count = int((tally.weights > 0).sum())
        if count < 2 or start == far:
            return _End(far, no_spread)
        spread = (tally.sums - tally.mean * tally.weights) / tally.weights.sum()
        spread *= critical(count, alpha) * math.sqrt(count / (count - 1)) / (scale.one["mean"] - scale.zero["mean"])
        length, reach = float(np.linalg.norm(spread)), abs(far - start)
        # Where nothing varied, nothing tells whether the games would fail on the same deals.
        if length < 1e-9 or side * ends[0] + length >= side * LIMITS[side > 0]:
            return _End(far, no_spread)
        return _End(start, spread * min(1.0, reach / length), math.sqrt(max(0.0, reach**2 - length**2)))

    def estimate(self) -> Estimate:
        return MeanScores({self.name: [self]}).rating(self.name)


class MeanScores:
    """Each player's mean score over the same games, which weigh the same."""

    def __init__(self, scores: Mapping[str, Sequence[GameScore]]) -> None:
        self._scores = scores
        self._end = functools.cache(self._joined_end)

    def ratings(self) -> Ratings:
        has_voids = any(score.payoffs.sample.is_bracketed for scores in self._scores.values() for score in scores)
        worst = {name: float(np.mean([score.worst for score in scores])) for name, scores in self._scores.items()}
        estimates = {name: self.rating(name) for name in self._scores}
        narrows = all(score.payoffs.narrows for scores in self._scores.values() for score in scores)
        return Ratings(estimates, self._gap, worst if has_voids else None, narrows)

    def rating(self, name: str) -> Estimate:
        low, high = self._end(name, -1, ALPHA), self._end(name, 1, ALPHA)
        return _between(self._mean(name), low, high)

    def _mean(self, name: str) -> float:
        return float(np.mean([score.mean for score in self._scores[name]]))

    def _gap(self, first: str, second: str, alpha: float) -> Estimate:
        def end(side: int) -> _End:
            a, b = self._end(first, side, alpha), self._end(second, -side, alpha)
            return _End(a.start - b.start, a.spread - b.spread, math.hypot(a.unseen, b.unseen))

        return _between(self._mean(first) - self._mean(second), end(-1), end(1))

    def _joined_end(self, name: str, side: int, alpha: float) -> _End:
        starts, spreads, unseen = zip(*(score.end(side, alpha) for score in self._scores[name]), strict=True)
        return _End(float(np.mean(starts)), np.mean(spreads, axis=0), math.hypot(*unseen) / len(unseen))


def _between(mean: float, low: _End, high: _End) -> Estimate:
    below, above = (math.hypot(float(np.linalg.norm(end.spread)), end.unseen) for end in (low, high))
    least, most = min(mean, low.start - below), max(mean, high.start + above)
    return (
        Estimate(mean=mean, low=least, high=most) if most - least > 1e-9 else Estimate(mean=mean, low=mean, high=mean)
    )
