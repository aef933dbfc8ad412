"""Real Dask processes on loopback."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

import arena
from tests.forked import Forked
from tests.provider import steady
from tests.support import MODEL, command, exports, free_port, play, rows, thorough

STUDY = {"players": [MODEL, "fictitious_play", "random"], "game": {"rounds": 6, "noise": 0.1}, "matches": 6}


@contextlib.contextmanager
def dask(*arguments, cwd):
    """A Dask process in a folder of its own: no disk is shared."""
    Path(cwd).mkdir()
    on_loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    script = f"""
import os, sys, dask.cli
os.chdir({cwd!r})
sys.argv[1:] = {[*arguments, *on_loopback]}
dask.cli.run_cli()
"""
    with Forked(script=script) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_scheduler_with_two_workers_one_of_them_killed(provider, hosted):
    single = hosted(**STUDY)
    provider.requests.clear()
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with (
        dask("scheduler", "--port", str(port), cwd="scheduler"),
        dask("worker", address, "--no-nanny", cwd="first") as doomed,
        dask("worker", address, "--no-nanny", cwd="second"),
    ):
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

        def kills_a_worker(body):
            if len(provider.requests) == 40:
                doomed.kill()
            return steady(body)

        provider.behave, provider.latency = kills_a_worker, 0.05
        spread = hosted(**STUDY, scheduler=address, concurrency=8)
        assert not doomed.is_alive()
    assert exports(spread) == exports(single)
    assert spread["results"] == single["results"]
    assert 144 <= len(provider.requests) <= 144 + 8


def test_local_workers_keep_the_budget_and_the_results(provider, hosted):
    Path("mine.py").write_text("def coin(view, luck):\n    return luck.choice([0, 1])\n")
    arguments = [f"players=[{MODEL},mine.py:coin,random]", "game.rounds=3", "matches=3", f"llm.api_base={provider.url}"]
    command("run", *arguments, "workers=2", "budget.calls=20", "out=run", status=3)
    assert len(provider.requests) == len(rows("run", "calls")) == 20
    play("run", workers=0, budget={"calls": None})
    assert exports("run") == exports(hosted(players=[MODEL, "mine.py:coin", "random"], game={"rounds": 3}, matches=3))


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr("distributed.Client", lambda *given, **named: Client(*given, **named | {"timeout": 0.3}))
    with pytest.raises(arena.InputError, match="can't reach the scheduler"):
        play(players=["nash", "random"], scheduler=f"tcp://127.0.0.1:{free_port()}")


@thorough
def test_a_script_needs_no_main_guard():
    Path("study.py").write_text(
        "import arena\n\ndef mine(view, luck):\n    return 0\n\n"
        "print(arena.run(players=[mine, 'random'], matches=8, workers=1)['matches']['finished'])\n"
    )
    assert subprocess.run([sys.executable, "study.py"], capture_output=True, text=True).stdout == "16\n"
