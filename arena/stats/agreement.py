"""How far judges agree on the same units. A unit is a row of `counts`: how many judges gave it each answer.

Every unit needs at least two answers. `distances` says how much each two answers differ.
"""

import numpy as np

from arena.common.arrays import Array
from arena.stats.estimates import ALPHA, Clusters, Estimate, within

_RESAMPLES = 2000


def pairwise_agreement(counts: Array) -> Array:
    """For each unit, the share of its pairs of answers that are the same."""
    answers = counts.sum(axis=1)
    return np.asarray((counts * (counts - 1)).sum(axis=1) / (answers * (answers - 1)))


def weighted_alpha(counts: Array, distances: Array, weights: Array) -> Array:
    """Krippendorff's alpha for each row of `weights`, which says how often each unit counts. NaN if none differ."""
    return _alpha(weights @ _sums(counts, distances), distances)


def alpha_estimate(counts: Array, distances: Array, deals: Array, clusters: Clusters) -> Estimate | None:
    """Krippendorff's alpha, with a Bayesian bootstrap over the clusters of the units' deals. None if no answers differ.

    As in Clopper and Pearson's interval, each end allows for one more cluster of the kind that would move it most:
    one in which judges differ wholly, or one in which they agree on an unusual answer.
    """
    sums = clusters.by_chain(np.column_stack([clusters.sum(deals, column) for column in _sums(counts, distances).T]))
    sums = sums[sums.any(axis=1)]
    (mean,) = _alpha(sums.sum(axis=0, keepdims=True), distances)
    if np.isnan(mean):
        return None
    answers = np.eye(len(distances))
    farthest = answers[[*np.unravel_index(distances.argmax(), distances.shape)]].sum(axis=0)
    unusual = 2 * answers[(distances @ counts.sum(axis=0)).argmax()]
    weights = np.random.default_rng(0).dirichlet(np.ones(len(sums) + 1), _RESAMPLES) * (len(sums) + 1)

    def end(unit: Array, level: float) -> float:
        cluster = _sums(unit[None], distances) * counts.sum() / len(sums) / 2  # As many answers as the others have.
        return float(np.nanquantile(_alpha(weights @ np.vstack([sums, cluster]), distances), level))

    return within((-1, 1), mean, end(farthest, ALPHA / 2), end(unusual, 1 - ALPHA / 2))


def _sums(counts: Array, distances: Array) -> Array:
    """All that alpha needs of each unit, in a form that adds up: its disagreement, and then its counts."""
    disagreement = (counts @ distances * counts).sum(axis=1) / (counts.sum(axis=1) - 1)
    return np.column_stack([disagreement, counts])


def _alpha(sums: Array, distances: Array) -> Array:
    observed, totals = sums[:, 0], sums[:, 1:]
    expected = (totals @ distances * totals).sum(axis=1) / (totals.sum(axis=1) - 1)
    return np.asarray(1 - np.divide(observed, expected, out=np.full(len(sums), np.nan), where=expected > 1e-9))
