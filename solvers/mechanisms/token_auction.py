"""The token auction (Duetting et al., 2024). Each bidder's distribution over the next token is a row."""

import numpy as np
from scipy.special import softmax

from arena.common.arrays import Array


def blended(distributions: Array, bids: Array, linear: bool = True) -> Array:
    """The distribution that the bids make of the bidders' own, linearly or in logs. If nobody bids, all weigh alike."""
    weights = bids / bids.sum() if bids.any() else np.full(len(bids), 1 / len(bids))
    return np.asarray(weights @ distributions if linear else softmax(weights @ np.log(distributions + 1e-300)))


def _distances(distributions: Array, bids: Array, linear: bool) -> tuple[Array, Array]:
    """The total variation from each bidder's own distribution to the blend: without its bid, and with it."""
    without = [blended(np.delete(distributions, seat, 0), np.delete(bids, seat), linear) for seat in range(len(bids))]
    with_all = blended(distributions, bids, linear)
    return np.abs(distributions - without).sum(axis=1) / 2, np.abs(distributions - with_all).sum(axis=1) / 2


def gains(distributions: Array, bids: Array, linear: bool = True) -> Array:
    """How much nearer its bid brings the blend to each bidder."""
    return np.asarray(np.subtract(*_distances(distributions, bids, linear)))


def payments(distributions: Array, bids: Array) -> Array:
    """The expected second prices of the linear rule. The log-linear one is not monotone, and has none."""
    rest = bids.sum() - bids
    ratio = np.divide(bids, rest, out=np.zeros(len(bids)), where=rest > 0)
    return np.asarray(_distances(distributions, bids, True)[0] * rest * (np.log1p(ratio) - ratio / (1 + ratio)))
