"""A provider's probabilities for tokens, as those of labels that are nearly alike."""

import math

import pytest

from arena.agents.llm.logprobs import Token, option_scores


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        (["Bxc3", "bxc3"], {"Bxc3": 0.25, "bxc3": 0.75}),
        (["L", "L'"], {'L"': 0.25, "L'": 0.75}),
        (["L", "L'"], {'L"': 0.25, "L'\"": 0.75}),
        (["up", "up, left"], {'up"': 0.25, "up,": 0.75}),
    ],
)
def test_a_providers_probabilities_go_to_the_label_that_is_spelled(options, listed):
    move = Token(next(iter(listed)), {text: math.log(share) for text, share in listed.items()})
    scores = option_scores([Token('{"move": "', {'{"move": "': 0.0}), move], options)
    assert scores.probabilities == pytest.approx([0.25, 0.75])
