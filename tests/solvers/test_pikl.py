import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.solvers.learning.pikl import Policies, pikl, scores
from scripts.benchmarks.pikl import one_question

WORKED = Policies(np.array([[[0.5, 0.3, 0.2], [0.6, 0.1, 0.3]]]), np.array([[[0.6, 0.8, 0.3], [0.4, 0.2, 0.7]]]))


@pytest.mark.parametrize(
    ("iterations", "generator", "judge"),
    [
        (0, [0.283286, 0.467422, 0.249292], [0.534247, 0.753623, 0.246835]),
        (1, [0.333270, 0.338584, 0.328146], [0.499008, 0.506335, 0.495003]),
        (5000, [0.045331, 0.949816, 0.004854], [0.458547, 0.995823, 0.005648]),
    ],
)
def test_the_worked_values(iterations, generator, judge):
    assert np.array(pikl(WORKED, iterations))[:, 0, 0] == pytest.approx(np.array([generator, judge]), abs=1e-6)


def test_the_six_rules_and_a_heavy_anchor():
    by_rule = scores(WORKED)
    assert {rule: score.argmax() for rule, score in by_rule.items()} == {
        "g": 0,
        "mi": 0,
        "sc": 1,
        "d": 1,
        "er_g": 1,
        "er_d": 1,
    }
    assert by_rule["mi"][0] == pytest.approx([0.30, 0.24, 0.06])
    assert np.array(pikl(WORKED, weight=1000)) == pytest.approx(np.array(pikl(WORKED, 0)), abs=1e-4)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=5), st.integers(0, 1000))
def test_questions_of_unequal_size_are_solved_as_if_alone(sizes, seed):
    dice, padded = np.random.default_rng(seed), np.full((2, len(sizes), 2, max(sizes)), np.nan)
    for question, size in enumerate(sizes):
        padded[:, question, :, :size] = dice.dirichlet([1] * size, 2), dice.dirichlet([1, 1], size).T
    policies = np.array(pikl(Policies(*padded), 30))
    for question, size in enumerate(sizes):
        assert policies[:, question, :, :size] == pytest.approx(
            np.array(one_question(*padded[:, question, :, :size], 30))
        )


def test_certainty_and_tiny_probabilities_stay_finite():
    given = Policies(np.array([[[1, 0, 1e-200], [1, 0, 1e-250]]]), np.array([[[0.0, 0, 1], [1, 1, 0]]]))
    by_rule = scores(given, 200, weight=1e-4)
    assert np.isfinite([*by_rule.values()]).all()
    assert by_rule["sc"].argmax() == by_rule["er_d"].argmax() == 2
