"""Labels that are nearly alike are read as they are spelled, or asked back. They are never read as each other."""

import contextlib
import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import arena
from arena import Choice, Division, IllegalMoveError, InputError, Luck, Subset
from arena.games.moves import Menu
from arena.games.parts import Amounts, Bundle
from tests.support import alone, size

# Few pieces, so that labels often differ only in case, spacing, width or marks that the reader drops.
PIECES = [
    "b",
    "B",
    "ｂ",
    "Ｂ",
    " ",
    "\u3000",
    "\n",
    "*",
    "_",
    "`",
    "'",
    "’",
    '"',
    "＂",
    "＼",
    ".",
    "<think>",
    "</think>",
]
LABELS = st.lists(st.lists(st.sampled_from(PIECES), max_size=3).map("".join), min_size=2, max_size=6, unique=True)
KINDS = {
    "choice": Choice,
    "shown": lambda labels: Choice([f"move {at}" for at in range(len(labels))], labels),
    "subset": lambda labels: Subset(labels, 1),
    "division": lambda labels: Division(100, labels),
    "amounts": lambda labels: Amounts(100, labels),
    "bundle": lambda labels: Bundle(labels, [9] * len(labels)),
}


def read(kind, reply):
    with contextlib.suppress(IllegalMoveError):
        return kind.show(kind.read(reply))


@pytest.mark.parametrize("build", KINDS.values(), ids=KINDS)
@settings(max_examples=size(60, 150))
@given(labels=LABELS)
@example(labels=["b", "ｂ", '＂"ｂ'])
def test_every_move_printed_and_read_again_is_itself(build, labels):
    kind = build(labels)
    for move in [kind.random(Luck(0))] if hasattr(kind, "parts") else kind.options:
        for reply in (kind.write(move), json.dumps({"move": kind.show(move)})):
            assert kind.read(reply) == kind.read(f"Here it is:\n```json\n{reply}\n```\n") == move
        assert kind.named(kind.name(move)) == kind.from_json(kind.show(move)) == move


WORDS = ["go on", "Go on", "GO ON", "go  on", " go on", "go on ", "ｇo on", "Ｇo on", "go on*", "*go on*", "go on_"]


@settings(max_examples=size(60, 200))
@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=4, unique=True))
def test_a_label_in_other_words_is_never_another(labels):
    for label in labels:
        for form in ("{}", "Answer: {}", "I choose {}.", 'I choose "{}".', "Answer: **{}**", "<move>{}</move>"):
            assert read(Choice(labels), form.format(label)) in (label, None), form
        if label == label.strip() and not label.startswith("*"):  # What YAML takes without quotes.
            assert read(Choice(labels), f"{{move: {label}}}") in (label, None)
            assert read(Subset(labels, 1), f"{{move: [{label}]}}") in ([label], None)


@pytest.mark.parametrize(
    ("labels", "reply", "move"),
    [
        (["Bxc3", "bxc3", "e4"], "Answer: bxc3", "bxc3"),
        (["Bxc3", "bxc3", "e4"], "bxc3 loses a pawn, so I choose **Bxc3**.", "Bxc3"),
        (["Bxc3", "bxc3", "e4"], "{move: bxc3}", "bxc3"),
        (["Bxc3", "bxc3", "e4"], "Answer: E4", "e4"),
        (["Bxc3", "bxc3", "e4"], "Answer: BXC3", None),
        (["Bxc3", "bxc3", "e4"], "I choose Bxc3 or bxc3.", None),
        (["A", "A*"], "Answer: A*", None),
        (["A", "A*"], "Answer: **A**", "A"),
        (["A", "A*"], 'A* is risky. {"move": "A"}', "A"),
        (["true", "True"], '{"move": true}', None),
    ],
)
def test_twins_are_read_as_they_are_spelled(labels, reply, move):
    assert read(Choice(labels), reply) == move


def test_the_question_back_names_the_candidates():
    with pytest.raises(IllegalMoveError, match='could be "Bxc3" or "bxc3"; spell'):
        Choice(["Bxc3", "bxc3"]).read('{"move": "BXC3"}')
    assert read(Division(3, ["Ann", "ann"]), '{"move": {"ANN": 1, "ann": 2}}') is None
    assert read(Division(3, ["Ann", "ann"]), '{"move": {"ann": 1, "Ann": 2}}') == {"Ann": 2, "ann": 1}


def test_case_is_forgiven_where_only_one_twin_is_legal():
    assert read(Choice(["Raise", "raise", "Fold"], legal=[1, 2]), "Answer: RAISE") == "raise"


@pytest.mark.parametrize("build", [*KINDS.values(), lambda _: Menu(["1", "1.0"])], ids=[*KINDS, "menu"])
def test_labels_that_are_the_same_are_refused(build):
    with pytest.raises(InputError, match="have the label ('Ann'|1.0).*give each its own"):
        build(["Ann", "Bo", "Ann"])


def test_a_grid_with_a_point_twice_is_refused():
    with pytest.raises(InputError, match="game.span is too narrow"):
        arena.make("bertrand", grid=15, span=[1.5, 1.500001]).reset()


def test_a_tree_may_spell_a_label_in_two_ways():
    second = {"player": 1, "moves": {"Stop": [1], "go": [2]}}
    game = {"players": ["Solo"], "tree": {"player": 1, "moves": {"Quit": [0], "Go": second}}}
    assert alone("always:go", game)["overall"]["payoff"]["mean"] == 2
