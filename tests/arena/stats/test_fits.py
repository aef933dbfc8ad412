"""Behavioural fits find what was planted."""

import numpy as np
import pytest
from scipy.special import expit

from arena.families.matrix import behaviour
from arena.games.matrix.table import PayoffTable
from tests.support import play

ASKS = np.arange(11, 21)
OWN = ASKS[:, None] + 20 * (ASKS[:, None] == ASKS - 1)
REQUEST = np.stack([OWN, OWN.T], axis=-1).tolist()


def coverage(table, mix, truth, pick):
    generator = np.random.default_rng(0)
    found = [pick(behaviour.fits(table, {0: generator.multinomial(10, mix, 16)})) for _ in range(1000)]
    assert np.median([each["mean"] for each in found]) == pytest.approx(truth, rel=0.1)
    return np.mean([each["low"] <= truth <= each["high"] for each in found])


def test_the_logit_precision():
    """Here defecting gains 2 whatever the other does, so the share of cooperation is 1 / (1 + exp(2 λ))."""
    table, share = PayoffTable.of([[[3, 3], [0, 5]], [[5, 0], [2, 2]]]), expit(-2 * 0.7)
    assert coverage(table, [share, 1 - share], 0.7, lambda fits: fits["logit"]["precision"]) >= 0.93


def test_a_level_and_its_error():
    table, mix = PayoffTable.of(REQUEST), 0.7 * (ASKS == 18) + 0.3 / 10
    assert coverage(table, mix, 0.3, lambda fits: fits["level_k"]["error"]) >= 0.93


def test_level_k_players_are_told_apart():
    players = [f"level_k:{level}" for level in range(4)]
    (result,) = play(game={"payoffs": REQUEST}, players=players, matches=20)["results"]
    assert [result["players"][name]["fits"]["level_k"]["level"]["mean"] for name in players] == [0, 1, 2, 3]


def test_where_precision_changes_nothing_it_is_unbounded():
    (result,) = play(game="matching_pennies", players=["nash", "random"])["results"]
    logit = result["players"]["nash"]["fits"]["logit"]
    assert logit["unbounded"]
    assert logit["precision"]["low"] == 0


@pytest.mark.parametrize("rounds", [20, 200])  # The longer is compiled.
def test_each_classic_strategy_explains_itself(rounds):
    players = [
        "tit_for_tat",
        "suspicious_tit_for_tat",
        "tit_for_two_tats",
        "grudger",
        "win_stay_lose_shift",
        "alternator",
    ]
    (result,) = play(players=players, opponents=["random"], game={"rounds": rounds, "noise": 0.1}, matches=30)[
        "results"
    ]
    for name in players:
        fit = result["players"][name]["fits"]["strategy"]
        assert (fit["best"], fit["agreement"][name]["mean"]) == (name, 1)
        assert "cooperator" not in fit["as_good"]


def test_strategies_that_the_play_cannot_tell_apart_are_all_named():
    (result,) = play(players=["tit_for_tat"], opponents=["cooperator"])["results"]
    fit = result["players"]["tit_for_tat"]["fits"]["strategy"]
    assert {fit["best"], *fit["as_good"]} >= {"cooperator", "tit_for_tat", "grudger"}
    assert "defector" not in fit["as_good"]
