"""Strengths from wins and losses (Bradley and Terry, 1952), by Newton's method."""

from typing import Any

import numpy as np
from scipy.special import expit, log_expit

from arena.common.arrays import Array

_RIDGE = 1e-10  # Picks the solution of least norm, so that strengths have a mean of 0.
_STEPS = 100
_CERTAIN = 1e-5  # A fitted chance that is this near to 0 or 1 is on its way there.


def strengths(design: Any, wins: Array, losses: Array, start: Array | None = None) -> Array:
    """The most likely strengths. A row of the sparse `design` times the result is the log-odds of that row's wins."""
    fitted = np.zeros(design.shape[1]) if start is None else start
    games = wins + losses
    ridge = _RIDGE * max(1.0, games.sum() / len(fitted))

    def likelihood(point: Array) -> float:
        odds = design @ point
        return float(wins @ log_expit(odds) + losses @ log_expit(-odds) - ridge * point @ point / 2)

    for _ in range(_STEPS):
        chances = expit(design @ fitted)
        curvature = (design.T @ design.multiply((games * chances * (1 - chances))[:, None])).toarray()
        gradient = design.T @ (wins - games * chances) - ridge * fitted
        step = np.linalg.solve(curvature + ridge * np.eye(len(fitted)), gradient)
        if np.abs(step).max() > 0.1:
            before = likelihood(fitted)
            while likelihood(fitted + step) < before and np.abs(step).max() > 1e-12:
                step /= 2
        fitted = fitted + step
        if np.abs(design @ step).max() < 1e-7:
            break
    return fitted


def unbounded(design: Any, wins: Array, losses: Array) -> Array:
    """The rows that the likelihood would make certain, as it does those of a player that never lost."""
    chances = expit(design @ strengths(design, wins, losses))
    return np.asarray(((losses == 0) & (chances > 1 - _CERTAIN)) | ((wins == 0) & (chances < _CERTAIN)))
