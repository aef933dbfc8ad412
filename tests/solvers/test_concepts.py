"""Each solution concept of normal-form games, on a textbook answer."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import arena
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import vertex_enumeration
from arena.solvers.normal_form.best_response import by_seat, move_values, nash_conv
from arena.solvers.normal_form.lemke_howson import lemke_howson
from arena.solvers.normal_form.level_k import levels
from arena.solvers.normal_form.quantal_response import logit_path

AUMANN = [[[6, 6], [2, 7]], [[7, 2], [0, 0]]]


def solved(payoffs, concept="nash", **settings):
    solution = arena.solve("matrix", payoffs=np.asarray(payoffs, object).tolist(), concept=concept, **settings)
    return solution if concept == "nash" else solution[concept]


def symmetric(rows):
    return np.stack([rows, np.transpose(rows)], axis=-1)


def test_three_players_with_nine_equilibria():
    """McKelvey and McLennan's (1997) game has the most that a 2x2x2 game can have, two of them totally mixed."""
    payoffs = np.zeros((2, 2, 2, 3), int)
    payoffs[0, 0, 0], payoffs[1, 1, 0], payoffs[1, 0, 1], payoffs[0, 1, 1] = (9, 8, 12), (9, 8, 2), (3, 4, 6), (3, 4, 6)
    solution = solved(payoffs)
    firsts = {tuple(mix[0] for mix in profile["strategies"]) for profile in solution["equilibria"]}
    assert len(firsts) == 9
    assert {("2/5", "1/2", "1/3"), ("1/2", "2/5", "1/4"), ("1/2", "1/2", "1"), ("1", "1", "1")} <= firsts
    assert not solution["complete"]
    assert len(solved(payoffs, method="pure")["equilibria"]) == 4


def test_the_volunteers_dilemma_has_an_irrational_equilibrium():
    """Each of n stays out with probability (cost / benefit)^(1 / (n - 1)) (Diekmann, 1985)."""
    cells = [[1 if move == 0 else 2 * (0 in moves) for move in moves] for moves in itertools.product((0, 1), repeat=3)]
    equilibria = solved(np.reshape(cells, (2, 2, 2, 3)))["equilibria"]
    assert any(
        all(float(Fraction(mix[1])) == pytest.approx(0.5**0.5) for mix in profile["strategies"])
        for profile in equilibria
    )


@pytest.mark.parametrize("shape", [(2, 2, 2), (3, 2, 2), (2, 2, 2, 2), (4, 4, 4)])
@pytest.mark.parametrize("seed", range(3))
def test_every_game_of_several_players_gets_a_true_equilibrium(shape, seed):
    payoffs = np.random.default_rng(seed).integers(0, 50, (*shape, len(shape)))
    payoffs[..., -1] = -payoffs[..., 0]  # So that pure ones are rare.
    equilibria = solved(payoffs)["equilibria"]
    assert equilibria
    for profile in equilibria:
        assert nash_conv(payoffs, [[float(Fraction(p)) for p in mix] for mix in profile["strategies"]]) < 1e-6


def test_a_game_that_dominance_solves_is_complete():
    public_good = [[2 * sum(moves) - 3 * move for move in moves] for moves in itertools.product((0, 1), repeat=3)]
    solution = solved(np.reshape(public_good, (2, 2, 2, 3)))
    assert solution["complete"]
    assert [profile["payoffs"] for profile in solution["equilibria"]] == [["0", "0", "0"]]


@pytest.mark.xdist_group("filter")  # So that only one worker compiles it.
@pytest.mark.parametrize("top", [2, 5, 100, 10**9])
@pytest.mark.parametrize("shape", [(6, 6), (3, 9), (8, 5)])
def test_the_filter_changes_no_answer(top, shape, monkeypatch):
    for seed in range(8):
        table = PayoffTable.of(np.random.default_rng(seed).integers(0, top, (*shape, 2)).tolist())
        by_method = []
        for filtered in (True, False):
            monkeypatch.setattr(vertex_enumeration, "_worth_filtering", lambda *_, filtered=filtered: filtered)
            by_method.append(vertex_enumeration.extreme_equilibria(table))
        assert by_method[0] == by_method[1]


def test_the_filter_is_not_fooled_by_differences_that_floats_lose(monkeypatch):
    monkeypatch.setattr(vertex_enumeration, "_worth_filtering", lambda *_: True)
    tiny = Fraction(1, 10**30)
    table = PayoffTable.of([[[1 + tiny, 1 + tiny], [1, 1], [0, 2]], [[1, 1], [1 + tiny, 1 + tiny], [2, -9]]])
    equilibria = vertex_enumeration.extreme_equilibria(table)
    monkeypatch.setattr(vertex_enumeration, "_worth_filtering", lambda *_: False)
    assert equilibria == vertex_enumeration.extreme_equilibria(table)


def test_a_large_game_is_refused_with_a_method_that_works(monkeypatch):
    monkeypatch.setattr(vertex_enumeration, "MAX_FILTERED", 10**6)
    payoffs = np.random.default_rng(0).integers(0, 1000, (20, 20, 2))
    with pytest.raises(arena.InputError, match="method=lemke_howson"):
        solved(payoffs)
    (equilibrium,) = solved(payoffs, method="lemke_howson")["equilibria"]
    assert nash_conv(payoffs.astype(object), [[*map(Fraction, mix)] for mix in equilibrium["strategies"]]) == 0


@given(arrays(int, st.tuples(st.integers(1, 5), st.integers(1, 5), st.just(2)), elements=st.integers(0, 3)))
def test_lemke_howson_ends_at_an_extreme_equilibrium_even_with_ties(payoffs):
    table = PayoffTable.of(payoffs.tolist())
    (equilibrium,) = lemke_howson(table)
    assert equilibrium in vertex_enumeration.extreme_equilibria(table)


def test_aumanns_chicken():
    solution = solved(AUMANN, "correlated")
    assert [cell["probability"] for cell in solution["cells"]] == ["1/2", "1/4", "1/4"]
    assert solution["payoffs"] == ["21/4", "21/4"]
    assert solved(AUMANN, "anarchy") == {
        "price_of_anarchy": 12 / 9,
        "price_of_stability": 9 / 7,
        "complete": True,
    }
    assert [cell["payoffs"] for cell in solved(AUMANN, "pareto")] == [["6", "6"], ["2", "7"], ["7", "2"]]


def test_a_coarse_equilibrium_can_pay_more():
    """Rock, paper, scissors with a bonus for ties: playing alike is coarse correlated, and not correlated."""
    game = symmetric([[2, 0, 3], [3, 2, 0], [0, 3, 2]])
    totals = [sum(map(Fraction, solved(game, concept)["payoffs"])) for concept in ("correlated", "coarse_correlated")]
    assert totals == [Fraction(10, 3), 4]


@given(arrays(int, st.tuples(st.integers(2, 3), st.integers(2, 3), st.just(2)), elements=st.integers(0, 9)))
def test_nash_correlated_and_coarse_equilibria_nest_above_minimax(payoffs):
    solution = arena.solve(
        "matrix", payoffs=payoffs.tolist(), concept=["nash", "correlated", "coarse_correlated", "minimax"]
    )
    paid = [[Fraction(value) for value in profile["payoffs"]] for profile in solution["equilibria"]]
    correlated, coarse = (sum(map(Fraction, solution[key]["payoffs"])) for key in ("correlated", "coarse_correlated"))
    assert max(map(sum, paid)) <= correlated + 1e-7 <= coarse + 2e-7
    assert (np.min(paid, axis=0) >= [Fraction(value) - 1e-7 for value in solution["minimax"]["payoffs"]]).all()


def test_dominance_by_a_mix_and_in_rounds():
    solution = solved([[[3, 1], [0, 0]], [[0, 1], [3, 0]], [[1, 0], [1, 5]]], "dominance")
    assert [(step["round"], step["move"]) for step in solution["eliminated"]] == [(1, "C"), (2, "B"), (3, "B")]
    assert solution["eliminated"][0]["by"] == {"A": "1/2", "B": "1/2"}
    assert solution["survivors"] == [["A"], ["A"]]


def test_minimax_in_battle_of_the_sexes():
    solution = arena.solve("battle_of_sexes", concept="minimax")["minimax"]
    assert solution == {"strategies": [["7/17", "10/17"], ["10/17", "7/17"]], "payoffs": ["70/17", "70/17"]}


@pytest.mark.parametrize(
    ("rows", "stable"),
    [
        ([[-1, 4], [0, 2]], [["2/3", "1/3"]]),  # Hawk and dove: V / C hawks.
        ([[4, 0], [3, 3]], [["1", "0"], ["0", "1"]]),
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], []),
        ([[0, -1, 2], [2, 0, -1], [-1, 2, 0]], [["1/3"] * 3]),
        ([[1, 1], [1, 0]], [["1", "0"]]),  # By Maynard Smith's second condition.
        ([[1, 1, 1], [1, 0, 3], [1, 3, 0]], [["0", "1/2", "1/2"]]),  # The first repels each mutant, but not their mix.
    ],
)
def test_evolutionarily_stable_strategies(rows, stable):
    assert [profile["strategies"][0] for profile in solved(symmetric(rows), "evolutionarily_stable")] == stable


def test_replicator_dynamics():
    hawks = solved(symmetric([[-1, 4], [0, 2]]), "replicator")
    assert hawks["settled"]
    assert hawks["end"][0] == pytest.approx([2 / 3, 1 / 3], abs=1e-4)
    pennies = arena.solve("matching_pennies", concept="replicator")["replicator"]
    assert not pennies["settled"]
    assert np.ravel(pennies["average"]) == pytest.approx([0.5] * 4, abs=0.005)


def test_the_least_discount_factor_is_temptation_less_reward_over_temptation_less_punishment():
    for game, least in (("prisoners_dilemma", "1/2"), ("akata_dilemma", "2/5"), ("stag_hunt", "0")):
        assert arena.solve(game, concept="discount")["discount"]["least_discount"] == least
    assert arena.solve("matching_pennies", concept="discount")["discount"] is None


def test_the_logit_path_holds_fixed_points_and_ends_at_the_risk_dominant_equilibrium():
    payoffs = symmetric([[4.0, 0], [3, 3]])
    precisions, logs = logit_path(payoffs, 50)
    for precision, point in zip(precisions, np.exp(logs), strict=True):
        weights = np.exp(precision * move_values(payoffs, by_seat(point, (2, 2)), 0))
        assert point[:2] == pytest.approx(weights / weights.sum(), abs=1e-6)
    assert np.exp(logs[-1]) == pytest.approx([0, 1, 0, 1], abs=1e-6)


def test_levels_count_down_in_the_money_request_game():
    """Arad and Rubinstein (2012): a seat gets what it asks for, and 20 more for asking one less than the other."""
    asks = np.arange(11, 21)
    profiles = levels(symmetric(asks[:, None] + 20.0 * (asks[:, None] == asks - 1)), 3)
    assert [asks[profile[0].argmax()] for profile in profiles[1:]] == [19, 18, 17]


def test_nash_plays_a_table_too_large_to_list():
    row_payoffs = np.random.default_rng(0).integers(-99, 99, (30, 30))
    game = {"payoffs": np.stack([row_payoffs, -row_payoffs], axis=-1).tolist()}
    with pytest.raises(arena.InputError, match="method=linear_program"):
        arena.solve("matrix", **game)
    assert arena.audit(game, "nash", progress=False)[0]["nash_conv"]["mean"] < 1e-6
