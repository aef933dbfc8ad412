import numpy as np
import pytest
from scipy.special import ndtri

import arena
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch, encode
from arena.runner.sequential import SequentialTest
from arena.stats.spending import levels, schedule
from tests.support import exports, play


def coin(view, luck):
    """Its strategy isn't known, so payoffs against it must be sampled."""
    return luck.choice([0, 1])


FIELD = {
    "game": {"noise": 0.1, "rounds": 4},
    "players": ["cooperator", "grudger", "tit_for_tat", "win_stay_lose_shift"],
    "opponents": [coin, "alternator"],
}


def test_a_resumed_run_stops_alike():
    pair = FIELD | {"players": ["cooperator", "grudger"], "opponents": [coin], "precision": 0.6}
    assert "not settled" in play(**pair, matches=12, out="parts")["warnings"][-1]
    assert exports(play("parts", matches=1000)) == exports(play(**pair))


def test_comparisons_stop_one_by_one():
    run = play(**FIELD, precision=0.6)
    (result,) = run["results"]
    deals = [each["deals"] for each in result["comparisons"]]
    assert all(each["settled"] for each in result["comparisons"])
    assert min(deals) * 3 <= max(deals) == result["deals"] < 1000
    assert run["matches"]["planned"] == run["matches"]["finished"] < 16 * max(deals)
    fixed = play(**FIELD, matches=min(each["matches"]["planned"] for each in result["pairings"]))
    assert result["players"]["cooperator"]["payoff"] == pytest.approx(
        fixed["results"][0]["players"]["cooperator"]["payoff"]
    )
    ranking = arena.rank(run["run"])["ranking"]
    assert ranking[-1]["rating"]["mean"] == pytest.approx(result["players"]["cooperator"]["expected_payoff"]["mean"])
    assert sum(each["rank_range"][0] - 1 for each in ranking) == sum(each["distinct"] for each in result["comparisons"])


class Planted:
    """A record in which `a` and `b` are equally good, and `c` is far better."""

    def __init__(self, dice):
        self.payoffs = {name: dice.normal(3 * (name == "c"), size=200) for name in "abc"}

    def note(self, key, default):
        return default

    def count_played(self, lineup, deals):
        return len(deals)

    def results(self, lineup, deals):
        paid, history = self.payoffs[lineup.key], encode({"moves": [], "chance": [], "luck": ["sample"]})
        return [StoredMatch(deal, "finished", None, paid[deal].tobytes(), 1, False, history) for deal in deals]


def test_equals_are_seldom_told_apart_however_often_it_looks():
    game, dice = {"presentations": 1, "bounds": [-9, 9], "precision": 1e-9}, np.random.default_rng(0)
    condition = Condition({}, game, 200, 0, "alone", [*"abc"], [Lineup(name, (name,)) for name in "abc"])
    found = [SequentialTest(Planted(dice), condition).comparisons for _ in range(100)]
    assert np.mean([each["a", "b"]["distinct"] for each in found]) < 0.05
    assert all(each["a", "c"]["distinct"] for each in found)


def test_a_random_walk_crosses_the_bounds_one_time_in_twenty():
    looks = tuple(schedule(10**7))
    steps = np.random.default_rng(0).normal(size=(100_000, len(looks))) * np.sqrt(np.diff([0, *looks]))
    crossed = np.abs(steps.cumsum(axis=1) / np.sqrt(looks)) > -ndtri(np.array(levels(looks, 0.05)) / 2)
    assert crossed.any(axis=1).mean() == pytest.approx(0.05, abs=0.002)
