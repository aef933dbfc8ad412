"""How to share a chance of error among repeated looks at growing data (Lan and DeMets, 1983)."""

import functools
import math
from collections.abc import Iterator

import numpy as np
import scipy
from scipy.special import ndtr

_FIRST, _GROWTH = 8, 1.2
_USUAL, _KEPT = 10_000, 0.1  # The part that is kept for looks past so many deals.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)


def schedule(most: int, period: int = 1) -> Iterator[int]:
    """The number of deals at each look. All but the last are multiples of the `period` in which labels are balanced."""
    deals = 0
    while deals < most:
        deals = min(most, period * math.ceil(max(_FIRST, deals * _GROWTH) / period))
        yield deals


def _spent(deals: int) -> float:
    """The share of alpha spent by so many deals, wherever play ends. Equal parts by doubling favour no size of gap."""
    if deals > _USUAL:
        return 1 - _KEPT * _USUAL / deals
    return (1 - _KEPT) * math.log1p(2 * deals / _FIRST) / math.log1p(2 * _USUAL / _FIRST)


@functools.lru_cache(1024)
def levels(looks: tuple[int, ...], alpha: float) -> list[float]:
    """The level to test at in each look, so that a true hypothesis is rejected in one of them with chance `alpha`.

    Later looks mostly see the same data again. The recursion of Armitage, McPherson and Rowe (1969) allows for that,
    by following the distribution of the statistic among the paths that have not stopped.
    """
    points, masses = np.zeros(1), np.ones(1)
    before = 0
    by_look = []
    for deals in looks:
        means, spread = points * math.sqrt(before / deals), math.sqrt(1 - before / deals)
        share = alpha * (_spent(deals) - _spent(before))
        bound = scipy.optimize.brentq(
            lambda z, m, s, p, wanted: 2 * p @ ndtr((m - z) / s) - wanted, 0, 40, (means, spread, masses, share)
        )
        by_look.append(2 * float(ndtr(-bound)))
        points, before = bound * _NODES, deals
        densities = np.exp(-(((points[:, None] - means) / spread) ** 2) / 2) / (spread * math.sqrt(2 * math.pi))
        masses = bound * _WEIGHTS * (densities @ masses)
    return by_look
