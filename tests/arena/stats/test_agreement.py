import numpy as np
import pytest

from arena.stats.agreement import alpha_estimate
from arena.stats.estimates import Clusters

# From Krippendorff, "Computing Krippendorff's alpha-reliability" (2011): four observers, with values missing.
UNITS = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11"]
COUNTS = np.array([[unit.count(value) for value in "12345"] for unit in UNITS], float)
GAPS = np.subtract.outer(np.arange(5), np.arange(5))


@pytest.mark.parametrize(("distances", "published"), [(GAPS != 0, 0.743), (GAPS**2, 0.849)])
def test_alpha_has_its_published_values(distances, published):
    alpha = alpha_estimate(COUNTS, distances, np.arange(11), Clusters(11))
    assert alpha["mean"] == pytest.approx(published, abs=5e-4)
    assert alpha["low"] < published < alpha["high"]


def test_copies_of_a_unit_within_its_deal_dont_narrow_the_interval():
    copies = np.repeat(COUNTS, 20, axis=0)
    clustered = alpha_estimate(copies, GAPS != 0, np.repeat(np.arange(11), 20), Clusters(11))
    apart = alpha_estimate(copies, GAPS != 0, np.arange(220), Clusters(220))
    assert clustered["high"] - clustered["low"] > 3 * (apart["high"] - apart["low"])


def test_judges_that_all_give_one_answer_have_no_alpha():
    assert alpha_estimate(np.array([[2.0, 0.0]] * 5), 1 - np.eye(2), np.arange(5), Clusters(5)) is None
