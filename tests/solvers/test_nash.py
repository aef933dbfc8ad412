import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import arena
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import nash
from tests.support import reference, thorough


def solved(row, column, **options):
    return arena.solve("matrix", payoffs=np.stack([row, column], axis=-1).tolist(), **options)


def strategies(solution):
    return sorted(profile["strategies"] for profile in solution["equilibria"])


def test_all_556_equilibria_that_gambit_finds():
    games = json.loads(reference("oracles/bimatrix.json").read_text())
    assert sum(len(game["equilibria"]) for game in games) == 556
    for game in games:
        solution = solved(game["row"], game["col"])
        assert solution["complete"]
        assert strategies(solution) == sorted(game["equilibria"]), game["name"]


def test_the_mixed_equilibrium_of_the_battle_of_the_sexes():
    _, mixed, _ = arena.solve("battle_of_sexes")["equilibria"]
    assert mixed == {"strategies": [["10/17", "7/17"], ["7/17", "10/17"]], "payoffs": ["70/17", "70/17"]}


@pytest.mark.parametrize(
    ("game", "rates"),
    [
        ("framing_dilemma", {"0"}),
        ("framing_snowdrift", {"1/6"}),
        ("framing_stag_hunt", {"0", "1/6", "1"}),
        ("prisoners_delight", {"1"}),
    ],
)
def test_symmetric_cooperation_rates(game, rates):
    assert {first[0] for first, second in strategies(arena.solve(game)) if first == second} == rates


def test_a_game_in_which_nashpy_finds_nothing():
    row, column = [[14, -18], [20, 16], [-6, 6], [0, 19]], [[-20, 18], [-16, -4], [-11, -1], [4, -14]]
    assert strategies(solved(row, column)) == [[["0", "3/5", "0", "2/5"], ["3/23", "20/23"]]]
    assert not solved(row, column, method="support_enumeration")["complete"]


def test_when_nothing_matters_every_pure_profile_is_extreme():
    assert len(strategies(solved(np.zeros((3, 4)), np.zeros((3, 4))))) == 12


@given(
    st.tuples(st.integers(1, 5), st.integers(1, 5), st.just(2)).flatmap(
        lambda shape: arrays(int, shape, elements=st.integers(-2, 2))
    )
)
def test_degenerate_games_have_equilibria_and_nobody_gains_by_leaving_one(payoffs):
    row, column = payoffs[..., 0], payoffs[..., 1]
    pairs = strategies(solved(row, column))
    assert pairs
    for pair in pairs:
        x, y = (np.array([*map(Fraction, mix)]) for mix in pair)
        assert (sum(x), sum(y), max(row @ y), max(x @ column)) == (1, 1, x @ row @ y, x @ column @ y)
    assert sorted(pair[::-1] for pair in strategies(solved(column.T, row.T))) == pairs


@pytest.mark.xdist_group("quantecon")  # Its import fills a cache of compiled code, which two writers can corrupt.
@pytest.mark.parametrize("seed", range(10))
@thorough
def test_generic_games_have_the_odd_number_that_quantecon_finds(seed):
    from quantecon import game_theory

    row, column = np.random.default_rng(seed).integers(0, 10**6, (2, 6, 7))
    players = game_theory.Player(row.astype(float)), game_theory.Player(column.T.astype(float))
    theirs = sorted(
        np.concatenate(profile).round(8).tolist()
        for profile in game_theory.vertex_enumeration(game_theory.NormalFormGame(players))
    )
    ours = sorted([round(float(Fraction(share)), 8) for share in x + y] for x, y in strategies(solved(row, column)))
    assert len(ours) % 2 == 1
    assert np.array(ours) == pytest.approx(np.array(theirs), abs=1e-7)


@pytest.mark.parametrize("method", [method for method in nash.METHODS if method != "pure"])
def test_every_method_solves_a_zero_sum_game(method):
    row = np.array([[3, -1], [-2, 1]])
    solution = solved(row, -row, method=method)
    assert strategies(solution) == [[["3/7", "4/7"], ["2/7", "5/7"]]]
    assert solution["value"] == pytest.approx(1 / 7)
    assert solution["complete"] == (method == "exact")


def test_the_highest_entropy_may_lie_between_extreme_equilibria():
    first, second = nash.highest_entropy(PayoffTable.of(np.zeros((2, 3, 2)).tolist()))
    assert [*first, *second] == pytest.approx([1 / 2] * 2 + [1 / 3] * 3, abs=1e-5)


@pytest.mark.parametrize(("method", "complaint"), [("lemke", "unknown method"), ("linear_program", "needs a zero-sum")])
def test_a_method_that_does_not_fit_is_refused(method, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        arena.solve("chicken", method=method)
