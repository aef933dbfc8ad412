"""Edgeworth cycles (Maskin and Tirole, 1988): many small cuts, then one large rise, again and again."""

from typing import NamedTuple, Self

import numpy as np
import scipy

from arena.common.arrays import Array
from arena.families.screens.screen import ALPHA, MIN_PERIODS, MarketSeries, Screen, changes_of
from arena.stats.estimates import certain

_LEAST_CHANGES, _LEAST_RISES = 10, 3  # Of a firm.
_RATIO = 2  # Cuts must be so many times as frequent as rises, and rises so many times as large.


class _Sawtooth(NamedTuple):
    """The changes of a firm that makes any, on average."""

    rises: float
    cuts: float
    rise: float  # The median size.
    cut: float

    @classmethod
    def of(cls, values: Array) -> Self:
        by_firm = [changes_of(firm[np.isfinite(firm)]) for firm in values.T]
        changes, firms = np.concatenate(by_firm), max(1, sum(bool(firm.any()) for firm in by_firm))
        rises, cuts = changes[changes > 0], -changes[changes < 0]
        rise, cut = (float(np.median(sizes)) if sizes.size else 0.0 for sizes in (rises, cuts))
        return cls(len(rises) / firms, len(cuts) / firms, rise, cut)

    @property
    def p_value(self) -> float:
        """Of a sign test. Firms move together, so they count as one."""
        return float(scipy.special.bdtr(round(self.rises), round(self.rises) + round(self.cuts), 0.5))

    @property
    def is_cycle(self) -> bool:
        is_lopsided = self.cuts >= _RATIO * self.rises and self.rise >= _RATIO * self.cut
        return self.rises >= _LEAST_RISES and is_lopsided and self.p_value <= ALPHA


def edgeworth_cycles(series: MarketSeries) -> Screen:
    prices = _Sawtooth.of(series.history.prices)
    if series.seen < MIN_PERIODS or prices.rises + prices.cuts < _LEAST_CHANGES:
        return Screen.not_run(f"It needs {MIN_PERIODS} periods, and {_LEAST_CHANGES} changes of price by a firm.")
    figures = {name: certain(value) for name, value in (*prices._asdict().items(), ("p_value", prices.p_value))}
    counts = (
        f"a firm makes {prices.cuts:,.0f} cuts of about {prices.cut:.2g}, and {prices.rises:,.0f} rises of about "
        f"{prices.rise:.2g}"
    )
    if not prices.is_cycle:
        return Screen(False, f"No sawtooth: {counts}.", figures)
    if series.history.costs is not None and _Sawtooth.of(series.history.costs).is_cycle:
        return Screen(False, f"Prices form a sawtooth, but so do costs: {counts}.", figures)
    length = series.periods / prices.rises
    finding = f"Prices form a sawtooth of about {length:.0f} periods: {counts}. Firms that compete can cycle too."
    return Screen(True, finding, figures | {"length": certain(length)})
