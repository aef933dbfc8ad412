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


def test_a_large_ordinary_sample_gets_about_students_interval():
    values = np.random.default_rng(0).uniform(-1, 1, 1000)
    interval, student = estimate(values, (-1, 1)), scipy.stats.ttest_1samp(values, 0).confidence_interval()
    assert interval["low"] <= student.low < student.high <= interval["high"]
    assert interval["high"] - interval["low"] == pytest.approx(student.high - student.low, rel=0.01)


def test_five_wins_in_five_get_the_exact_one_sided_bound():
    interval = estimate([1] * 5, (0, 1))
    exact = scipy.stats.binomtest(5, 5, alternative="greater").proportion_ci(method="exact")
    assert (interval["low"], interval["high"]) == pytest.approx(exact)


@pytest.mark.parametrize("deals", [8, 24, 100])
@pytest.mark.parametrize("rejected", [0.02, 0.1, 0.3])
def test_a_rare_failure_beside_a_smooth_spread_is_allowed_for(deals, rejected):
    dice = np.random.default_rng(0)
    samples = dice.integers(55, 66, (1000, deals)) * (dice.random((1000, deals)) > rejected)
    intervals = [estimate(sample, (0, 100)) for sample in samples]
    assert np.mean([interval["low"] <= 60 * (1 - rejected) <= interval["high"] for interval in intervals]) >= 0.93


def test_a_chain_of_deals_is_one_unit():
    values = np.random.default_rng(0).random(8)
    chained = Tally(Clusters(40, chain=5)).add(np.arange(40), np.repeat(values, 5)).estimate((0, 1))
    assert chained == pytest.approx(estimate(values, (0, 1)))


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
