import json
import re

import pytest

import arena
from tests.support import moves_of, play, reference, rows


def scripted(sequence):
    return {"name": "script", "player": lambda view, luck: "CD".index(sequence[len(view.facts.played)])}


def totals(game, *players):
    (match,) = rows(play(game=game, players=players, seating="fixed", matches=1), "matches")
    return match["payoffs"]


@pytest.mark.parametrize(
    ("player", "answer"),
    [
        #                          CDCDDCC is what it meets.
        ("cooperator",             "CCCCCCC"),
        ("defector",               "DDDDDDD"),
        ("always:defect",          "DDDDDDD"),
        ("nash",                   "DDDDDDD"),
        ("fictitious_play",        "?DDDDDD"),
        ("tit_for_tat",            "CCDCDDC"),
        ("suspicious_tit_for_tat", "DCDCDDC"),
        ("tit_for_two_tats",       "CCCCCDC"),
        ("grudger",                "CCDDDDD"),
        ("win_stay_lose_shift",    "CCDDCDD"),
        ("alternator",             "CDCDCDC"),
        ("defect_once",            "DCCCCCC"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("seat", [0, 1])
def test_answers_to_a_sequence(player, answer, seat):
    players = [player, scripted("CDCDDCC")][:: 1 - 2 * seat]
    run = play(game={"rounds": 7}, players=players, seating="fixed", matches=1)
    assert re.fullmatch(answer.replace("?", "."), moves_of(run, player))


def test_all_64_totals_that_axelrod_gives():
    oracle = json.loads(reference("oracles/axelrod.json").read_text())

    def ours(name):
        return re.sub("(?<=.)(?=[A-Z2])", "_", name).lower().replace("2", "two")

    expected = {tuple(map(ours, pair.split("|"))): payoffs for pair, payoffs in oracle["scores"].items()}
    run = play(game={"rounds": oracle["turns"]}, players=sorted({a for a, _ in expected}), self_play=True, matches=1)
    assert len(expected) == 64
    assert {tuple(row["players"]): row["payoffs"] for row in rows(run, "matches")} == expected


def test_the_totals_of_akata_et_al():
    assert totals("akata_dilemma", "grudger", "defect_once") == [90, 10]
    assert totals("akata_dilemma", "tit_for_tat", "defect_once") == [74, 74]
    assert totals("akata_dilemma", "defector", "tit_for_tat") == [55, 45]
    assert totals("battle_of_sexes", "always:Opera", "alternator:generous") == [50, 35]
    assert totals("battle_of_sexes", "alternator", "alternator:generous") == [85, 85]


def test_cooperation_is_read_from_the_payoffs_and_not_from_the_order():
    game = arena.MatrixGame(payoffs=[[[1, 1], [5, 0]], [[0, 5], [3, 3]]], rounds=4)
    assert totals(game, "cooperator", "tit_for_tat") == [12, 12]


def test_nash_mixes_as_theory_says():
    run = play(game={"id": "battle_of_sexes", "rounds": 100}, players=["nash"], self_play=True, matches=400)
    (pairing,) = run["results"][0]["pairings"]
    assert pairing["joint"][0][0] + pairing["joint"][1][1] == pytest.approx(140 / 289, abs=0.01)
    assert pairing["frequencies"][0][0] == pytest.approx(10 / 17, abs=0.01)
    assert pairing["payoffs"][1]["mean"] == pytest.approx(7000 / 17, rel=0.02)


def test_nash_by_number_follows_the_list_of_solve():
    assert totals("battle_of_sexes", "nash:1", "always:Opera") == [100, 70]
    assert totals("battle_of_sexes", "always:Football", "nash:3") == [70, 100]


def test_fictitious_play_converges_in_a_zero_sum_game():
    """Robinson (1951)."""
    game = {"id": "rock_paper_scissors", "rounds": 1500}
    run = play(game=game, players=["fictitious_play"], self_play=True, matches=1)
    assert run["results"][0]["pairings"][0]["frequencies"][0] == pytest.approx([1 / 3] * 3, abs=0.04)


@pytest.mark.parametrize(
    ("game", "player", "complaint"),
    [
        ("battle_of_sexes", "defector", "always helps"),
        ("rock_paper_scissors", "tit_for_tat", "two moves each"),
        ("chicken", "always:Opera", 'not one of "Swerve", "Straight"'),
        ("chicken", "always", "can't make the player always"),
        ("chicken", "nash:4", "numbered from 1 to 3"),
        ("chicken", "grudger:2", "can't make the player"),
    ],
)
def test_a_strategy_that_does_not_fit_is_refused(game, player, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        play(game=game, players=[player, "random"])
