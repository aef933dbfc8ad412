"""Selection among a run's players. The test values are those of the ten-round dilemma 3/0/5/1."""

import math
import shlex
from pathlib import Path

import pytest

import arena
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import move
from tests.support import MODEL, command, play, printed

THREE = ["cooperator", "defector", "tit_for_tat"]


def sure(value, **tolerance):
    return dict.fromkeys(("mean", "low", "high"), pytest.approx(value, **(tolerance or {"abs": 1e-6})))


def verdicts(evolved):
    return {
        (mutant, resident): invasion["verdict"]
        for mutant, residents in evolved["invasion"].items()
        for resident, invasion in residents.items()
    }


def evolved(settings=None, **run):
    return arena.evolve(play(**{"seating": "all", "matches": 1, **run})["run"], **(settings or {}))


@pytest.mark.parametrize("evaluate", ["sample", "exact"])
def test_the_three_classics(evaluate):
    run = play(players=THREE, self_play=True, evaluate=evaluate, matches=2)["run"]
    result = arena.evolve(run)
    paid = {(mean["player"], *mean["against"]): mean["payoff"] for mean in result["payoffs"]}
    pairs = [(own, other) for own in ("tit_for_tat", "defector") for other in ("tit_for_tat", "defector")]
    assert [paid[pair] for pair in pairs] == [sure(30), sure(9), sure(14), sure(10)]
    assert result["shares"] == {"tit_for_tat": sure(0.861476), "cooperator": sure(0.138524), "defector": sure(0)}
    assert all(share["low"] == share["high"] for share in result["shares"].values())
    assert result["fixation"]["tit_for_tat"]["defector"] == sure(0.169524)
    assert result["fixation"]["defector"]["tit_for_tat"] == sure(0.007277)
    assert result["fixation"]["cooperator"]["tit_for_tat"] == sure(0.1)
    assert (result["form"], result["settled"], result["stable"]) == ("linear", True, ["defector"])
    assert verdicts(result) == {
        ("cooperator", "defector"): "repelled",
        ("cooperator", "tit_for_tat"): "neutral",
        ("defector", "cooperator"): "invades",
        ("defector", "tit_for_tat"): "repelled",
        ("tit_for_tat", "cooperator"): "neutral",
        ("tit_for_tat", "defector"): "repelled",
    }
    # Among cooperators and tit for tat, a defector earns 50 x + 14 (1 - x), which is 30 at x = 4/9.
    mixes = [equilibrium["shares"] for equilibrium in result["equilibria"]]
    assert (len(mixes), result["complete"]) == (4, True)
    assert {"defector": sure(1)} in mixes
    assert {"tit_for_tat": sure(1)} in mixes
    assert {"tit_for_tat": sure(1 / 17), "defector": sure(16 / 17)} in mixes
    assert {"tit_for_tat": sure(5 / 9), "cooperator": sure(4 / 9)} in mixes
    assert result["before"]["payoff"] == sure((30 + 0 + 30 + 50 + 10 + 14 + 30 + 9 + 30) / 9)
    assert result["before"]["cooperation"] == sure((3 + 0 + 2.1) / 9)
    assert (result["after"]["payoff"], result["after"]["cooperation"]) == (sure(30), sure(1))
    assert result["results"][0]["shares"] == result["shares"]

    for others, share in [(15.9, 1), (16.1, 0), (16, 1 / 17)]:
        pair = arena.evolve(run, players=["tit_for_tat", "defector"], start=[1, others])
        assert pair["shares"]["tit_for_tat"] == sure(share)
    assert arena.evolve(run, population=2)["fixation"]["defector"]["tit_for_tat"] == sure(14 / (14 + 9))


def test_negative_payoffs_take_the_exponential_form_and_settle_on_the_mixed_equilibrium():
    run = play(game="chicken", players=["cooperator", "defector"], self_play=True, matches=1)["run"]
    result = arena.evolve(run)
    assert (result["form"], result["shares"]["defector"], result["stable"]) == ("exponential", sure(0.1), [])
    assert set(verdicts(result).values()) == {"invades"}
    with pytest.raises(arena.InputError, match="a mean payoff is -100; use form=exponential"):
        arena.evolve(run, form="linear")
    step = arena.evolve(run, rate=0.1, generations=1, fitness="payoff_per_round")  # They earn -0.5 and -4.5.
    assert step["shares"]["defector"] == sure(1 / (1 + math.exp(0.4)))
    assert not step["settled"]


def test_a_cycle_is_not_taken_for_an_end():
    players = ["always:Rock", "always:Paper", "always:Scissors"]
    result = evolved({"players": players, "start": [2, 1, 1]}, game="rock_paper_scissors", players=players)
    assert not result["settled"]
    assert "Every player can be invaded" in Path(result["report"]).read_text()
    assert [equilibrium["shares"] for equilibrium in result["equilibria"]] == [dict.fromkeys(players, sure(1 / 3))]


def test_unlike_seats_are_averaged_and_both_are_needed():
    settings = {"game": {"id": "battle_of_sexes", "rounds": 1}, "players": ["always:Opera", "always:Football"]}
    with pytest.raises(arena.InputError, match="missing: always:Football v always:Opera. Play"):
        evolved(**settings, seating="fixed", self_play=True)
    table = [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
    result = evolved(game={"payoffs": table}, players=["always:A", "always:B"])
    assert [mean["payoff"] for mean in result["payoffs"]] == [sure(1.5), sure(4.5), sure(4.5), sure(7.5)]


def test_public_goods_for_three():
    game = {"id": "public_goods", "seats": 3, "rounds": 1, "endowment": 1, "multiplier": 1.5}
    result = evolved({"generations": 1, "population": 3}, game=game, players=["always:0", "always:1"])
    # A giver gets half a point from each giver at its table, and a free rider keeps its own point besides.
    assert result["shares"]["always:0"] == sure(1.5 / (1.5 + 1))
    assert result["fixation"]["always:1"]["always:0"] == sure(1 / (1 + 1.5 / 0.5 + 1.5 / 0.5 * 2 / 1))
    assert result["invasion"]["always:0"]["always:1"] == {"advantage": sure(0.5), "verdict": "invades"}
    assert [equilibrium["shares"] for equilibrium in result["equilibria"]] == [{"always:0": sure(1)}]


@pytest.mark.parametrize(
    ("settings", "named", "remedy"),
    [
        ({"players": THREE}, "cooperator v cooperator, defector v defector", "self_play=true"),
        ({"players": THREE, "evaluate": "exact"}, "tit_for_tat v tit_for_tat", "self_play=true"),
        (
            {"players": [{"name": "mine", "player": "grudger"}], "opponents": THREE},
            "cooperator v defector",
            "seating=all",
        ),
        (
            {"game": {"id": "public_goods", "rounds": 1}, "players": ["always:0", "always:9"], "seating": "alone"},
            "always:0 x3 v always:9 x1",
            "seating=all",
        ),
    ],
)
def test_missing_pairings_are_named_with_a_command_that_plays_them(settings, named, remedy):
    play(**settings, matches=1, out="my run")
    with pytest.raises(arena.InputError, match=named) as refusal:
        arena.evolve("my run")
    program, *arguments = shlex.split(str(refusal.value).partition("Play them with: ")[2])
    assert (program, arguments[-1]) == ("arena", remedy)
    command(*arguments)
    assert sum(share["mean"] for share in arena.evolve("my run")["shares"].values()) == pytest.approx(1)


def test_a_model_is_called_for_missing_pairings_only(hosted, provider):
    provider.behave = lambda body: move("Cooperate")
    run = hosted(game={"rounds": 2, "labels": "named"}, players=[MODEL, "defector"], matches=4)["run"]
    assert play(run, seating="all")["calls"]["made"] == 4 * 2 * 2
    calls = len(provider.requests)
    (result,) = printed("evolve", run)
    assert len(provider.requests) == calls
    assert result["shares"]["defector"]["mean"] == 1
    chance = result["fixation"][MODEL]["defector"]  # Four deals don't show that it always cooperates.
    assert chance["low"] < chance["high"]


def test_a_lucky_lead_is_no_invasion():
    twins = [planted(name, lambda view, luck: int(luck.random() < 0.5)) for name in "ab"]
    result = evolved(players=twins, matches=8)
    assert set(verdicts(result).values()) == {None}
    assert all(share["low"] < 0.5 < share["high"] for share in result["shares"].values())
    assert (result["stable"], {equilibrium["holds"] for equilibrium in result["equilibria"]}) == ([], {None})
    assert "the matches can&#39;t tell whether" in Path(result["report"]).read_text()


def test_nobody_takes_over_by_voiding_its_bad_matches():
    def shirker(view, luck):
        """It starts at random and then defects, so a defector earns more. But it voids a match that starts badly."""
        if not view.facts.played:
            return int(luck.random() < 0.5)
        return CUT_OFF if view.facts.played[0][view.seat] < view.facts.played[0][1 - view.seat] else 1

    result = evolved(players=[planted("a", shirker), "defector"], game={"rounds": 2}, matches=40)
    assert result["shares"]["a"]["mean"] > 0.99
    assert result["shares"]["a"]["low"] < 0.01
    assert verdicts(result)["a", "defector"] != "invades"
    assert "void" in result["warnings"][0]
    with pytest.raises(arena.InputError, match="every match of a v a.* is void"):
        evolved(players=[planted("a", lambda view, luck: CUT_OFF), "defector"])


def test_a_run_shows_each_condition_before_and_after_selection():
    run = play(players=THREE, matches=1, evolve=True, sweep={"game.rounds": [1, 10]})
    once, repeated = (result["selection"] for result in run["results"])
    assert (once["before"]["cooperation"], once["after"]["cooperation"]) == (sure(2 / 3), sure(0))
    assert (repeated["shares"]["tit_for_tat"], repeated["after"]["payoff_per_round"]) == (sure(0.861476), sure(3))
    assert "Before and after selection" in Path(run["report"]).read_text()
    again = play(run["run"], evolve={"rate": 0.1, "generations": 3})
    result = arena.evolve(run["run"])  # It takes the run's settings.
    assert [entry["shares"] for entry in result["results"]] == [
        entry["selection"]["shares"] for entry in again["results"]
    ]
    assert "shares" not in result
    assert len(result.frame()) == 6


def test_a_condition_that_lacks_pairings_is_left_out():
    conditions = [{"name": "whole", "self_play": True}, {"name": "partial", "seed": 1}]
    result = arena.evolve(play(players=THREE[:2], conditions=conditions, matches=1, out="run")["run"])
    (skipped,) = result["skipped"]
    assert (skipped["missing"], skipped["command"]) == (
        [["cooperator"] * 2, ["defector"] * 2],
        "arena run ./run self_play=true",
    )
    assert [entry["condition"] for entry in result["results"]] == [{"name": "whole"}]


def test_bad_input():
    run = play(players=THREE, self_play=True, matches=1)["run"]
    for settings, message in [
        ({"generation": 5}, "did you mean 'generations'"),
        ({"players": ["defecter", "cooperator"]}, "did you mean 'defector'"),
        ({"players": ["defector"]}, "two or more players"),
        ({"players": ["defector"] * 2}, "names a player twice"),
        ({"start": [1, 2]}, "a number for each of players"),
        ({"population": 1}, "population can't be 1"),
        ({"form": "linear", "rate": 1}, "rate is for form=exponential"),
    ]:
        with pytest.raises(arena.InputError, match=message):
            arena.evolve(run, **settings)
    for settings, message in [({"seating": "fixed"}, "seating=fixed lacks"), ({"evolve": {"rat": 1}}, "mean 'rate'")]:
        with pytest.raises(arena.InputError, match=message):
            play(**{"players": THREE, "evolve": True, **settings})
    with pytest.raises(arena.InputError, match="takes tournaments"):
        arena.evolve(arena.audit("chicken", "random", progress=False)[0]["run"])


@pytest.mark.embedded
def test_the_embedded_model_under_selection(shallow):
    result = evolved(players=[shallow, "defector"], game={"rounds": 2}, evaluate="exact")
    assert result["shares"]["defector"]["mean"] > 0.5
    assert verdicts(result)[shallow, "defector"] == "repelled"
