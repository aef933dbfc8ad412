import contextlib
import sqlite3
import struct
import zipfile
from pathlib import Path

import pytest
import yaml

import arena
from arena.cli.verification import remarks, success
from tests.support import ROOT, command, play


def tamper(statement, *values):
    with contextlib.closing(sqlite3.connect("run/run.sqlite")) as db, db:
        db.execute(statement, values)


def edit_config(change):
    path = Path("run/config.yaml")
    config = yaml.safe_load(path.read_text())
    change(config)
    path.write_text(yaml.safe_dump(config))


def said():
    result = arena.verify("run")
    assert result["ok"]
    return " ".join([success(result), *remarks(result)])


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
        ("UPDATE calls SET prompt = 1 WHERE deal = 1", [], "not the stored one: the record was altered"),
        ("UPDATE calls SET model = 'openai/other' WHERE deal = 1", [], "stored as from 'openai/other'"),
        ("DELETE FROM calls WHERE deal = 1 AND step = 1", [], "no reply is stored"),
    ],
)
def test_a_changed_record_is_found_out(hosted, statement, values, difference):
    hosted(out="run")
    tamper(statement, *values)
    result = arena.verify("run")
    assert not result["ok"]
    assert (result["matches"]["checked"], result["matches"]["different"]) == (4, 2)
    assert difference in result["differences"][0]["difference"]


def test_a_changed_compiled_match_is_found_out():
    play(players=["nash", "random"], game={"rounds": 200}, matches=100, out="run")
    tamper("UPDATE matches SET history = zeroblob(200) WHERE deal = 7")
    assert "2 of 200 matches differ" in command("verify", "run", status=2).stderr


def test_missing_matches_are_counted():
    play(players=["nash", "random"], game={"rounds": 2}, matches=5, out="run")
    tamper("DELETE FROM matches WHERE deal = 4")
    assert "2 of 10 planned matches are missing from the record. Only the last deals" in said()
    tamper("DELETE FROM matches WHERE deal = 1 AND lineup = 1")
    counts = {"checked": 7, "different": 0, "planned": 10, "missing": 3, "gaps": 1, "spared": 0, "left_out": 0}
    assert arena.verify("run")["matches"] == counts
    output = command("verify", "run").stdout
    assert "3 of 10 planned matches are missing" in output
    assert "may have been deleted" in output
    assert "All" not in output


@pytest.mark.parametrize(("fewer", "left_out"), [({"matches": 1}, 18), ({"players": ["nash", "random"]}, 16)])
def test_matches_that_the_settings_leave_out_are_counted(fewer, left_out):
    play(players=["nash", "random", "grudger"], game={"rounds": 2}, matches=4, out="run")
    play("run", **fewer)
    assert arena.verify("run")["matches"]["left_out"] == left_out
    assert f"The record holds {left_out} more matches" in said()
    assert "All" not in said()


def test_a_run_that_its_budget_stopped_passes(hosted):
    with pytest.raises(arena.StoppedError):
        hosted(out="run", budget={"calls": 4}, concurrency=1)
    assert "of 4 planned matches are missing" in said()


def test_matches_that_precision_spared_are_not_missing():
    play(players=["defector", "random"], game={"rounds": 2}, matches=400, precision=5, out="run")
    counts = arena.verify("run")["matches"]
    assert (counts["missing"], counts["planned"], counts["spared"]) == (0, counts["checked"], 800 - counts["checked"])
    assert "to spare" in said()
    tamper("DELETE FROM matches WHERE deal = 1")
    assert arena.verify("run")["matches"]["gaps"] == 2


def test_edited_settings_are_named():
    play(players=["nash", "random"], game={"rounds": 2}, matches=1, title="1e3", out="run")
    edit_config(lambda config: config.update(matches=9))
    assert "edited after the run, in 'matches'." in said()
    edit_config(lambda config: config.update(seed=7, llm=config["llm"] | {"temperature": 0.3}))
    assert sorted(arena.verify("run")["edited"]) == ["llm.temperature", "matches", "seed"]
    assert "differs from the record in 'llm.temperature', 'seed'" in command("verify", "run", status=2).stderr


def test_an_audit_is_checked_for_its_model():
    zipfile.ZipFile(ROOT / "tests/fixtures/format-2/audit.zip").extractall()
    assert said() == "All 2 audits come out as they are stored."
    assert success({"audits": {"checked": 1}}) == "The one audit comes out as it is stored."
    tamper("UPDATE calls SET model = 'openai/other'")
    assert not arena.verify("run")["ok"]
