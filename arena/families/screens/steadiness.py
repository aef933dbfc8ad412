"""Low variance (Abrantes-Metz et al., 2006) and rigidity: whether prices are steadier where they are high.

Neither means much without something to compare with. That is a market's own spells of low prices, or else the file's
other markets.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import scipy

from arena.common.arrays import Array
from arena.families.screens.screen import ALPHA, MIN_PERIODS, MarketSeries, Screen, mean_of_known
from arena.reporting.text import percent, plain
from arena.stats.estimates import certain

_LEAST = 10  # Periods, in each kind of spell.
_SHORTEST_SPELL = 10  # A shorter one may be a few firms' sales that happen to overlap.
_LEAST_MARKETS = 5
_RIGID = 0.05  # A price that changes in a smaller share of the periods is rigid by any standard.
_TOO_FEW = f"It needs {MIN_PERIODS} periods in which a firm also has a price in the period before."


class UsualMarket(NamedTuple):
    """The medians over a file's markets."""

    price: float
    movement: float  # A firm's mean change of price a period, whether up or down, relative to the price.

    @classmethod
    def of(cls, markets: Sequence[MarketSeries]) -> Self | None:
        known = [(series.level.mean(), _movement(series)) for series in markets if _has_changes(series)]
        return cls(*np.median(known, axis=0).tolist()) if len(known) >= _LEAST_MARKETS else None


def _has_changes(series: MarketSeries) -> bool:
    return bool(np.isfinite(series.changes).any(axis=1).sum() >= MIN_PERIODS - 1 and series.level.mean() > 0)


def _movement(series: MarketSeries) -> float:
    return float(np.nanmean(np.abs(series.changes)) / series.level.mean())


def _is_low_for_most(series: MarketSeries, is_high: Array) -> bool:
    """Whether most prices in the low spells are below their firm's mean in the high ones. A run of sales is not."""
    prices = series.history.prices
    gaps = prices[~is_high] - mean_of_known(prices[is_high].T)
    return bool(2 * (gaps < 0).sum() >= np.isfinite(gaps).sum())


def _by_state(series: MarketSeries, values: Array, is_high: Array | None) -> tuple[Array, Array] | None:
    """A figure of each period's changes, in high spells and in low ones, if both have enough. Switches don't count."""
    if is_high is None or not _is_low_for_most(series, is_high):
        return None
    is_switch = np.convolve(np.diff(is_high), np.ones(3), "same") > 0  # Some firms switch a period early or late.
    spells = np.append(0, np.cumsum(np.diff(is_high)))
    is_counted = (np.bincount(spells) >= _SHORTEST_SPELL)[spells][1:] & ~is_switch & np.isfinite(values)
    high, low = (values[state & is_counted] for state in (is_high[1:], ~is_high[1:]))
    return (high, low) if min(len(high), len(low)) >= _LEAST else None


def _is_under_half(high: Array, low: Array) -> bool:
    """Whether the first mean is under half of the second, and lower by Welch's test."""
    if high.mean() >= low.mean() / 2:
        return False
    error = math.sqrt(high.var(ddof=1) / len(high) + low.var(ddof=1) / len(low))
    return bool(low.mean() - high.mean() > error * scipy.special.stdtrit(min(len(high), len(low)) - 1, 1 - ALPHA / 2))


def variance(series: MarketSeries, is_high: Array | None, usual: UsualMarket | None) -> Screen:
    if not _has_changes(series):
        return Screen.not_run(_TOO_FEW)
    level, movement = series.level, _movement(series)
    figures = {"coefficient_of_variation": certain(level.std() / level.mean()), "movement": certain(movement)}
    if is_high is not None and (states := _by_state(series, mean_of_known(np.abs(series.changes)), is_high)):
        high, low = (float(changes.mean()) for changes in states)
        figures |= {"change_when_high": certain(high), "change_when_low": certain(low)}
        if not high and not low:
            return Screen(False, "Prices stand still, both when they are high and when they are low.", figures)
        is_marked = _is_under_half(*states)
        words = (
            "Prices are much calmer when they are high"
            if is_marked
            else "Prices are not much calmer when they are high"
        )
        finding = f"{words}: they move by {high:.2g} a period, against {low:.2g} when they are low."
        return Screen(is_marked, finding, figures)
    if usual:
        is_marked = bool(movement < usual.movement / 2 and level.mean() > usual.price)
        words = "Prices are higher and much calmer" if is_marked else "Prices are not both higher and much calmer"
        finding = (
            f"{words} than in the median market: they average {plain(level.mean())} against {plain(usual.price)}, and "
            f"move by {movement:.2%} a period against {usual.movement:.2%}."
        )
        return Screen(is_marked, finding, figures, "rule of thumb")
    return Screen.not_run(
        f"Prices move by {movement:.2%} a period, but there is nothing to compare that with: it needs long spells of "
        f"both high and low prices, or {_LEAST_MARKETS} markets.",
        figures,
    )


def rigidity(series: MarketSeries, is_high: Array | None) -> Screen:
    if not _has_changes(series):
        return Screen.not_run(_TOO_FEW)
    has_changed = np.sign(np.abs(series.changes))
    share = float(np.nanmean(has_changed))
    figures = {"share_changed": certain(share)}
    if states := _by_state(series, mean_of_known(has_changed), is_high):
        high, low = (float(shares.mean()) for shares in states)
        figures |= {"share_changed_when_high": certain(high), "share_changed_when_low": certain(low)}
        if _is_under_half(*states):
            finding = (
                f"A firm changes its price in {percent(high)} of the periods when prices are high, against "
                f"{percent(low)} when they are low."
            )
            return Screen(True, finding, figures)
    finding = f"A firm changes its price in {percent(share)} of the periods." if share else "No price ever changes."
    if share < _RIGID:
        return Screen(
            True, f"{finding} Steady costs, or a cost of changing prices, would do that too.", figures, "rule of thumb"
        )
    return Screen(False, finding, figures, "test" if states else "rule of thumb")
