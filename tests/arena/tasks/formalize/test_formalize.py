import itertools
import json
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

import arena
from arena.cli import commands
from arena.config.files import Sources
from arena.games.luck import Luck
from arena.plugins.games import build_game
from arena.solvers.extensive.isomorphism import isomorphic
from arena.solvers.extensive.tree import tree_of
from arena.tasks.formalize.asking import EXAMPLES, WrittenGame, judge_reply
from arena.tasks.formalize.assumptions import assumptions
from arena.tasks.formalize.drafts import read_draft
from arena.tasks.formalize.scoring import cases
from tests.arena.tasks.formalize.forms import RPS, car, disguised, form, kuhn_poker, rock_paper_scissors, turn
from tests.provider import completion, move, prompt_of
from tests.support import MODEL, play, rows

CASES = {case.name: case for case in cases()}
TABLE = {"actions": [["A", "B"], ["A", "B"]], "payoffs": [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]}


def same(first, second):
    return isomorphic(read_draft(first).tree, read_draft(second).tree)


@pytest.fixture
def formalize(provider):
    Path("car.txt").write_text(CASES["used_car"].text)

    def run(*replies, source="car.txt", **settings):
        if replies:
            coming = itertools.chain(replies, itertools.repeat(replies[-1]))
            provider.behave = lambda body: next(coming)
        usual = {"model": MODEL, "llm.api_base": provider.url, "method": "form"}
        return arena.formalize(source, progress=False, **usual | settings)

    return run


def test_a_game_is_written_said_back_solved_and_can_be_played(formalize, provider, capsys):
    findings = formalize(move(car()), to="car.json", llm={"json_schema": True, "max_tokens": 5000})
    (request,) = provider.requests
    jsonschema.validate({"move": car()}, request["response_format"]["json_schema"]["schema"])
    assert request["max_tokens"] == 5000
    assert (
        'After "Sound" then "List", or after "Faulty" then "List", "Buyer" chooses "Buy" or "Pass", without knowing '
        "which of these has happened."
    ) in findings["words"]
    assert [(entry["number"], entry["declared"]) for entry in findings["assumed"]] == [("5", True), ("0.4", False)]
    assert findings["solution"] == arena.solve(findings["game_file"]) == arena.solve("car.json")
    assert play(game=findings["game_file"], players=["nash", "random"], matches=1)["matches"]["finished"] == 2
    assert arena.audit("car.json", "nash", progress=False)[0]["nash_conv"]["mean"] == pytest.approx(0, abs=1e-9)
    findings._show(as_json=False, full=False)
    assert "arena solve car.json" in capsys.readouterr().out


def test_errors_go_back_and_a_run_resumes_with_more_repairs(formalize, provider):
    wrong = json.dumps(car(turn0={"probabilities": ["0.6", "0.6"]}))
    assert not formalize(wrong, repairs=1, out="run", to="car.yaml")["valid"]
    assert not [*Path().rglob("car.yaml"), *Path().rglob("game.yaml")]
    assert provider.requests[1]["messages"][-2]["content"] == wrong
    assert "game: the first node has the probabilities 0.6, 0.6" in prompt_of(provider.requests[1])
    provider.behave = lambda body: json.dumps(car())
    Path("car.txt").unlink()
    findings = play("run", repairs=2)
    assert [call["status"] for call in rows(findings, "calls")].count("invalid") == findings["calls"]["reused"] == 2
    assert [attempt["status"] for attempt in findings["attempts"]] == ["invalid", "invalid", "ok"]
    Path("run").rename("moved")
    assert arena.verify("moved")["ok"]
    assert Path(arena.report("moved")["game_file"]).is_file()
    assert len(provider.requests) == 3
    Path("other.txt").write_text("Another game.")
    with pytest.raises(arena.InputError, match="the description"):
        formalize(source="other.txt", out="moved")


def test_cut_offs_and_refusals_have_their_own_status(formalize):
    findings = formalize(completion(json.dumps(car())[:300], "length"), completion(None, refusal="No."))
    assert [attempt["status"] for attempt in findings["attempts"]] == ["cut_off", "refused"]
    assert (findings["valid"], findings["calls"]["cut_off"], findings["calls"]["refused"]) == (False, 1, 1)
    assert judge_reply(json.dumps(car()) + " And now", "cut_off").status == "shortened"


def test_the_command_says_that_no_game_came(formalize, provider, capsys):
    provider.behave = lambda body: "I like turtles."
    arguments = ["formalize", "car.txt", f"model={MODEL}", f"llm.api_base={provider.url}", "out=run"]
    with pytest.raises(arena.InputError, match="no valid game came"):
        commands.main(arguments, standalone_mode=False)
    assert "wrote no valid game in 5 attempts" in capsys.readouterr().out
    assert Path("run/report.html").read_text(encoding="utf-8").count("I like turtles.") == 4
    assert len(provider.requests) == 4 + 3  # The first small question is asked back twice.


def test_hostile_text_stays_text(formalize, capsys):
    names = ["<script>alert(1)</script>", '!!python/object "x": [bold]#']
    written = form(names, [], {("null", "${oc.env:HOME}"): [1, 2], ("*a", "${oc.env:HOME}"): [2, 1]})
    findings = formalize(json.dumps(written | {"assumed": ["\x1b[2J<img src=x>"]}))
    assert arena.solve(findings["game_file"])["actions"] == [["null", "*a"], ["${oc.env:HOME}"]]
    page = Path(findings["report"]).read_text(encoding="utf-8")
    assert "<script>alert" not in page
    assert "<img src=x" not in page
    findings._show(as_json=False, full=False)
    assert "\x1b[2J" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "reply",
    [
        "Sure {you bet}! Here it is:\n```json\n{form}\n```\nAnything else?",
        'It is {"move": {form}}. Note the set {1, 2}.',
        '{"game": {form}, "assumed": ["nothing much"]}',
        '<think>{"players": ["A"], "outcomes": []}</think>{form}',
        'First {"players": ["A"], "outcomes": []}, or rather {form}',
        "{file}",
        "The file is {file}, I think.",
        "name: x\nplayers: [A, B]\npayoffs:\n  - [[3, 2], [0, 0]]\n  - [[0, 0], [2, 3]]",
        "Here:\n\npayoffs: [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]\nThat is all: enjoy.",
        "{'players': ['A', 'B'], 'payoffs': [[[1, 2/3], [0, 0]], [[0, 0], [2/3, 1],]],}",
    ],
)
def test_replies_are_read_forgivingly(reply):
    written = form(["A", "B"], [], {"AA": [3, 2], "AB": [0, 0], "BA": [0, 0], "BB": [2, 3]})
    attempt = judge_reply(reply.replace("{form}", json.dumps(written, indent=1)).replace("{file}", json.dumps(TABLE)))
    assert isomorphic(attempt.draft.tree, read_draft(TABLE).tree)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ("import os; os.system('touch x')", "no JSON object"),
        ('{"players": ["A"], "outcomes": [{"after": ["x"] "payoffs": [1]}]}', "line 1"),
        ('{"outcomes": ' + "[" * 5000, "nest"),
        ("tree: [[0, x, [a], []]]", "tree should be"),
        ("payoffs: [&a [&b [1, 1]" + ", *b" * 200 + "]" + ", *a" * 200 + "]", "too large"),
        (TABLE | {"rounds": 10000}, "unknown key 'rounds'"),
        (TABLE | {"players": ["A"]}, "2 names"),
        (form(["A", "B"], [], {"xx": [1, 1], "yy": [1, 1]}), 'no outcome after ["x", "y"]'),
        (form(["A", "B"], [], {"xx": [1]}), "1 payoffs"),
        (form(["A"], [], {"x": ["__import__('os')"]}), "not a number"),
        (form(["A\x1b"], [], {"x": [1]}), "one line"),
        (car(turn3={"who": "Byer"}), "did you mean 'Buyer'"),
        (car(turn3={"after": [["Sound", "List"]]}), 'nothing says what happens after ["Faulty", "List"]'),
        (car(turn3={"moves": ["Buy"]}), "no play reaches"),
        (car(turn2={"after": [["Sound"]]}), "two entries"),
        (car(turn1={"probabilities": ["1", "0"]}), "only a turn of"),
        (car(turn3={"who": "Seller"}), "has forgotten"),
        (car(turn3={"moves": "Buy"}), "game.turns[3].moves is 'Buy', but should be a list"),
        *((example, "an example") for example in EXAMPLES.values()),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_wrong_is_named(reply, error):
    attempt = judge_reply(reply if isinstance(reply, str) else json.dumps(reply))
    assert attempt.status == "invalid"
    assert error in attempt.error


def test_numbers_are_found_however_the_text_writes_them():
    text = "It loses $1,200, or twenty-five, or 2 million, one time in four, 30% or two thirds of the time. Or nothing."
    paid = [-1200, 25, 2_000_000, "1/4", 0.3, "2/3", 0, 7]
    findings = assumptions(read_draft({"payoffs": [[payoff] for payoff in paid]}), text)
    assert [entry["number"] for entry in findings] == ["7"]


@pytest.mark.parametrize(
    ("text", "settings", "error"),
    [
        (" \n", {}, "is empty"),
        ("word " * 5000, {}, "the limit is 20,000"),
        ("A game.", {"to": "game.txt"}, "end its name"),
        ("A game.", {"to": "absent/game.yaml"}, "a folder that exists"),
        ("A game.", {"source": None, "to": "game.yaml"}, "name its file"),
        ("A game.", {"source": None, "cases": 31}, "there are 30"),
        ("A game.", {"cases": 3}, "name no file"),
        ("A game.", {"kind": "hidden"}, "kind is for scoring"),
        ("A game.", {"source": None, "kind": "hidden", "cases": 11}, "there are 10 of that kind"),
        ("A game.", {"source": None, "kind": "secret"}, "kind"),
        ("A game.", {"method": "guess"}, "method"),
        ("A game.", {"max_steps": 0}, "max_steps"),
        ("A game.", {"repairs": -1}, "repairs"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_before_any_call(formalize, provider, text, settings, error):
    Path("car.txt").write_text(text)
    with pytest.raises(arena.InputError, match=error):
        formalize(**settings)
    assert not provider.requests
    assert not Path("runs").exists()


def test_a_dry_run_counts_a_call_for_each_description_and_all_repairs(formalize):
    whole = arena.dry_run("formalize", method="form")
    one = arena.dry_run(task="formalize", source="car.txt", method="form", repairs=1)
    assert [(forecast["calls"]["planned"], forecast["calls"]["most"]) for forecast in (whole, one)] == [
        (30, 120),
        (1, 2),
    ]
    assert not Path("runs").exists()
    jsonschema.validate(WrittenGame().random(Luck(0)), WrittenGame().schema())


def test_a_model_is_scored_by_kind(formalize, provider):
    def behave(body):
        case = next(case for case in cases() if case.text in prompt_of(body))
        if case.kind == "hidden" or (case.name == "loan" and len(body["messages"]) == 1):
            return "No idea."
        return json.dumps(TABLE if case.name == "chargers" else disguised(case.game))

    provider.behave = behave
    findings = formalize(source=None, cases=6, repairs=1)
    shares = {
        kind: [score[key]["mean"] for key in ("valid_at_once", "valid", "correct")]
        for kind, score in findings["scores"].items()
    }
    assert shares == {
        "all": [0.5, 2 / 3, 0.5],
        "simultaneous": [1, 1, 0.5],
        "sequential": [0.5, 1, 1],
        "hidden": [0] * 3,
    }
    assert findings["scores"]["hidden"]["correct"]["high"] > 0.5
    assert findings.frame()["attempts"].tolist() == [1, 1, 2, 1, 2, 2]
    assert arena.verify(findings["run"])["ok"]


def test_each_reference_is_itself_in_disguise_and_no_other():
    assert Counter(case.kind for case in cases()) == {"simultaneous": 10, "sequential": 10, "hidden": 10}
    trees = [read_draft(written).tree for written in [*(case.game for case in cases()), *EXAMPLES.values()]]
    for at, case in enumerate(cases()):
        assert trees[at].has_perfect_information == (case.kind == "sequential")
        assert isomorphic(trees[at], read_draft(disguised(case.game, at)).tree), case.name
    assert not any(itertools.starmap(isomorphic, itertools.combinations(trees, 2)))


def test_what_changes_a_game_and_what_does_not():
    def paid(change):
        written = car()
        return written | {
            "outcomes": [outcome | {"payoffs": change(*outcome["payoffs"])} for outcome in written["outcomes"]]
        }

    assert same(CASES["used_car"].game, paid(lambda a, b: [round(a / 3, 5), 100 * b + 1]))
    for change in (lambda a, b: [a, -b], lambda a, b: [a * a, b], lambda a, b: [b, a]):
        assert not same(car(), paid(change))
    assert not same(car(), car(turn0={"probabilities": ["0.4", "0.6"]}))
    answer = {"player": 2, "moves": {"Settle": [4, -4], "Trial": {"player": 1, "moves": {"Attend": [5, -11]}}}}
    assert same(CASES["lawsuit"].game, {"tree": {"player": 1, "moves": {"Drop": [0, 0], "Sue": answer}}})


def test_kuhn_poker():
    draft = read_draft(kuhn_poker())
    solution = arena.solve(draft.game)
    assert (solution["size"]["information_sets"], solution["size"]["ends"]) == (12, 30)
    assert solution["value"] == pytest.approx(-1 / 18)
    assert isomorphic(draft.tree, tree_of(build_game("kuhn_poker", {}, Sources())))


def test_a_forgotten_information_set_is_another_game():
    blind = rock_paper_scissors(turn("Bo", [[hand] for hand in RPS], RPS))
    seen = rock_paper_scissors(*(turn("Bo", [[hand]], RPS) for hand in RPS))
    assert [arena.solve(read_draft(written).game)["value"] for written in (blind, seen)] == pytest.approx([0, -1])
    assert same(blind, rock_paper_scissors())
    assert not same(seen, rock_paper_scissors())
