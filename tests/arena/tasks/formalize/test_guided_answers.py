"""Whatever an embedded model would rather write, its answers to the small questions are legal."""

import json
from fractions import Fraction

import pytest

from arena.agents.llm.short_answers import Names, Probability
from arena.games.moves import Number
from tests.support import SMALL

pytestmark = pytest.mark.embedded


@pytest.fixture(scope="module")
def filled():
    """The answer in a form that is filled in by a model which wants to write `wish`, and else anything."""
    import torch
    import transformers

    from arena.agents.llm.forms import Form, Vocabulary

    vocabulary = Vocabulary(transformers.AutoTokenizer.from_pretrained(SMALL.removeprefix("hf/")))

    def fill(kind, wish="", seed=0):
        form, dice = Form.of(kind, vocabulary), torch.Generator().manual_seed(seed)
        wished = vocabulary.encoded(wish)[len(vocabulary.encoded(form.text)) :]
        while True:
            logits = torch.rand(len(vocabulary.texts), generator=dice)
            logits[wished[:1]] = 9
            wished = wished[1:]
            if form.next_token(logits, lambda some: int(some.argmax())) is None:
                return json.loads(form.text)["move"]

    return fill


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        (Names(3), ["Hold out", "bid 10", "7"]),
        (Number(-99, 99), -12.5),
        (Number(-99, 99), 40),
        (Probability(Fraction(1), last=False), "1/3"),
        (Probability(Fraction(3, 4), last=True), "0.75"),
    ],
    ids=str,
)
def test_a_legal_answer_is_left_as_the_model_would_write_it(filled, kind, answer):
    assert filled(kind, json.dumps({"move": answer})) == answer


def test_an_illegal_answer_cannot_be_written(filled):
    for seed in range(5):
        names = filled(Names(3, ["chance"]), '{"move": ["Up", "up"]}' if seed % 2 else '{"move": ["Chance"]}', seed)
        assert len({name.lower() for name in names} - {"chance", ""}) == 3
        assert Fraction(filled(Probability(Fraction(1, 4), last=False), '{"move": "0.9"}', seed)) <= Fraction(1, 4)
        assert Fraction(filled(Probability(Fraction(2, 3), last=True), '{"move": "0.5"}', seed)) == Fraction(2, 3)
