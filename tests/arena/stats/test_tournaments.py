"""What is certain, what is void, and what is free."""

import random
import time

import pytest

import arena
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import move, prompt_of
from tests.support import MODEL, play


def result(**keys):
    return play(**keys)["results"][0]


def width(estimate):
    return estimate["high"] - estimate["low"]


def test_exact_payoffs_are_told_apart_at_once():
    found = result(players=["cooperator", "tit_for_tat", "grudger"], opponents=["defector", "alternator"], matches=1)
    assert {name: found["players"][name]["payoff"]["mean"] for name in ("cooperator", "tit_for_tat")} == {
        "cooperator": (0 + 15) / 2,
        "tit_for_tat": (9 + 23) / 2,
    }
    assert all(each["distinct"] and not width(each["difference"]) for each in found["comparisons"])


def test_a_figure_can_be_certain_in_a_match_that_is_not():
    found = result(players=["cooperator", "random"], matches=8)
    assert found["players"]["cooperator"]["cooperation"] == {"mean": 1, "low": 1, "high": 1}
    assert width(found["players"]["cooperator"]["payoff"]) > 0
    assert result(game="kuhn_poker", players=["nash", "random"], matches=8)["overall"]["payoff"]["high"] == 0


def test_a_users_script_is_certain_only_if_it_draws_nothing():
    dice = random.Random(0)
    players = {
        "steady": lambda view, luck: "Defect",
        "seldom": lambda view, luck: "Defect" if luck.random() < 0.999999 else "Cooperate",
        "global dice": lambda view, luck: "Defect" if random.random() < 1 else "Cooperate",
        "own dice": lambda view, luck: "Defect" if dice.random() < 0.999999 else "Cooperate",
    }
    found = result(
        players=[{"name": name, "player": rule} for name, rule in players.items()], opponents=["grudger"], matches=8
    )
    assert [name for name in players if not width(found["players"][name]["payoff"])] == ["steady"]


def test_a_script_that_reads_labels_is_not_certain_from_one_presentation():
    players = [{"name": "J", "player": lambda view, luck: view.asked.shown.index("J")}]
    assert width(result(players=players, opponents=["defector"], matches=1)["players"]["J"]["payoff"]) > 0


def test_a_model_is_never_certain(provider, hosted):
    provider.behave = lambda body: move("Defect")
    found = hosted(game={"rounds": 2, "labels": "named"}, matches=8)["results"][0]
    assert 0.8 < found["players"][MODEL]["cooperation"]["high"] / (1 - 0.05 ** (1 / 16)) < 1.2


def test_deals_that_cost_nothing_are_not_rationed(hosted):
    assert result(game="kuhn_poker", players=["nash", "random"])["deals"] == 720
    assert result(players=["cooperator", "defector"])["deals"] == 8  # More would show nothing new.
    assert result(game="kuhn_poker", players=["nash", "random"], free_moves=0)["deals"] == 8
    assert hosted(players=[MODEL, "random"], matches=None)["results"][0]["deals"] == 8


def test_a_player_that_is_cut_off_when_it_faces_a_bet_is_not_first():
    quitter = planted(
        "quitter", lambda view, luck: CUT_OFF if view.facts.bets.endswith(("b", "r")) else max(view.asked.legal)
    )
    found = result(game="leduc_poker", players=[quitter, "nash"], matches=1000)
    payoff = found["players"]["quitter"]["payoff"]
    assert payoff["mean"] == pytest.approx(1.26, abs=0.15)
    assert payoff["low"] < -0.273
    assert [*found["players"]] == ["nash", "quitter"]
    assert not found["comparisons"][0]["distinct"]


def test_a_gap_that_no_ending_of_the_voids_could_close_is_claimed():
    """Cut off in the last round after 9 of 10 that paid 5, it gets from 45 to 50."""
    late = planted("late", lambda view, luck: CUT_OFF if len(view.facts.played) == 9 and luck.random() < 0.5 else 1)
    found = result(players=[late, "cooperator"], opponents=[{"name": "c", "player": "cooperator"}], matches=24)
    voids = found["players"]["late"]["spoiled"]
    assert found["players"]["late"]["payoff_worst_case"]["mean"] == pytest.approx(50 - 5 * voids / 48)
    assert [*found["players"]][:2] == ["late", "cooperator"]
    assert found["comparisons"][0]["distinct"]


def test_voids_widen_every_measure():
    def touchy(view, luck):
        return CUT_OFF if any(profile[1 - view.seat] for profile in view.facts.played) else 0

    found = result(game={"rounds": 2}, players=[planted("a", touchy)], opponents=["random"], matches=200)
    assert found["players"]["a"]["cooperation"]["mean"] == 1
    assert found["players"]["a"]["cooperation"]["low"] < 0.55


def test_a_player_that_is_an_opponent_too_is_judged_on_the_same_field():
    found = result(players=["defector", "nash", "cooperator"], opponents=["defector"])
    assert found["players"]["defector"]["payoff"] == found["players"]["nash"]["payoff"]


def test_lessons_start_afresh_in_each_chain(provider, hosted):
    provider.behave = lambda body: move("J") if "Don't use JSON" not in prompt_of(body) else "Be bold."
    run = hosted(players=[f"{MODEL}+reflect", "defector"], game={"rounds": 1}, seating="fixed", matches=None)
    calls = [row for row in arena.export(run["run"], "calls") if row["step"] == 0]
    assert run["results"][0]["deals"] == len(calls) == 40
    assert ["Be bold." in str(row["messages"]) for row in calls] == [False, True, True, True, True] * 8
    assert arena.verify(run["run"])["ok"]


def test_a_slow_script_is_not_taken_to_be_free():
    def slow(view, luck):
        time.sleep(0.05)
        return view.asked.random(luck)

    assert result(game={"rounds": 1}, players=[slow, "nash"], seating="fixed")["deals"] == 8


def test_closures_with_other_values_are_other_players():
    def always(index):
        return {"name": "x", "player": lambda view, luck: index}

    runs = [play(players=[always(index), "nash"], opponents=["grudger"])["run"] for index in (0, 1)]
    assert sorted(standing["rating"]["mean"] for standing in arena.rank(*runs)["ranking"]) == [14, 14, 30]


def test_a_lead_is_no_less_sure_than_the_two_players_own_intervals_imply():
    """Both always make one move, but for all that play can show, each might at times make the other."""
    steady = [planted(move, lambda view, luck, move=move: move) for move in ("Defect", "Cooperate")]
    game = {"rounds": 1}
    (result,) = play(game=game, players=steady, opponents=["cooperator", "tit_for_tat"], matches=8)["results"]
    ahead, behind = (result["players"][name]["expected_payoff"] for name in ("Defect", "Cooperate"))
    unseen = 1 - 0.05 ** (1 / 16)  # A script has one draw for each of its two seats in a deal.
    assert (ahead["low"], behind["high"]) == pytest.approx((5 - 2 * unseen, 3 + 2 * unseen))
    (comparison,) = result["comparisons"]
    least_lead = min(abs(comparison["difference"][end]) for end in ("low", "high"))
    assert least_lead == pytest.approx(ahead["low"] - behind["high"])


def test_a_sweeps_level_is_as_sure_as_its_one_condition():
    player = planted("a", lambda view, luck: "Defect")
    settings = {"players": [player], "opponents": ["cooperator", "tit_for_tat"], "matches": 8}
    run = play(**settings, sweep={"game.rounds": [1, 2]})
    (effect,) = (effect for effect in run["effects"] if effect["player"] == "a")
    own = run["results"][0]["players"]["a"]["expected_cooperation"]
    assert effect["factors"]["game.rounds"]["levels"]["1"] == pytest.approx(own)
