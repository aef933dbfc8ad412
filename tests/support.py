"""What tests in several folders need."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import arena
from tests.forked import Forked

ROOT = Path(__file__).parent.parent
ARENA = [sys.executable, "-m", "arena"]
KEY = "sk-test-0123456789abcdef"
MODEL = "openai/fake"
SMALL = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"

_IS_THOROUGH = bool(os.environ.get("ARENA_THOROUGH"))
thorough = pytest.mark.skipif(not _IS_THOROUGH, reason="only under ARENA_THOROUGH=1")


def size(usual, in_full):
    """The size of a test's sample. The larger one is taken under ARENA_THOROUGH=1."""
    return in_full if _IS_THOROUGH else usual


def only_thorough(*cases):
    """Cases of a test that are skipped unless ARENA_THOROUGH=1."""
    return [pytest.param(case, marks=thorough) for case in cases]


def reference(path):
    """A file of outside data, which the repository doesn't hold."""
    if not os.environ.get("ARENA_REFERENCE_DIR"):
        pytest.skip("ARENA_REFERENCE_DIR is not set")
    return Path(os.environ["ARENA_REFERENCE_DIR"], "data", path)


def program(name):
    """A program that only some tests need. CI installs them all, so there a missing one is a failure."""
    found = shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("ARENA_REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")
    return found


def command(*arguments, status=0, **options):
    if options:
        done = subprocess.run([*ARENA, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)
    else:
        with Forked(arguments) as done:
            pass
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def printed(*arguments, **options):
    return [json.loads(line) for line in command(*arguments, "--json", **options).stdout.splitlines()]


def play(source=None, **settings):
    return arena.run(source, progress=False, **settings)


def alone(player, game, matches=1, **settings):
    """The results of one player in every seat."""
    return play(game=game, players=[player], seating="alone", matches=matches, **settings)["results"][0]


def rows(run, table):
    return list(arena.export(run["run"] if isinstance(run, dict) else run, table))


def exports(run):
    """Everything in a record but how long the calls took."""
    calls = [{**row, "seconds": None} for row in rows(run, "calls")]
    return rows(run, "matches"), rows(run, "moves"), calls


def moves_of(run, player):
    """A player's moves in the first match, as a string of initials."""
    moves = rows(run, "moves")
    return "".join(row["move"][0] for row in moves if row["player"] == player and row["match"] == moves[0]["match"])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
