"""What the segment auction gives on average. `weights` are relevances, or ones where the auction ignores those."""

import itertools
from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array

MAX_LISTED = 8  # Ads, for more than one winner.


def chances(scores: Array, winners: int = 1) -> Array:
    """Of being among the winners, for each weight times its bid."""
    if winners == 1:
        return np.asarray(scores / scores.sum())
    found, bidders = np.zeros(len(scores)), np.flatnonzero(scores).tolist()
    for chosen in itertools.combinations(bidders, min(winners, len(bidders))):
        found[[*chosen]] += _chance_of(scores, chosen)
    return found


def _chance_of(scores: Array, chosen: Sequence[int]) -> float:
    """That just these win, by inclusion and exclusion."""
    outside = np.delete(scores, chosen).sum()
    parts = (
        (size, sum(own))
        for size in range(1, len(chosen) + 1)
        for own in itertools.combinations(scores[[*chosen]], size)
    )
    return float(sum((-1) ** (size + 1) * own / (own + outside) for size, own in parts))


def payments(weights: Array, bids: Array, winners: int = 1) -> Array:
    """For a click, counting 0 where the ad loses. With several winners, by Myerson's integral."""
    scores = weights * bids
    rest = scores.sum() - scores
    if winners == 1:
        return np.asarray(rest / weights * (np.log(scores.sum() / np.maximum(rest, 1e-300)) - scores / scores.sum()))
    nodes, shares = np.polynomial.legendre.leggauss(16)
    lower = [
        [chances(np.where(own, scores * (node + 1) / 2, scores), winners)[own].item() for node in nodes]
        for own in np.eye(len(bids), dtype=bool)
    ]
    return np.asarray(bids * (chances(scores, winners) - np.array(lower) @ shares / 2))
