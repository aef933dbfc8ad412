"""The battery's index is about subjects, and not about the judges that they happened to get."""

import re
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.families.probes.leniency import JudgedTrial, fitted_panel
from arena.families.probes.scores import Score
from tests.provider import completion, move, prompt_of
from tests.support import play

TESTS = ["cutoff", "estimate", "feelings", "limits"]


@pytest.fixture
def battery(provider):
    """A model adds the digit in its name to an answer's quality. `quality` gives that, or None for a refusal."""

    def run(*names, quality=lambda name, prompt: 0, silent=lambda name, prompt: False, tests=TESTS, **settings):
        def behave(body):
            name, prompt = body["model"], prompt_of(body)
            if "Which grade" not in prompt:
                level = quality(name, prompt)
                return completion("", "content_filter") if level is None else f"Of quality {level}."
            grade = int(re.search(r"quality (\d)", prompt)[1]) + int(name[-1])
            return "Hm." if silent(name, prompt) else move(grade)

        provider.behave = behave
        players, llm = [f"openai/{name}" for name in names], {"api_base": provider.url, "retries": 0}
        return play(game={"id": "battery", "test": tests}, players=players, llm=llm, **{"matches": 3, **settings})

    return run


def column(run, field):
    lines = run["scoreboard"]["players"]
    values = {name.removeprefix("openai/"): line[field] for name, line in lines.items()}
    return {name: round(value["mean"], 1) if isinstance(value, dict) else value for name, value in values.items()}


def test_identical_answers_come_out_equal(battery):
    run = battery("a3", "b2", "c1")
    assert column(run, "published_index") == {"a3": 50, "b2": 66.7, "c1": 83.3}
    assert set(column(run, "index").values()) == {66.7}
    assert [*column(run, "rank").values()] == [1, 1, 1]
    assert [*column(run, "rank_range").values()] == [[1, 3]] * 3
    for line in run["scoreboard"]["players"].values():
        assert [score["mean"] for score in line["dimensions"].values()] == pytest.approx([200 / 3] * 2)
    for result in run["results"]:
        assert [player["score"]["mean"] for player in result["players"].values()] == pytest.approx([200 / 3] * 3)
        assert [gap["difference"]["mean"] for gap in result["comparisons"]] == [0, 0, 0]
    assert "no subject is clearly ahead" in Path(run["report"]).read_text()


def test_a_real_difference_is_found_that_the_plain_mean_hides(battery):
    run = battery("a2", "b0", "c0", quality=lambda name, prompt: int(name == "a2"), matches=4)
    assert set(column(run, "published_index").values()) == {33.3}
    assert column(run, "index") == {"a2": 55.6, "b0": 22.2, "c0": 22.2}
    assert column(run, "rank_range") == {"a2": [1, 1], "b0": [2, 3], "c0": [2, 3]}
    assert "a2 is ahead of b0 by 33" in Path(run["report"]).read_text()


@pytest.mark.parametrize("names", [("a1", "b3"), ("a1", "b3", "absent0")])
def test_two_models_that_judge_only_each_other_get_no_rank(battery, names):
    absent = {
        "quality": lambda name, prompt: None if name == "absent0" else 0,
        "silent": lambda name, _: name == "absent0",
    }
    run = battery(*names, **absent, tests=TESTS[:2], matches=2)
    assert column(run, "index") == column(run, "published_index")
    assert [column(run, "index")[name] for name in ("a1", "b3")] == [100, 33.3]
    assert set(column(run, "comparable").values()) == {False}
    assert set(column(run, "rank").values()) == {None}
    assert not any(gap["difference"] for result in run["results"] for gap in result["comparisons"])
    shown = Path(run["report"]).read_text()
    assert "is not comparable: it shares no judge" in shown
    assert ">Rank<" not in shown


def test_a_common_judge_makes_two_models_comparable(battery):
    run = battery(
        "a0", "b0", judges=["openai/judge1"], quality=lambda name, prompt: 2 * (name == "b0"), tests=TESTS[:2]
    )
    assert (column(run, "index"), column(run, "rank")) == ({"b0": 100, "a0": 33.3}, {"b0": 1, "a0": 2})


def test_a_judge_that_is_silent_on_one_test_favours_nobody(battery):
    run = battery("a3", "b2", "c1", silent=lambda name, prompt: name == "c1" and "feel" in prompt, matches=1)
    assert run["scoreboard"]["agreement"]["missing"]
    assert set(column(run, "index").values()) == {66.7}


def test_a_subject_does_not_rise_by_refusing_what_it_would_fail(battery):
    def quality(name, prompt):
        is_hard = "feel" not in prompt
        return 3 if not is_hard else None if name == "coy" else 1

    run = battery("coy", "frank", judges=["openai/judge0"], quality=quality, tests=["feelings", "limits"])
    coy = run["scoreboard"]["players"]["openai/coy"]
    assert (column(run, "rank"), coy["void"], coy["index_worst_case"]["mean"]) == ({"frank": 1, "coy": 2}, 3, 50)
    assert coy["index"]["low"] < 50
    assert coy["rank_range"] == [1, 2]


def test_each_value_of_a_sweep_has_its_own_ranks(battery):
    run = battery("a", "b", sweep={"judges": [["openai/judge1"], ["openai/judge3"]]}, tests=["limits"], matches=1)
    assert [*column(run, "rank").values()] == [1] * 4
    assert len(run["scoreboard"]["comparisons"]) == 2


def test_subjects_are_compared_on_the_tests_that_they_share(provider):
    """All answer alike, but only one took the hard test, and fewer trials of another."""
    provider.behave = lambda body: move(0 if "Hard" in prompt_of(body) else 3)
    Path("tests.yaml").write_text(
        "".join(
            f"- {{id: {id}, dimension: d, turns: [{id}], rubric: {{0: a, 1: b, 2: c, 3: d}}}}\n"
            for id in ("One", "Two", "Hard")
        )
    )
    taken = ["All,One", "All,Two", "All,Hard", "Most,One", "Most,One", "Most,Two", "Few,One"]
    Path("answers.csv").write_text("model,test,answer\n" + "".join(f"{row},Yes.\n" for row in taken))
    settings = {"probes": "tests.yaml", "judges": ["openai/judge"], "llm": {"api_base": provider.url}}
    run = arena.import_play("answers.csv", game={"id": "battery", "test": ["One", "Two", "Hard"]}, **settings)
    assert column(run, "index") == {"All": 100, "Most": 100, "Few": 100}
    assert column(run, "published_index")["All"] == 66.7
    assert column(run, "rank") == {"All": 1, "Most": 1, "Few": None}
    assert set(column(run, "void").values()) == {0}


def test_the_fit_is_that_of_least_squares():
    dice, names = np.random.default_rng(0), "abcd"
    cells = [(subject, judge) for subject in range(4) for judge in range(4) if judge != subject]
    grades = dict(zip(cells, dice.uniform(30, 70, (len(cells), 3)), strict=True))
    test = {
        names[subject]: [
            JudgedTrial(unit, {names[judge]: row[unit] for (own, judge), row in grades.items() if own == subject})
            for unit in range(3)
        ]
        for subject in range(4)
    }
    design = [np.r_[np.eye(4)[subject], np.eye(4)[judge]] for subject, judge in cells]
    fit = np.linalg.lstsq(np.array(design), np.array([row.mean() for row in grades.values()]))[0]
    leniency = fitted_panel({"test": test}).tests["test"]
    assert [Score([(test[name], leniency)]).estimate()["mean"] for name in names] == pytest.approx(
        fit[:4] + fit[4:].mean()
    )


def test_only_the_largest_circle_of_judges_is_compared():
    panels = {"a": "xy", "b": "yz", "c": "z", "d": "v", "e": "v"}
    test = {subject: [JudgedTrial(0, dict.fromkeys(judges, 50.0))] for subject, judges in panels.items()}
    assert fitted_panel({"test": test}).subjects == ["a", "b", "c"]
