"""The three tables."""

import csv
import json
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

import arena
from tests.provider import move, steady
from tests.support import MODEL, play, rows


@pytest.fixture
def run(provider, hosted):
    provider.behave = lambda body: "=HYPERLINK(1)" if len(provider.requests) % 5 == 0 else steady(body)
    return hosted(game={"rounds": 4, "noise": 0.2}, matches=6, llm={"retries": 5})


@pytest.mark.parametrize("table", ["matches", "moves", "calls"])
def test_every_format_holds_the_same_rows(run, table):
    expected = rows(run, table)
    for name in ("t.jsonl", "t.CSV", "t.parquet"):
        arena.export(run["run"], table, to=name)
    assert [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()] == expected
    with Path("t.CSV").open(newline="", encoding="utf-8") as file:
        assert [row["match"] for row in csv.DictReader(file)] == [row["match"] for row in expected]
    stored = pyarrow.parquet.read_table("t.parquet")
    assert stored.column_names == list(expected[0])
    assert stored["match"].to_pylist() == [row["match"] for row in expected]


def test_a_reply_is_no_formula_in_a_spreadsheet(run):
    arena.export(run["run"], "calls", to="calls.csv")
    with Path("calls.csv").open(newline="", encoding="utf-8") as file:
        assert {row["reply"] for row in csv.DictReader(file)} == {"'=HYPERLINK(1)", move("J"), move("F")}


def test_the_exports_give_the_statistics(run):
    matches, moves, calls = (rows(run, table) for table in ("matches", "moves", "calls"))
    model = run["results"][0]["players"][MODEL]
    assert model["payoff"]["mean"] == pytest.approx(np.mean([m["payoffs"][m["players"].index(MODEL)] for m in matches]))
    own = [row for row in moves if row["player"] == MODEL]
    assert model["cooperation"]["mean"] == pytest.approx(np.mean([row["move"] == "Cooperate" for row in own]))
    assert run["calls"]["invalid"] == sum(call["status"] == "invalid" for call in calls) > 0
    pays = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}
    for match in matches:
        played = "".join(row["played"][0] for row in moves if row["match"] == match["match"])
        assert match["payoffs"][0] == sum(pays[played[at : at + 2]] for at in range(0, 8, 2))


def test_a_match_id_depends_on_nothing_but_what_the_match_is():
    def ids(**settings):
        return {
            row["match"] for row in rows(play(**{"players": ["nash", "random"], "matches": 2, **settings}), "matches")
        }

    usual = ids()
    assert usual < ids(matches=3, players=["grudger", "random", "nash"], concurrency=1)
    assert not usual & (ids(seed=1) | ids(game="chicken") | ids(game={"rounds": 3}))


def test_an_unknown_format_writes_nothing():
    run = play(players=["nash", "random"], matches=1, out="run")
    with pytest.raises(arena.InputError, match=".jsonl, .csv, .parquet"):
        arena.export(run["run"], "moves", to="moves.xlsx")
    assert [path.name for path in Path().iterdir()] == ["run"]
