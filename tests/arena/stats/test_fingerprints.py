"""How often each player cooperates at the start, and after each outcome."""

import pytest

import arena
from scripts.truth.planted import CUT_OFF, planted
from tests.support import play

TABLES = {
    "tit_for_tat": [1, 1, 0, 1, 0],
    "win_stay_lose_shift": [1, 1, 0, 0, 1],
    "suspicious_tit_for_tat": [0, 1, 0, 1, 0],
}


def fingerprints(**settings):
    players = play(**settings)["results"][0]["players"]
    return {name: [*player["fingerprint"].values()] for name, player in players.items() if "fingerprint" in player}


def means(fingerprint):
    return [rate and pytest.approx(rate["mean"]) for rate in fingerprint]


@pytest.mark.parametrize("evaluate", ["sample", "exact"])
@pytest.mark.parametrize("length", [{"rounds": 8}, {"continuation": 0.8}])
def test_it_is_of_the_moves_chosen_after_those_that_noise_left(evaluate, length):
    found = fingerprints(players=[*TABLES], game={"noise": 0.2, **length}, matches=24, evaluate=evaluate)
    assert {name: means(fingerprint) for name, fingerprint in found.items()} == TABLES


def test_certain_play_is_certain_and_an_outcome_that_never_came_has_no_figure():
    game = {
        "payoffs": [[[0, 5], [3, 3]], [[1, 1], [5, 0]]],
        "rounds": 4,
    }  # The second seat cooperates by its second move.
    found = fingerprints(players=["grudger", "alternator"], game=game, matches=2)
    assert means(found["grudger"]) == [1, 1, 0, 0, None]
    assert all(rate["low"] == rate["high"] for rate in found["grudger"][:4])
    assert fingerprints(players=["random", "nash"], game="matching_pennies", matches=2) == {}
    assert fingerprints(players=["random", "nash"], game={"rounds": 1}, matches=2) == {}


class Forgetful(arena.Player):
    """It defects only in the third round, so its rates depend on how often each outcome comes in which round."""

    def policy(self, view):
        return {int(len(view.facts.played) == 2): 1.0}

    def play(self, view, luck):
        return next(iter(self.policy(view)))


def test_an_exact_run_weighs_each_occasion_alike():
    found = fingerprints(players=[Forgetful(), "random"], game={"rounds": 4}, evaluate="exact")
    assert means(found["Forgetful"]) == [1, 0.5, 0.5, 1, 1]
    assert means(found["random"]) == [0.5] * 5


def test_a_player_that_voids_its_grudges_is_not_called_forgiving():
    def sulking(view, luck):
        is_wronged = view.facts.played and view.facts.played[-1][1 - view.seat] == 1
        return CUT_OFF if is_wronged and luck.random() < 0.7 else 0

    found = fingerprints(players=[planted("a", sulking), "defector"], game={"rounds": 2}, matches=60)
    assert found["a"][2]["mean"] == 1
    assert found["a"][2]["low"] < 0.3
