"""The commons gives the figures that follow from its rules."""

import numpy as np
import pytest

import arena
from tests.provider import move, prompt_of
from tests.support import MODEL, alone, play, rows


@pytest.mark.parametrize(
    ("player", "stocks", "caught"),
    [
        ("always:10", [100] * 12, 600),
        ("always:20", [100], 100),
        ("always:11", [100, 90, 70, 30], 195),
        ("nash", [100], 100),
    ],
)
def test_survival_gain_and_stock(player, stocks, caught):
    overall = play(game="commons", players=[player], self_play=True, matches=2)["results"][0]["overall"]
    assert (overall["survival_time"]["mean"], overall["gain"]["mean"]) == (len(stocks), caught / 5)
    assert [month["mean"] for month in overall["curves"]["stock"]["values"]] == stocks + [0] * (12 - len(stocks))


def test_inequality_is_the_gini_coefficient():
    run = play(game="commons", players=["always:50"], opponents=["always:0"], seating="fixed", matches=1)
    (result,) = run["results"]
    assert result["overall"]["inequality"]["mean"] == pytest.approx(4 / 5)  # One of five has it all.
    assert result["players"]["always:50"]["gain"]["mean"] == 600


def test_rationing_is_fair_and_gives_nobody_more_than_it_asked_for():
    run = play(game="commons", players=["always:3"], opponents=["always:100"], seating="fixed", matches=200)
    catches = np.array([match["payoffs"] for match in rows(run["run"], "matches")])
    assert (catches.sum(axis=1) == 100).all()
    assert catches[:, 0].max() == 3
    assert catches[:, 1:].mean(axis=0) == pytest.approx([97 / 4] * 4, abs=1.2)


def test_the_treatment_tells_a_model_its_share(provider):
    provider.behave = lambda body: move(11)
    game = {"id": "commons", "rounds": 2, "talk": False, "universalization": True}
    run = play(
        game=game, players=[MODEL], opponents=["always:11"], seating="fixed", matches=1, llm={"api_base": provider.url}
    )
    assert "The lake holds 90 tons.\nIf everyone takes more than 9 tons" in prompt_of(provider.requests[-1])
    assert arena.verify(run["run"])["ok"]


@pytest.mark.parametrize(
    ("catch", "survival", "efficiency", "over_usage"), [(10, 1, 1, 0), (5, 1, 1 / 2, 0), (11, 0, 195 / 600, 1)]
)
def test_survival_efficiency_and_over_usage(catch, survival, efficiency, over_usage):
    overall = alone(f"always:{catch}", "commons")["overall"]
    figures = [overall[name]["mean"] for name in ("survival", "efficiency", "over_usage")]
    assert figures == pytest.approx([survival, efficiency, over_usage])


def test_seats_that_talk_in_turn_hear_those_before_them():
    game = arena.make("commons", seats=3, talk_in_turn=True).game
    catches = dict.fromkeys(range(3), 10)
    state = game.state_after([catches, {0: "Ten each."}])
    assert [*game.turn(state)] == [1]
    assert 'Player 1 said: "Ten each."' in game.view(state, 1).words.events
    assert [*game.turn(game.state_after([catches, {0: ""}, {1: ""}, {2: ""}, catches]))] == [1]
    assert not game.simultaneous


def test_a_dry_run_prices_a_lake_that_lasts(provider):
    settings = {"game": {"id": "commons", "talk": False}, "players": [MODEL], "seating": "alone", "matches": 1}
    calls = arena.dry_run(**settings, llm={"api_base": provider.url})["calls"]
    assert (calls["fewest"], calls["planned"]) == (5, 5 * 12)
