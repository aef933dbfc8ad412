import functools
import json
import zipfile
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest

import arena
from arena.tasks.formalize.scoring import cases
from arena.tasks.formalize.worked_examples import worked_examples
from tests.arena.tasks.formalize.forms import kuhn_poker
from tests.arena.tasks.formalize.planted import knowing, question_of
from tests.provider import completion, move
from tests.support import MODEL, SMALL, play, rows, thorough

CASES = {case.name: case for case in cases()}
RIGHTLY = knowing({case.text: case.game for case in cases()})


@pytest.fixture
def formalize(provider):
    """Asks the planted model for a case. `slips` has its replies, in turn, to the questions that hold some words."""

    def run(case="used_car", slips=None, **settings):
        coming = {words: iter(replies) for words, replies in (slips or {}).items()}

        def behave(body):
            slip = (next(replies, None) for words, replies in coming.items() if words in (question_of(body) or ""))
            return next(slip, None) or RIGHTLY(body)

        provider.behave = behave
        Path("story.txt").write_text(CASES[case].text)
        usual = {"model": MODEL, "llm.api_base": provider.url, "method": "steps"}
        return arena.formalize("story.txt", progress=False, **usual | settings)

    return run


@thorough
def test_right_answers_give_every_reference_game(provider, capsys):
    provider.behave = RIGHTLY
    findings = arena.formalize(model=MODEL, llm={"api_base": provider.url}, repairs=0, progress=False)
    assert [case["case"] for case in findings["cases"] if not case["correct"]] == []
    assert findings["scores"]["all"]["valid_at_once"]["mean"] == 0
    assert len(provider.requests) == sum(1 + case["questions"] for case in findings["cases"])
    findings._show(as_json=False, full=False)
    assert "They gave 30 valid games, 30 of them correct" in " ".join(capsys.readouterr().out.split())


def test_kuhn_poker_fits_the_usual_limit(provider):
    provider.behave = lambda body: json.dumps(kuhn_poker())
    Path("poker.txt").write_text(text := "Poker with three cards.")
    ask = functools.partial(arena.formalize, "poker.txt", model=MODEL, llm={"api_base": provider.url}, progress=False)
    provider.behave = knowing({text: ask()["game"]})
    solution = ask(method="steps")["solution"]
    assert (solution["size"]["information_sets"], solution["size"]["ends"]) == (12, 30)
    assert solution["value"] == pytest.approx(-1 / 18)


def test_steps_follow_a_failed_form_and_are_reported(formalize, provider, capsys):
    findings = formalize("bridge", method="both", out="run", llm={"json_schema": True})
    assert [attempt["status"] for attempt in findings["attempts"]] == ["invalid"] * 4 + ["ok"]
    assert findings["game"]["payoffs"] == [[["-20", "-20"], ["3", "0"]], [["0", "3"], ["-1", "-1"]]]
    for body in provider.requests[4:]:
        jsonschema.validate(json.loads(RIGHTLY(body)), body["response_format"]["json_schema"]["schema"])
    findings._show(as_json=False, full=False)
    assert "by answering 15 questions, after 4 failed attempts" in " ".join(capsys.readouterr().out.split())
    assert findings["attempts"][-1]["steps"][0] == {
        "question": "How many players are there?",
        "answer": "2",
        "calls": 1,
    }
    assert "How many players are there?" in Path(findings["report"]).read_text(encoding="utf-8")
    assert arena.verify("run")["ok"]
    assert play("run")["calls"]["made"] == 0


@pytest.mark.parametrize(
    ("words", "slip", "reason"),
    [
        ("How many players", move(0), "not from 1 to 9"),
        ("Who are", move(["Seller", "seller"]), "twice"),
        ("Who are", move(["Seller", "Chance"]), "can't be used"),
        ("Who are", move(["Seller"]), "not a list of 2 names"),
        ("Who are", move("Seller and Buyer"), "not a list"),
        ("Who are", move(["Seller", "Buyer\x1b"]), "plain text"),
        ("Who moves first", move("the end"), "not one of"),
        ('probability of "Sound"', move(60), "not from 0 to 1"),
        ('probability of "Faulty"', move("3/5"), "add up to 1.2"),
        ("payoff of", move("__import__('os')"), "not a number"),
        ("payoff of", completion('{"move": 1', "length"), "cut off"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_illegal_answer_is_asked_back_and_never_filled_in(formalize, provider, words, slip, reason):
    findings = formalize(slips={words: [slip] * 99}, to="game.yaml", llm={"retries": 1})
    assert reason in provider.requests[-1]["messages"][-1]["content"]
    assert not findings["valid"]
    assert reason in findings["attempts"][-1]["error"]
    assert findings["attempts"][-1]["steps"][-1] | {"question": ""} == {"question": "", "answer": None, "calls": 2}
    assert not [*Path().rglob("game.yaml")]


def test_a_corrected_answer_counts_and_thinking_is_no_answer(formalize):
    slips = {"How many players": [f"<think>{move(3)}</think>Hm."], 'probability of "Sound"': ["Answer: 3/5"]}
    findings = formalize(slips=slips)
    assert [step["calls"] for step in findings["attempts"][-1]["steps"][:2]] == [2, 1]
    assert [*map(Fraction, findings["game"]["tree"]["chance"].values())] == [Fraction(3, 5), Fraction(2, 5)]


def test_a_thinking_model_gets_room_for_the_form_and_the_steps(thinker):
    thinker.behave, thinker.thought = RIGHTLY, lambda: 6000
    llm = {"api_base": thinker.url}
    findings = arena.formalize(model="anthropic/claude-sonnet-5-5", cases=1, repairs=0, llm=llm, progress=False)
    assert (findings["cases"][0]["correct"], findings["calls"]["cut_off"]) == (True, 0)
    assert findings["calls"]["usd"] == pytest.approx(thinker.bill)


def test_a_refusal_ends_the_asking(formalize, provider):
    refusal = completion(None, refusal="No.")
    assert formalize(slips={"Who are": [refusal]})["attempts"][-1]["status"] == "refused"
    assert len(provider.requests) == 2
    assert [attempt["status"] for attempt in formalize(slips={"": [refusal]}, method="both")["attempts"]] == ["refused"]
    assert len(provider.requests) == 3


def test_a_game_past_the_limit_stops_early_and_resumes_with_a_higher_one(formalize, provider, capsys):
    findings = formalize("chargers", max_steps=14, out="run")
    assert "at least 15 questions, and max_steps is 14" in findings["attempts"][-1]["error"]
    assert len(provider.requests) == 5
    findings._show(as_json=False, full=False)
    assert "a higher max_steps" in " ".join(capsys.readouterr().out.split())
    assert play("run", max_steps=15)["valid"]
    assert len(provider.requests) == 15


def test_a_run_from_before_the_steps_verifies_without_them_and_goes_on_with_them(provider):
    """The archive holds a run of format 1, with cases=2 and repairs=1, in which no valid game came."""
    zipfile.ZipFile(Path(__file__).with_name("no_valid_game.zip")).extractall()
    assert [(case["valid"], case["attempts"]) for case in arena.report("run")["cases"]] == [(False, 2)] * 2
    assert arena.verify("run")["ok"]
    provider.behave = RIGHTLY
    findings = play("run", llm={"api_base": provider.url})
    assert [(case["correct"], case["attempts"]) for case in findings["cases"]] == [(True, 3)] * 2
    assert all(map(question_of, provider.requests))
    assert arena.verify("run")["ok"]


def test_a_dry_run_counts_the_steps():
    def calls(**settings):
        counts = arena.dry_run(task="formalize", kind="hidden", **settings)["calls"]
        return counts["planned"], counts["most"]

    assert calls(model=MODEL) == (10, 10 * (4 + 200 * 3))
    assert calls(model=SMALL, max_steps=50) == (10, 10 * (1 + 50 * 3))
    table = 3 + 2 * 2 + 3 * 3 * 2  # Two players with three moves each.
    assert calls(model=MODEL, method="steps") == calls(model=SMALL, method="steps") == (10 * table, 10 * 200 * 3)


def test_the_worked_examples_are_none_of_the_cases():
    assert not any(case.text[:40] in message["content"] for case in cases() for message in worked_examples())


@pytest.mark.embedded
def test_a_small_embedded_model_is_held_to_legal_answers(shallow):
    Path("story.txt").write_text("Pia and Quin each show heads or tails. Pia wins 2 from Quin if they match.")
    findings = arena.formalize("story.txt", model=shallow, llm={"max_tokens": 2}, progress=False)
    assert [attempt["status"] for attempt in findings["attempts"]] == ["cut_off", "ok"]
    assert findings["attempts"][0]["reply"]
    assert {row["status"] for row in rows(findings, "calls") if row["purpose"] == "step"} == {"ok"}
    assert arena.solve(findings["game_file"]) == findings["solution"]
    assert arena.verify(findings["run"])["ok"]
