import csv
import itertools
import math
import random
from pathlib import Path

import evalica
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from open_spiel.python.egt import alpharank

import arena
from arena.formats.contests import Contests
from arena.solvers.normal_form.alpha_rank import alpha_rank
from arena.solvers.social_choice.maximal_lottery import maximal_lottery
from arena.tasks.rank.elo import SCALE, Elo
from tests.support import MODEL, command, play, reference

COUNTS = "model_a,model_b,wins_a,wins_b,ties"


def ranked(header, *rows, **settings):
    Path("votes.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return arena.rank("votes.csv", **{"resamples": 50, **settings})


def ratings(board):
    return {each["name"]: each["rating"]["mean"] for each in board["ranking"]}


def places(ranking):
    return [(each["rank"], each["rank_range"]) for each in ranking]


def evalicas(rows):
    votes = [
        (a, b, winner, float(count))
        for a, b, *counts in rows
        for winner, count in zip((evalica.Winner.X, evalica.Winner.Y, evalica.Winner.Draw), counts, strict=True)
    ]
    xs, ys, winners, weights = zip(*votes, strict=True)
    logs = np.log(evalica.bradley_terry(xs, ys, winners, weights=list(weights), tolerance=1e-12, limit=10_000).scores)
    return (1000 + SCALE * (logs - logs.mean())).to_dict()


def test_the_crowds_votes():
    with reference("llmfao/crowd_pair_counts.csv").open() as file:
        _, *rows = csv.reader(file)
    board = arena.rank(reference("llmfao/crowd_pair_counts.csv"), resamples=20)
    assert ratings(board) == pytest.approx(evalicas(rows), abs=1e-5)
    assert [*ratings(board)][:3] == ["GPT 4", "Platypus-2 Instruct (70B)", "command"]
    assert (board["cycles"]["count"], board["cycles"]["condorcet_winner"]) == (510, None)


def test_strengths_are_evalicas_and_depend_on_neither_order_nor_names():
    dice = random.Random(0)
    rows = [(a, b, *(dice.randint(1, 9) for _ in range(3))) for a, b in itertools.combinations("abcdef", 2)]
    board = ranked(COUNTS, *rows)
    assert ratings(board) == pytest.approx(evalicas(rows), abs=1e-5)
    names = dict(zip("abcdef", "zyxwvu", strict=True))
    votes = [
        (names[a], names[b], winner)
        for a, b, *counts in rows
        for winner, count in zip(("left", "right", "tie"), counts, strict=True)
        for _ in range(count)
    ]
    again = ranked("left,right,winner", *dice.sample(votes, len(votes)))
    for first, second in zip(board["ranking"], again["ranking"], strict=True):
        assert second == {**first, "name": names[first["name"]], "rating": pytest.approx(first["rating"])}


def test_the_worked_profiles():
    first = ranked(COUNTS, ("a", "b", 60, 40, 0), ("b", "c", 100, 0, 0), ("a", "c", 60, 40, 0))
    assert [(ratings(first)[name] - 1000) / SCALE for name in "abc"] == pytest.approx(
        [0.311873, 0.616977, -0.928850], abs=1e-6
    )
    assert (first["cycles"]["transitive"], first["cycles"]["condorcet_winner"]) == (True, "a")
    cycle = [("a", "b", 650, 350, 0), ("b", "c", 750, 250, 0), ("c", "a", 600, 400, 0)]
    second = ranked(COUNTS, *cycle)
    assert second["maximal_lottery"] == pytest.approx({"a": 0.5, "b": 0.2, "c": 0.3})
    assert second["cycles"]["listed"] == [{"players": ["b", "c", "a"], "beyond_noise": True}]
    assert ranked(COUNTS, *((a, b, x // 50, y // 50, 0) for a, b, x, y, _ in cycle))["cycles"]["beyond_noise"] == 0
    assert ratings(ranked(COUNTS, *cycle, method="maximal_lottery")) == pytest.approx(second["maximal_lottery"])


@given(st.integers(2, 6), st.integers(0, 1000))
def test_no_player_beats_the_lottery_and_a_copy_shifts_nothing(count, seed):
    table = np.random.default_rng(seed).normal(size=(count, count))
    margins = table - table.T
    lottery, twice = maximal_lottery(margins), [*range(count), 0]
    assert (margins @ lottery).max() < 1e-7
    assert maximal_lottery(margins[twice][:, twice]) == pytest.approx(
        [lottery[0] / 2, *lottery[1:], lottery[0] / 2], abs=1e-5
    )


@pytest.mark.parametrize("local", [False, True])
def test_alpha_rank_is_openspiels(local):
    payoffs = np.random.default_rng(1).random((5, 5))
    theirs = alpharank.compute([payoffs], m=50, alpha=0.5, use_local_selection_model=local)[2]
    assert alpha_rank(payoffs + np.diag([np.nan if local else 0] * 5), 0.5) == pytest.approx(theirs, abs=1e-9)


def test_the_unbeaten_and_groups_that_never_met_get_a_stated_outcome():
    board = ranked(COUNTS, ("a", "b", 5, 0, 0), ("b", "c", 3, 3, 0), ("x", "y", 2, 1, 0))
    assert [(each["name"], each["group"], each.get("unbeaten")) for each in board["ranking"]][::3] == [
        ("a", 1, True),
        ("x", 2, None),
    ]
    assert ratings(board)["a"] - ratings(board)["b"] == pytest.approx(SCALE * math.log(5.5 / 0.5))
    assert all(math.isfinite(value) for each in board["ranking"] for value in each["rating"].values())
    assert ["never met" in note or "infinite" in note for note in board["notes"]] == [True, True]


def test_intervals_cover_planted_strengths_and_a_seat_effect():
    dice, truth, covered = np.random.default_rng(0), {"a": 0.5, "b": 0.0, "c": -0.5}, []
    for _ in range(40):
        votes = {}
        for deal, (a, b) in itertools.product(range(12), itertools.permutations(truth, 2)):
            votes[deal, a, b, int(dice.logistic() > truth[a] - truth[b] + 0.4)] = 1
        elo = Elo.of_players(Contests.of_votes(votes), seat_effect=True)
        elo.resample(60)
        found = [(elo.rating(name), 1000 + SCALE * own) for name, own in truth.items()] + [
            (elo.seat_effect(""), SCALE * 0.4)
        ]
        covered += [own["low"] < value < own["high"] for own, value in found]
    assert 0.9 < np.mean(covered) < 1


def test_close_players_may_have_either_place_until_they_have_played_enough():
    def board(times):
        return ranked(COUNTS, ("a", "b", 11 * times, 9 * times, 0), resamples=400)["ranking"]

    first, _ = board(5)
    assert places(board(5)) == [(1, [1, 2]), (2, [1, 2])]
    assert first["matches"] + first["more_matches"] == pytest.approx(1.96**2 * 0.25 / 0.05**2, rel=0.3)
    assert places(board(40)) == [(1, [1, 1]), (2, [2, 2])]


@pytest.mark.parametrize(
    "text",
    [
        "Votes of May\n\nModel A;Model B;Winner\nx;y;model_a\ny;x;x\n;;\nx;y;B\nx;y;tie (bothbad)\n",
        "player1\tplayer2\tresult\tcount\nx\ty\t1\t2\nx\ty\t0\t1\nx\ty\t0.5\t1\n",
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nx,y,1,0,0\nx,y,1,0,0\nx,y,0,1,0\nx,y,0,0,1\n",
    ],
)
def test_comparisons_as_people_save_them(text):
    assert ratings(ranked(text, seat_effect=False)) == pytest.approx(ratings(ranked(COUNTS, ("x", "y", 2, 1, 1))))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("left,right,winner\nx,y,left\nx,y,z", "line 3: the winner 'z' is neither"),
        ("left,right,winner\nx,y,1\nx,y,0", "line 2: the winner 1 could be either"),
        (f"{COUNTS}\nx,y,-1,2,0", "line 2: .* below 0"),
        (f"{COUNTS}\nx,y,1.200,2,0", "line 2: .* thousands or decimals"),
        ("left,right,winner\nx,y,left\nx", "line 3: it lacks a player"),
        ("name,score\nx,1", "its header should have"),
        ("left,right,winner\n", "from 2 to 500 players"),
    ],
)
def test_a_bad_file_is_refused(text, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        ranked(text)


def test_a_cycle_of_scripts_is_found_and_a_general_sum_game_is_ranked_by_payoff():
    run = play(game="rock_paper_scissors", players=["always:Rock", "always:Paper", "always:Scissors"], matches=20)
    board = arena.rank(run["run"], resamples=50)
    assert (board["method"], board["cycles"]["beyond_noise"]) == ("bradley_terry", 1)
    assert [*board["maximal_lottery"].values()] == pytest.approx([1 / 3] * 3)
    assert "not transitive" in command("rank", run["run"], "resamples=20").stdout
    run = play(
        game={"rounds": 50}, players=["defector", "tit_for_tat", "grudger"], self_play=True, matches=8, out="dilemma"
    )
    board, players = arena.rank("dilemma"), run["results"][0]["players"]
    assert (board["method"], board["cycles"]["condorcet_winner"], board["ranking"][-1]["name"]) == (
        "payoff",
        "defector",
        "defector",
    )
    assert [each["rating"] for each in board["ranking"]] == [pytest.approx(own["payoff"]) for own in players.values()]
    assert arena.rank("dilemma", method="alpha_rank")["ranking"][-1]["name"] == "defector"
    play(game={"rounds": 50}, players=["defector", "tit_for_tat", "grudger"], self_play=True, matches=8, out="again")
    assert arena.rank("dilemma", "again") | {"methods_of_play": board["methods_of_play"]} == board


@pytest.mark.parametrize(("seating", "role"), [("sides", "village"), ("mixed", "wolf")])
def test_teams_are_rated_by_role(seating, role):
    run = play(
        game={"id": "werewolf", "seats": 5},
        players=["rule_based", "random"],
        self_play=True,
        seating=seating,
        matches=100,
    )
    best, worst = arena.rank(run["run"], resamples=100)["ranking"]
    assert (best["name"], worst["rank_range"]) == ("rule_based", [2, 2])
    assert best["roles"][role]["mean"] > worst["roles"][role]["mean"]


@pytest.mark.parametrize("method", ["bradley_terry", "alpha_rank", "maximal_lottery"])
def test_three_votes_settle_nothing(method):
    board = ranked("winner,loser\na,b\nb,c\na,c", method=method, resamples=200)
    assert [each["rank_range"] for each in board["ranking"]] == [[1, 3]] * 3


def test_playing_the_same_deals_again_shifts_no_weight_between_opponents(hosted):
    for out in ("once", "again"):
        hosted(players=[MODEL, "defector", "random"], out=out)
    assert ratings(arena.rank("once", "again")) == pytest.approx(ratings(arena.rank("once")))
