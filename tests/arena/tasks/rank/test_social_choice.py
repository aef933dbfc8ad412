import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.solvers.social_choice.maxmin import max_min_policy
from arena.solvers.social_choice.voting_rules import kemeny, kemeny_approximate
from tests.forked import NO_CHARTS
from tests.support import command

A, B = "count,ranking\n60,a>b>c\n40,b>c>a", "count,ranking\n40,a>b>c\n35,b>c>a\n25,c>a>b"


def ranked(text, **settings):
    Path("ballots.csv").write_text(text)
    return arena.rank("ballots.csv", **{"resamples": 0, **settings})


def ratings(board):
    return [each["rating"]["mean"] for each in sorted(board["ranking"], key=lambda each: each["name"])]


@pytest.mark.parametrize(
    ("text", "method", "expected"),
    [
        (A, "maximal_lottery", [1, 0, 0]),
        (A, "borda", [0.566667, 0.633333, 0.3]),
        (A, "copeland", [2, 1, 0]),
        (B, "maximal_lottery", [0.5, 0.2, 0.3]),
        (B, "borda", [0.516667, 0.533333, 0.45]),
        (B, "copeland", [1, 1, 1]),
        (B, "kemeny", [2, 1, 0]),
    ],
)
def test_the_worked_profiles(text, method, expected):
    assert ratings(ranked(text, method=method)) == pytest.approx(expected, abs=1e-6)


def test_the_reward_model_follows_borda_against_the_majority(monkeypatch):
    monkeypatch.delenv(NO_CHARTS)
    rules = ranked(A)["rules"]
    assert rules["bradley_terry"]["ratings"] == pytest.approx({"a": 0.311873, "b": 0.616977, "c": -0.92885}, abs=1e-6)
    assert ranked(B)["rules"]["bradley_terry"]["ratings"] == pytest.approx(
        {"a": 0.067194, "b": 0.134383, "c": -0.201577}, abs=1e-6
    )
    broken = {
        rule: {key for key, each in own["axioms"].items() if each["verdict"] == "broken"} for rule, own in rules.items()
    }
    assert broken["borda"] == broken["bradley_terry"] == {"condorcet", "majority", "clones"}
    assert broken["maximal_lottery"] == broken["kemeny"] == set()
    ranked(A)
    shown = command("rank", "ballots.csv", "resamples=20", "--to", "paper").stdout
    assert "a beats every other, yet b is chosen" in " ".join(shown.split())
    assert "<svg" in Path("paper/ranking.html").read_text()


def test_a_breach_of_pareto_is_found():
    board = ranked("model_a,model_b,wins_a,wins_b\na,b,1,0\nb,c,90,10\nc,a,60,40", compare=True)
    assert "all prefer a to b" in board["rules"]["kemeny"]["axioms"]["pareto"]["witness"]


@given(st.integers(2, 6), st.integers(0, 1000))
def test_kemeny_is_the_best_of_all_orders(count, seed):
    wins = np.random.default_rng(seed).integers(0, 4, (count, count)) * (1.0 - np.eye(count))
    below = np.array([*itertools.permutations(range(count))])
    agreed = ((below[:, :, None] > below[:, None]) * wins).sum(axis=(1, 2))
    assert kemeny(wins) == pytest.approx(below[agreed == agreed.max()].mean(axis=0))
    order = np.argsort(-kemeny_approximate(wins))
    assert all(wins[a, b] >= wins[b, a] for a, b in itertools.pairwise(order))


def test_exact_kemeny_has_a_limit():
    text = "ranking\n" + ">".join("abcdefghijklmnopq")
    with pytest.raises(arena.InputError, match="method=kemeny_approximate"):
        ranked(text, method="kemeny")
    assert ratings(ranked(text, method="kemeny_approximate", compare=False)) == [*range(16, -1, -1)]


@pytest.mark.parametrize(
    "text",
    [
        "# DATA TYPE: toi\n"
        + "".join(f"# ALTERNATIVE NAME {at}: {n}\n" for at, n in enumerate("abc", 1))
        + "2: 1,{2,3}\n1: 3, 2\n",
        "Our poll\n\nVoter;Ranking\nx;a > b = c\ny;A\nz;c > b\n",
        "voter,1st choice,2nd choice,3rd choice\nx,a,b=c,\ny,a,,\nz,c,,b\n",
        "Timestamp\ta\tb\tc\n9:00\t1\t2\t2\n9:01\t1\t\t\n9:02\t\t5\t2\n",
        "voter,candidate,rank\nx,a,1\nx,b,2\nx,c,2\ny,a,1\nz,c,1\nz,b,2\n",
        "a,b=c\na\nc,b\n",
    ],
)
def test_ballots_with_ties_and_gaps_as_people_save_them(text):
    assert ratings(ranked(text, method="borda")) == pytest.approx([11 / 18, 7 / 18, 9 / 18])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("ranking\na>b\nb>a>B", "line 3: the ballot ranks 'b' twice"),
        ("a,b\n1,2\n2,1\n1,best", "line 4: the rank of 'b' is 'best'"),
        ("# ALTERNATIVE NAME 1: a\n3: 1,2", "line 2: no alternative has the number '2'"),
        ("# DATA TYPE: soc\n3: 1,{2", "line 2: .* is not a count and an order"),
    ],
)
def test_a_bad_ballot_is_named_by_its_line(text, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        ranked(text)


@pytest.mark.parametrize(
    "text",
    [
        "count,group,ranking\n80,most,a>b\n20,few,b>a",
        "voter,winner,loser\n" + "".join(f"{at},{'a,b' if at % 5 else 'b,a'}\n" * 3 for at in range(100)),
    ],
)
def test_maxmin_serves_the_minority(text):
    board = ranked(text, method="maxmin", beta=1)
    assert board["policies"]["pooled"] == pytest.approx({"a": 0.8, "b": 0.2})
    assert ratings(board) == pytest.approx([0.5, 0.5], abs=1e-4)
    few = min(board["groups"], key=lambda each: each["voters"])
    assert (few["voters"], few["welfare"]) == (20, pytest.approx({"pooled": 0.2, "maxmin": 0.5}, abs=1e-4))
    assert ranked(text, method="maxmin", beta=0.01)["policies"]["pooled"]["a"] == pytest.approx(1)
    assert max_min_policy(np.eye(2), np.array([0.9, 0.1]), 1e-3) == pytest.approx([0.5, 0.5], abs=1e-3)


def test_em_finds_planted_groups_and_the_egalitarian_rule_their_compromise():
    dice, tastes, lines = np.random.default_rng(0), np.array([[3, 1.5, 0, 0], [0, 1.5, 3, 0], [0, 1.5, 0, 3]]), []
    for voter, taste in enumerate(tastes[np.repeat([0, 1, 2], [50, 20, 10])]):
        for a, b in [*itertools.combinations(range(4), 2)] * 8:
            lines.append(
                f"{voter},{'abcd'[a]},{'abcd'[b]},{'left' if taste[a] - taste[b] > dice.logistic() else 'right'}"
            )
    board = ranked("\n".join(["annotator,left,right,winner", *lines]), method="egalitarian")
    assert [each["voters"] for each in board["groups"]] == [50, 20, 10]
    assert (board["ranking"][0]["name"], arena.rank("ballots.csv", resamples=0)["ranking"][0]["name"]) == ("b", "a")


def test_a_sample_stays_within_its_bound_of_the_population():
    dice, issues = np.random.default_rng(0), range(6)
    views, stands = dice.random((500, 6)) < np.linspace(0.2, 0.8, 6), dice.random((8, 6)) < 0.5
    lines = (f"c{at},{issue},{own[issue]}" for at, own in enumerate(stands) for issue in issues)
    Path("stands.csv").write_text("\n".join(["candidate,issue,choice", *lines]))
    true = (views[:, None] == stands).mean(axis=(0, 2))
    asked = zip(dice.integers(500, size=2000), dice.integers(6, size=2000), strict=True)
    text = "\n".join(["issue,choice", *(f"{issue},{views[person, issue]}" for person, issue in asked)])
    board = ranked(text, method="representative", candidates="stands.csv")
    assert board["sample"]["bound"] == pytest.approx(math.sqrt(math.log(2 * 8 / 0.05) / 4000))
    assert ratings(board) == pytest.approx(true, abs=board["sample"]["bound"])
    free = ranked(text, method="representative")["sample"]
    assert (free["choice"]["0"], free["choice"]["5"]) == ("False", "True")
    assert free["bound"] == pytest.approx(math.sqrt(math.log(2 * 2**6 / 0.05) / 4000))


def test_a_person_with_many_rows_counts_once():
    rows = [f"{at},{issue},yes" for at in range(30) for issue in "xyz"] + [f"n{at},x,no" for at in range(20)]
    board = ranked("\n".join(["person,issue,choice", *rows]), method="representative")
    assert (board["sample"]["choice"]["x"], ratings(board)) == ("no", pytest.approx([0.8]))
