"""Every planted case, on a few seeds. `scripts/bench truth` measures the rates."""

import pytest

from scripts.truth import Case, all_cases
from scripts.truth.scoring import readings_of, scores_of


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: f"{case.family}: {case.name}")
def test_a_planted_case_is_mostly_right(case, tmp_path):
    for score in scores_of(case, readings_of(case, range(1 if case.most_seeds else 3), tmp_path)):
        assert score.covered is None or score.covered > 0.5, score
        assert score.wrong is None or score.wrong < 0.5, score


def test_the_scores_count_misses_and_false_claims():
    figures, verdicts = {"figure": (None, 1.0)}, {"real": (None, "a"), "none": (None, None)}
    readings = [
        ([{"mean": 1, "low": 0, "high": 2}], ["a", None]),
        ([{"mean": 3, "low": 2, "high": 6}], ["b", "a"]),
        ([None], [None, None]),
        ([{"mean": 1, "low": 1, "high": 1}], ["a", None]),
    ]
    figure, real, none = scores_of(Case("family", "name", None, figures, verdicts), readings)
    assert (figure.covered, figure.width) == (0.5, 2)
    assert (real.wrong, real.found, none.wrong, none.found) == (0.25, 0.5, 0.25, None)
