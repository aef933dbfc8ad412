"""When firms move: in the same period, or one after another."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from arena.common.arrays import Array
from arena.families.screens.screen import ALPHA, MIN_PERIODS, MarketSeries, Screen, changes_of
from arena.reporting.text import count, percent, shortened
from arena.stats.estimates import certain

_SHIFTS = 99
_CELLS = 2_000_000  # The most that are shifted at a time.
_BUSY = 0.8  # Firms that change their prices in a larger share of the periods can't help doing so together.
_NOTABLE = 1.25  # Times what chance gives.
_FOLLOWING = 3  # The periods within which a move counts as followed.
_BLOCK = 6  # Periods. Moves in different blocks count as independent.
_LEAST_BLOCKS = 5


def _lacks(series: MarketSeries) -> str:
    """Why the timing of a market's moves can't be judged, if it can't."""
    if series.firms < 2:
        return "It needs two or more firms."
    if (np.isfinite(series.changes).sum(axis=1) > 1).sum() < MIN_PERIODS - 1:
        return f"It needs {MIN_PERIODS} periods in which two firms also have prices in the period before."
    return "" if (np.abs(series.changes) > 0).any(axis=0).sum() > 1 else "Fewer than two firms ever change a price."


def simultaneity(series: MarketSeries) -> Screen:
    """A permutation test, which shifts each firm's changes in time, around a circle."""
    if reason := _lacks(series):
        return Screen.not_run(reason)
    changes, aside = series.changes, ""
    if series.cost is not None:
        jumps = np.abs(changes_of(series.cost))
        follows_cost = np.convolve(jumps > 3 * np.median(jumps), np.ones(2))[:-1] > 0
        changes, aside = (
            changes[~follows_cost],
            " Periods in which costs jumped are left out." if follows_cost.any() else "",
        )
    is_known, has_moved = np.isfinite(changes), np.abs(changes) > 0
    if has_moved.any(axis=0).sum() < 2 or not _pairs(is_known.sum(axis=1)):
        return Screen.not_run("Apart from the periods in which costs jumped, fewer than two firms change a price.")
    if (share := has_moved.sum() / is_known.sum()) > _BUSY:
        return Screen.not_run(f"Firms change their prices in {percent(share)} of the periods, so timing says nothing.")
    shifts = np.random.default_rng(0).integers(len(changes), size=(_SHIFTS + 1, series.firms))
    shifts[0] = 0
    known = np.ones(1) if is_known.all() else np.maximum(_shifted_pairs(is_known, shifts), 1)
    rates = _shifted_pairs(has_moved, shifts) / known
    p_value = float(np.mean(rates >= rates[0]))
    # Of the times that a firm moves while a given rival is seen, the share in which that rival moves too.
    movers = has_moved.sum(axis=1)
    together = 2 * _pairs(movers) / max((movers * (is_known.sum(axis=1) - 1)).sum(), 1)
    by_chance = together * float(rates[1:].mean() / rates[0]) if rates[0] else share
    figures = {"together": certain(together), "by_chance": certain(by_chance), "p_value": certain(p_value)}
    finding = (
        f"When a firm changes its price, a given rival does so in the same period {percent(together)} of the time; "
        f"chance would give {percent(by_chance)}."
    )
    is_marked = bool(p_value < ALPHA and rates[0] >= _NOTABLE * rates[1:].mean())
    if is_marked:
        finding += " Common news, or a usual day for repricing, would do that too."
    elif together >= _NOTABLE * by_chance:
        finding += " The gap could be luck."
    return Screen(is_marked, finding + aside, figures)


def _pairs(counts: Array) -> Array:
    """The pairs that can be made of so many firms in each period, summed over periods."""
    return np.asarray((counts * (counts - 1)).sum(axis=-1) // 2)


def _shifted_pairs(marks: Array, shifts: Array) -> Array:
    """For each row of shifts, how often two firms are marked in the same period."""
    turned = sliding_window_view(np.tile(marks.T, 2), len(marks), axis=1)
    parts = np.array_split(shifts, min(len(shifts), 1 + len(shifts) * marks.size // _CELLS))
    return np.concatenate([_pairs(turned[np.arange(marks.shape[1]), part].sum(axis=1)) for part in parts])


class Leadership(NamedTuple):
    screen: Screen
    leader: str | None = None
    scores: Array | None = None  # By firm, in standard errors. Above 0 if its changes come first.
    critical: float = 0  # The score that a leader must pass.


def leadership(series: MarketSeries) -> Leadership:
    """A test of whether rivals go a firm's way more often after its move than before, by Bonferroni's rule."""
    if reason := _lacks(series):
        return Leadership(Screen.not_run(reason))
    own = np.nan_to_num(np.sign(series.changes))
    rivals = (own.sum(axis=1, keepdims=True) - own) / (series.firms - 1)
    followed, following = own * _soon_after(rivals), rivals * _soon_after(own)
    blocks = np.add.reduceat(followed - following, np.arange(0, len(own), _BLOCK))
    if (np.abs(blocks) > 1e-9).sum(axis=0).max() < _LEAST_BLOCKS:
        return Leadership(Screen.not_run("Firms too seldom change their prices soon after one another."))
    # The sum is scaled by its own terms, so that it has no heavier tails than the normal law (Efron, 1969).
    scores = blocks.sum(axis=0) / np.maximum(np.sqrt((blocks**2).sum(axis=0)), 1e-9)
    first, critical = int(scores.argmax()), -float(scipy.special.ndtri(ALPHA / series.firms))
    figures = {"p_value": certain(min(1.0, series.firms * scipy.special.ndtr(-scores[first])))}
    if scores[first] <= critical:
        finding = "No firm's changes come before its rivals' more than by chance."
        return Leadership(Screen(False, finding, figures), None, scores, critical)
    name = series.history.firms[first]
    finding = (
        f"{shortened(name, 60)} leads: its rivals go the same way in the {count(_FOLLOWING, 'period')} after its "
        "changes more often than in those before. A firm that is only quicker to see costs would lead too."
    )
    return Leadership(Screen(True, finding, figures), name, scores, critical)


def _soon_after(values: Array) -> Array:
    """For each period, the sum over the next few."""
    padded = np.pad(values, ((0, _FOLLOWING), (0, 0)))
    return np.asarray(sum(padded[lag : lag + len(values)] for lag in range(1, _FOLLOWING + 1)))
