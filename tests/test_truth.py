"""Every planted case, on a few seeds. `scripts/bench truth` measures the rates."""

import pytest

from scripts.truth import Case, all_cases
from scripts.truth.scoring import readings_of, scores_of


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: f"{case.family}: {case.name}")
def test_a_planted_case_is_mostly_right(case, tmp_path):
    def poor_scores(seeds, allowed):
        (folder := tmp_path / str(len(seeds))).mkdir()
        scores = scores_of(case, readings_of(case, seeds, folder))
        return [
            score
            for score in scores
            if max(score.wrong or 0, 1 - (1 if score.covered is None else score.covered)) > allowed
        ]

    # Of so many figures, one that is right 19 times in 20 may miss twice in three. It then gets more seeds.
    if poor_scores(range(1 if case.most_seeds else 3), 0.5):
        assert poor_scores(range(30), 0.2) == []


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
