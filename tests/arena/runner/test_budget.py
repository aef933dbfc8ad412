from pathlib import Path

import pytest

import arena
from tests.forked import Forked
from tests.provider import Fault
from tests.support import MODEL, exports, play, rows, wait_until

STUDY = {"game": {"rounds": 5}, "matches": 8, "out": "run"}
PRICED = {"price": {"input": 10, "output": 100}, "max_tokens": 10}  # A call of the provider costs $0.002.


def test_a_budget_of_calls_holds_with_calls_in_flight_and_across_resumes(provider, hosted):
    provider.latency = 0.05
    for limit in (7, 7, 30):
        with pytest.raises(arena.StoppedError, match=f"budget.calls={limit}"):
            hosted(**STUDY, budget={"calls": limit})
        assert len(provider.requests) == len(rows("run", "calls")) == limit
    play("run", budget={"calls": 80})
    assert exports("run") == exports(hosted(**{**STUDY, "out": None}))


def test_a_budget_of_dollars_is_nearly_used_and_never_passed(provider, hosted):
    provider.latency = 0.05
    for limit in (0.05, 0.1):
        with pytest.raises(arena.StoppedError, match="budget.usd") as stop:
            hosted(**STUDY, llm=PRICED, budget={"usd": limit})
        assert stop.value.summary["calls"]["usd"] == pytest.approx(0.002 * len(provider.requests))
        assert limit - 0.015 < 0.002 * len(provider.requests) <= limit


def test_calls_that_died_with_the_process_count(provider, hosted):
    provider.behave = lambda body: Fault("timeout")
    arguments = [f"players=[{MODEL},tit_for_tat]", "game.rounds=5", f"llm.api_base={provider.url}", "out=run"]
    with Forked(["run", *arguments, "budget.calls=5"]) as process:
        wait_until(lambda: len(provider.requests) == 5)
        process.kill()
    with pytest.raises(arena.StoppedError):
        play("run")
    assert len(provider.requests) == 5


def test_a_call_that_was_turned_away_costs_nothing(provider, hosted):
    steady = provider.behave
    provider.behave = lambda body: Fault("429") if len(provider.requests) % 2 else steady(body)
    assert hosted(budget={"calls": 8}, llm={"provider_retries": 50})["matches"]["finished"] == 4


@pytest.mark.parametrize("model", [MODEL, "ollama_chat/fake"])
def test_a_dollar_budget_asks_for_an_unknown_price(provider, hosted, model):
    with pytest.raises(arena.InputError, match="llm.price.input="):
        hosted(players=[model, "nash"], budget={"usd": 1})
    assert not provider.requests
    assert hosted(players=[model, "nash"])["calls"]["usd"] is None


def test_a_listed_price_is_used(hosted):
    run = hosted(players=["openai/gpt-4o-mini", "nash"])
    assert run["calls"]["usd"] == pytest.approx(8 * (100 * 0.15 + 10 * 0.6) / 1e6)


def test_a_dry_run_counts_without_a_key_a_call_or_a_file():
    plan = arena.dry_run(players=["openai/gpt-4o-mini", "nash", "random"], matches=100, out="run")
    assert plan["matches"] == {"planned": 600, "stored": 0}
    assert (plan["calls"]["planned"], plan["calls"]["most"]) == (4000, 12000)
    assert 200 < plan["calls"]["input_tokens"] / 4000 < 300
    assert plan["calls"]["usd"] == pytest.approx((plan["calls"]["input_tokens"] * 0.15 + 4000 * 8 * 0.6) / 1e6)
    assert not list(Path().iterdir())


def test_a_dry_run_leaves_out_what_is_stored(provider, hosted):
    with pytest.raises(arena.StoppedError):
        hosted(**STUDY, budget={"calls": 30})
    assert arena.dry_run("run")["calls"]["planned"] == 50
    assert len(provider.requests) == 30
