import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.solvers.social_choice import tokenshap
from arena.solvers.social_choice.shapley import values_of

GAMES = st.integers(1, 6).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, 10**6)))


def table(n, seed):
    return np.random.default_rng(seed).normal(size=2**n)


def solved(values, **options):
    n = len(values).bit_length() - 1
    return values_of(lambda rows: values[rows @ 2 ** np.arange(n)], n, **options).values


def veto(rows):
    return 1.0 * (rows[:, 0] & rows[:, 1:].any(axis=1))


def test_the_worked_values():
    assert values_of(veto, 3).values == pytest.approx([2 / 3, 1 / 6, 1 / 6])
    assert values_of(veto, 3, index="banzhaf").values == pytest.approx([3 / 4, 1 / 4, 1 / 4])
    for budget, expected in ((6, [2 / 3, 0, 0]), (3, [1, -0.5, -0.5])):
        asked = tokenshap.coalitions(3, budget)
        assert tokenshap.differences(asked, veto(asked)) == pytest.approx(expected)
        assert tokenshap.scores(asked, veto(asked)) == pytest.approx([1, 0, 0])


@given(GAMES)
def test_it_is_the_mean_gain_over_all_orders(game):
    n, values = game[0], table(*game)
    gains = np.zeros(n)
    for order in (orders := [*itertools.permutations(range(n))]):
        gains[[*order]] += np.diff(values[np.cumsum([0, *(2**player for player in order)])])
    assert solved(values) == pytest.approx(gains / len(orders))


@given(GAMES, st.floats(-5, 5))
def test_shapleys_axioms(game, factor):
    n, values, other = game[0], table(*game), table(game[0], game[1] + 1)
    assert solved(values).sum() == pytest.approx(values[-1] - values[0])
    assert solved(values + factor * other) == pytest.approx(solved(values) + factor * solved(other), abs=1e-9)
    assert solved(np.r_[values, values + factor])[n] == pytest.approx(factor, abs=1e-9)  # A dummy.
    twins = solved(np.r_[values, other, other, 2 * values])
    assert twins[n] == pytest.approx(twins[n + 1])


@pytest.mark.parametrize("method", ["shapley", "banzhaf"])
def test_a_sample_keeps_to_its_budget_repeats_nothing_and_finds_additive_weights(method):
    seen = []
    by_player = arena.shapley(
        lambda team: seen.append(team) or 7 + sum(team), range(31), evaluations=500, method=method
    )
    assert len(seen) == len(set(seen)) == 500
    assert [value["mean"] for value in by_player.values()] == pytest.approx(range(31), abs=1e-3)


@pytest.mark.parametrize("index", ["shapley", "banzhaf"])
def test_standard_errors_hold(index):
    votes = np.arange(1, 13)

    def game(rows):
        return 1.0 * (rows @ votes > 45)

    true = values_of(game, 12, index=index).values
    runs = [values_of(game, 12, 400, index, seed) for seed in range(30)]
    assert 0.9 < np.mean([np.abs(run.values - true) < 1.96 * run.errors for run in runs]) < 0.995
    assert np.mean([run.values for run in runs], axis=0) == pytest.approx(true, abs=0.012)


@pytest.mark.parametrize(("budget", "width"), [(40, 1.1), (100, 0.2)])
def test_intervals_cover_an_interaction_that_most_samples_miss(budget, width):
    """The Shapley value of each of the three that are needed is 2! 3! / 6!."""

    def game(team):
        return team >= {0, 1, 2} and not team & {3, 4, 5}

    values = [arena.shapley(game, range(10), evaluations=budget, seed=seed)[0] for seed in range(40)]
    assert sum(value["low"] < 1 / 60 < value["high"] for value in values) >= 38
    assert np.median([value["high"] - value["low"] for value in values]) < width
    assert arena.shapley(game, range(6))[0] == pytest.approx(dict.fromkeys(["mean", "low", "high"], 1 / 60))


@pytest.mark.parametrize(("players", "least"), [(3, 8), (8, 32), (30, 120)])
def test_too_small_a_budget_is_refused_with_the_least_that_will_do(players, least):
    with pytest.raises(arena.InputError, match=f"use at least evaluations={least}$"):
        arena.shapley(len, range(players), evaluations=least - 1)
    assert arena.shapley(len, range(players), evaluations=least)


def test_tokenshaps_limits_hold_the_scores_of_all_coalitions():
    def game(rows):
        return rows @ np.arange(9.0) + 5 * (rows[:, 0] & rows[:, 1])

    every = tokenshap.coalitions(9, 2**9)
    true = tokenshap.scores(every, game(every))
    for seed in range(20):
        asked = tokenshap.coalitions(9, 200, seed)
        low, high = tokenshap.score_limits(asked, game(asked))
        assert (low <= true).all()
        assert (true <= high).all()


def test_too_many_players_are_refused_with_the_way_out():
    with pytest.raises(arena.InputError, match="limit is 20 parts; sample"):
        arena.shapley(len, range(21))
