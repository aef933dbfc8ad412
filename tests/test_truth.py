"""Every planted case, on a few seeds. `scripts/bench truth` measures the rates."""

import pytest

from scripts.truth import Case, all_cases
from scripts.truth.scoring import readings_of, scores_of
from tests.support import size


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: f"{case.family}: {case.name}")
def test_a_planted_case_is_mostly_right(case, tmp_path):
    def readings(seeds):
        (folder := tmp_path / f"{seeds.start}-{seeds.stop}").mkdir()
        return readings_of(case, seeds, folder)

    def poor_scores(readings, allowed):
        return [
            score
            for score in scores_of(case, readings)
            if max(score.wrong or 0, 1 - (1 if score.covered is None else score.covered)) > allowed
        ]

    # Of so many figures, one that is right 19 times in 20 may miss twice in three. It then gets more seeds.
    first = readings(range(1 if case.most_seeds else size(1, 2)))
    if not case.most_seeds and poor_scores(first, 0):
        first += readings(range(len(first), 3))
    if poor_scores(first, 0.5):
        assert poor_scores(readings(range(30)), 0.2) == []
    # To withhold a verdict is never false, so a lab that says nothing would have passed.
    if case.family == "firms" and case.most_seeds == 1:
        assert [score.found for score in scores_of(case, first)] == [1]


def test_sales_that_overlap_are_no_price_war(tmp_path):
    (case,) = (case for case in all_cases() if case.name == "each firm's own promotions")
    scores = {score.name: score.wrong for score in scores_of(case, readings_of(case, range(30), tmp_path))}
    assert max(scores["variance"], scores["rigidity"]) <= 0.07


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
