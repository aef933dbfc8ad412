"""Behavioural models fitted to a player's moves in a matrix game, by maximum likelihood.

An interval holds the values that a likelihood-ratio test doesn't reject. The ratio is divided by the design effect
(Rao and Scott, 1984), since the rounds of a deal go together.
"""

import functools
from collections.abc import Mapping
from typing import TypedDict

import numpy as np
from scipy.special import chdtri, log_softmax, xlogy

from arena.common.arrays import Array
from arena.common.geometry import pchip
from arena.families.matrix.strategies import StrategyFit
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form.best_response import by_seat
from arena.solvers.normal_form.level_k import levels
from arena.solvers.normal_form.quantal_response import logit_path, unit_payoffs
from arena.stats.estimates import ALPHA, Estimate, critical, design_effect

MAX_MOVES = 40  # For all seats together. A report doesn't wait for a larger game's fits.
HIGHEST_LEVEL = 4
_HIGHEST_PRECISION = 200.0  # Over the range of payoffs.


class LogitFit(TypedDict):
    precision: Estimate
    unbounded: bool  # Whether the play also fits any higher precision.
    rejected: bool  # Whether no precision explains the frequencies.


class LevelFit(TypedDict):
    level: Estimate
    levels: list[int]  # All that the play fits.
    error: Estimate | None  # How often it plays at random instead.
    rejected: bool


class Fits(TypedDict, total=False):
    logit: LogitFit
    level_k: LevelFit
    strategy: StrategyFit


def fits(table: PayoffTable, counts: Mapping[int, Array]) -> Fits:
    """The models that fit a player's moves, which `counts` holds by cluster for each seat that it had."""
    totals = np.concatenate(
        [counts[seat].sum(axis=0) if seat in counts else np.zeros(size) for seat, size in enumerate(table.shape)]
    )
    if not totals.any() or sum(table.shape) > MAX_MOVES or len(table.cells) > 4096 or not np.ptp(table.floats):
        return {}
    clusters = int(np.count_nonzero(sum(moves.sum(axis=1) for moves in counts.values())))
    effect = design_effect(_with_rare_match(moves) for moves in counts.values() if moves.any())
    slack = effect * critical(clusters) ** 2 / 2 if clusters > 1 else np.inf
    # A model is rejected if the frequencies themselves are far likelier than its best fit, by the same test.
    seats = [moves for moves in by_seat(totals, table.shape) if moves.any()]
    saturated = sum(float(xlogy(moves, moves / moves.sum()).sum()) for moves in seats)
    freedom = max(1, sum(len(moves) - 1 for moves in seats))
    least = saturated - slack * chdtri(freedom, ALPHA) / chdtri(1, ALPHA)
    return {"logit": _logit(table, totals, slack, least), "level_k": _level_k(table, totals, slack, least)}


def _with_rare_match(counts: Array) -> Array:
    """A few clusters may all miss the kind of match in which a rare move is made throughout, so add one of those."""
    rarest = np.eye(counts.shape[1])[counts.sum(axis=0).argmin()]
    return np.vstack([counts, rarest * counts.sum() / counts.any(axis=1).sum()])


def _likely(values: Array, likelihoods: Array, slack: float) -> Estimate:
    """The likeliest value, or the first of equals, and the range of those within the slack."""
    kept = values[likelihoods >= likelihoods.max() - slack]
    best = values[np.argmax(likelihoods >= likelihoods.max() - 1e-9)]
    return Estimate(mean=float(best), low=float(kept.min()), high=float(kept.max()))


@functools.lru_cache(maxsize=16)
def _fine_path(table: PayoffTable) -> tuple[Array, Array]:
    precisions, logs = logit_path(unit_payoffs(table.floats), _HIGHEST_PRECISION)
    points = np.column_stack([precisions, logs])
    lengths = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    positions = np.interp(np.linspace(0, len(points) - 1, 4000), range(len(points)), lengths)
    fine = pchip(lengths, points, positions)
    normalised = [log_softmax(seat_logs, axis=1) for seat_logs in by_seat(fine[:, 1:], table.shape)]
    return fine[:, 0] / np.ptp(table.floats), np.hstack(normalised)


def _logit(table: PayoffTable, totals: Array, slack: float, least: float) -> LogitFit:
    precisions, logs = _fine_path(table)
    likelihoods = logs @ totals
    precision = _likely(precisions, likelihoods, slack)
    is_unbounded = bool(precision["high"] >= precisions[-1])
    return {"precision": precision, "unbounded": is_unbounded, "rejected": bool(likelihoods.max() < least)}


def _level_k(table: PayoffTable, totals: Array, slack: float, least: float) -> LevelFit:
    """A player of one level who, with some probability, plays at random instead."""
    uniform, *others = (np.concatenate(profile) for profile in levels(table.floats, HIGHEST_LEVEL))
    errors = np.linspace(0, 1, 1001)
    mixed = np.array([uniform, *others])[:, None] * (1 - errors[:, None]) + uniform * errors[:, None]
    likelihoods = np.log(np.maximum(mixed, 1e-300)) @ totals
    best = likelihoods.max(axis=1)
    kept = np.flatnonzero(best >= best.max() - slack)
    level = 0 if 0 in kept else int(np.argmax(best >= best.max() - 1e-9))  # Every level includes random play.
    return {
        "level": Estimate(mean=level, low=int(kept.min()), high=int(kept.max())),
        "levels": kept.tolist(),
        "error": _likely(errors, likelihoods[level], slack) if level else None,
        "rejected": bool(best.max() < least),
    }
