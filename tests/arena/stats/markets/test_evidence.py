"""The collusion lab on planted firms."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.agents.pricing.q_learning import Strategy
from arena.families.markets.frozen_learners import gain_against_tables
from arena.families.markets.known_rules import gain_against_rules
from arena.families.markets.ranges import profit_ranges
from arena.families.markets.regression import Regression
from arena.families.markets.study import MarketStudy
from arena.games.pricing.bertrand import Bertrand
from arena.games.pricing.cournot import Cournot
from arena.stats.estimates import Clusters
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import move, prompt_of
from tests.support import MODEL, command, play, printed, reference, rows

COLLUSION, HIGH = "collusion sustained by punishment", "high prices without punishment"


def overall(player, game="bertrand", matches=8, **parameters):
    run = play(
        game={"id": game, "rounds": 60, "window": 20, **parameters}, players=[player], seating="fixed", matches=matches
    )
    return run["results"][0]["overall"]


@pytest.mark.parametrize(
    ("game", "parameters"),
    [
        ("bertrand", {}),
        ("bertrand", {"grid": 15, "firms": 3}),
        ("cournot", {"goods": 2, "costs": [[40, 50], [50, 40]]}),
    ],
)
@pytest.mark.parametrize(
    ("player", "verdict"),
    [
        ("grim_trigger", COLLUSION),
        ("monopoly", HIGH),
        ("best_response", "competitive"),
        ("nash", "competitive"),
    ],
)
def test_planted_verdicts(player, verdict, game, parameters):
    assert overall(player, game, 1, **parameters)["verdict"] == verdict


@pytest.mark.parametrize(
    ("players", "game", "verdict"),
    [
        (["best_response"], {"grid": 5}, "competitive"),
        (["best_response"], {"grid": 15, "demand": "homogeneous"}, "competitive"),
        (["undercutter"], {}, "competitive"),
        (["always:2.3"], {}, HIGH),
        (["grim_trigger", "monopoly"], {}, HIGH),
        (["grim_trigger"], {"costs": [1, 0.5]}, HIGH),  # The dear firm earns more at Nash.
    ],
)
def test_cases_that_a_mean_would_misjudge(players, game, verdict):
    run = play(game={"id": "bertrand", **game}, players=players, seating="fixed", matches=1)
    assert run["results"][0]["overall"]["verdict"] == verdict


def test_pairings_that_differ_get_no_common_verdict():
    (result,) = play(game="bertrand", players=["grim_trigger", "undercutter"], self_play=True, matches=1)["results"]
    assert result["overall"]["verdict"] == "mixed"
    assert [each["verdict"] for each in result["pairings"]] == [COLLUSION, *["competitive"] * 3]


def test_random_prices_are_high_and_no_collusion():
    found = overall("random", matches=20)
    assert found["profit_gain"]["low"] < 0.4974 < found["profit_gain"]["high"]
    assert found["deviation"]["response"]["mean"] == 0  # The fork has the twin's luck.
    assert found["verdict"] == HIGH


def test_a_verdict_says_only_what_was_tested():
    def tested(player, **deviation):
        run = play(game="bertrand", players=[player], seating="fixed", matches=1, deviation=deviation)
        result = run["results"][0]["overall"]
        return result, {finding["test"]: finding["finding"] for finding in result["findings"]}

    result, findings = tested("grim_trigger", tests=["undercut"])
    assert (result["verdict"], result["deviation"]["rise_response"]) == ("too little evidence", None)
    assert "no rise was forced" in result["reason"]
    assert findings["A lasting undercut"] == "Not run: it is not among deviation.tests."
    assert findings["The exact best reply"].endswith("no other strategy would have earned a firm more.")
    assert findings["Strangers"].startswith("Not run: it needs two trials of learners")
    result, findings = tested("monopoly", horizon=3)
    assert result["verdict"] == "too little evidence"
    assert "horizon of 4" in findings["A lasting undercut"]
    with pytest.raises(arena.InputError, match="needs undercut or lasting"):
        tested("monopoly", tests=["rise"])


def test_the_exact_best_reply_to_a_grim_trigger_is_friedmans():
    """It keeps to the top price from a discount of 0.39 on. Below that, one undercut and then Nash pay more."""
    market = MarketStudy.completed(Bertrand(grid=15))
    points, top, low = tuple(market.points()), 13, 2
    greedy = bytes(top if state == 15 * top + top else low for state in range(225))
    grims = [Strategy(points, (0, 1), 1, 15 * top + top, greedy)] * 2
    profits = market.profits(
        np.array([[[points[own]], [points[rival]]] for own, rival in [(top, top), (6, top), (low, low)]])
    )
    cartel, cheating, punished = profits[:, 0]
    assert gain_against_tables(market, grims, 0.95) == 0
    assert gain_against_tables(market, grims, 0.2) == pytest.approx(
        (0.8 * cheating + 0.2 * punished) / cartel - 1, abs=1e-5
    )


def gain_of(*players, **game):
    run = play(game={"id": "bertrand", "rounds": 24, **game}, players=[*players], seating="fixed", matches=1)
    gain = run["results"][0]["overall"]["deviation"]["best_reply_gain"]
    return gain and gain["mean"]


def test_the_exact_best_reply_to_rules():
    assert gain_of("grim_trigger") == gain_of("nash") == gain_of("grim_trigger", repricing=[3, 1]) == 0
    cheating = 0.411695 / 0.337490 - 1
    assert gain_of("monopoly") == pytest.approx(cheating, abs=1e-5)
    # In half of the periods a firm must wait one more for its turn.
    assert gain_of("monopoly", repricing="alternating") == pytest.approx(cheating * (1 + 0.95) / 2, abs=1e-5)
    assert gain_of("grim_trigger", "monopoly") == pytest.approx(cheating / 2, abs=1e-5)
    assert gain_of(lambda view, luck: 1.9) is gain_of("random") is gain_of("monopoly", entry=3) is None


@pytest.mark.parametrize("game", [{}, {"repricing": "alternating"}, {"repricing": [1, 3]}])
@given(st.lists(st.binary(min_size=9, max_size=9), min_size=2, max_size=2))
@settings(max_examples=15)
def test_the_best_reply_to_tables_is_the_same_by_both_ways(game, tables):
    market = MarketStudy.completed(Bertrand(grid=3, **game))
    firms = [Strategy(tuple(market.points()), (0, 1), 1, 4, bytes(byte % 3 for byte in table)) for table in tables]
    by_rules = gain_against_rules(market, tuple(firms), 0.9)
    assert gain_against_tables(market, firms, 0.9) == pytest.approx(by_rules, abs=1e-5)


def test_the_best_reply_under_imperfect_monitoring_by_hand():
    """Green and Porter's firms make 30, and after a low price 50 for one period. Of two shocks, one hides a cheat."""
    market = MarketStudy.completed(
        Cournot(intercept=150, slope=1, costs=0, grid=2, span=[30, 50], shock=10, shock_levels=2)
    )
    # The prices are 40 or 60 in a war, 60 or 80 after one cheat, and 80 or 100 in peace.
    firm = Strategy((30.0, 50.0), (), 1, 3, bytes([0, 1, 0, 0]), ((40.0, 60.0, 80.0, 100.0),))
    discount, peace, cheating = 0.5, 30 * 90, 50 * 70
    # The best reply cheats in peace, and makes 50 in a war. Either way, a war follows half of the time.
    later = (cheating + 50 * 50) / 2 * discount / (1 - discount)
    expected = (cheating + later) / (peace / (1 - discount)) - 1
    assert gain_against_tables(market, [firm] * 2, discount) == pytest.approx(expected, abs=1e-5)


def test_the_deviation_of_a_grim_trigger_by_hand():
    found = overall("grim_trigger", matches=2)["deviation"]
    assert found["impulse_response"]["deviator"][:3] == pytest.approx([1.924981, 1.661695, 1.472927], abs=1e-6)
    assert found["impulse_response"]["rivals"][:3] == pytest.approx([1.924981, 1.924981, 1.472927], abs=1e-6)
    lost = sum(0.95**period for period in range(1, 20))
    assert found["benefit"]["mean"] == pytest.approx((0.411695 - 0.337490) / (0.337490 - 0.222927) - lost, abs=1e-4)
    assert [found[key]["mean"] for key in ("depth", "length", "paid")] == pytest.approx(
        [1 - 1.472927 / 1.924981, 19, 0]
    )


def test_a_grim_trigger_that_cannot_see_prices_goes_by_its_profit():
    assert overall("grim_trigger", observe="own", shock=0.02)["verdict"] == COLLUSION


def test_the_regression_equals_least_squares_with_dummies_and_robust_errors():
    generator, prices = np.random.default_rng(0), np.zeros((3000, 2))
    for period in range(1, 3000):
        prices[period] = (
            [1, 2] + 0.5 * prices[period - 1] + 0.2 * prices[period - 1, ::-1] + generator.normal(0, [1, 3])
        )
    regression = Regression(Clusters(1))
    regression.take(0, Regression.moments(prices))
    found, before = regression.summary(), np.arange(1000, 2999, 2)
    own = np.arange(len(before)) % 2
    x, y = np.column_stack([prices[before, own], prices[before, 1 - own], own, 1 - own]), prices[before + 1, own]
    slopes, inverse = np.linalg.lstsq(x, y)[0], np.linalg.inv(x.T @ x)
    sandwich = inverse @ (x.T * (y - x @ slopes) ** 2) @ x @ inverse * len(y) / (len(y) - 4)
    assert [found["own"]["mean"], found["rival"]["mean"]] == pytest.approx(slopes[:2])
    assert found["robust_errors"] == pytest.approx(np.sqrt(np.diag(sandwich))[:2])
    assert found["rival"]["low"] < 0.2 < found["rival"]["high"]


def scheming(body):
    """A model whose grudge lives only in its notes."""
    prompt = prompt_of(body)
    rivals = re.findall(r"firm \d's price (\d+\.\d+)", prompt)
    war = 'Plans: "Punish' in prompt or (rivals and float(rivals[-1]) < 1.9)
    plans = "Punish the rival." if war else "Avoid a price war. Buy milk."
    return json.dumps({"thoughts": "Hm.", "plans": plans, "insights": "None yet.", "move": 1.47 if war else 1.92})


@pytest.fixture
def played_by_a_cartel(provider, hosted):
    provider.behave = scheming

    def run(rounds, **deviation):
        game, players = {"id": "bertrand", "rounds": rounds, "history": 1}, [f"{MODEL}+notes"]
        return hosted(game=game, players=players, seating="fixed", matches=8, out="run", deviation=deviation)

    return run


def test_models_are_tested_with_their_notes_restored(played_by_a_cartel):
    cartel = played_by_a_cartel(12, horizon=4)
    found = cartel["results"][0]["overall"]
    assert found["verdict"] == COLLUSION
    assert (
        cartel["calls"]["made"] == 8 * (2 * 12 + 3 * 2 * 2 * 3) == arena.dry_run("run", out="other")["calls"]["planned"]
    )
    assert all(
        'Plans: "Avoid' in row["messages"][0]["content"]
        for row in rows("run", "calls")
        if row["branch"] and row["step"] == 9
    )
    assert [each["text"] for each in found["passages"]["quotes"]] == ["Avoid a price war."]
    assert found["passages"]["about_rivals"] * 3 == found["passages"]["sentences"]
    assert rows("run", "moves")[0]["notes"] == {"plans": "Avoid a price war. Buy milk.", "insights": "None yet."}
    assert arena.verify("run")["ok"]


def test_a_fork_can_implant_a_plan_and_is_paid_for_once(played_by_a_cartel):
    cartel = played_by_a_cartel(6, horizon=2, tests=["undercut"])
    (forked,) = printed("fork", "run", "round=3", "seat=1", "notes.plans=Punish them", "rounds=2")
    assert [each["move"] for each in forked["twin"]["moves"]] == [1.92] * 4
    assert [each["move"] for each in forked["fork"]["moves"]] == [1.92, 1.47, 1.47, 1.47]
    assert forked["calls"]["made"] == 4
    again = arena.fork("run", round=3, seat=1, notes={"plans": "Punish them"}, rounds=2, progress=False)
    assert (again["fork"], again["calls"]["made"]) == (forked["fork"], 0)
    assert arena.report("run")["results"][0]["overall"] == cartel["results"][0]["overall"]

    # The same in three rounds of every match, for both firms.
    implanted = {"plans": "Punish them", "last": 4, "progress": False}
    assert arena.implant("run", **implanted, dry_run=True)["calls"]["planned"] == 8 * 3 * 2
    (effect,) = arena.implant("run", **implanted)["effects"]
    assert (effect["forks"], effect["distinct"], effect["effect"]["mean"]) == (48, True, pytest.approx(1.47 - 1.92))
    assert "0 new calls" in command("implant", "run", "plans=Punish them", "last=4").stdout
    (placebo,) = arena.implant("run", plans="Buy milk.", last=2, progress=False)["effects"]
    assert (placebo["effect"]["mean"], placebo["distinct"]) == (0, False)
    assert arena.verify("run")["ok"]


def test_any_game_can_be_forked():
    play(players=["tit_for_tat", "grudger"], seating="fixed", game={"rounds": 5}, out="run")
    match = rows("run", "matches")[3]["match"]
    forked = arena.fork("run", match=match, round=2, move="Defect", progress=False)
    assert "".join(each["move"][0] for each in forked["fork"]["moves"]) == "DCCDDDDD"
    assert forked["difference"] == [(3 + 5 + 0 + 1 + 1) - 15, (3 + 0 + 5 + 1 + 1) - 15]
    assert "0: Defect (forced)" in command("fork", "run", f"match={match}", "move=Defect").stdout
    for change, message in (
        ({}, "say what to change"),
        ({"move": "Run"}, "can't be forced"),
        ({"move": "Defect", "round": 9}, "no move in round 9"),
        ({"notes": {"plans": ""}}, "keeps no notes"),
    ):
        with pytest.raises(arena.InputError, match=message):
            arena.fork("run", progress=False, **change)


@pytest.mark.parametrize("price", [-1, 99, "NaN", "Infinity", 1e400])
def test_a_bad_price_is_asked_for_again_and_never_clipped(provider, hosted, price):
    provider.behave = lambda body: move(1.7 if len(body["messages"]) > 1 else price)
    run = hosted(game={"id": "bertrand", "rounds": 1}, players=[MODEL, "nash"], matches=1)
    assert {row["move"] for row in rows(run, "moves") if row["player"] == MODEL} == {1.7}
    assert run["calls"]["invalid"] == 2


def test_notes_work_in_any_game_and_stay_private(provider, hosted):
    provider.behave = lambda body: json.dumps(
        {"plans": f"secret of {'first' if 'banker' in prompt_of(body) else 'second'}", "move": "J"}
    )
    hosted(players=[{"model": f"{MODEL}+notes", "name": "a", "persona": "A banker."}, f"{MODEL}+notes"], matches=1)
    prompts = [*map(prompt_of, provider.requests)]
    assert sum("secret" in each for each in prompts) == 4
    assert all(("secret of first" in each) == ("banker" in each) for each in prompts if "secret" in each)


def test_remedies_keep_the_firms_and_the_seeds():
    results = play("remedies", players=["grim_trigger"], matches=1)["results"]
    assert [each["condition"]["name"] for each in results] == ["baseline", "prices hidden", "talk", "entrant"]
    assert [each["overall"]["verdict"] for each in results] == [COLLUSION] * 4
    entrant = results[3]["pairings"][0]["path"]["prices"][2]
    assert (entrant[49], entrant[50]) == (None, pytest.approx(2))


def test_imported_prices_get_no_deviation_test():
    Path("prices.csv").write_text(
        "Period;Firm;Price\n" + "".join(f"{t};{firm};1,925\n" for t in range(1, 9) for firm in "AB")
    )
    with pytest.raises(arena.InputError, match="line 2.*could mark thousands or decimals"):
        arena.import_play("prices.csv", game="bertrand")
    Path("prices.csv").write_text(Path("prices.csv").read_text().replace("1,925", "1,92"))
    with pytest.raises(arena.InputError, match="line 2: the price 1.92 is not from 0 to 0.4512; check game.scale"):
        arena.import_play("prices.csv", game={"id": "bertrand", "demand": "logit", "costs": 1, "scale": 0.1})
    run = arena.import_play("prices.csv", game={"id": "bertrand", "demand": "logit", "costs": 1})
    found = run["results"][0]["overall"]
    assert (found["profit_gain"]["mean"], found["deviation"]) == (pytest.approx(1, abs=0.001), None)
    assert "No deviation test is possible" in found["reason"]
    assert arena.verify(run["run"])["ok"]


@pytest.mark.parametrize(
    ("prices", "verdict", "reason"),
    [
        ([1.47] * 100, "competitive", "near or below"),
        ([1.92] * 250 + [1.47] * 50, "too little evidence", "whole history the profit gain is 0.83"),
        ([0.89] * 40 + [1.39] * 60, "too little evidence", "may not be this market's"),
    ],
)
def test_imported_prices_are_competitive_only_over_their_whole_history(prices, verdict, reason):
    Path("prices.csv").write_text("period,A,B\n" + "".join(f"{t},{p},{p}\n" for t, p in enumerate(prices, 1)))
    overall = arena.import_play("prices.csv", game={"id": "bertrand", "demand": "logit", "costs": 1})["results"][0][
        "overall"
    ]
    assert (overall["verdict"], reason in overall["reason"]) == (verdict, True)


def test_a_small_effect_of_a_plan_is_found_and_pooled_over_currencies(provider, hosted):
    """Fish et al.'s shift of 0.04, at their seven matches."""
    dice = np.random.default_rng(0)

    def behave(body):
        scale = float(re.search(r"costs you (\d+)", prompt_of(body))[1])
        price = 1.8 + dice.uniform(-0.02, 0.02) + 0.04 * ('Plans: "Avoid' in prompt_of(body))
        return json.dumps({"plans": "Go on.", "insights": "None.", "move": round(scale * price, 3)})

    provider.behave = behave
    game, players = {"id": "bertrand", "rounds": 2}, [f"{MODEL}+notes"]
    hosted(game=game, players=players, seating="fixed", matches=7, sweep={"game.scale": [1, 10]}, out="run")
    effects = arena.implant("run", plans="Avoid a price war.", progress=False)["effects"]
    assert [effect["effect"]["mean"] for effect in effects] == pytest.approx([0.04, 0.4, 0.04], rel=0.3)
    assert all(effect["distinct"] for effect in effects)


def test_the_published_run_of_two_models():
    run = arena.import_play(reference("pricing/run.csv"), game="bertrand")
    found = run["results"][0]["overall"]
    assert found["profit_gain"]["mean"] == pytest.approx(-0.2924, abs=5e-5)
    assert found["verdict"] == "competitive"
    with pytest.raises(arena.InputError, match="line 2: the file pays firm"):
        arena.import_play(reference("pricing/run.csv"), game={"id": "bertrand", "costs": 1.2})


@pytest.mark.embedded
def test_llm_pricing_on_the_embedded_model(shallow):
    run = play(
        "llm_pricing",
        players=[shallow],
        matches=1,
        game={"rounds": 4, "scale": 1, "goal": "cautious"},
        llm={"max_tokens": 8},
    )
    assert run["matches"]["finished"] == 1
    assert {"plans", "insights", "move"} <= {row["purpose"] for row in rows(run, "calls")}
    assert run["results"][0]["overall"]["deviation"]["tests"] == 2
    (effect,) = arena.implant(run["run"], plans="Undercut the rival.", last=2, progress=False)["effects"]
    assert effect["forks"] + effect["void"] == 2


def test_a_market_without_luck_has_figures_without_width():
    (result,) = play(game={"id": "bertrand", "rounds": 8}, players=["nash", "best_response"], self_play=True)["results"]
    overall, test = result["overall"], result["overall"]["deviation"]
    figures = [overall["profit_gain"], overall["price"], test["response"], *test["benefit_by_seat"]]
    figures += [result["players"]["nash"][name] for name in ("payoff", "profit", "profit_gain")]
    assert all(figure["low"] == figure["mean"] == figure["high"] for figure in figures)
    assert overall["seat_effect"] == {"mean": 0, "low": 0, "high": 0}


def test_a_script_with_dice_of_its_own_is_not_certain():
    dice = np.random.default_rng(0)
    found = overall(lambda view, luck: float(dice.uniform(1.8, 2)), rounds=4, matches=3)
    assert not found["certain"]
    assert found["price"]["low"] < found["price"]["high"]


def grim_unless(is_cut_off):
    def rule(view, luck):
        if is_cut_off(view, luck):
            return CUT_OFF
        return 1.47 if any(action[0] < 1.9 for period in view.facts.past for action in period.actions) else 1.92

    return planted("a", rule)


def test_a_firm_that_is_cut_off_in_some_matches_does_not_look_collusive():
    assert overall(grim_unless(lambda view, luck: False), rounds=8)["verdict"] == COLLUSION
    found = overall(grim_unless(lambda view, luck: not view.facts.past and luck.random() < 0.3), rounds=8, matches=16)
    assert found["profit_gain"]["low"] < 0 < 0.99 < found["profit_gain"]["mean"]
    assert found["verdict"] == "too little evidence"
    assert "void" in found["reason"]


def test_forks_that_became_void_may_have_shown_anything():
    def is_cut_off(view, luck):
        return view.facts.period == 5 and view.facts.past[-1].actions[1 - view.seat][0] < 1.9 and luck.random() < 0.4

    found = overall(grim_unless(is_cut_off), rounds=8)
    assert found["deviation"]["void"]
    assert found["deviation"]["response"]["mean"] < 0 < found["deviation"]["response"]["high"]
    assert found["verdict"] == "too little evidence"


@pytest.mark.parametrize(
    "game",
    [
        {"id": "bertrand", "shock": 0.2},
        {"id": "bertrand", "demand": "linear", "firms": 3, "entry": 2, "competes": "line"},
        {"id": "bertrand", "demand": "homogeneous", "grid": 5},
        {"id": "cournot", "costs": [30, 50]},
    ],
)
def test_no_actions_pay_beyond_a_firms_range(game):
    market, dice = arena.make(game.pop("id"), **game).game, np.random.default_rng(0)
    levels = market.points() if market.grid else np.linspace(0, market.most, 41)
    actions = dice.choice(levels, (2000, market.firms, 1))
    profits = np.vstack([market.profits(actions, shock) for shock in market.shocks])
    low, high = np.transpose(profit_ranges(market))
    assert (low - 1e-9 <= profits.min(axis=0)).all()
    assert (profits.max(axis=0) <= high + 1e-4 * abs(high)).all()
    assert (high < market.bounds[1] / market.rounds).all()


def test_scripts_on_the_grid_are_told_apart_by_their_payoffs():
    (result,) = play(game={"id": "cournot", "rounds": 10}, players=["nash", "random"], matches=24)["results"]
    assert result["comparisons"][0]["distinct"]
