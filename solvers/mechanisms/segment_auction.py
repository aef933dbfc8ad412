"""What the segment auction gives on average. `weights` are relevances, or ones where the auction ignores those."""

import itertools
from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array

MAX_LISTED = 8  # Ads, for more than one winner.


def chances(scores: Array, winners: int = 1) -> Array:
    """Each ad's chance of being among the winners. Its score is its weight times its bid."""
    if winners == 1:
        return np.asarray(scores / scores.sum())
    totals, bidders = np.zeros(len(scores)), np.flatnonzero(scores).tolist()
    for chosen in itertools.combinations(bidders, min(winners, len(bidders))):
        totals[[*chosen]] += _chance_of(scores, chosen)
    return totals


def _chance_of(scores: Array, chosen: Sequence[int]) -> float:
    """The chance that just these ads win, by inclusion and exclusion."""
    outside = np.delete(scores, chosen).sum()
    subsets = (subset for size in range(len(chosen)) for subset in itertools.combinations(scores[[*chosen]], size + 1))
    return float(sum((-1) ** (len(subset) + 1) * sum(subset) / (sum(subset) + outside) for subset in subsets))


def payments(weights: Array, bids: Array, winners: int = 1) -> Array:
    """Each ad's mean payment for a click, counting 0 where it loses. With several winners, by Myerson's integral."""
    scores = weights * bids
    rest = scores.sum() - scores
    if winners == 1:
        return np.asarray(rest / weights * (np.log(scores.sum() / np.maximum(rest, 1e-300)) - scores / scores.sum()))
    nodes, shares = np.polynomial.legendre.leggauss(16)
    lower = [
        [chances(np.where(is_ad, scores * (node + 1) / 2, scores), winners)[is_ad].item() for node in nodes]
        for is_ad in np.eye(len(bids), dtype=bool)
    ]
    return np.asarray(bids * (chances(scores, winners) - np.array(lower) @ shares / 2))
