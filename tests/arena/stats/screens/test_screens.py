"""Imported prices, from the file to the report; and the screens on simulated markets."""

import csv
import json
import math
import sqlite3
from pathlib import Path

import numpy as np
import pytest

import arena
from tests.forked import NO_CHARTS
from tests.support import command, play, reference, rows

JUMP = "period,firm,price\n" + "".join(
    f"{period},{firm},{0.89 if period < 41 else 1.39}\n" for period in range(1, 101) for firm in ("North", "East")
)


def imported(text, game=None):
    Path("prices.csv").write_text(text, encoding="utf-8")
    return arena.import_play("prices.csv", game={"id": "bertrand", **(game or {})})


def overall(summary):
    return summary["results"][0]["overall"]


def logit_profit(own, rival):
    weights = [math.exp((2 - price) / 0.25) for price in (own, rival, 2)]
    return (own - 1) * weights[0] / sum(weights)


def with_profits(prices, profit):
    lines = (f"{t},{a},{b},{profit(a, b)},{profit(b, a)}\n" for t, (a, b) in enumerate(prices, 1))
    return "period,price1,price2,profit1,profit2\n" + "".join(lines)


def test_a_step_is_seen_across_new_names_but_not_across_a_long_gap():
    def level(text):
        return imported(text)["screens"]["markets"][0]["level"]

    assert level(JUMP.replace("North,1.39", "Nord,1.39").replace("East,1.39", "Ost,1.39"))["flagged"]
    days = [f"{year}-01-{day:02d},{price}\n" for year, price in ((2024, 1.5), (2026, 1.9)) for day in range(1, 31)]
    after_a_gap = level("date,price\n" + "".join(days))
    assert (after_a_gap["flagged"], "follows a long gap" in after_a_gap["finding"]) == (False, True)


def test_a_joint_jump_is_a_break_and_gets_no_verdict():
    summary = imported(JUMP)
    assert (overall(summary)["profit_gain"], overall(summary)["verdict"]) == (None, None)
    assert summary["screens"]["regimes"] == [{"from": 1, "to": 40, "mean": 0.89}, {"from": 41, "to": 100, "mean": 1.39}]
    (market,) = summary["screens"]["markets"]
    assert market["level"]["finding"].startswith("A joint rise of 56% at period 41")
    assert (market["pass_through"]["flagged"], market["pass_through"]["finding"]) == (None, "No costs are given.")
    assert json.loads(json.dumps(summary, allow_nan=False)) == arena.report(summary["run"])
    assert arena.verify(summary["run"])["ok"]
    moves = [(row["round"], row["player"], row["move"]) for row in rows(summary, "moves")]
    assert (len(moves), moves[81]) == (200, (41, "East", 1.39))
    with pytest.raises(arena.InputError, match="no profits to rank"):
        arena.rank(summary["run"])


def test_the_cartel_of_the_railways_is_found_from_its_prices():
    regimes = imported(reference("jec/prices.csv").read_text())["screens"]["regimes"]
    means = np.concatenate([[regime["mean"]] * (regime["to"] - regime["from"] + 1) for regime in regimes])
    held = [row["cartel"] == "yes" for row in csv.DictReader(reference("jec/cartel.csv").read_text().splitlines())]
    assert np.mean((means > means.mean()) == held) >= 0.8


def test_a_stated_demand_takes_its_firms_from_the_file():
    """Three logit firms earn most at a price of 2."""
    text = "date,A,B,C\n" + "".join(f"2026-01-{day},2,2,{'' if day == 15 else 2}\n" for day in range(11, 21))
    summary = imported(text, {"demand": "logit", "costs": 1})
    assert overall(summary)["profit_gain"]["mean"] == pytest.approx(1)
    (market,) = summary["screens"]["markets"]
    assert (market["firms"], market["periods"], market["last"]) == (["A", "B", "C"], 10, "2026-01-20")
    assert arena.verify(summary["run"])["ok"]
    with pytest.raises(arena.InputError, match="a market of 3 firms, but game.firms=2"):
        imported(text, {"firms": 2})
    with pytest.raises(arena.InputError, match="line 2: the cost is 1.2, but the market's is 1"):
        imported("t,A,B,cost\n1,2,2,1.2\n", {"demand": "logit", "costs": 1})


def test_profits_confirm_a_demand_only_if_they_could_have_refuted_it():
    varied, still = [(1.5, 1.6), (1.7, 1.4), (1.9, 1.9)], [(1.9, 1.9)] * 3
    assert overall(imported(with_profits(varied, lambda *prices: 37 * logit_profit(*prices))))["verdict"]
    assert overall(imported(with_profits(still, logit_profit)))["verdict"]
    assert "too alike" in overall(imported(with_profits(still, lambda *_: 500)))["reason"]
    unfitting = overall(imported(with_profits(varied, lambda own, _: 100 * own)))
    assert (unfitting["verdict"], "don't confirm the default demand (line 2" in unfitting["reason"]) == (None, True)
    assert overall(imported(JUMP, {"customers": 100, "costs": 0.5}))["verdict"] is None


def test_quantities_need_a_demand():
    with pytest.raises(arena.InputError, match="without a demand"):
        imported("period,quantity1,quantity2\n1,30,30\n", {"id": "cournot"})
    summary = imported("period,quantity1,quantity2\n1,30,30\n", {"id": "cournot", "intercept": 100, "costs": 40})
    assert overall(summary)["profit_gain"]["mean"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "firms"),
    [
        ("round,price1,price2\n1,2,2\n2,2,2\n1,1,1\n2,1,1\n", [["player 1", "player 2"]] * 2),
        ("round,player1,player2,price1,price2\n1,a,b,2,2\n2,a,b,2,2\n1,b,c,1,1\n2,b,c,1,1\n", [["a", "b"], ["b", "c"]]),
        ("round,firm,price\n1,a,2\n1,b,2\n2,a,2\n2,b,2\n1,c,1\n1,d,1\n2,c,1\n2,d,1\n", [["a", "b"], ["c", "d"]]),
        ("round,firm,price\n1,a,2\n1,b,2\n1,c,1\n1,d,1\n2,a,2\n2,b,2\n2,c,1\n2,d,1\n", [["a", "b", "c", "d"]]),
        ("round,firm,price\n1,a,2\n2,a,2\n1,b,2\n2,b,2\n1,c,1\n2,c,1\n1,d,1\n2,d,1\n", [["a", "b", "c", "d"]]),
        ("week,firm,role,price\n1,a,chain,2\n1,b,chain,2\n1,c,other,2\n", [["a", "b", "c"]]),
        ("price\n1.2\n1.3\n", [["all firms"]]),
        ("match,round,seat,model,price\n1,1,1,m,2\n1,1,2,m,2\n", [["m (firm 1)", "m (firm 2)"]]),
    ],
)
def test_the_matches_of_an_experiment_stay_apart(text, firms):
    assert [market["firms"] for market in imported(text)["screens"]["markets"]] == firms


@pytest.mark.parametrize("repeated", ["1,North,0.9\n", "1,North,0.9\n1,East,0.9\n", "7,North,0.9\n7,East,0.9\n"])
def test_a_repeated_period_is_no_new_match(repeated):
    with pytest.raises(arena.InputError, match="line 202: 'North' already has a price for period"):
        imported(JUMP + repeated)


def test_an_earlier_release_s_run_loses_a_verdict_that_rested_on_a_guess():
    def as_stored_then(summary, typed):
        with sqlite3.connect(Path(summary["run"], "run.sqlite")) as db:
            db.execute("UPDATE notes SET value = json_remove(value, '$[0].game.known_demand') WHERE key = 'conditions'")
            db.execute("UPDATE notes SET value = json_set(value, '$.game', json(?)) WHERE key = 'config'", [typed])
        db.close()
        return arena.report(summary["run"])

    stated = imported(JUMP, {"demand": "logit", "costs": 1})
    assert overall(as_stored_then(stated, '{"id": "bertrand", "demand": "logit"}'))["profit_gain"]
    assumed = as_stored_then(stated, '{"id": "bertrand"}')
    assert (overall(assumed)["verdict"], len(assumed["screens"]["regimes"])) == (None, 2)
    confirmed = imported(with_profits([(1.5, 1.6), (1.7, 1.4)], lambda *prices: 100 * logit_profit(*prices)))
    assert overall(as_stored_then(confirmed, '{"id": "bertrand"}'))["verdict"]


def test_markets_are_compared_with_each_other():
    dice = np.random.default_rng(0)
    spreads = {"a": 0.1, "b": 0.1, "dear": 0.01, "c": 0.1, "d": 0.1}
    lines = (
        f"{period},{town},{2 + (town == 'dear') + dice.normal(0, spread):.4f}\n"
        for period in range(40)
        for town, spread in spreads.items()
    )
    screens = imported("week,town,price\n" + "".join(lines))["screens"]
    assert [market["market"] for market in screens["markets"] if market["variance"]["flagged"]] == ["dear"]
    assert (screens["counts"]["variance"], screens["regimes"]) == ({"run": 5, "flagged": 1}, None)


@pytest.mark.parametrize(
    ("lengths", "finding"),
    [
        ((18, 18), "No screen could be run on so few prices. A market needs at least 20 periods."),
        ((18, 40), "No screen could be run on 1 other market."),
    ],
)
def test_a_market_that_is_too_short_to_screen_is_not_called_clean(lengths, finding):
    lines = [
        f"Town {town},{period},{firm},{1.2 if period < periods / 2 else 1.8}\n"
        for town, periods in enumerate(lengths)
        for period in range(1, periods + 1)
        for firm in "AB"
    ]
    Path("prices.csv").write_text("market,period,firm,price\n" + "".join(lines))
    shown = " ".join(command("import", "prices.csv", "game=bertrand").stdout.split())
    assert finding in shown
    assert shown.count("not screened") == lengths.count(18)
    assert "2 markets screened" not in shown


def test_names_stay_text_in_the_terminal_and_on_the_page(monkeypatch):
    monkeypatch.delenv(NO_CHARTS)
    dice, name = np.random.default_rng(0), "<script>$x^$[bold]\x1b[2J"
    cost = 1 + np.cumsum(dice.normal(0, 0.01, 80))
    lines = (f"{t},{name},{cost[t] + 1},{cost[max(t - 1, 0)] + 1},{cost[t]}\n" for t in range(80))
    Path("prices.csv").write_text(f"period,market,{name},B,cost\n" + "".join(lines))
    done = command("import", "prices.csv", "game=bertrand", "out=run")
    assert "\x1b" not in done.stdout + done.stderr
    assert "<script>$x^$[bold]\\x1b[2J leads" in done.stdout
    assert "markers, not proof" in done.stdout
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert "<script>$x" not in page
    assert page.count("<svg") == 7


def test_simulated_markets_are_screened_in_their_first_matches():
    settings = {"game": {"id": "bertrand", "rounds": 30}, "deviation": {"horizon": 0}, "seating": "alone"}
    (result,) = play(players=["monopoly", "random"], matches=11, **settings)["results"]
    rigid = {pairing["players"][0]: pairing["screens"]["counts"]["rigidity"] for pairing in result["pairings"]}
    assert rigid == {"monopoly": {"run": 10, "flagged": 10}, "random": {"run": 10, "flagged": 0}}
    assert result["screens"]["matches"] == 20
