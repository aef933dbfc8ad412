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
    """The moments of z: a firm's lag, its rivals' lag and its action, less their fixed effects."""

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
        """One match's moments, from its actions by period and firm. None if it is too short or has one firm."""
        periods, firms = actions.shape
        before = np.arange(periods // 3, periods - 1, 2)
        if firms < 2 or len(before) <= firms:
            return None
        firm_of_row = np.arange(len(before)) % firms
        lag = actions[before, firm_of_row]
        z = np.column_stack([lag, (actions[before].sum(axis=1) - lag) / (firms - 1), actions[before + 1, firm_of_row]])
        for firm in range(firms):
            z[firm_of_row == firm] -= z[firm_of_row == firm].mean(axis=0)
        z[np.abs(z) < 1e-12 * np.abs(actions).max()] = 0
        pairs = (z[:, :, None] * z[:, None, :]).reshape(len(z), 9)
        return Moments(z.T @ z, (pairs.T @ pairs).reshape(3, 3, 3, 3)[..., :2, :2], len(z), firms)

    def take(self, deal: int, moments: Moments | None) -> None:
        if moments:
            self._second[deal // self._clusters.size] += moments.second
            self._fourth += moments.fourth
            self._rows, self._effects = self._rows + moments.rows, self._effects + moments.effects

    def summary(self, is_certain: bool = False) -> RegressionSummary | None:
        """The slopes, with the wider of the robust (HC1) and the clustered intervals. None if prices don't vary."""
        total, freedom = self._second.sum(axis=0), self._rows - self._effects - 2
        if freedom < 1 or not total[2, 2] or np.linalg.matrix_rank(total[:2, :2], rtol=1e-9) < 2:
            return None
        bread = np.linalg.inv(total[:2, :2])
        slopes = bread @ total[:2, 2]
        residual = np.append(-slopes, 1)
        robust = np.einsum("a,b,abcd->cd", residual, residual, self._fourth) * self._rows / freedom
        errors = np.sqrt(np.maximum(np.diag(bread @ robust @ bread), 0))
        margins = errors * stdtrit(freedom, 1 - ALPHA / 2)
        scores = (self._second[self._second.any(axis=(1, 2))] @ residual)[:, :2] @ bread
        if (count := len(scores)) > 1:
            clustered_errors = np.sqrt((scores**2).sum(axis=0) * count / (count - 1))
            margins = np.maximum(margins, clustered_errors * stdtrit(count - 1, 1 - ALPHA / 2))
        if is_certain:
            margins = np.zeros(2)
        own_slope, rival_slope = (
            Estimate(mean=float(slope), low=float(slope - margin), high=float(slope + margin))
            for slope, margin in zip(slopes, margins, strict=True)
        )
        return {
            "own": own_slope,
            "rival": rival_slope,
            "robust_errors": errors.tolist(),
            "r_squared": float(1 - residual @ total @ residual / total[2, 2]),
            "rows": self._rows,
        }
