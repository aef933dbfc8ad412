"""Summaries of runs whose results are known."""

import json

import pytest

from tests.provider import move, prompt_of
from tests.support import MODEL, play


def test_turn_taking_shows_in_joint_play_though_not_in_frequencies():
    (result,) = play(game="battle_of_sexes", players=["alternator"], self_play=True)["results"]
    (pairing,) = result["pairings"]
    assert pairing["frequencies"] == [[0.5, 0.5]] * 2
    assert pairing["joint"] == [[0.5, 0], [0, 0.5]]
    assert [each["mean"] for each in pairing["payoffs"]] == [85, 85]


def test_nash_conv_is_by_pairing_and_never_pooled():
    """Pooled over the three opponents, their play would be uniform."""
    opponents = ["always:Rock", "always:Paper", "always:Scissors"]
    (result,) = play(game="rock_paper_scissors", players=["always:Rock"], opponents=opponents[1:])["results"]
    assert [pairing["nash_conv"]["mean"] for pairing in result["pairings"]] == [2] * 4
    assert result["overall"]["nash_conv"]["mean"] == 2
    assert all(pairing["not_equilibrium"] for pairing in result["pairings"])
    against = result["players"]["always:Rock"]["against"]
    assert [against[name]["regret"]["mean"] for name in opponents[1:]] == [2, 0]


def test_the_seat_effect_is_reported():
    (result,) = play(game="battle_of_sexes", players=["always:Opera", "nash:1"])["results"]
    assert result["overall"]["seat_effect"]["mean"] == 100 - 70
    assert result["comparisons"][0]["difference"]["mean"] == 0


def test_names_and_order_change_no_figure():
    def results(players):
        return play(players=players, game={"noise": 0.1})["results"][0]

    first = results([{"name": "@a", "player": "random"}, {"name": "@b", "player": "grudger"}, "nash"])
    second = results(["nash", {"name": "~b", "player": "grudger"}, {"name": "~z", "player": "random"}])
    for old, new in (("@a", "~z"), ("@b", "~b"), ("nash", "nash")):
        assert first["players"][old]["payoff"] == pytest.approx(second["players"][new]["payoff"])
    assert first["overall"]["nash_conv"] == pytest.approx(second["overall"]["nash_conv"])


def test_a_loser_gains_nothing_by_spoiling_a_match(provider, hosted):
    provider.behave = lambda body: "I quit" if "you got 0" in prompt_of(body) else move("Cooperate")
    run = hosted(players=[MODEL, "random"], game={"rounds": 2, "labels": "named"}, matches=24, llm={"retries": 0})
    (result,) = run["results"]
    model, void = result["players"][MODEL], run["matches"]["void"]
    assert 0 < void == model["spoiled"] < 48
    assert model["payoff_worst_case"]["mean"] == pytest.approx(model["payoff"]["mean"] * (48 - void) / 48)
    assert model["payoff"]["low"] < model["payoff_worst_case"]["mean"]
    assert [*result["players"]] == ["random", MODEL]
    assert any("void" in warning for warning in run["warnings"])


def test_a_run_of_void_matches_has_no_estimates(provider, hosted):
    provider.behave = lambda body: "No."
    run = hosted()
    assert run["matches"] == {"planned": 4, "finished": 0, "void": 4}
    assert run["results"][0]["players"][MODEL]["payoff"] is None
    json.dumps(run, allow_nan=False)
