"""What a screen says, and the series that all screens look at."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from arena.common.arrays import Array
from arena.formats.price_panel import PriceHistory
from arena.formats.tables.dates import read_periods
from arena.stats.estimates import Estimate

ALPHA = 0.05  # The most that a screen's test should flag where there is nothing to find.
MIN_PERIODS = 20
_LONG_GAP = 10


@dataclass(frozen=True)
class Screen:
    """What one screen found in one market."""

    flagged: bool | None  # None if it was not run.
    finding: str  # In words; or why it was not run.
    figures: Mapping[str, Estimate] = field(default_factory=dict)
    basis: Literal["test", "rule of thumb"] | None = "test"

    @classmethod
    def not_run(cls, reason: str, figures: Mapping[str, Estimate] | None = None) -> Self:
        return cls(None, reason, figures or {}, None)

    def fields(self) -> dict[str, object]:
        return {"flagged": self.flagged, "basis": self.basis, "finding": self.finding, **self.figures}


class MarketSeries:
    """A market's history, with what follows from it by period."""

    def __init__(self, history: PriceHistory) -> None:
        self.history = history
        self.periods, self.firms = history.prices.shape
        self.seen = int(np.isfinite(history.prices).any(axis=1).sum())  # The periods that have a price.

    @functools.cached_property
    def level(self) -> Array:
        """The market's price in each period."""
        return chained_mean(self.history.prices)

    @functools.cached_property
    def cost(self) -> Array | None:
        return None if self.history.costs is None else chained_mean(self.history.costs)

    @functools.cached_property
    def changes(self) -> Array:
        """Each firm's change of price from one period to the next. NaN unless both have its price."""
        return changes_of(self.history.prices)

    @property
    def is_numbered(self) -> bool:
        """Whether its periods have numbers, and no dates."""
        return self.history.dates[0].removeprefix("-").isdecimal()

    @functools.cached_property
    def after_gaps(self) -> set[int]:
        """The periods before which no price is recorded for over ten times as long as usual."""
        seen = np.flatnonzero(np.isfinite(self.history.prices).any(axis=1))
        periods = read_periods(dict.fromkeys(self.history.dates, 0), None, lambda doubt: None)
        positions = dict(zip(dict.fromkeys(self.history.dates), periods, strict=True))  # An hour may come twice.
        waits = np.diff([positions[self.history.dates[period]].position for period in seen.tolist()])
        return {*seen[1:][waits > _LONG_GAP * np.quantile(waits, 0.95)].tolist()}

    def when(self, period: int) -> str:
        """A period, counted from 0, as in "at period 41", "on 2026-01-31" or "in 2026-Q1"."""
        date = self.history.dates[period]
        return f"{'at period' if self.is_numbered else 'on' if date.count('-') > 1 else 'in'} {date}"


def changes_of(values: Array) -> Array:
    """Differences by period, without those that only floating point makes."""
    changes = np.diff(values, axis=0)
    return np.where(np.abs(changes) <= 1e-9 * np.abs(values[1:]), 0.0, changes)


def mean_of_known(values: Array, otherwise: float = np.nan) -> Array:
    """The mean over firms in each period, of those that have a value."""
    counts = np.isfinite(values).sum(axis=1)
    return np.where(counts > 0, np.nansum(values, axis=1) / np.maximum(counts, 1), otherwise)


def chained_mean(values: Array) -> Array:
    """The mean over firms, chained from their changes, so that a dear firm's entry, exit or gap doesn't move it.

    A value stands until the firm's next.
    """
    is_known = np.isfinite(values)
    if is_known.all():
        return np.asarray(values.mean(axis=1))
    latest = np.maximum.accumulate(np.where(is_known, np.arange(len(values))[:, None], 0), axis=0)
    will_return = np.logical_or.accumulate(is_known[::-1], axis=0)[::-1]
    standing = np.where(will_return, np.take_along_axis(values, latest, axis=0), np.nan)
    changes = mean_of_known(changes_of(standing))
    # Where all firms leave and others come, as when they are renamed, only the means can be compared.
    changes = np.where(np.isnan(changes), np.nan_to_num(np.diff(mean_of_known(standing))), changes)
    path = np.append(0, np.cumsum(changes))
    return np.asarray(path + np.nanmean(values - path[:, None]))


def logarithm(level: Array) -> Array:
    """Of prices, which may touch 0."""
    return np.asarray(np.log(np.maximum(level, max(0.01 * level.mean(), 1e-300))))
