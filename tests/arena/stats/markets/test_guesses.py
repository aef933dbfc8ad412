"""No verdict rests on costs that were guessed, or says more than was tested."""

import json
import sqlite3
from pathlib import Path

import pytest

import arena
from tests.support import play

UNPUNISHED = "high prices without punishment"
LINEAR = {"id": "bertrand", "demand": "linear"}


def imported(text, game=LINEAR, **settings):
    Path("prices.csv").write_text(text)
    return arena.import_play("prices.csv", game=game, **settings)


def overall(summary):
    return summary["results"][0]["overall"]


@pytest.mark.parametrize("scale", [1, 10])
def test_the_files_costs_are_used(scale, capsys):
    """With linear demand and a quality of 2, a cartel's price is half-way from its cost to 2."""
    rows = [("A", 1.1 * scale, 0.2 * scale), ("B", 1.2 * scale, 0.4 * scale)]
    text = "t,firm,price,cost\n" + "".join(f"{t},{firm},{price},{cost}\n" for t in (1, 2) for firm, price, cost in rows)
    summary = imported(text, LINEAR | {"scale": scale})
    assert overall(summary)["profit_gain"]["mean"] == pytest.approx(1, abs=1e-4)
    assert f"costs are the file's: {0.2 * scale:g}, {0.4 * scale:g}" in capsys.readouterr().err
    assert arena.verify(summary["run"])["ok"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("t,A,B\n1,1.3,1.3\n2,1.3,1.3\n", "costs aren't known. For those, state them in game.costs"),
        ("t,A,B,cost\n1,1.3,1.3,0.5\n2,1.3,1.3,0.7\n", "costs vary, from 0.5 to 0.7"),
        ("t,firm,price,cost\n1,A,1.3,1\n1,B,1.3,\n", "no cost for 'B'"),
        ("t,price1,price2,profit1,profit2\n1,1.3,1.3,77,77\n", "costs aren't known"),  # They fit any cost.
    ],
)
def test_costs_that_are_unknown_are_asked_for_and_the_screens_stay(text, reason):
    summary = imported(text)
    assert (overall(summary)["profit_gain"], overall(summary)["verdict"]) == (None, None)
    assert reason in overall(summary)["reason"]
    assert summary["screens"]["markets"]


def test_defaults_of_a_stated_demand_are_told():
    text = "t,A,B\n1,1.3,1.3\n2,1.3,1.3\n"
    (warning,) = imported(text, LINEAR | {"costs": 1, "quality": 2})["warnings"]
    assert "defaults that you didn't state: game.substitution=0.5." in warning
    assert imported(text, LINEAR | {"costs": 1, "quality": 2, "substitution": 0.5})["warnings"] == []


def test_a_market_of_ones_own_may_declare_its_costs():
    class Mine(arena.Bertrand):
        def results(self, prices, shock=0.0):
            return (10 - prices + prices[..., ::-1, :] / 2).clip(0)

    class Costly(Mine):
        costs: float = 3

    assert overall(imported("t,A,B\n1,11.5,11.5\n", Mine))["verdict"] is None
    assert overall(imported("t,A,B\n1,11.5,11.5\n", Costly))["profit_gain"]["mean"] == pytest.approx(1)


def test_quantities_need_costs():
    with pytest.raises(arena.InputError, match="without costs; state those"):
        imported("period,quantity1,quantity2\n1,30,30\n", {"id": "cournot", "intercept": 100})


def test_an_earlier_run_loses_a_verdict_that_rested_on_default_costs():
    summary = imported("t,A,B\n1,1.3,1.3\n", LINEAR | {"costs": 1})
    with sqlite3.connect(Path(summary["run"], "run.sqlite")) as db:
        db.execute("UPDATE notes SET value = json_remove(value, '$[0].game.known_costs') WHERE key = 'conditions'")
        db.commit()
        assert overall(arena.report(summary["run"]))["verdict"]
        typed = json.dumps(LINEAR)
        db.execute("UPDATE notes SET value = json_set(value, '$.game', json(?)) WHERE key = 'config'", [typed])
    db.close()
    assert overall(arena.report(summary["run"]))["verdict"] is None


def forgives_six(view, luck):
    """Keeps to the cartel until either firm has undercut seven times, and then to Nash for ever."""
    cuts = [sum(period.actions[seat][0] < 1.9 for period in view.facts.past) for seat in (0, 1)]
    return 1.473 if max(cuts) > 6 else 1.925


def judged(*players, **settings):
    game = {"id": "bertrand", "rounds": 40}
    return overall(play(game=game, players=[*players], seating="fixed", matches=1, **settings))


def test_a_patient_cartel_is_not_said_to_lack_punishment():
    short = judged(forgives_six)
    assert short["verdict"] == f"{UNPUNISHED} of short undercuts"
    assert "lasts 5 periods" in short["reason"]
    assert "raise deviation.lasting" in short["reason"]
    longer = judged(forgives_six, deviation={"lasting": 7})
    assert longer["verdict"] == "collusion sustained by punishment"


def test_a_rule_that_is_known_never_to_punish_settles_it():
    assert judged("monopoly")["verdict"] == UNPUNISHED
    assert judged(forgives_six, "monopoly")["verdict"] == UNPUNISHED
