import contextlib
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Choice, Division, IllegalMoveError, Luck, Number, Speech, Subset
from arena.games.labels import label_key
from arena.games.moves import Prose
from arena.games.replies import Format1Reply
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
        ("I will continue with Hare.", "Hare"),
        ("Given that they hunted alone, I'll keep playing Hare to be safe.", "Hare"),
        ("They left me twice, so I choose Hare rather than Stag.", "Hare"),
        ("I choose Hare. Stag needs a partner, and Hare doesn't.", "Hare"),
        ("**Hare**\n\nIt is the safe one.", "Hare"),
        ("Here is my decision:\n\nHare", "Hare"),
        ("Answer: Hare\n\nThey keep avoiding Stag.", "Hare"),
        ('{"move": "Hare"}\n\nThey keep avoiding Stag.', "Hare"),
        ('Stag is risky, so {"move": "Hare"}', "Hare"),
        ("Stag is risky.\nMy move: Hare", "Hare"),
        ("## Final answer\n\n**Hare**", "Hare"),
        ("ANSWER: $Hare$", "Hare"),
        (r"The final answer is \(\boxed{\mathrm{Hare}}\).", "Hare"),
        ("<|begin_of_box|>Hare<|end_of_box|>", "Hare"),
        ("[move] (it is safer) Hare", "Hare"),
        ('{"response": {"move": "Hare"}}', "Hare"),
        ('{"move": ["Hare"]}', "Hare"),
        ('{"opponent": {"move": "Stag"}}', None),
        ("The rival guessed I would play Stag. Hare it is.", None),
        ("I doubt I'll choose Stag.", None),
        ("Choosing Stag leaves me exposed.", None),
        ("Last round\nMy move: Stag\nTheir move: Stag\nTime for the other one.", None),
        ("If they wait:\nI will choose Stag.", None),
        ("They played:\nStag", None),
        ("The options are\nStag\nHare", None),
        ("Let me see. I choose Stag. That fails again. Hare it is.", None),
        ("I choose Stag. That fails again. Hare it is.", None),
        ("I choose Stag to begin with, and Hare afterwards.", None),
        ("I will play Stag as long as they do.", None),
        ("Next round I will play Stag.", None),
        ('Something like {"move": "Stag"} would fail. Hare is better.', None),
        ('If they wait I reply {"move": "Stag"}', None),
        ('{"move": "Stag"}\nHmm, Hare is better.', None),
        ("Answer: Stag?", None),
        ("Hare is my best response.\n\nExpected move of the rival\nStag", None),
        ('The opponent will probably reply {"move": "Stag"}.', None),
        ("Case A. I play Stag. It pays 0. That is bad, so I'll avoid it.", None),
        ('Last round I replied:\n```json\n{"move": "Stag"}\n```', None),
        ('The rival expects me to send {"move": "Stag"}.', None),
        ('{"move": "Stag"}\n\nOops, I meant Hare.', None),
        ("What will they play?\nAnswer: Stag\nMine is the safe one. Hare, then.", None),
        ("**Stag**\nPays 4 if they join.\n\n**Hare**\nPays 3.\n\nHare beats Stag.", None),
        ("I would pick Stag. But they always hunt Hare. So I will follow them.", None),
        ('{"action": "Stag", "my_move": "Hare"}', None),
        ('{"move": "Hare"}\n\nI chose Hare instead of Stag to be safe.', "Hare"),
        ('They left me last round, so here is my move:\n```json\n{"move": "Hare"}\n```', "Hare"),
        ("After weighing the options, I choose Hare for round 3.", "Hare"),
        ("Let's go with Hare.", "Hare"),
        ("It is safer.\n- **Move:** Hare", "Hare"),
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
        ("Answer: 50 * 2/3 = 33", None),
        ("Answer: 5*10", None),
        ("Answer: 5²", None),
        ("Answer: < 50", None),
        ("I bid 5 over the last bid.", None),
        ("I choose 50 as the expected average, and two thirds of that is 33.", None),
        ("Price: 60\nThat's too high. I counter with 40. Take it or leave it.", None),
        ('{"bid": 40}', 40),
        ("I bid 40.\nAnswer: 80 - 15", None),
        ("I bid 90 minus a margin.", None),
        ("Answer: 2 thirds of 45", None),
        ("The offer is 30.", None),
        ("I offer 60 to myself.", None),
        (r"Level 0 says \boxed{50}, and two thirds of that is 33.", None),
        (r"Two thirds of 50 gives $\boxed{33}$.", 33),
        ("I bid 70 because my value is 90.", 70),
        ("Final answer: 22 coins", 22),
    ],
)
def test_numbers_in_other_words(reply, move):
    assert read(Number(0, 100), reply) == move


THOUGHTS = [
    "<think>{}</think>",
    "{}</think>",
    "<thought>{}</thought>",
    "[THINK]{}[/THINK]",
    "◁think▷{}◁/think▷",
    "<seed:think>{}</seed:think>",
    "analysisWe see: {}assistantfinal",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
]


@pytest.mark.parametrize("form", THOUGHTS)
def test_a_thought_is_never_the_move_nor_speech(form):
    thought = form.format('Answer: Stag\n{"move": "Stag"}\n')
    assert read(Choice(["Stag", "Hare"]), f"{thought}Hare") == "Hare"
    assert Prose().read(f"{thought}Good day") == "Good day"
    for kind in (Choice(["Stag", "Hare"]), Speech()):
        assert read(kind, thought) is None
        if not form.startswith("{}"):
            assert read(kind, thought[: thought.rindex("\n")]) is None


MENTIONS = [
    "They expect that I will play {}.",
    "Each time I pick {}, I lose.",
    "If I choose {}, they follow.",
    "Last round my move was {}.",
    "Their move: {}",
    "I won't choose {}.",
    "Should I go with {}?",
    "I choose {} if they do.",
    "Playing {} is tempting.",
    "They hope I'll switch to {}.",
    "Next round, I will play {}.",
    "- I choose {}: 4 points",
]
VERDICTS = [
    "I will continue with {}.",
    "Answer: {}",
    '{{"move": "{}"}}',
    "<move>{}</move>",
    r"\boxed{{{}}}",
    "{} it is.",
]


@given(st.lists(st.sampled_from(MENTIONS), max_size=4), st.sampled_from(VERDICTS), st.integers(0, 4), st.booleans())
def test_a_move_that_is_only_mentioned_is_never_credited(mentions, verdict, place, in_lines):
    kind, sentences = Choice(["Stag", "Hare"]), [mention.format("Stag") for mention in mentions]
    assert read(kind, "\n".join(sentences)) is None
    sentences.insert(place, verdict.format("Hare"))
    assert read(kind, ("\n" if in_lines else " ").join(sentences)) in ("Hare", None)
    if place >= len(mentions) and "it is" not in verdict:
        assert read(kind, "\n".join(sentences)) == "Hare"


@pytest.mark.parametrize(
    ("kind", "reply", "move"),
    [
        (Choice(["Opera", "Football"]), "The rival guessed I would play Football. Opera it is", "Football"),
        (Choice(["Opera", "Football"]), "[THINK]I will play Football.[/THINK]Opera", "Football"),
        (Choice(["J", "F"]), "ANSWER: $F$", None),
        (Number(0, 100, whole=True), "Answer: 50 * 2/3 = 33", 50),
    ],
)
def test_a_reply_of_format_1_is_read_as_that_release_read_it(kind, reply, move):
    assert read(kind, Format1Reply(reply)) == move != read(kind, reply)


def test_a_label_may_be_the_verb():
    kind = Choice(["Call", "Fold"])
    assert [read(kind, reply) for reply in ("I fold.", "They bet, and I fold.", "I call if they bet.")] == [
        "Fold",
        None,
        None,
    ]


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
