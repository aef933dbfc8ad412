"""What the best of several options gains, when the same deals must both choose it and show what it gains.

That would flatter it. So each deal is judged by the option that the other deals speak for, which gives the mean and the
low end. The high end rests on the option that looks best with hindsight, which can only overstate.
"""

import numpy as np

from arena.common.arrays import Array
from arena.stats.estimates import Clusters, Scale, Tally
from arena.stats.samples import Sample

# Deals that choose for each other can at most double the variance of their mean. This share of the level covers that.
_MOST_CHOICES = 9


def best_gain(clusters: Clusters, sums: Array, weights: Array, scale: Scale, is_certain: bool) -> Sample:
    """The sum over some parts of what each one's best option gains, with a choice of its own in each presentation.

    `sums` has the gains by cluster, presentation, part and option; and `weights`, by the first two, the matches.
    """

    def tally(evidence: Array) -> Tally:
        chosen = np.broadcast_to(evidence.round(9).argmax(axis=-1, keepdims=True), (*sums.shape[:-1], 1))
        gained = np.take_along_axis(sums, chosen, axis=-1).sum(axis=(1, 2, 3))
        return Tally.of_sums(clusters, gained.round(9), weights.sum(axis=1))

    with_hindsight = tally(sums.sum(axis=0))
    if is_certain or np.count_nonzero(with_hindsight.weights) < 2:
        return Sample.of(with_hindsight, scale)
    others = sums.sum(axis=0) - sums
    is_alone = (weights == weights.sum(axis=0))[..., None, None]  # In its presentation.
    held_out = tally(np.where(is_alone, others.sum(axis=1, keepdims=True), others))
    _, presentations, parts, options = sums.shape
    return Sample(
        held_out, held_out, with_hindsight, scale, choices=min(options ** (presentations * parts), _MOST_CHOICES)
    )
