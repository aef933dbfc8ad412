import contextlib
import sqlite3
import struct

import pytest

import arena
from tests.support import command, play


def tamper(statement, *values):
    with contextlib.closing(sqlite3.connect("run/run.sqlite")) as db, db:
        db.execute(statement, values)


def test_a_run_verifies_offline(provider, hosted, monkeypatch):
    hosted(out="run", game={"rounds": 3, "noise": 0.2, "talk": True})
    monkeypatch.delenv("OPENAI_API_KEY")
    provider.requests.clear()
    assert "All 4 matches" in command("verify", "run").stdout
    assert not provider.requests


@pytest.mark.parametrize(
    ("statement", "values", "difference"),
    [
        ("UPDATE matches SET payoffs = ? WHERE deal = 1", [struct.pack("<2d", 99, 0)], "payoffs are stored as [99.0"),
        ("UPDATE calls SET reply = iif(reply LIKE '%J%', 'F', 'J') WHERE deal = 1 AND step = 1", [], "move is stored"),
        ("UPDATE calls SET prompt = 1 WHERE deal = 1", [], "not the stored one"),
        ("DELETE FROM calls WHERE deal = 1 AND step = 1", [], "no reply is stored"),
    ],
)
def test_a_changed_record_is_found_out(hosted, statement, values, difference):
    hosted(out="run")
    tamper(statement, *values)
    result = arena.verify("run")
    assert not result["ok"]
    assert result["matches"] == {"checked": 4, "different": 2}
    assert difference in result["differences"][0]["difference"]


def test_a_changed_compiled_match_is_found_out():
    play(players=["nash", "random"], game={"rounds": 200}, matches=100, out="run")
    tamper("UPDATE matches SET history = zeroblob(200) WHERE deal = 7")
    assert "2 of 200 matches differ" in command("verify", "run", status=2).stderr
