"""Joint draws of means, beside Student's interval for a paired gap."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from arena.stats.estimates import Clusters, Scale, Tally
from arena.stats.joint import JointDraws, over_fillings
from arena.stats.samples import Sample


def test_luck_that_two_means_share_drops_out_of_their_gap():
    dice, clusters = np.random.default_rng(1), Clusters(1000)
    values = dice.uniform(0, 1, 1000) + dice.uniform(0, 0.5, (2, 1000))
    samples = [Sample.of(Tally.of_means(clusters, means), Scale(0, 1.5)) for means in values]
    first, second = JointDraws(4000, clusters.count).of(samples, ["a", "b"]).lower
    gap, (low, high) = over_fillings(first - second, first - second, 1), ttest_rel(*values).confidence_interval()
    assert (gap["low"], gap["high"]) == pytest.approx((low, high), abs=0.05 * (high - low))
