"""Strengths from wins and losses (Bradley and Terry, 1952), by Newton's method."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from arena.common.arrays import Array

_RIDGE = 1e-10  # Picks the solution of least norm, so that strengths have a mean of 0.
_STEPS = 100
_SETTLED = 1e-3  # A refit ends with a step that is so small a part of its first.
_FINEST = 1e-7  # Single precision can't tell a step that is smaller.
_BATCH = 2**19  # Resamples are refitted together until they have so many rows in all.
_DENSE = 20_000  # A design with so few entries, zeros included, is quicker as a plain array.
_CERTAIN = 1e-5  # A fitted chance that is this near to 0 or 1 is on its way there.


def strengths(design: Any, wins: Array, losses: Array, start: Array | None = None) -> Array:
    """The most likely strengths. A row of the sparse `design` times the result is the log-odds of that row's wins."""
    fitted = np.zeros(design.shape[1]) if start is None else start
    games = wins + losses
    design, ridge = _handy(design), _ridge(games, len(fitted))

    def likelihood(point: Array) -> float:
        odds = design @ point
        return float(wins @ log_expit(odds) + losses @ log_expit(-odds) - ridge * point @ point / 2)

    for _ in range(_STEPS):
        chances = expit(design @ fitted)
        gradient = design.T @ (wins - games * chances) - ridge * fitted
        step = np.linalg.solve(_curvature(design, games, chances, ridge), gradient)
        if np.abs(step).max() > 0.1:
            before = likelihood(fitted)
            while likelihood(fitted + step) < before and np.abs(step).max() > 1e-12:
                step /= 2
        fitted = fitted + step
        if np.abs(design @ step).max() < 1e-7:
            break
    return fitted


def refitted(design: Any, fit: Array, games: Array, resamples: Iterable[Array]) -> Iterator[Array]:
    """The `strengths` for each resample's wins and losses, given the `fit` to data with so many `games` in each row.

    Resamples of many games have nearly the curvature of the data, so that is inverted once for all (the chord method).
    It bears only on the steps, and not on where they end. Where they shrink slowly, Newton's method takes over.
    """
    design = _handy(design)
    inverse = np.linalg.inv(_curvature(design, games, expit(design @ fit), _ridge(games, len(fit))))
    links = _dense(design.T @ design)
    determined = np.linalg.pinv(links, 1e-10, hermitian=True) @ links  # In other directions, a step is only rounding.
    inverse = determined @ inverse @ determined
    rough = design.astype(np.float32)
    for batch in _batches(iter(resamples), max(1, _BATCH // len(games))):
        fits, is_settled = _chord_fits(rough, fit, inverse, batch)
        for (wins, losses), fitted, settled in zip(batch, fits, is_settled, strict=True):
            yield fitted if settled else strengths(design, wins, losses, fit)


def _batches(resamples: Iterator[Array], size: int) -> Iterator[list[Array]]:
    """Each batch is drawn on another thread while the one before it is fitted."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(lambda: [*itertools.islice(resamples, size)])
        while batch := coming.result():
            coming = thread.submit(lambda: [*itertools.islice(resamples, size)])
            yield batch


def _chord_fits(design: Any, fit: Array, inverse: Array, batch: list[Array]) -> tuple[Array, Array]:
    """Each resample's strengths, and whether its steps settled.

    The rows are worked in single precision, which is twice as quick. Where that is too coarse, steps don't settle.
    """
    wins, losses = np.ascontiguousarray(np.array(batch, np.float32).transpose(1, 2, 0))
    games, fits = wins + losses, np.repeat(fit[:, None], len(batch), axis=1)
    first, before = np.zeros(len(batch)), np.full(len(batch), 2.0)
    is_going, is_settled = np.ones(len(batch), bool), np.zeros(len(batch), bool)
    while is_going.any():
        surplus = design @ -fits.astype(np.float32)  # It becomes the wins beyond those expected, without a copy.
        with np.errstate(over="ignore"):
            np.exp(surplus, out=surplus)
        surplus += 1
        np.subtract(wins, np.divide(games, surplus, out=surplus), out=surplus)
        steps = inverse @ (design.T @ surplus)
        sizes = np.abs(steps).max(axis=0)
        first = np.maximum(first, sizes)
        is_going &= sizes < before / 2
        fits += steps * is_going
        is_settled |= is_going & (np.maximum(sizes, _FINEST) <= _SETTLED * first)
        is_going, before = is_going & ~is_settled, sizes
    return fits.T, is_settled


def _dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def _handy(design: Any) -> Any:
    return _dense(design) if design.shape[0] * design.shape[1] <= _DENSE else design


def _ridge(games: Array, count: int) -> float:
    return _RIDGE * max(1.0, float(games.sum()) / count)


def _curvature(design: Any, games: Array, chances: Array, ridge: float) -> Array:
    return _dense(design.T @ (design * (games * chances * (1 - chances))[:, None])) + ridge * np.eye(design.shape[1])


def unbounded(design: Any, wins: Array, losses: Array) -> Array:
    """The rows that the likelihood would make certain, as it does those of a player that never lost."""
    chances = expit(design @ strengths(design, wins, losses))
    return np.asarray(((losses == 0) & (chances > 1 - _CERTAIN)) | ((wins == 0) & (chances < _CERTAIN)))
