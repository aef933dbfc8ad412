"""Intervals against SciPy, and against the truth in simulations."""

import numpy as np
import pytest
import scipy.stats

from arena.stats.estimates import Clusters, Tally


def estimate(values, bounds):
    """`values` has a row for each deal."""
    values = np.array(values, float).reshape(len(values), -1)
    deals = np.repeat(np.arange(len(values)), values.shape[1])
    return Tally(Clusters(len(values))).add(deals, values.ravel()).estimate(bounds)


def test_an_ordinary_sample_gets_students_interval():
    values = np.random.default_rng(0).normal(size=400)
    interval = estimate(values, (-100, 100))
    assert (interval["low"], interval["high"]) == pytest.approx(
        scipy.stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_five_wins_in_five_get_wilsons_interval():
    interval = estimate([1] * 5, (0, 1))
    assert (interval["low"], interval["high"]) == pytest.approx(
        scipy.stats.binomtest(5, 5).proportion_ci(method="wilson")
    )


def test_copies_within_a_deal_add_no_certainty():
    values = np.random.default_rng(0).random(20)
    assert estimate(np.repeat(values[:, None], 50, axis=1), (0, 1)) == pytest.approx(estimate(values, (0, 1)))


def test_grouping_many_deals_keeps_the_mean_and_about_the_width():
    values = np.random.default_rng(0).random(25_001)
    interval = estimate(values, (0, 1))
    assert interval["mean"] == pytest.approx(values.mean())
    assert interval["high"] - interval["mean"] == pytest.approx(1.96 * scipy.stats.sem(values), rel=0.1)


@pytest.mark.parametrize("deals", [8, 30, 200])
@pytest.mark.parametrize(("a", "b"), [(0.01, 0.01), (0.002, 0.02), (1, 1), (2, 8)])
def test_intervals_cover_the_truth(deals, a, b):
    """From coin tosses and rare wins to smooth, skewed payoffs."""
    samples = np.random.default_rng(0).beta(a, b, (1000, deals))
    intervals = [estimate(sample, (0, 1)) for sample in samples]
    assert np.mean([interval["low"] <= a / (a + b) <= interval["high"] for interval in intervals]) >= 0.93
