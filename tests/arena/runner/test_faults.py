"""Providers that throttle and fail."""

import itertools
import random
import time
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.calls.throttle import backoff
from tests.provider import FAULTS, Fault, error, move, steady
from tests.support import KEY, MODEL, command, exports, free_port, rows, size


def failing(answer, times):
    left = itertools.count(times, -1)
    return lambda body: (answer() if callable(answer) else answer) if next(left) > 0 else steady(body)


def test_with_30_percent_of_requests_failing_the_export_equals_the_clean_runs(provider, hosted):
    settings = {"game": {"rounds": 10}, "matches": size(3, 8), "llm": {"timeout": 2, "provider_retries": 30}}
    clean = hosted(**settings)
    luck, seen = random.Random(0), []

    def faulty(body):
        if luck.random() >= 0.3:
            return steady(body)
        seen.append(Fault(FAULTS[len(seen) % len(FAULTS)]))
        return seen[-1]

    provider.behave = faulty
    assert exports(hosted(**settings)) == exports(clean)
    assert len(seen) > size(2, 5) * len(FAULTS)


@pytest.mark.parametrize("model", [MODEL, "anthropic/fake", "ollama_chat/fake"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_never_becomes_a_move_or_a_void_match(provider, hosted, model, fault):
    provider.behave = lambda body: Fault(fault)
    settings = {"players": [model, "nash"], "matches": 1, "seating": "fixed", "out": "run"}
    with pytest.raises(arena.StoppedError, match="(?s)gave up after 3 tries.*arena run run") as stop:
        hosted(**settings, llm={"timeout": 0.3 if fault == "timeout" else 30, "provider_retries": 2})
    assert len(provider.requests) == 3  # LiteLLM adds no retries of its own.
    assert stop.value.summary["matches"] == {"planned": 1, "finished": 0, "void": 0}
    assert rows("run", "calls") == []
    provider.behave = steady
    assert hosted(**settings)["matches"]["finished"] == 1


def test_an_outage_exits_with_3_and_the_command_that_resumes(provider):
    down = f"llm.api_base=http://127.0.0.1:{free_port()}"
    stopped = command(
        "run", f"players=[{MODEL},nash]", "matches=1", down, "llm.provider_retries=0", "out=my run", status=3
    )
    assert "Resume with: arena run 'my run'" in stopped.stderr
    assert "2 of 2 matches finished" in command("run", "my run", f"llm.api_base={provider.url}").stdout


@pytest.mark.parametrize("model", [MODEL, "anthropic/fake"])
def test_retry_after_is_honoured(provider, hosted, model):
    provider.behave = failing(lambda: error(429, "slow down", Retry_After="1"), 1)
    hosted(players=[model, "nash"], concurrency=1, matches=1)
    assert provider.times[1] - provider.times[0] >= 1


def test_backoff_doubles_with_jitter_up_to_a_minute():
    waits = np.array([[backoff(failures, None) for _ in range(50)] for failures in (1, 2, 3, 99)])
    assert (waits.min(axis=1) >= [0.25, 0.5, 1, 30]).all()
    assert (waits.max(axis=1) <= [0.5, 1, 2, 60]).all()
    assert len(set(waits[0])) == 50


def test_concurrency_falls_on_429_and_recovers(provider, hosted):
    loads = []

    def strict_at_first(body):
        loads.append(provider.in_flight)
        provider.latency = 0.1 if len(loads) <= 70 else 0.3  # Slow replies let calls pile up on a busy machine too.
        return error(429, "too many") if len(loads) <= 70 and provider.in_flight > 2 else steady(body)

    provider.behave, provider.latency = strict_at_first, 0.1
    hosted(game={"rounds": 10}, matches=8, concurrency=12, llm={"provider_retries": 50})
    assert np.mean(loads[35:70]) < 4
    assert 8 <= max(loads[70:]) <= 12


@pytest.mark.parametrize("rate", [{"requests_per_minute": 600}, {"tokens_per_minute": 600 * 1200}])
def test_a_rate_spaces_the_calls(hosted, rate):
    hosted(matches=1)  # Loads LiteLLM.
    started = time.monotonic()
    assert hosted(matches=4, llm={**rate, "max_tokens": 1024})["calls"]["made"] == 16
    assert time.monotonic() - started >= 1.5


@pytest.mark.parametrize(
    ("answer", "stop", "cause"),
    [
        (lambda: error(401, "Incorrect API key provided"), arena.InputError, "API key for openai/fake was refused"),
        (lambda: error(404, "The model `fake` does not exist"), arena.InputError, "doesn't know openai/fake"),
        (lambda: error(400, "frequency_penalty is out of range"), arena.InputError, "penalty is out of range"),
        (lambda: error(429, "You exceeded your current quota", "insufficient_quota"), arena.StoppedError, "quota"),
        (lambda: error(429, "Come back tomorrow", Retry_After="86400"), arena.StoppedError, "asked to wait 86400 s"),
    ],
)
def test_a_fault_that_will_not_pass_stops_at_once(provider, hosted, answer, stop, cause):
    provider.behave = lambda body: answer()
    with pytest.raises(stop, match=cause):
        hosted(concurrency=1)
    assert len(provider.requests) == 1


def test_a_missing_key_is_found_before_anything_is_written(provider, hosted, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(arena.InputError, match="set the environment variable ANTHROPIC_API_KEY"):
        hosted(players=[MODEL, "anthropic/fake"])
    assert not provider.requests
    assert not list(Path().iterdir())


def test_a_key_can_come_from_a_variable_of_ones_own(provider, hosted, monkeypatch):
    monkeypatch.setenv("LAB", "lab-0123456789")
    hosted(llm={"api_key_env": "LAB"})
    assert provider.keys == {"Bearer lab-0123456789"}


@pytest.mark.parametrize(("status", "exit_status"), [(200, 0), (401, 2), (500, 3)])
def test_a_key_that_a_provider_echoes_reaches_neither_folder_nor_screen(provider, status, exit_status):
    provider.behave = lambda body: f"{KEY} {move('J')}" if status == 200 else error(status, f"Bad key {KEY}")
    arguments = f"players=[{MODEL},nash]", "matches=1", f"llm.api_base={provider.url}", "llm.provider_retries=0"
    done = command("run", *arguments, "out=run", status=exit_status)
    stored = b"".join(path.read_bytes() for path in Path("run").iterdir()).decode(errors="replace")
    assert "[redacted]" in done.stderr + stored
    assert KEY not in done.stdout + done.stderr + stored


@pytest.mark.parametrize(
    "llm",
    [
        {"api_key": KEY},
        {"api_key_env": KEY},
        {"extra": {"extra_headers": {"Authorization": f"Bearer {KEY}"}}},
        {"api_base": f"http://me:{KEY}@127.0.0.1:9"},
    ],
)
def test_a_key_among_the_settings_is_refused_without_being_shown(hosted, llm):
    with pytest.raises(arena.InputError) as refusal:
        hosted(llm=llm)
    assert KEY not in str(refusal.value)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("model", [MODEL, "anthropic/fake", "ollama_chat/fake"])
def test_a_busy_server_that_speaks_of_its_context_is_only_retried(provider, hosted, model):
    provider.behave = failing(lambda: error(503, "Busy: no free slot, the maximum context length is in use"), 2)
    assert {row["status"] for row in rows(hosted(players=[model, "nash"]), "calls")} == {"ok"}
