import math
from types import SimpleNamespace

import numpy as np
import pytest

import arena
from arena.record.design import Condition, Lineup
from arena.stats.sequential import Looks, _schedule
from tests.support import exports, play

FIELD = {
    "game": {"noise": 0.1},
    "players": ["cooperator", "grudger", "tit_for_tat", "win_stay_lose_shift"],
    "opponents": ["random", "alternator"],
}


def test_comparisons_stop_one_by_one_and_a_resumed_run_stops_alike():
    run = play(**FIELD, precision=0.5)
    (result,) = run["results"]
    deals = [each["deals"] for each in result["comparisons"]]
    assert all(each["settled"] for each in result["comparisons"])
    assert min(deals) * 4 <= max(deals) == result["deals"] < 1000
    assert run["matches"]["planned"] == run["matches"]["finished"] < 16 * max(deals)
    fixed = play(**FIELD, matches=min(each["matches"]["planned"] for each in result["pairings"]))
    assert result["players"]["cooperator"]["payoff"] == pytest.approx(
        fixed["results"][0]["players"]["cooperator"]["payoff"]
    )
    assert "not settled" in play(**FIELD, precision=0.5, matches=12, out="parts")["warnings"][-1]
    assert exports(play("parts", matches=1000)) == exports(run)
    assert arena.rank(run["run"])["ranking"][-1]["rating"]["mean"] == pytest.approx(
        result["players"]["cooperator"]["payoff"]["mean"]
    )


class Planted:
    """A record of two players who are equally good."""

    def __init__(self, dice):
        self.payoffs = {name: dice.normal(size=1000) for name in "ab"}

    def count_played(self, lineup, deals):
        return len(deals)

    def results(self, lineup, deals):
        return [SimpleNamespace(payoffs=own.tobytes()) for own in self.payoffs[lineup.key][deals]]


def test_equals_are_seldom_told_apart_however_often_it_looks():
    game = {"presentations": 1, "bounds": [-5, 5], "precision": 1e-9}
    condition, dice = (
        Condition({}, game, 1000, 0, "alone", ["a", "b"], [Lineup(name, (name,)) for name in "ab"]),
        np.random.default_rng(0),
    )
    assert np.mean([Looks(Planted(dice), condition).comparisons["a", "b"]["distinct"] for _ in range(400)]) < 0.05
    assert 0.8 < math.fsum(part for _, part in _schedule(10**8, 1)) < 1
