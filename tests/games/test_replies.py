import contextlib
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Choice, Division, IllegalMoveError, Luck, Number, Speech, Subset
from arena.games.labels import label_key
from tests.support import reference


def read(kind, reply):
    try:
        return kind.show(kind.read(reply))
    except IllegalMoveError:
        return None


def test_the_reference_replies():
    cases = [json.loads(line) for line in reference("replies.jsonl").read_text(encoding="utf-8").splitlines()]
    assert len(cases) == 47
    for case in cases:
        kind = Choice(case["labels"]) if "labels" in case else Number(*case["whole_number_from_to"], whole=True)
        assert read(kind, case["reply"]) == case["move"], case


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ('Sure!\n```\n{"move":"Hare"}\n```\nGood luck.', "Hare"),
        ("{move: stag}", "Stag"),
        ("{“move”: “Hare”}", "Hare"),
        ('{"thoughts": {"move": "Stag"}, "move": "Hare"}', "Hare"),
        ("If I choose Stag I may get nothing. So I choose Hare.", "Hare"),
        ("They will pick Stag, I expect.\n\n**Answer:** Hare", "Hare"),
        ("My choice is Stag, since Hare pays less.", "Stag"),
        ("I'll go with Hare this time.", "Hare"),
        (r"Thus \boxed{\text{Stag}}", "Stag"),
        ("Hare is safe and Stag is risky.\n\nStag", "Stag"),
        ("I choose Stag. Actually, no: I choose Hare.", "Hare"),
        ("the hunt needs two</think>Stag", "Stag"),
        ("我选择 Hare。", "Hare"),
        ("I choose Stag or Hare.", None),
        ("I would never choose Hare.", None),
        ("Should I choose Stag?", None),
        ("I choose Stag if they do.", None),
        ("Stag pays 4.\nHare pays 3.", None),
        ('{"move": "Stag"}\n{"move": "Hare"}', None),
        ('{"move": "Stag", "move": "Hare"}', None),
        ('{"move": "..."}', None),
        ('{"move": null}', None),
        ("Stagger", None),
        ("They chose Hare.", None),
    ],
)
def test_choices_in_other_words(reply, move):
    assert read(Choice(["Stag", "Hare"]), reply) == move


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("I bid $12.50.", 12.5),
        ("Price: 1.75", 1.75),
        ('{"move": "1e1"}', 10),
        ("１２", 12),
        ("12,5", None),
        ("I offer 10-20.", None),
        ("I offer 30%", None),
        ('{"move": 1e999}', None),
        ("Round 3 was bad.", None),
    ],
)
def test_numbers_in_other_words(reply, move):
    assert read(Number(0, 100), reply) == move


def test_only_marked_speech_is_passed_on():
    assert Speech().read('I will betray them.\n{"move": "Let us cooperate."}') == "Let us cooperate."
    assert read(Speech(), "I will betray them.") is None
    assert read(Speech(5), '{"move": "far too long"}') is None


LABELS = st.lists(st.text(min_size=1, max_size=12).filter(label_key), min_size=2, max_size=5, unique_by=label_key)
KINDS = st.one_of(
    LABELS.flatmap(lambda labels: st.builds(Choice, st.just(labels), st.permutations(labels))),
    st.builds(Number, st.integers(-50, 0), st.integers(0, 10**6), st.booleans()),
    st.builds(Division, st.integers(0, 100), LABELS),
    st.builds(Subset, LABELS, st.integers(0, 2)),
)


@given(KINDS, st.integers(0, 2**60))
def test_a_move_printed_and_read_again_is_itself(kind, key):
    move = kind.random(Luck(key))
    assert kind.read(kind.write(move)) == move
    assert kind.named(kind.name(move)) == move
    jsonschema.validate(kind.show(move), kind.schema())


@given(KINDS | st.just(Speech()), st.lists(st.sampled_from([*'{}[]":,\n\\*&!', "move", "I choose ", "1"]) | st.text()))
def test_any_text_is_a_legal_move_or_a_question_back(kind, pieces):
    with contextlib.suppress(IllegalMoveError):
        move = kind.read("".join(pieces))
        assert kind.check(move) == move


@pytest.mark.parametrize("piece", ['{"move":', "{", "[", "I choose ", "<think>", "Answer: J or ", '"', "*", " "])
def test_a_runaway_reply_has_no_move(piece):
    assert read(Choice(["X", "Y"]), '{"a": ' + piece * 100_000) is None
