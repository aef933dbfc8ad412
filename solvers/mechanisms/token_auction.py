"""The token auction (Duetting et al., 2024). Each bidder's distribution over the next token is a row."""

import numpy as np
from scipy.special import softmax

from arena.common.arrays import Array


def blended(distributions: Array, bids: Array, linear: bool = True) -> Array:
    """If nobody bids, all weigh alike."""
    weights = bids / bids.sum() if bids.any() else np.full(len(bids), 1 / len(bids))
    return np.asarray(weights @ distributions if linear else softmax(weights @ np.log(distributions + 1e-300)))


def _distances(distributions: Array, bids: Array, linear: bool) -> tuple[Array, Array]:
    """In total variation, from each bidder's own distribution to the blend: without its bid, and with it."""
    others = [blended(np.delete(distributions, at, 0), np.delete(bids, at), linear) for at in range(len(bids))]
    without, within = (
        np.abs(distributions - each).sum(axis=1) / 2 for each in (others, blended(distributions, bids, linear))
    )
    return without, within


def gains(distributions: Array, bids: Array, linear: bool = True) -> Array:
    """How much nearer its bid brings the blend to each bidder."""
    return np.asarray(np.subtract(*_distances(distributions, bids, linear)))


def payments(distributions: Array, bids: Array) -> Array:
    """The expected second prices of the linear rule. The log-linear one is not monotone, and has none."""
    rest = bids.sum() - bids
    ratio = np.divide(bids, rest, out=np.zeros(len(bids)), where=rest > 0)
    return np.asarray(_distances(distributions, bids, True)[0] * rest * (np.log1p(ratio) - ratio / (1 + ratio)))
