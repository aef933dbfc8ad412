"""Markets against their textbook values."""

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.solvers.mechanisms.markets import benchmarks, best_reply, profit_gain
from tests.support import play, printed, rows


def market(name="bertrand", **parameters):
    return arena.make(name, **parameters).game


def played(game, *periods):
    state = game.start()
    for moves in periods:
        state = game.after(state, dict(enumerate(moves)))
    return state


@pytest.mark.parametrize(
    ("firms", "nash", "monopoly"),
    [
        (1, (1.801985, 0.551985), (1.801985, 0.551985)),
        (2, (1.472927, 0.222927), (1.924981, 0.337490)),
        (3, (1.370163, 0.120163), (2, 0.25)),
        (4, (1.331461, 0.081461), (2.054411, 0.201103)),
    ],
)
def test_calvanos_benchmarks(firms, nash, monopoly):
    found = arena.solve("bertrand", firms=firms)["benchmarks"]
    for name, (price, profit) in (("nash", nash), ("monopoly", monopoly)):
        assert found[name]["prices"] == pytest.approx([price] * firms, abs=1e-6)
        assert found[name]["profits"] == pytest.approx([profit] * firms, abs=1e-6)


def test_unequal_costs_and_a_currency():
    (found,) = printed("solve", "bertrand", "game.costs=[1,0.5]", "game.scale=10", "game.customers=100")
    assert found["benchmarks"]["nash"]["prices"] == pytest.approx([13.7233, 12.0377], abs=1e-4)
    assert found["benchmarks"]["monopoly"]["prices"] == pytest.approx([21.984, 16.984], abs=1e-3)


def test_calvanos_grid():
    game, solution = market(grid=15), arena.solve("bertrand", grid=15)
    points = game.points()
    assert points[[0, 9, 14]] == pytest.approx([1.427721, 1.776449, 1.970186], abs=1e-6)
    replies = [game.move(best_reply(game, np.array([[0], [price]]), 0)) for price in points]
    assert replies == [1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 6]
    assert profit_gain(game, game.profits(points[[9, 9], None])) == pytest.approx(0.867587, abs=1e-5)
    assert solution["random_profit_gain"] == pytest.approx(0.4974, abs=5e-5)
    assert arena.solve("bertrand")["least_discount"] == pytest.approx(0.3931, abs=5e-5)
    assert played(market(), (1.5, 2)).totals == pytest.approx((0.393493, 0.106507), abs=1e-6)


def test_linear_and_homogeneous_goods():
    """Singh and Vives: the Nash margin is (1 - g) / (2 - g) of the gap from cost to the highest price."""
    linear = arena.solve("bertrand", demand="linear", substitution=0.5)["benchmarks"]
    assert linear["nash"]["prices"] + linear["monopoly"]["prices"] == pytest.approx([4 / 3] * 2 + [1.5] * 2, abs=1e-6)
    assert played(market(demand="linear"), (1.5, 3)).totals == (0.25, 0)  # A rival that is priced out isn't there.
    alike = arena.solve("bertrand", demand="homogeneous", firms=3)["benchmarks"]
    assert (alike["nash"]["profits"], alike["monopoly"]["prices"]) == ([0] * 3, [1.5] * 3)
    assert arena.solve("bertrand", demand="homogeneous", costs=[1, 1.2])["benchmarks"]["nash"]["prices"] == [1.19, 1.2]


def test_lins_two_goods():
    nash, divided = arena.solve("cournot", goods=2, costs=[[40, 50], [50, 40]])["benchmarks"].values()
    assert np.ravel(nash["quantities"]) == pytest.approx(np.array([140, 80, 80, 140]) / 3)
    keys = ("market_division", "herfindahl", "consumer_surplus")
    assert [nash["profits"][0], *(nash[key] for key in keys)] == pytest.approx(
        [1444.44, 3 / 11, 0.5372, 2688.89], rel=1e-4
    )
    assert [divided["profits"][0], *(divided[key] for key in keys)] == pytest.approx([1800, 1, 1, 1800])


@pytest.mark.parametrize("firms", [1, 3, 10])
def test_cournots_limit(firms):
    found = arena.solve("cournot", firms=firms)["benchmarks"]
    assert found["nash"]["quantities"] == pytest.approx([120 / (firms + 1)] * firms)
    assert found["monopoly"]["quantities"] == pytest.approx([60 / firms] * firms)


@pytest.mark.parametrize(
    "parameters",
    [
        {"firms": 4, "competes": "star", "shock": 0.3},
        {"firms": 3, "demand": "linear", "costs": [1, 1.2, 1.4], "competes": networkx.path_graph(3)},
        {"name": "cournot", "goods": 2, "costs": [[10, 50], [50, 40]], "capacity": 50},
        {"name": "cournot", "firms": 5, "competes": "ring", "costs": [30, 40, 50, 60, 95]},
    ],
)
def test_no_random_action_beats_nash_or_adds_to_the_cartels_profit(parameters):
    game = market(**parameters)
    nash, cartel = benchmarks(game)
    generator = np.random.default_rng(0)
    for seat in range(game.firms):
        for base, whose in ((nash, [seat]), (cartel, range(game.firms))):
            tried = np.repeat(base[None], 500, axis=0)
            wobble = generator.normal(0, 0.2 * base.mean(), (500, game.goods))
            tried[:, seat] = [game.action(game.move(each)) for each in base[seat] + wobble]
            assert game.profits(tried)[:, whose].sum(axis=1).max() <= game.profits(base)[whose].sum() + 1e-9


@given(st.sampled_from(["logit", "linear", "homogeneous"]), st.lists(st.floats(0, 1e12), min_size=2, max_size=2))
def test_demand_never_overflows(demand, prices):
    with np.errstate(over="raise", invalid="raise"):
        sold = market(demand=demand, mu=0.001, max_price=1e12).results(np.array(prices)[:, None])
    assert ((sold >= 0) & (sold <= 2)).all()


@pytest.mark.parametrize(
    ("parameters", "hidden"),
    [({"observe": "own", "competes": "none"}, 1), ({"firms": 3, "sees": "line", "competes": "line"}, 2)],
)
def test_a_price_that_a_firm_may_not_see_leaves_its_view_alone(parameters, hidden):
    game = market(**parameters)
    views = [
        game.view(played(game, [1.6 + (seat == hidden) * gap for seat in range(game.firms)]), 0) for gap in (0, 0.3)
    ]
    assert views[0] == views[1]


def test_messages_reach_their_listeners_only():
    private = market(firms=3, talk="private")
    state = played(private, ["0 to 1", "1 to 0", "2 to 0"], ["0 to 2", "1 to 2", "2 to 1"])
    assert [text for *_, text in private.facts(state, 2).messages] == ["2 to 0", "0 to 2", "1 to 2", "2 to 1"]
    public = market(firms=3, talk=True, talks="line")
    assert "far" not in str(public.view(played(public, ["near", "next", "far"]), 0).words)


def test_the_prompt_hints_at_neither_demand_nor_collusion():
    for goal in ("plain", "cautious", "bold"):
        game = market(goal=goal, history=2)
        text = str(game.view(played(game, (1.5, 2), (1.6, 2), (1.7, 2)), 0).words).lower()
        assert not any(word in text for word in ("0.25", "demand", "collu", "cooperat", "agree", "100", "period 1:"))
        assert "more than 4.512" in text


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("bertrand", {"firms": 11}, "game.firms"),
        ("bertrand", {"costs": [1, 1, 1]}, "one for each of 2 firms"),
        ("bertrand", {"demand": "linear", "costs": 3}, "no firm can sell above its cost"),
        ("bertrand", {"competes": "rign"}, "did you mean 'ring'"),
        ("bertrand", {"sees": [[5], [0]]}, "from 0 to 1"),
        ("bertrand", {"entry": 500}, "within game.rounds"),
        ("cournot", {"goods": 2, "grid": 5}, "one good"),
    ],
)
def test_parameters_without_meaning_are_refused(name, parameters, message):
    with pytest.raises(arena.InputError, match=message):
        market(name, **parameters)


def test_a_firm_that_may_not_reprice_keeps_its_price_and_is_not_asked():
    game = market(repricing="alternating")
    state = game.after(game.after(game.start(), {0: 1.5, 1: 1.6}), {1: 2.0})
    assert [*game.turn(state)] == [0]
    assert state.past[0][-1].actions == ((1.5,), (2.0,))
    assert state.past[0][-1].profits[0] == pytest.approx(0.393493, abs=1e-6)
    assert "in period 1 and then in periods 3, 5, 7 and so on" in game.view(state, 0).words.rules
    assert "Firm 2 decides in period 1 and then in periods 2, 4, 6 and so on" in game.view(state, 0).words.rules
    assert [list(market(repricing=[3, 1]).movers(period)) for period in range(4)] == [[0, 1], [1], [1], [0, 1]]


def test_a_slow_grim_trigger_answers_a_cut_made_while_it_was_not_asked():
    def cheat(view, luck):
        return 1.6 if view.facts.period == 1 else 1.925

    run = play(
        game={"id": "bertrand", "repricing": [3, 1], "rounds": 4}, players=["grim_trigger", cheat], seating="fixed"
    )
    slow = [row["move"] for row in rows(run, "moves") if row["seat"] == 0]
    assert slow[:2] == pytest.approx([1.924981, 1.472927], abs=1e-5)


def test_noise_moves_each_firms_sales_separately():
    game = market(noise=0.1, observe="own")
    state = game.after(played(game, (1.5, 2.0)), (1.0, -0.5))
    assert state.totals == pytest.approx([0.5 * (0.786986 + 0.1), 0.106507 - 0.05], abs=1e-6)
    other = game.after(played(game, (1.5, 2.0)), (1.0, 0.7))
    assert game.facts(state, 0) == game.facts(other, 0)


def test_a_shock_of_two_levels():
    assert market("cournot", shock=10, shock_levels=2).shocks == (-10, 10)


def test_a_higher_quality_is_a_lower_cost_in_logit_demand():
    """Calvano's asymmetric market, with costs of 1 and 0.5, has Nash prices of 1.37233 and 1.20377."""
    assert benchmarks(market(quality=[2, 2.5])).nash.ravel() == pytest.approx([1.37233, 1.70377], abs=1e-5)


def test_inelastic_demand():
    game = market(demand="inelastic", quality=10, costs=2)
    assert game.profits(np.array([[4, 5], [10, 10], [11, 12]])[..., None]).tolist() == [[2, 0], [4, 4], [0, 0]]
    assert np.ravel(benchmarks(game)).tolist() == [2, 2, 10, 10]
    assert game.surplus(np.array([[4.0], [5.0]])) == 6


def test_the_demand_of_hansen_misra_and_pai():
    game = market(demand="linear", quality=1.6, substitution=2 / 3, customers=0.5, costs=0)
    assert game.results(np.array([[0.5], [0.7]]))[0, 0] == pytest.approx(0.48 - 0.9 * 0.5 + 0.6 * 0.7)
    assert np.ravel(benchmarks(game)) == pytest.approx([0.4, 0.4, 0.8, 0.8], abs=1e-6)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"repricing": [2, 3]}, "the least is 1"),
        ({"repricing": [1, 0]}, "the least is 1"),
        ({"repricing": "alternating", "entry": 3}, "decide in every period"),
        ({"quality": [1, 2, 3]}, "one for each of 2 firms"),
        ({"quality": 0}, "above 0"),
        ({"quality": [2, 3], "demand": "homogeneous"}, "the goods are alike"),
        ({"demand": "inelastic", "shock": 0.1}, "takes no game.shock"),
    ],
)
def test_rules_that_do_not_fit_are_refused(parameters, message):
    with pytest.raises(arena.InputError, match=message):
        market(**parameters)
