"""The studies of learners, at a few trials, and their parts in other mixtures."""

import itertools
import json

import numpy as np
import pytest

import arena
from arena.agents.pricing.bidding import bidding_market
from arena.agents.pricing.learning_firm import Learning
from arena.agents.pricing.q_learning import blank_strategy
from arena.agents.pricing.strategy import Strategy, limit_cycle
from arena.config.files import Sources
from arena.config.presets import defaults
from arena.families.markets.frozen_learners import gain_against_tables
from arena.plugins.players import build_entrant
from tests.support import exports, play, rows, thorough

QUICK = {"beta": 1e-4, "patience": 2000}


@pytest.fixture(autouse=True)
def without_controls(monkeypatch):
    monkeypatch.setattr("arena.families.markets.stored.controls", lambda *_: {})


def conditions(experiment, *places, **settings):
    chosen = [defaults(experiment)["conditions"][place] for place in places]
    return play(experiment, conditions=chosen, **settings)


def medians(run):
    return [result["overall"]["learning"]["price_quartiles"][1] for result in run["results"]]


def test_imperfect_monitoring():
    run = conditions("calvano_monitoring", 0, matches=12)
    (result,) = run["results"]
    assert result["overall"]["profit_gain"]["mean"] == pytest.approx(0.7625, abs=0.12)
    assert result["game"]["published"]["figures"] == {"profit gain": 0.7625}
    findings = {finding["test"]: finding["was_run"] for finding in result["overall"]["findings"]}
    assert all(findings.values())
    stored = rows(run, "matches")[0]["learning"]["strategies"][0]
    assert stored["results"] == [[80 + 2.5 * step for step in range(37)]]


def test_asker():
    run = play("asker", matches=40)
    assert medians(run) == [
        pytest.approx(8.39, abs=0.7),
        pytest.approx(2.13, abs=0.005),
        pytest.approx(2.13, abs=0.005),
    ]
    verdicts = [result["overall"]["verdict"] for result in run["results"]]
    assert verdicts == ["high prices without punishment", "competitive", "competitive"]


def test_naming_players_leaves_out_a_condition_that_is_about_others():
    results = play("asker", players=["nash"], matches=1)["results"]
    assert [result["condition"]["name"] for result in results] == ["asynchronous", "synchronous"]


def test_klein():
    run = conditions("klein", 0, matches=40)
    overall = run["results"][0]["overall"]
    assert overall["profit"]["mean"] == pytest.approx(0.108, abs=0.01)
    assert overall["deviation"]["best_replying"]["mean"] == pytest.approx(0.67, abs=0.2)
    assert (overall["verdict"], overall["learning"]["converged"]) == ("collusion sustained by punishment", None)
    assert abs(overall["deviation"]["depth"]["mean"]) < 1  # Though some prices are 0.
    (warning,) = run["warnings"]
    assert "not the competitive benchmark" in warning


def test_bandits_price_higher_under_less_noise():
    clear, noisy = medians(conditions("bandit_pricing", 0, 2, matches=5, game={"rounds": 40}))
    assert clear > 0.6
    assert noisy == pytest.approx(0.4, abs=0.12)


def test_learners_bid_low_only_under_a_first_price_without_feedback():
    results = play("learning_to_bid", matches=8)["results"]
    first, second, told = (result["overall"]["revenue"]["mean"] for result in results)
    assert first < 0.4 < 0.8 < min(second, told)
    assert results[0]["overall"]["verdict"] == "low bids without punishment"


def test_published_figures_go_only_with_their_own_settings():
    def published(**settings):
        return conditions("asker", 1, matches=1, **settings)["results"][0]["game"].get("published")

    assert published(game={"rounds": 10})["figures"]["median price"] == 2.13
    assert published(learning={"alpha": 0.2}) is None
    assert published(game={"costs": 1}) is None


def test_under_hidden_prices_a_learners_sales_betray_its_rivals_price():
    game = arena.make("bertrand", grid=15, observe="own").game
    blank = blank_strategy(game, 0, Learning(**defaults()["learning"] | {"state": "sales"}))
    for digits in itertools.product(range(15), repeat=2):
        sold = game.results(game.points()[list(digits), None])[0, 0]
        assert blank.following(0, digits, sold) == 15 * digits[0] + digits[1]
    run = conditions("remedies", 1, matches=1, learning=QUICK)
    assert rows(run, "matches")[0]["learning"]["strategies"][0]["results"]
    assert not run["warnings"]
    blind = play("calvano", game={"observe": "own"}, matches=1, learning=QUICK)
    assert "learning.state=sales" in blind["warnings"][0]


def test_new_keys_stay_out_of_an_identity_at_their_defaults():
    def keys(**settings):
        return {*build_entrant({"player": "q_learning", **settings}, defaults(), Sources()).identity}

    first = ("alpha", "beta", "delta", "memory", "points", "margin", "patience", "max_periods", "max_mb")
    assert keys() == keys(explore=1.0, state="actions") == {"player", *(f"learning.{key}" for key in first)}
    assert keys(state="sales") - keys() == {"learning.state"}
    assert (
        repr(Strategy((1.0,), (0,), 0, 0, b"")) == "Strategy(points=(1.0,), firms=(0,), memory=0, state=0, greedy=b'')"
    )


@pytest.mark.parametrize(
    ("game", "learning"),
    [
        ({"observe": "own"}, {"state": "sales"}),
        pytest.param({"id": "cournot"}, {"state": "price", "memory": 2}, marks=thorough),
        ({"repricing": "alternating"}, {"state": "rivals"}),
        pytest.param({"repricing": [1, 3]}, {"memory": 2}, marks=thorough),
    ],
)
def test_play_from_tables_is_play_through_the_rules(game, learning, monkeypatch):
    def run(**settings):
        quick = {**QUICK, "points": 4, **learning}
        return play("calvano", game={"grid": None, "rounds": 16, **game}, matches=4, learning=quick, **settings)

    fast = run(out="trained")
    monkeypatch.setattr("arena.families.markets.study.fixed_tables", lambda *_: [])
    assert exports(run()) == exports(fast)
    loaded = run(players=["q_learning:trained"])
    assert [row["move"] for row in rows(loaded, "moves")] == [row["move"] for row in rows(fast, "moves")]


def test_the_best_reply_to_a_state_of_prices_is_that_to_the_same_strategy_of_quantities():
    game = arena.make("cournot", grid=3, span=[30, 50]).game
    points, by_total = tuple(game.points()), [0, 0, 1, 2, 2]
    by_price = Strategy(points, (), 1, 4, bytes(by_total[::-1]), ((50.0, 55.0, 60.0, 65.0, 70.0),))
    by_both = Strategy(points, (0, 1), 1, 0, bytes(by_total[a + b] for a in range(3) for b in range(3)))
    assert gain_against_tables(game, [by_price] * 2, 0.95) == gain_against_tables(game, [by_both] * 2, 0.95) > 0
    assert Strategy.loaded(json.loads(json.dumps(by_price.stored()))) == by_price


def test_the_cycle_of_firms_that_take_turns():
    game = arena.make("bertrand", grid=3, repricing="alternating").game

    def cycle(replies):
        return limit_cycle(game, [Strategy(tuple(game.points()), (1 - seat,), 1, 2, bytes(replies)) for seat in (0, 1)])

    assert cycle([0, 1, 2]) == [[2, 2]]
    assert sorted(cycle([2, 0, 1])) == [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]  # An Edgeworth cycle.


@pytest.mark.parametrize(
    ("name", "profits"),
    [
        ("first_price_auction", [[4, 0, 0], [3, 3, 0], [0, 0, 0]]),
        ("second_price_auction", [[7, 0, 0], [3, 3, 0], [0, 0, 0]]),
        ("all_pay_auction", [[4, 0, 0], [1, 1, -3], [0, 0, 0]]),
    ],
)
def test_what_bidders_learn_from(name, profits):
    market = bidding_market(arena.make(name, seats=3, value=10, reserve=3).game, 9)
    assert market.points().tolist() == [*range(1, 10)]
    assert market.profits(np.array([[6, 2, 1], [4, 4, 3], [2, 2, 1]])[..., None]).tolist() == profits


def test_a_learner_outbids_a_script_by_one_step():
    game, learning = {"id": "first_price_auction", "value": 1, "rounds": 4}, {**QUICK, "points": 9, "delta": 0}
    run = play(game=game, players=["q_learning", "always:0.3"], seating="fixed", matches=1, learning=learning)
    assert {row["move"] for row in rows(run, "moves") if row["seat"] == 0} == {0.4}
    assert arena.verify(run["run"])["ok"]


@pytest.mark.parametrize(
    ("experiment", "settings", "message"),
    [
        ("calvano", {"learning.state": "price"}, "no one market price"),
        ("calvano", {"learning.state": "sales", "game.noise": 0.1}, "no state holds them"),
        ("calvano", {"learning.update": "synchronous", "game.observe": "own"}, "needs to see all rivals"),
        ("calvano", {"learning.initial": [2, 1]}, "the lowest and the highest"),
        ("calvano", {"players": [{"player": "ucb_tuned", "alpha": 0.1}]}, "no setting alpha"),
        ("calvano", {"players": ["q_learning", {"player": "ucb_tuned", "periods": 5}]}, "the same learning.periods"),
        ("klein", {"learning.update": "synchronous"}, "decides in every period"),
        ("learning_to_bid", {"game.value": None}, "whose value all know"),
        ("learning_to_bid", {"learning.memory": 1}, "game.feedback=bids"),
        ("learning_to_bid", {"learning.update": "synchronous"}, "would have won"),
    ],
)
def test_settings_that_do_not_fit_are_refused(experiment, settings, message):
    with pytest.raises(arena.InputError, match=message):
        play(experiment, **settings)
