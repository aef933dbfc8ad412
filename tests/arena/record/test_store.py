"""A run's file that can't be opened is left as it is."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

import arena
from arena.record.store import FORMAT
from tests.support import play, rows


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
    play(players=["nash", "grudger"], matches=1, out="run")
    path = Path("run/run.sqlite")
    harm(path)
    before = path.read_bytes()
    with pytest.raises(arena.InputError, match=message):
        use("run")
    assert path.read_bytes() == before
