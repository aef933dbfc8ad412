"""Nothing is lost, nothing is paid for twice, and the result is that of an unbroken run."""

import asyncio
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

import arena
from arena.record.folder import RunFolder
from tests.forked import Forked
from tests.provider import error, steady
from tests.support import ARENA, MODEL, command, exports, play, rows, size, wait_until

CONCURRENCY = 4


@pytest.fixture
def matches():
    """Each takes 40 calls."""
    return 2


@pytest.fixture
def study(provider, matches):
    return [
        "run",
        f"players=[{MODEL},tit_for_tat,random]",
        "game.rounds=10",
        "game.noise=0.1",
        f"matches={matches}",
        f"concurrency={CONCURRENCY}",
        f"llm.api_base={provider.url}",
        "out=broken",
    ]


@pytest.fixture
def unbroken(provider, hosted, matches):
    run = hosted(players=[MODEL, "tit_for_tat", "random"], game={"rounds": 10, "noise": 0.1}, matches=matches)
    provider.requests.clear()
    provider.latency = 0.02
    return run


def started(arguments):
    def hears_ctrl_c():
        """A shell has its background jobs ignore it, and children inherit that."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen([*ARENA, *arguments], text=True, preexec_fn=hears_ctrl_c, **quiet)


@pytest.mark.parametrize(("kills", "matches"), [size((7, 3), (20, 8))])
def test_kills_at_random_moments(kills, matches, provider, study, unbroken):
    luck, stored = random.Random(0), 0
    for kill in range(kills):
        before = len(provider.requests)
        with Forked(study) as process:
            if kill % 5 == 0:
                time.sleep(luck.uniform(0, 0.3))  # Perhaps while it starts.
            else:
                target = before + luck.randint(1, 12)
                wait_until(lambda: len(provider.requests) >= target)  # noqa: B023
                time.sleep(luck.uniform(0, 0.03))
            process.kill()
        assert process.returncode == -signal.SIGKILL
        time.sleep(0.05)
        if Path("broken/run.sqlite").exists():
            new = len(rows("broken", "calls")) - stored
            assert len(provider.requests) - before - new <= CONCURRENCY
            stored += new
    before = len(provider.requests)
    command("run", "broken")
    assert stored > kills
    assert len(provider.requests) - before == 40 * matches - stored
    assert exports("broken") == exports(unbroken)
    assert arena.report("broken")["results"] == unbroken["results"]


def test_ctrl_c_stores_the_calls_in_flight(provider, study, unbroken):
    with started(study) as process:
        wait_until(lambda: len(provider.requests) >= 25)
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 130
    assert "Resume with: arena run broken" in message
    assert "Traceback" not in message
    command(*study)
    assert len(provider.requests) == 80
    assert exports("broken") == exports(unbroken)


def test_a_full_disk_stops_the_run_and_loses_nothing(provider, study, unbroken):
    with Forked(study, most_bytes=1_000_000) as stopped:
        pass
    assert stopped.returncode == 3
    assert "disk is full" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert 0 < len(rows("broken", "calls")) < 80
    command(*study)
    assert len(provider.requests) <= 80 + CONCURRENCY
    assert exports("broken") == exports(unbroken)


def test_a_finished_run_calls_nothing_and_needs_no_key(provider, hosted, monkeypatch):
    first = hosted(out="run")
    monkeypatch.delenv("OPENAI_API_KEY")
    again = play("run")
    assert len(provider.requests) == 8
    assert (again["calls"]["made"], again["calls"]["reused"]) == (0, 8)
    assert again["results"] == first["results"]


def test_more_matches_and_players_play_only_what_is_new(provider, hosted):
    hosted(out="run")
    assert play("run", matches=3)["calls"]["made"] == 4
    larger = {"matches": 3, "players": ["grudger", "tit_for_tat", MODEL]}
    assert hosted(out="run", **larger)["calls"]["made"] == 12
    assert len(provider.requests) == 24
    assert exports("run") == exports(hosted(**larger))


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"seed": 1}, "seed"),
        ({"game": {"rounds": 3}}, "game.rounds"),
        ({"game": {"rounds": 2, "story": "business"}}, "game.story"),
        ({"game": {"id": "chicken", "rounds": 2}}, "game ="),
        ({"on_invalid": "random"}, "on_invalid"),
        ({"llm": {"temperature": 0}}, "llm.temperature"),
        ({"llm": {"template": "{{ rules }}"}}, "llm.template"),
    ],
)
def test_a_change_that_would_mix_unlike_matches_is_refused(hosted, change, key):
    hosted(out="run")
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    with pytest.raises(arena.InputError, match=f"was made with {key}"):
        hosted(out="run", **change)
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before


def test_a_second_process_on_the_folder_is_refused():
    play(players=["nash", "random"], out="run")
    with RunFolder("run").locked():
        assert "another process" in command("run", "run", "matches=9", status=2).stderr


def test_results_depend_on_the_seed_alone(hosted):
    settings = {"game": {"continuation": 0.7, "noise": 0.2}, "matches": 3}
    players = [MODEL, "random", "fictitious_play"]
    one = hosted(**settings, players=players, concurrency=1)
    other = hosted(**settings, players=players[::-1], concurrency=32)
    assert exports(one) == exports(other)
    assert one["results"] == other["results"]
    assert hosted(**settings, players=players, seed=1)["results"] != one["results"]


def test_a_run_works_where_an_event_loop_is_running(hosted):
    async def notebook():
        return hosted()

    assert asyncio.run(notebook())["matches"]["finished"] == 4


def test_a_change_to_what_a_players_code_uses_is_refused():
    code = "RATE = {}\n\ndef coin(luck):\n    return luck.random() < RATE\n\n"
    code += "def mine(view, luck):\n    return int(coin(luck))\n"
    Path("mine.py").write_text(code.format(0))
    play(players=["mine.py:mine", "nash"], matches=8, out="run")
    Path("mine.py").write_text(code.format(0) + "\ndef other(view, luck):  # A new player.\n    return 0\n")
    play("run", matches=9)
    Path("mine.py").write_text(code.format(1.0))
    with pytest.raises(arena.InputError, match="code for mine.py:mine"):
        play("run", matches=10)


def test_a_player_with_nothing_stored_may_be_mended(provider, hosted):
    with pytest.raises(arena.InputError, match="llm.decide=generate"):
        hosted(llm={"decide": "score"}, out="run")
    assert hosted(llm={"decide": "generate"}, out="run")["matches"]["finished"] == 4


def test_a_prompt_that_was_too_long_is_sent_again_to_a_mended_server(provider, hosted):
    provider.behave = lambda body: error(400, "This model's maximum context length is 8 tokens")
    with pytest.raises(arena.InputError, match="too long"):
        hosted(out="run")
    provider.behave = steady
    matches, moves, calls = exports(hosted(out="run"))
    assert {call["status"] for call in calls if call["set_aside"]} == {"too_long"}
    assert (matches, moves, [call for call in calls if not call["set_aside"]]) == exports(hosted())


def test_part_of_a_run_is_ranked_on_the_deals_that_all_have_played(hosted):
    players = [MODEL, "tit_for_tat", "nash"]
    with pytest.raises(arena.StoppedError) as stop:
        hosted(players=players, matches=40, budget={"calls": 60}, concurrency=1)
    (part,) = stop.value.summary["results"]
    (whole,) = hosted(players=players, matches=part["deals"])["results"]
    assert 1 < part["deals"] < 10
    assert [own["payoff"] for own in part["players"].values()] == [own["payoff"] for own in whole["players"].values()]
