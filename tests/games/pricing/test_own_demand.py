"""A subclass of a market keeps the whole lab, with benchmarks that agree with the textbook's."""

from pathlib import Path

import numpy as np
import pytest

import arena
from tests.support import play


class Same(arena.Bertrand):
    pass


class Linear(arena.Bertrand):
    def results(self, prices, shock=0.0):
        rivals = prices.sum(axis=-2, keepdims=True) - prices
        return np.maximum(10 + shock - prices + rivals / 2, 0)


class Hotelling(arena.Bertrand):
    def results(self, prices, shock=0.0):
        return np.clip(0.5 + (prices[..., ::-1, :] - prices) / 4, 0, 1)


class Exponential(arena.Cournot):
    def results(self, quantities, shock=0.0):
        return np.broadcast_to(50 * np.exp(-quantities.sum(axis=-2, keepdims=True) / 10), quantities.shape)


class Rewritten(arena.Cournot):
    def results(self, quantities, shock=0.0):
        return super().results(quantities, shock)


def benchmarks(game, key, **parameters):
    solved = arena.solve(game, **parameters)["benchmarks"]
    return [*np.ravel(solved["nash"][key]), *np.ravel(solved["monopoly"][key])]


def test_benchmarks_are_those_of_the_first_order_conditions():
    assert benchmarks(Linear, "prices") == pytest.approx([22 / 3] * 2 + [10.5] * 2, rel=1e-5)
    assert benchmarks(Linear, "prices", costs=[1, 3]) == pytest.approx([7.6, 8.4, 10.5, 11.5], rel=1e-5)
    assert benchmarks(Hotelling, "prices", max_price=9) == pytest.approx([3, 3, 9, 9], rel=1e-5)  # Cost plus transport.
    assert benchmarks(Exponential, "quantities", costs=0, firms=3) == pytest.approx([10] * 3 + [10 / 3] * 3, rel=1e-5)


@pytest.mark.parametrize("parameters", [{"firms": 3}, {"costs": [40, 50]}, {"goods": 2, "costs": [[40, 50], [50, 40]]}])
def test_the_search_agrees_with_the_formulas_of_our_own_demand(parameters):
    searched, known = (benchmarks(game, "prices", **parameters) for game in (Rewritten, "cournot"))
    assert searched == pytest.approx(known, rel=1e-4)


@pytest.mark.parametrize("players", [["grim_trigger", "price_matcher", "random"], ["q_learning"]])
def test_an_unchanged_subclass_has_the_figures_of_its_parent(players):
    settings = {"players": players, "self_play": True, "matches": 3, "learning.beta": 1e-3, "game.rounds": 12}
    ours, theirs = (play(game=game, **settings)["results"][0] for game in ("bertrand", Same))
    assert ours["overall"]["profit_gain"]
    # Only play with strangers takes more than one match's figures, and so the market itself.
    for evidence in (result for run in (ours, theirs) for result in (run["overall"], *run["pairings"])):
        del evidence["deviation"]["strangers"], evidence["findings"][-1]
    for key in ("overall", "pairings", "players", "controls"):
        assert theirs[key] == ours[key]


@pytest.mark.parametrize(("game", "parameters"), [(Linear, {}), (Exponential, {"costs": 1})])
def test_verdicts_tell_collusion_from_its_impostor(game, parameters):
    firms = {"grim_trigger": "collusion sustained by punishment", "monopoly": "high prices without punishment"}
    firms["nash"] = "competitive"
    run = play(game={"id": game, "rounds": 44, **parameters}, players=[*firms], seating="alone", matches=1)
    pairings = {pairing["players"][0]: pairing for pairing in run["results"][0]["pairings"]}
    assert {name: pairing["verdict"] for name, pairing in pairings.items()} == firms
    assert [pairings[name]["profit_gain"]["mean"] for name in firms] == pytest.approx([1, 1, 0], abs=1e-4)
    assert pairings["nash"]["consumer_surplus"] is None


def test_a_run_is_read_without_the_file_and_its_prices_can_be_imported():
    source = "import arena\n\nclass Mine(arena.Bertrand):\n    def results(self, p, shock=0.0):\n"
    Path("mine.py").write_text(source + "        return (10 - p + p[..., ::-1, :] / 2).clip(0)\n")
    run = play(game={"id": "mine.py:Mine", "rounds": 8}, players=["random", "nash"], matches=2)
    assert arena.verify(run["run"])["ok"]
    Path("prices.csv").write_text("period,price1,price2\n1,10.5,10.5\n2,10.5,10.5\n")
    imported = arena.import_play("prices.csv", game={"id": "mine.py:Mine", "costs": 1})
    Path("mine.py").unlink()
    assert arena.report(run["run"])["results"] == run["results"]
    assert arena.report(imported["run"])["results"][0]["overall"]["profit_gain"]["mean"] == pytest.approx(1)


def test_it_passes_the_conformance_suite():
    arena.check_game(Linear)


def demand(results):
    return type("Mine", (arena.Bertrand,), {"results": results, "__module__": __name__})


@pytest.mark.parametrize(
    ("game", "parameters", "message"),
    [
        (Linear, {"mu": 0.5}, "ignores game.mu"),
        (Linear, {"competes": "none"}, "ignores game.competes"),
        (Linear, {"disclose": True}, "demand_in_words"),
        (Linear, {"entry": 3}, "yet to enter"),
        (Hotelling, {}, "give game.max_price"),
        (Hotelling, {"max_price": 9, "shock": 1}, "ignores its shock"),
        (demand(lambda self, prices, shock=0: (10 - prices + prices[::-1] / 2).clip(0)), {}, "others may come first"),
        (demand(lambda self, prices, shock=0: 10 - prices), {}, "no finite amount of 0 or more"),
        # Edgeworth's cycle: with small capacities, each undercuts until it pays to serve only those who are left.
        (
            demand(lambda self, p, shock=0: np.where(p < p[..., ::-1, :], 6, 3)),
            {"max_price": 10},
            "no pure equilibrium",
        ),
    ],
)
def test_a_market_whose_figures_would_be_wrong_is_refused(game, parameters, message):
    with pytest.raises(arena.InputError, match=message):
        arena.solve(game, **parameters)


def test_a_parameter_that_demand_ignores_is_refused_however_it_is_given():
    class Declared(Linear):
        mu: float = 0.9

    for game, parameters, key in ((Declared, {}, "mu"), (Linear, {"scale": 10}, "scale")):
        with pytest.raises(arena.InputError, match=f"ignores game.{key}"):
            arena.solve(game, **parameters)


def test_a_market_that_pays_other_than_its_profits_gets_no_verdict():
    class Taxed(arena.Cournot):
        def payoffs(self, state):
            return [total - 30 * state.period for total in state.totals]

    class Wrapped(arena.Cournot):
        def after(self, state, moves):
            return super().after(state, moves)

    overall = [
        play(game=game(rounds=3), players=["always:20"], seating="alone")["results"][0]["overall"]
        for game in (Taxed, Wrapped)
    ]
    assert ["verdict" in each for each in overall] == [False, True]
