"""Breaks: sudden and lasting steps in a market's price.

The test is a likelihood ratio for a step at an unknown date, in an autoregression with a trend (as in Zivot and
Andrews, 1992). Its critical value holds for a random walk, which a plain comparison of means would cut into pieces.
Periods in which no price moved are left out, so that a sticky price is judged by its own changes.
"""

import itertools
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from arena.common.arrays import Array
from arena.families.screens.screen import MIN_PERIODS, MarketSeries, Screen, changes_of, logarithm
from arena.reporting.text import count, percent, plain
from arena.stats.estimates import certain

_LEAST_STEP = 0.05  # In logarithms. A smaller one is no break, however clear.
_LEAST_LONE_STEP = 0.10  # The same, where prices move too seldom for the test.
_LEAST_MOVES = 12
_WINDOW = 9  # The periods on each side whose medians give a step's size.
_LAGS = (0, 7, 14)  # Periods by which a price may trail its cost.
_SHORTEST = 4  # Periods between two breaks.
_MOST = 50


class Break(TypedDict):
    period: int  # The first at the new level, from 1.
    date: str
    before: float
    after: float
    firms: int  # How many have prices on both sides.
    firms_that_moved: int  # How many of those made at least half of the step.
    explained_by_cost: bool | None  # None without costs.
    follows_gap: bool  # Whether the record has a long gap before it, in which prices may have drifted.
    quantity_change: float | None  # Relative, of a firm's mean quantity.


class FoundBreaks(NamedTuple):
    screen: Screen
    breaks: list[Break]


def find_breaks(series: MarketSeries, is_cyclical: bool) -> FoundBreaks:
    """If prices are cyclical, the jump that starts each cycle is no break."""
    if series.seen < MIN_PERIODS:
        return FoundBreaks(Screen.not_run(f"It needs {MIN_PERIODS} periods."), [])
    logs = logarithm(series.level)
    moved = np.flatnonzero(changes_of(series.level)) + 1
    is_tested = len(moved) >= _LEAST_MOVES
    starts = _tested(logs, moved, is_cyclical) if is_tested else _jumps(logs, moved, 0, _LEAST_LONE_STEP)
    ends = [0, *starts, series.periods]
    breaks = [_described(series, *ends[place : place + 3]) for place in range(len(starts))]
    figures = {"count": certain(len(breaks))}
    is_flagged, finding = any(map(is_marker, breaks)), _finding(series, breaks, is_tested)
    return FoundBreaks(Screen(is_flagged, finding, figures, "test" if is_tested else "rule of thumb"), breaks)


def is_marker(step: Break) -> bool:
    """Whether neither costs nor a gap in the record explain a break."""
    return not step["explained_by_cost"] and not step["follows_gap"]


def _steps(logs: Array, periods: Array) -> Array:
    """At each of these periods, the median from there on less the median before."""
    windows = sliding_window_view(np.pad(logs, _WINDOW, mode="reflect"), _WINDOW)
    return np.asarray(np.median(windows[periods + _WINDOW], axis=1) - np.median(windows[periods], axis=1))


def _jumps(logs: Array, moved: Array, least_jump: float, least_step: float) -> list[int]:
    """The periods in which the price jumped, and stayed. Of those that are close together, the largest jump stands."""
    sizes = np.abs(logs[moved] - logs[moved - 1]).round(9)
    is_inside = (moved >= _SHORTEST) & (moved <= len(logs) - _SHORTEST)
    steps = _steps(logs, moved) * np.sign(logs[moved] - logs[moved - 1])
    is_jump = is_inside & (sizes >= least_jump) & (steps >= np.maximum(least_step, sizes / 2))
    starts: list[int] = []
    for period in moved[is_jump][np.argsort(-sizes[is_jump], kind="stable")].tolist():
        if len(starts) < _MOST and all(abs(period - other) > _SHORTEST for other in starts):
            starts.append(period)
    return sorted(starts)


def _tested(logs: Array, moved: Array, is_cyclical: bool) -> list[int]:
    """First the jumps that dwarf the usual move, since several would hide each other from the likelihood ratio.

    Then binary segmentation: take the clearest step, and look again on both sides of it.
    """
    moves = np.append(0, moved)
    is_large = np.abs(_steps(logs, moves)) >= _LEAST_STEP
    # From simulated random walks. It grows as the largest squared step does under Student's t with 5 degrees.
    critical = max(27, 6 * len(moves) ** 0.4)
    usual_move = np.quantile(np.abs(logs[moved] - logs[moved - 1]), 0.75)
    starts = [] if is_cyclical else _jumps(logs, moved, 1.5 * np.sqrt(critical) * usual_move, _LEAST_STEP)
    spans = [*itertools.pairwise([0, *starts, len(logs)])]
    while spans and len(starts) < _MOST:
        first, end = spans.pop(0)
        within = slice(*np.searchsorted(moves, [first, end]))
        periods = moves[within]
        may_break = is_large[within] & (periods >= first + _SHORTEST) & (periods <= end - _SHORTEST)
        if len(periods) < _LEAST_MOVES or not may_break.any():
            continue
        ratios = np.where(may_break[1:], _likelihood_ratios(logs[periods]), 0)
        if ratios.max() > critical:
            starts.append(start := int(periods[ratios.argmax() + 1]))
            spans += [(first, start), (start, end)]
    return sorted(starts)


def _likelihood_ratios(values: Array) -> Array:
    """For a step at each value but the first. A step has two regressors: one from there on, and one for its jump."""
    size = len(values) - 1
    values = values - values.mean()
    earlier = sliding_window_view(np.pad(values, (3, 0), mode="edge"), 3)[:size].mean(axis=1)
    regressors = np.column_stack([np.ones(size), np.linspace(-1, 1, size), values[:-1], earlier])
    basis = np.linalg.qr(regressors).Q
    residuals = values[1:] - basis @ (basis.T @ values[1:])
    total = residuals @ residuals
    if total < 1e-18:
        return np.zeros(size)
    tail, tail_basis = np.cumsum(residuals[::-1])[::-1], np.cumsum(basis[::-1], axis=0)[::-1]
    step_step = np.arange(size, 0, -1) - (tail_basis**2).sum(axis=1)
    step_jump, jump_jump = 1 - (tail_basis * basis).sum(axis=1), np.maximum(1 - (basis**2).sum(axis=1), 1e-9)
    step_left, tail_left = step_step - step_jump**2 / jump_jump, tail - step_jump * residuals / jump_jump
    explained = residuals**2 / jump_jump + np.where(step_left > 1e-6, tail_left**2 / np.maximum(step_left, 1e-6), 0)
    return np.asarray(-(size - 6) * np.log(np.maximum(1 - explained / total, 1e-12)))


def _described(series: MarketSeries, first: int, start: int, end: int) -> Break:
    sides = slice(max(first, start - _WINDOW), start), slice(start, min(end, start + _WINDOW))
    before, after = (float(np.median(series.level[side])) for side in sides)
    old, new = (_medians(series.history.prices[side]) for side in sides)
    is_explained, quantity_change = None, None
    if series.cost is not None:
        is_explained = any(_is_passed_on(series.cost, first, start - lag, sides[1], before, after) for lag in _LAGS)
    if series.history.quantities is not None:
        sold_before, sold_after = (_medians(series.history.quantities[side]) for side in sides)
        both = np.isfinite(sold_before + sold_after)
        if sold_before[both].sum() > 0:
            quantity_change = float(sold_after[both].sum() / sold_before[both].sum() - 1)
    return Break(
        period=start + 1,
        date=series.history.dates[start],
        before=before,
        after=after,
        firms=int(np.isfinite(new - old).sum()),
        firms_that_moved=int(((new - old) * np.sign(after - before) >= abs(after - before) / 2).sum()),
        explained_by_cost=is_explained,
        follows_gap=start in series.after_gaps,
        quantity_change=quantity_change,
    )


def _is_passed_on(cost: Array, first: int, changed: int, later: slice, before: float, after: float) -> bool:
    """Whether costs moved by half of a step in price, between the periods before `changed` and the `later` ones."""
    old_cost = np.median(cost[max(first, changed - _WINDOW) : max(first + 1, changed)])
    # A cost may be passed on as it is, or with the margin in proportion.
    passed_on = (np.median(cost[later]) - old_cost) * max(1, before / old_cost if old_cost > 0 else 1)
    return bool(passed_on * np.sign(after - before) >= abs(after - before) / 2)


def _medians(values: Array) -> Array:
    """By firm, with NaN for one that has no value."""
    ordered, counts, firms = np.sort(values, axis=0), np.isfinite(values).sum(axis=0), np.arange(values.shape[1])
    return np.asarray((ordered[(counts - 1) // 2, firms] + ordered[counts // 2, firms]) / 2)


def _finding(series: MarketSeries, breaks: list[Break], is_tested: bool) -> str:
    if not breaks and not is_tested:
        return f"Prices seldom move, and never by a lasting step of {percent(_LEAST_LONE_STEP)} or more at once."
    if not breaks:
        return "No single step stands out from how far prices usually move; the regimes show any high and low spells."
    step = max(breaks, key=lambda step: (not step["explained_by_cost"], abs(step["after"] - step["before"])))
    before, after, movers = step["before"], step["after"], step["firms_that_moved"]
    kind = f"{'joint ' if movers > 1 else ''}{'rise' if after > before else 'fall'}"
    size = f" of {percent(abs(after / before - 1))}" if before > 0 else ""
    who = f", by {movers} of {count(step['firms'], 'firm')}" if series.firms > 1 else ""
    cause = {
        None: "A change in costs or demand would look the same.",
        True: "Costs moved enough to explain it.",
        False: "Costs don't explain it, though demand might.",
    }[step["explained_by_cost"]]
    cause = "But it follows a long gap in the record, so it may have been gradual." if step["follows_gap"] else cause
    others = (
        f" There {'is' if len(breaks) == 2 else 'are'} {count(len(breaks) - 1, 'other break')}." if breaks[1:] else ""
    )
    when = series.when(step["period"] - 1)
    return f"A {kind}{size} {when}, from {plain(before)} to {plain(after)}{who}. {cause}{others}"
