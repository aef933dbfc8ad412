"""What an attribution's findings claim."""

import pytest

from arena.tasks.attribute.report import _sentences


def findings(*means):
    """Each has a standard error of 1."""
    values = [{"mean": mean, "low": mean - 1.96, "high": mean + 1.96} for mean in means]
    parts = [{"text": f"part {at}", "value": value} for at, value in enumerate(values)]
    found = {"parts": parts, "exact": False, "evaluations": 600, "finer": [], "with_all": 0.93, "without_any": 1e-20}
    found["method"] = "shapley"
    return " ".join(_sentences(found, "the reply"))


@pytest.mark.parametrize(("others", "named"), [(0, True), (58, False)])
def test_the_extreme_of_many_parts_needs_more_evidence(others, named):
    assert ("does most for" in findings(2.5, *[0] * others, 0)) == named
    assert ("most against" in findings(9, *[0] * others, -2.5)) == named


def test_one_part_is_named_only_if_it_is_clear_of_the_next():
    assert 'the reply is "part 0"' in findings(12, 4, 0)
    assert "is among 2 parts that can't be told apart" in findings(12, 11, 0)


def test_a_sample_never_shows_that_nothing_matters():
    assert "No part clearly adds" in findings(0, 0)
    assert 'against it is "part 1"' in findings(0, -9)


def test_a_tiny_worth_is_shown_to_the_places_of_the_other():
    assert "0.93 with every part, and 0.00 with none" in findings(9, 0)
