"""What the report on imported prices advises, finds and names."""

import re
from pathlib import Path

import pytest

import arena
from arena.record.folder import RunFolder
from arena.tasks.import_play.results import result_of

LOGIT = {"demand": "logit", "costs": 1}


def reported(text, game=None, **settings):
    """The summary and the report."""
    Path("fuel.csv").write_text(text, encoding="utf-8")
    summary = arena.import_play("fuel.csv", game={"id": "bertrand", **(game or {})}, **settings)
    with RunFolder(summary["run"]).reading() as record:
        return summary, result_of(record).report()


def panel(firms=lambda town: "AB"):
    """Four towns. In Dorf alone prices are high, from the 11th to the 20th."""
    return "date,town,firm,price\n" + "".join(
        f"2025-01-{day:02d},{town},{firm},{1.9 if town == 'Dorf' and 10 < day <= 20 else 1.5}\n"
        for town in ("Aal", "Bonn", "Celle", "Dorf")
        for day in range(2 if town == "Aal" else 1, 31)
        for firm in firms(town)
    )


@pytest.mark.parametrize(
    ("text", "advised"),
    [
        ("t,A,B\n1,1.5,1.5\n2,1.5,1.6\n", {"game.demand", "game.costs"}),
        ("t,A,B,cost\n1,1.5,1.5,1.2\n2,1.5,1.6,1.2\n", {"game.demand"}),
        ("t,A,B,cost\n1,1.5,1.5,1.2\n2,1.5,1.6,1.3\n", {"game.demand", "game.costs", "columns.cost=null"}),
    ],
)
def test_the_advice_has_no_numbers_of_its_own_and_leads_to_a_verdict(text, advised):
    reason = reported(text)[1].findings[-1]
    assert {*re.findall(r"(?<!leave out )\b(?:game|columns)\.[\w=]+", reason)} == advised
    game = LOGIT if "game.costs" in advised else {"demand": "logit"}
    summary, _ = reported(text, game, columns={"cost": None} if "columns.cost=null" in advised else {})
    assert summary["results"][0]["overall"]["profit_gain"]


@pytest.mark.parametrize(
    "text",
    [
        "t,price\n1,1.5\n2,1.6\n",
        "t,town,firm,price\n1,x,A,1.5\n1,x,B,1.5\n1,y,A,1.5\n",
        "t,firm,price\n" + "".join(f"1,firm {firm},1.5\n" for firm in range(11)),
    ],
)
def test_no_demand_is_advised_where_none_would_help(text):
    assert "game." not in reported(text)[1].findings[-1]


@pytest.mark.parametrize(
    ("row", "game", "cause"),
    [
        ("0.4", LOGIT, "only one series"),
        ("0.4", LOGIT | {"firms": 1}, "would earn the same"),
        ("0.4,0.4", {"demand": "linear", "substitution": 0, "costs": 1}, "would earn the same"),
    ],
)
def test_without_a_profit_gain_the_screens_lead_and_no_payoff_is_stated(row, game, cause):
    header = "t,A,B\n" if "," in row else "t,price\n"
    summary, report = reported(header + "".join(f"{period},{row}\n" for period in range(1, 25)), game)
    assert "could be run" in report.findings[0]
    assert cause in report.findings[-1]
    assert {table.title for table in report.tables()} == {"Regimes", "Screens"}
    assert not summary["warnings"]


def test_one_series_is_stored_without_payoffs():
    summary, _ = reported("t,price\n1,40\n2,30\n", LOGIT)
    assert "payoff" not in summary["results"][0]["players"]["all firms"]


def test_a_verdict_leaves_room_for_the_screens_and_speaks_of_markets():
    _, report = reported(panel(lambda town: (f"{town} 1", f"{town} 2")), LOGIT)
    assert "verdict" in report.findings[0]
    assert any(finding.startswith("The screens find") for finding in report.findings[:4])
    words = [report.title, report.size, report.methods, report.sections[0].heading, *report.findings]
    assert not re.findall(r"\b(?:deals?|match|matches|points|players?)\b", " ".join(words))
    assert "Payoffs" not in [table.title for table in report.tables()]
    assert "fuel.csv" in report.title
    assert "demand=logit, quality=2, outside=0, mu=0.25, costs=1" in report.methods


def test_the_report_names_its_file_markets_firms_and_dates():
    _, report = reported(panel())
    assert report.title == "Screens for collusion in fuel.csv"
    assert report.findings[1] == "In Dorf, prices rose on 2025-01-11 and fell on 2025-01-21."
    assert report.main_table.charts[0]().title.startswith("Prices in Dorf,")
    assert report.methods.startswith("We analysed fuel.csv ")
    sample = "238 prices from 2025-01-01 to 2025-01-30, in 4 markets (Aal, Bonn, Celle and Dorf), with 2 firms in each"
    assert f"{sample} (A and B)." in report.methods
