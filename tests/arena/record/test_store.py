"""The file of a run: each format opens whole, and a file that doesn't is left as it is."""

import contextlib
import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

import arena
from arena.record.store import FORMAT
from tests.support import MODEL, ROOT, play, rows

FIXTURES = ROOT / "tests" / "fixtures"
TABLES = ("matches", "moves", "calls")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_run_opens_whole_and_goes_on(version, provider, monkeypatch):
    stored = FIXTURES / f"format-{version}"
    if os.environ.get("ARENA_RECORD") and not stored.exists():
        monkeypatch.setattr("arena.running.scheduler.WORTH_COMPILING", 0)  # So that both forms of history are there.
        settings = {"players": [MODEL, "grudger", "random"], "game": {"rounds": 2, "noise": 0.2}, "matches": 1}
        play(**settings, llm={"api_base": provider.url}, out=stored)
        (stored / "exports.json").write_text(json.dumps({table: rows(stored, table) for table in TABLES}) + "\n")
        for name in ("report.html", ".lock"):
            (stored / name).unlink(missing_ok=True)
    shutil.copytree(stored, "run")
    for table, expected in json.loads((stored / "exports.json").read_text()).items():
        assert [{key: row[key] for key in expected[0]} for row in rows("run", table)] == expected
    assert arena.verify("run")["ok"]
    assert play("run", matches=2, llm={"api_base": provider.url})["calls"]["reused"] == 8


def truncated(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def overwritten(path):
    path.write_bytes(b"not a database" * 1000)


def altered(statement):
    def alter(path):
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return alter


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (truncated, "damaged"),
        (overwritten, "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (altered("DROP TABLE matches"), "damaged"),
        (altered("UPDATE notes SET value = '{'"), "damaged"),
        (altered(f"PRAGMA user_version = {FORMAT + 1}"), "newer than this release"),
    ],
)
@pytest.mark.parametrize("use", [play, arena.report, arena.verify, lambda run: rows(run, "moves")])
def test_a_damaged_or_newer_file_is_refused_and_left_as_it_is(harm, message, use):
    shutil.copytree(FIXTURES / f"format-{FORMAT}", "run")
    path = Path("run/run.sqlite")
    harm(path)
    before = path.read_bytes()
    with pytest.raises(arena.InputError, match=message):
        use("run")
    assert path.read_bytes() == before
