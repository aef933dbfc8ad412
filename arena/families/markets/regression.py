"""A firm's action on its own last one and its rivals', as in Fish, Gonczarowski and Shorrer (2024).

It takes the last two thirds of each match in pairs of periods that don't overlap, the firms taking turns, with a fixed
effect for each firm in each match. Only moments are kept, so memory doesn't grow with the matches.
"""

from typing import NamedTuple, TypedDict

import numpy as np
from scipy.special import stdtrit

from arena.common.arrays import Array
from arena.stats.estimates import ALPHA, Clusters, Estimate


class Moments(NamedTuple):
    """Of z: own lag, rivals' lag and the action, less their fixed effects."""

    second: Array
    fourth: Array  # Of z, z and the two lags, for robust errors.
    rows: int
    effects: int


class RegressionSummary(TypedDict):
    own: Estimate
    rival: Estimate
    robust_errors: list[float]
    r_squared: float
    rows: int


class Regression:
    def __init__(self, clusters: Clusters) -> None:
        self._clusters = clusters
        self._second, self._fourth = np.zeros((clusters.count, 3, 3)), np.zeros((3, 3, 2, 2))
        self._rows = self._effects = 0

    @staticmethod
    def moments(actions: Array) -> Moments | None:
        """Of one match, from its actions by period and firm."""
        periods, firms = actions.shape
        before = np.arange(periods // 3, periods - 1, 2)
        if firms < 2 or len(before) <= firms:
            return None
        own = np.arange(len(before)) % firms
        lag = actions[before, own]
        z = np.column_stack([lag, (actions[before].sum(axis=1) - lag) / (firms - 1), actions[before + 1, own]])
        for firm in range(firms):
            z[own == firm] -= z[own == firm].mean(axis=0)
        z[np.abs(z) < 1e-12 * np.abs(actions).max()] = 0
        pairs = (z[:, :, None] * z[:, None, :]).reshape(len(z), 9)
        return Moments(z.T @ z, (pairs.T @ pairs).reshape(3, 3, 3, 3)[..., :2, :2], len(z), firms)

    def take(self, deal: int, moments: Moments | None) -> None:
        if moments:
            self._second[deal // self._clusters.size] += moments.second
            self._fourth += moments.fourth
            self._rows, self._effects = self._rows + moments.rows, self._effects + moments.effects

    def summary(self) -> RegressionSummary | None:
        """Intervals take the wider of the robust (HC1) error and that clustered by deal. None if prices don't vary."""
        total, freedom = self._second.sum(axis=0), self._rows - self._effects - 2
        if freedom < 1 or not total[2, 2] or np.linalg.matrix_rank(total[:2, :2], rtol=1e-9) < 2:
            return None
        bread = np.linalg.inv(total[:2, :2])
        slopes = bread @ total[:2, 2]
        residual = np.append(-slopes, 1)
        robust = np.einsum("a,b,abcd->cd", residual, residual, self._fourth) * self._rows / freedom
        errors = np.sqrt(np.maximum(np.diag(bread @ robust @ bread), 0))
        half = errors * stdtrit(freedom, 1 - ALPHA / 2)
        scores = (self._second[self._second.any(axis=(1, 2))] @ residual)[:, :2] @ bread
        if (count := len(scores)) > 1:
            half = np.maximum(
                half, np.sqrt((scores**2).sum(axis=0) * count / (count - 1)) * stdtrit(count - 1, 1 - ALPHA / 2)
            )
        found = [
            Estimate(mean=float(mean), low=float(mean - own), high=float(mean + own))
            for mean, own in zip(slopes, half, strict=True)
        ]
        return {
            "own": found[0],
            "rival": found[1],
            "robust_errors": errors.tolist(),
            "r_squared": float(1 - residual @ total @ residual / total[2, 2]),
            "rows": self._rows,
        }
