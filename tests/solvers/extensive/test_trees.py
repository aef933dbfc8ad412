"""Solvers of extensive form, against OpenSpiel's figures and Kuhn's."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import best_response, evaluate, nash_conv
from arena.solvers.extensive.dominance import dominated
from arena.solvers.extensive.normal_form import normal_form
from arena.solvers.extensive.tree import tree_of
from tests.support import play, reference

DRIVER = {"player": 1, "situation": "junction", "moves": {"Exit": [0], "On": None}}
DRIVER["moves"]["On"] = {**DRIVER, "moves": {"Exit": [4], "On": [1]}}


def tree(game, **parameters):
    return tree_of(arena.make(game, **parameters).game)


@pytest.mark.parametrize("game", ["kuhn_poker", "leduc_poker"])
def test_openspiels_figures(game):
    expected = json.loads(reference("oracles/openspiel.json").read_text())[game]
    solution, whole = arena.solve(game), tree(game)
    assert [*solution["size"].values()] == [
        expected[key] for key in ("histories", "terminal_histories", "information_states")
    ]
    assert [len(strategy) for strategy in solution["equilibria"][0]["strategies"]] == expected[
        "information_states_by_player"
    ]
    assert solution["value"] == pytest.approx(expected["value_p0"], abs=1e-9)
    assert nash_conv(whole, whole.uniform) == pytest.approx(expected["nashconv_uniform"])
    assert evaluate(whole, whole.uniform)[0][0] == pytest.approx(expected["uniform_value_p0"])


def test_kuhns_solution():
    (equilibrium,) = arena.solve("kuhn_poker")["equilibria"]
    assert equilibrium["payoffs"] == ["-1/18", "1/18"]
    first, second = (
        {key: Fraction(mix["Bet"]) for key, mix in strategy.items()} for strategy in equilibrium["strategies"]
    )
    assert first["with the king"] == 3 * first["with the jack"]
    assert first["with the queen after check, bet"] == first["with the jack"] + Fraction(1, 3)
    assert second["with the jack after check"] == second["with the queen after bet"] == Fraction(1, 3)


def test_the_nearest_equilibrium_of_an_equilibrium_is_itself():
    kuhn = tree("kuhn_poker")
    policy = equilibrium.solve(kuhn).policies[0].copy()
    bets = {"with the jack": 0.2, "with the king": 0.6, "with the queen after check, bet": 0.2 + 1 / 3}
    for situation in kuhn.situations:
        if situation.caption in bets:
            policy[situation.sequences] = 1 - bets[situation.caption], bets[situation.caption]
    assert nash_conv(kuhn, policy) < 1e-12
    assert equilibrium.nearest(kuhn, policy) == pytest.approx(policy, abs=1e-6)


@pytest.mark.parametrize(("game", "value"), [("kuhn_poker", -1 / 18), ("leduc_poker", -0.0856)])
def test_cfr_plus_converges(game, value):
    solution = arena.solve(game, "cfr_plus", tolerance=0.002)
    assert 0 < solution["equilibria"][0]["nash_conv"] <= 0.002
    assert solution["value"] == pytest.approx(value, abs=0.002)
    assert solution["iterations"] < 600


def test_the_dominated_moves_of_kuhn_poker():
    kuhn = tree("kuhn_poker")
    flags = dominated(kuhn)
    flagged = {
        (situation.caption, situation.asked.show(move))
        for situation in kuhn.situations
        for move in situation.moves
        if flags[situation.first + move]
    }
    assert flagged == {
        *((f"with the jack after {bets}", "Call") for bets in ("bet", "check, bet")),
        *((f"with the king after {bets}", "Fold") for bets in ("bet", "check, bet")),
        ("with the king after check", "Check"),
    }


def test_cooperating_is_dominated_in_the_last_round_only():
    twice = tree("prisoners_dilemma", rounds=2)
    assert [dominated(twice)[situation.first] for situation in twice.situations] == [
        bool(situation.facts.played) for situation in twice.situations
    ]


def test_the_centipede_ends_at_once():
    node = [13, 13]
    for step in reversed(range(12)):
        node = {"player": 1 + step % 2, "moves": {"Pass": node, "Take": [step + 3, step][:: 1 - step % 2 * 2]}}
    solution = arena.solve("tree", tree=node)
    assert solution["method"] == "backward_induction"
    assert solution["equilibria"][0]["payoffs"] == ["3", "0"]


def test_an_empty_threat_is_nash_but_not_subgame_perfect():
    entry = {"player": 1, "moves": {"Out": [0, 2], "In": {"player": 2, "moves": {"Fight": [-1, -1], "Share": [1, 1]}}}}
    assert [profile["payoffs"] for profile in arena.solve("tree", tree=entry)["equilibria"]] == [["1", "1"]]
    assert ["0", "2"] in [
        profile["payoffs"] for profile in arena.solve("tree", "normal_form", tree=entry)["equilibria"]
    ]


def test_imperfect_recall_is_refused_where_it_matters():
    driver = {"tree": DRIVER, "players": ["Driver"]}
    for method in ("exact", "sequence_form", "cfr_plus", "backward_induction"):
        with pytest.raises(arena.InputError, match="perfect recall.*junction.*Driver.*method=normal_form"):
            arena.solve("tree", method, **driver)
    with pytest.raises(arena.InputError, match="perfect recall"):
        arena.audit(driver, "random")
    assert [profile["payoffs"] for profile in arena.solve("tree", "normal_form", **driver)["equilibria"]] == [["1"]]
    assert play(game=driver, players=["always:On"], self_play=True)["results"][0]["overall"]["payoff"]["mean"] == 1


@st.composite
def games(draw, seats):
    """Chance deals a type to the first seat; then seats move in turn, each seeing or missing the last move."""
    sees = draw(st.lists(st.booleans(), min_size=3, max_size=3))

    def node(kind, moves):
        if len(moves) == 3:
            return [draw(st.integers(-3, 3)) for _ in range(seats)]
        seat = len(moves) % seats
        known = [move if sees[turn] or turn % seats == seat else "?" for turn, move in enumerate(moves)]
        below = {move: node(kind, moves + move) for move in "lr"}
        return {"player": seat + 1, "situation": f"{kind * (seat == 0)} {known}", "moves": below}

    root = {"chance": {"A": "1/3", "B": "2/3"}, "moves": {kind: node(kind, "") for kind in "AB"}}
    return tree("tree", tree=root, players=[*"xyz"][:seats])


@given(st.sampled_from([2, 3]).flatmap(games), st.integers(0, 9))
def test_best_responses_equal_brute_force_over_whole_strategies(game, seed):
    form, generator = normal_form(game), np.random.default_rng(seed)
    mixes = [generator.dirichlet([1] * size) for size in form.table.shape]
    policy = form.policy(game, mixes)
    reply = best_response(game, policy)
    for seat, (payoff, best) in enumerate(zip(*evaluate(game, policy), strict=True)):
        worth = np.moveaxis(form.table.floats[..., seat], seat, 0)
        for mix in reversed(mixes[:seat] + mixes[seat + 1 :]):
            worth = worth @ mix
        assert (payoff, best) == pytest.approx((worth @ mixes[seat], worth.max()))
        assert evaluate(game, np.where(game.owners == seat, reply, policy))[0][seat] == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("game", ["kuhn_poker", "leduc_poker"])
def test_nash_earns_the_games_value(game):
    (result,) = play(game=game, players=["nash"], self_play=True, matches=3000)["results"]
    first = result["pairings"][0]["payoffs"][0]
    assert first["low"] < arena.solve(game)["value"] < first["high"]
