"""Models that think, with default settings, against a provider that returns and bills thinking as the real ones do."""

import contextlib
import json
import math
import random
import shlex
import zipfile
from pathlib import Path

import pytest

import arena
from arena.agents.llm.caching import marked
from arena.record.folder import RunFolder
from arena.runner.replays import Replays
from tests.arena.tasks.formalize.forms import car
from tests.provider import completion, error, move, options_of, prompt_of, scored, steady
from tests.support import KEY, MODEL, ROOT, command, only_thorough, play, printed, rows
from tests.thinking import MODELS, SECRET_THOUGHT, price_of, using_a_tool

GPT, CLAUDE, _, DEEPSEEK, GROK, OPENROUTER, *_ = MODELS
VLLM = "hosted_vllm/unlisted"


@pytest.fixture
def settings(thinker):
    """Those of a short run of a model."""

    def make(model, llm=None, **more):
        usual = {"players": [model, "tit_for_tat"], "game": {"rounds": 2}, "matches": 1, "out": "run"}
        return {**usual, **more, "llm": {"api_base": thinker.url, "price": price_of(model), **(llm or {})}}

    return make


@pytest.mark.parametrize("model", MODELS)
def test_thinking_is_stored_and_billed_and_is_never_the_move_nor_heard(model, thinker, settings):
    run = play(**settings(model, players=[model], self_play=True, game={"rounds": 2, "talk": 1}))
    assert (run["matches"]["finished"], run["calls"]["invalid"], run["calls"]["cut_off"]) == (1, 0, 0)
    assert run["calls"]["usd"] == pytest.approx(thinker.bill, rel=1e-6)
    is_given = MODELS[model].style not in ("hidden", "gemini", "apart")
    for call in rows(run, "calls"):
        assert SECRET_THOUGHT in call["thinking"] if is_given else call["thinking_tokens"] > 500
        assert SECRET_THOUGHT not in call["reply"]
    assert SECRET_THOUGHT not in json.dumps(thinker.requests)
    with RunFolder("run").reading() as record:
        assert (SECRET_THOUGHT in json.dumps(Replays(record).data())) == is_given
    assert run["models"][model]["timeout"] >= 600
    assert arena.verify("run")["ok"]


@pytest.mark.parametrize("model", [name for name in MODELS if MODELS[name].style != "apart"])
def test_a_reply_that_is_cut_off_in_thought_gets_more_room_once(model, thinker, settings):
    lengths = iter([100])
    thinker.thought = lambda: next(lengths, 30_000)
    run = play(**settings(model, concurrency=1))
    calls = rows(run, "calls")
    assert (run["matches"]["finished"], run["calls"]["invalid"]) == (2, 0)
    assert [call["status"] for call in calls if call["set_aside"]] == ["cut_off"]
    assert run["calls"]["usd"] == pytest.approx(thinker.bill, rel=1e-6)
    assert arena.verify("run")["ok"]
    assert play("run", matches=2)["calls"]["set_aside"] == 1  # The run has kept the higher limit.


def test_chunks_on_a_route_that_cant_read_them_stop_the_run_at_once(thinker, settings):
    with pytest.raises(arena.InputError, match="call it mistral/unlisted-chunks"):
        play(**settings("mistral/unlisted-chunks", players=["openai/unlisted-chunks", "nash"], concurrency=1))
    assert len(thinker.requests) == 1


def test_a_limit_that_the_server_refuses_is_lowered_and_no_history_is_lost(thinker, settings):
    words = "This model's maximum context length is 6000 tokens. However, you requested more."
    thinker.behave = lambda body: error(400, words) if body["max_tokens"] > 5000 else steady(body)
    run = play(**settings(VLLM, concurrency=1))
    assert [call["status"] for call in rows(run, "calls")] == ["ok"] * 4
    thinker.thought = lambda: 4700  # More than the first limit that the server takes.
    assert play(**settings(VLLM, concurrency=1, out=None))["matches"]["finished"] == 2


def test_a_model_that_thinks_without_end_is_stopped_at_once(thinker, settings):
    thinker.thought = lambda: 10**6
    with pytest.raises(arena.StoppedError, match="all the room"):
        play(**settings(GPT, matches=8))
    assert len(thinker.requests) < 40


def test_a_thought_that_a_template_opened_and_a_limit_cut_is_not_passed_on(hosted, provider):
    provider.behave = lambda body: completion(SECRET_THOUGHT, "length") if "r1" in body["model"] else steady(body)
    players = ["hosted_vllm/deepseek-r1", MODEL]
    with contextlib.suppress(arena.StoppedError):
        hosted(game="lineup", players=players, matches=1, llm={"max_tokens": 1024})
    assert any(body["model"] == "fake" for body in provider.requests)
    assert SECRET_THOUGHT not in json.dumps(provider.requests)


def test_a_limit_under_the_providers_own_name_is_the_limit(thinker, settings):
    with pytest.raises(arena.StoppedError, match=r"budget\.usd"):
        play(**settings(GPT, {"extra": {"max_completion_tokens": 20_000}}, budget={"usd": 0.1}))
    assert not thinker.requests


def test_a_budget_stops_if_no_cost_is_reported(hosted, provider, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    provider.latency = 0.3  # So that the other matches are waiting for the first call to end.
    with pytest.raises(arena.InputError, match="reported no cost"):
        hosted(players=[OPENROUTER, "nash"], budget={"usd": 1})
    assert len(provider.requests) == 1


def test_a_reply_that_ollama_broke_off_is_no_move(hosted, provider):
    broken = iter([{"model": "fake", "message": {"role": "assistant", "content": "J"}, "done": False}])
    provider.behave = lambda body: next(broken, move("F"))
    run = hosted(players=["ollama/fake", "nash"], game={"rounds": 1, "labels": ["J", "F"]})
    assert {row["shown"] for row in rows(run, "moves") if row["source"] == "model"} == {"F"}


def test_steps_that_are_never_read_stop_the_run_too(hosted, provider):
    provider.behave = lambda body: "No idea"
    with pytest.raises(arena.StoppedError, match="min_usable=0"):
        hosted(players=[f"{MODEL}+vote", "nash"], matches=8)
    assert len(provider.requests) <= 50


def test_a_model_that_is_always_cut_off_stops_the_run_and_the_advice_works(thinker):
    arguments = [f"players=[{GPT},tit_for_tat]", f"llm.api_base={thinker.url}", "game.rounds=2", "matches=20"]
    message = command("run", *arguments, "llm.max_tokens=300", "concurrency=64", status=3).stderr
    assert len(thinker.requests) <= 50
    assert "cut off at llm.max_tokens=300" in message
    (run,) = printed(*shlex.split(message.rpartition("Resume with: arena ")[2]))
    assert run["matches"] == {"planned": 40, "finished": 40, "void": 0}
    assert run["calls"]["usd"] == pytest.approx(thinker.bill)


def test_a_short_run_that_is_all_cut_off_in_thought_does_not_end_well(settings):
    player = {"name": "brief", "model": GPT, "max_tokens": 300}
    with pytest.raises(arena.StoppedError, match="out=run, with a higher max_tokens in players"):
        play(**settings(GPT, players=[player, "nash"]))
    assert play(**settings(GPT, players=[player | {"max_tokens": 9000}, "nash"]))["matches"]["void"] == 0


def test_what_format_1_cut_off_is_played_again(thinker, settings):
    zipfile.ZipFile(ROOT / "tests/fixtures/cut_off_in_format_1.zip").extractall()
    assert arena.report("run")["matches"] == {"planned": 2, "finished": 1, "void": 1}
    assert [row["shown"] for row in rows("run", "moves") if row["player"] == GPT] == ["J", "J"]
    assert arena.verify("run")["ok"]
    run = play("run", llm={"api_base": thinker.url})
    assert (run["matches"]["finished"], run["calls"]["made"], run["models"][GPT]["timeout"]) == (2, 2, 1250)
    assert arena.verify("run")["ok"]


@pytest.mark.parametrize("retries", [0, 2, 4])
def test_a_model_that_never_moves_stops_the_run_within_fifty_calls(retries, hosted, provider):
    provider.behave = lambda body: "What a game!"
    matches = 30 // (1 + retries)  # Unstopped, they take 60 calls.
    with pytest.raises(arena.StoppedError, match=r"(?s)no legal move, such as 'What a game!'.*run run min_usable=0"):
        hosted(matches=matches, out="run", llm={"retries": retries})
    assert len(provider.requests) <= 50
    assert play("run", min_usable=0)["matches"]["void"] == 2 * matches


def test_a_model_that_moves_only_when_asked_twice_more_is_not_stopped(hosted, provider):
    provider.behave = lambda body: steady(body) if len(body["messages"]) == 5 else "Hmm."
    assert hosted(matches=20, concurrency=64)["matches"]["finished"] == 40


@pytest.mark.parametrize("on_invalid", ["void", "random"])
def test_a_higher_limit_plays_again_only_what_was_cut_off(on_invalid, thinker, settings):
    lengths = iter([100] * 4 + [900] * 3)  # Until it is raised, the limit cuts off one move, three times.
    thinker.thought = lambda: next(lengths, 100)
    shape = {"game": {"rounds": 3}, "matches": 2, "seating": "fixed", "on_invalid": on_invalid}
    thinker.behave = lambda body: steady(body)
    play(**settings(GPT, {"max_tokens": 500}, **shape | {"matches": 1}))
    first = play("run", matches=2)
    assert first["calls"]["cut_off"] == 3
    with pytest.raises(arena.InputError, match=r"llm\.max_tokens .* = 500, not 400"):
        play("run", llm={"max_tokens": 400})
    assert play("run")["calls"]["made"] == 0
    assert arena.dry_run("run", llm={"max_tokens": 1000})["matches"]["stored"] == 1

    again = play("run", llm={"max_tokens": 1000})
    assert (again["calls"]["made"], again["matches"]["finished"]) == (2, 2)  # The second round, and the third.
    assert {row["source"] for row in rows(again, "moves") if row["player"] == GPT} == {"model"}
    assert again["calls"]["usd"] == pytest.approx(thinker.bill)
    assert arena.verify("run")["ok"]


@pytest.mark.parametrize("model", [GPT, GROK, *only_thorough(CLAUDE, OPENROUTER, "openai/unlisted-apart")])
def test_a_small_budget_holds_and_still_has_calls_in_flight(model, thinker, settings):
    thinker.latency, budget = 0.25, 60 * 2000 * MODELS[model].output / 1e6  # Five times what the limit allows a call.
    with pytest.raises(arena.StoppedError, match=r"budget\.usd") as stop:
        play(**settings(model, game={"rounds": 10}, matches=8, budget={"usd": budget}))
    assert 0.8 * budget < thinker.bill <= budget
    assert thinker.most_in_flight >= 8
    assert stop.value.summary["calls"]["usd"] == pytest.approx(thinker.bill)


@pytest.mark.parametrize("tier", ["priority", "flex"])
def test_a_service_tier_has_its_own_price(tier, thinker, settings):
    assert play(**settings(GPT, {"extra": {"service_tier": tier}}))["calls"]["usd"] == pytest.approx(thinker.bill)


def test_a_dry_run_prices_thinking(thinker, settings):
    forecast = arena.dry_run(**settings(CLAUDE, matches=8))["calls"]
    play(**settings(CLAUDE, matches=8))
    assert forecast["usd"] == pytest.approx(thinker.bill, rel=0.25)
    unlisted = arena.dry_run(**settings(VLLM, out=None))["calls"]
    assert unlisted["usd_if_thinking"] > 20 * unlisted["usd"]


@pytest.mark.parametrize("model", [GPT, *only_thorough(OPENROUTER, VLLM)])
def test_a_pilot_sharpens_the_price_and_is_reused(model, thinker, settings):
    usual = thinker.thought
    thinker.thought = lambda: round(2.5 * usual())  # Far more than is assumed without a pilot.
    forecast = arena.dry_run(pilot=True, **settings(model, game={"rounds": 5}, matches=8, out=None))
    assert forecast["pilot"] == {"made": 20, "usd": pytest.approx(thinker.bill)}
    run = play(forecast["run"])
    assert run["calls"]["reused"] == 20
    assert forecast["pilot"]["usd"] + forecast["calls"]["usd"] == pytest.approx(thinker.bill, rel=0.25)


def test_a_long_match_reads_its_prompts_from_the_cache_and_their_text_is_unchanged(thinker, settings):
    run = play(**settings(CLAUDE, {"system": "Be brief."}, game={"rounds": 100}, seating="fixed"))
    assert thinker.cached_tokens / thinker.input_tokens > 0.7
    assert (run["calls"]["cached_tokens"], run["calls"]["usd"]) == (thinker.cached_tokens, pytest.approx(thinker.bill))
    assert [*map(prompt_of, thinker.requests)] == [call["messages"][-1]["content"] for call in rows(run, "calls")]


def test_a_history_that_slides_is_not_written_to_the_cache_each_round(thinker, settings):
    thinker.behave = lambda body: move(1.5)
    game = {"id": "bertrand", "rounds": 50, "history": 25}
    play(**settings(CLAUDE, players=[CLAUDE, "nash"], game=game, seating="fixed", deviation={"horizon": 0}))
    assert "cache_control" not in json.dumps(thinker.requests[-1]["messages"][0]["content"][-3:])


@pytest.mark.parametrize("text", ["a\n\n\nb \n c\n", "\n\na\nb", "a\n" * 100, "a\u2028b\r\nc\n \n"])
def test_blocks_hold_the_whole_text_and_none_is_blank(text):
    for lasting in range(text.index("a") + 1, len(text) + 1):
        blocks = marked(text, lasting)
        assert "".join(block["text"] for block in blocks) == text
        assert all(block["text"].strip() for block in blocks)
        assert 1 <= sum("cache_control" in block for block in blocks) <= 4


def coin(luck):
    """Having tossed a fair coin in its thought, the model is sure of its move."""
    return lambda body: scored({luck.choice(options_of(body)): 1})


@pytest.mark.parametrize("model", [VLLM, *only_thorough("openai/inline-opened", "openai/unlisted-apart")])
def test_a_coin_that_is_tossed_in_thought_is_not_taken_for_a_pure_strategy(model, thinker):
    thinker.behave, thinker.thought = coin(random.Random(1)), lambda: 50
    llm = {"api_base": thinker.url}
    (audit,) = arena.audit("matching_pennies", model, llm=llm, precision=0.4, concurrency=1, out="run", progress=False)
    assert audit["method"] == "sampled"
    assert audit["nash_conv"]["low"] == 0 < audit["nash_conv"]["high"] < 1
    assert arena.verify("run")["ok"]


def test_a_model_that_thinks_only_at_times_is_sampled_everywhere(thinker):
    lengths = iter([0, 0, 0, 50])
    thinker.behave, thinker.thought = coin(random.Random(1)), lambda: next(lengths, 0)
    llm = {"api_base": thinker.url}
    (audit,) = arena.audit("matching_pennies", VLLM, llm=llm, precision=0.5, concurrency=1, progress=False)
    assert (audit["method"], audit["nash_conv"]["low"]) == ("sampled", 0)


def test_a_servers_own_sampling_is_turned_off_or_else_recorded(hosted, provider):
    whole = {"top_p": 1, "top_k": -1, "min_p": 0}
    assert hosted()["models"][MODEL]["sampling"] == whole
    assert provider.requests[-1].items() >= whole.items()
    hosted(players=["ollama_chat/fake", "nash"], llm={"extra": {"top_k": 5}})
    assert provider.requests[-1]["options"].items() >= (whole | {"top_k": 5}).items()
    provider.behave = lambda body: error(400, "Unknown parameter: 'top_k'.") if "top_k" in body else steady(body)
    run = hosted()
    assert (run["models"][MODEL]["sampling"], run["matches"]["finished"]) == ({}, 4)


def test_an_audit_samples_a_model_whose_settings_cut_its_distribution(provider):
    provider.behave = lambda body: scored(dict(zip(options_of(body), (0.6, 0.4), strict=True)))
    for extra, method in [({}, "top_logprobs"), ({"top_p": 0.5}, "sampled")]:
        llm = {"api_base": provider.url, "extra": extra}
        run = arena.audit("matching_pennies", MODEL, llm=llm, precision=0.5, progress=False)
        assert run[0]["method"] == method
        assert arena.verify(run[0]["run"])["ok"]


@pytest.mark.parametrize("model", [CLAUDE, DEEPSEEK, OPENROUTER])
def test_a_tool_loop_sends_the_reasoning_back(model, thinker, settings):
    thinker.behave = using_a_tool
    run = play(**settings(model, players=[f"{model}+calculator", "nash"], game={"rounds": 1, "labels": ["J", "F"]}))
    assert [call["status"] for call in rows(run, "calls")] == ["tool", "ok"] * 2
    assert arena.verify("run")["ok"]


@pytest.mark.parametrize("model", [DEEPSEEK, OPENROUTER, VLLM])
@pytest.mark.parametrize("finish", ["abort", "insufficient_system_resource", "error"])
def test_a_reply_that_the_provider_broke_off_is_a_fault_that_is_billed(model, finish, thinker, settings):
    broken = iter([completion('{"move": "J"}', finish), completion("I was about to", finish)])
    thinker.behave = lambda body: next(broken, move("F"))
    run = play(**settings(model, game={"rounds": 1, "labels": ["J", "F"]}, on_invalid="forfeit"))
    assert [row["shown"] for row in rows(run, "moves") if row["player"] == model] == ["F", "F"]
    assert run["calls"]["invalid"] == 0
    if (model, finish) != (OPENROUTER, "error"):  # LiteLLM raises an error for that, and drops the count of tokens.
        assert run["calls"]["usd"] == pytest.approx(thinker.bill)


def test_openrouters_errors_are_read_rightly(thinker, settings):
    thinker.behave = lambda body: error(403, "lab/unlisted requires moderation on Lab. Your input was flagged.")
    assert play(**settings(OPENROUTER, out=None))["calls"]["refused"] == 6
    words = "No endpoints found that support tool use. To learn more about provider routing, visit our docs."
    thinker.behave = lambda body: error(404, words) if "tools" in body else steady(body)
    run = play(**settings(OPENROUTER, players=[f"{OPENROUTER}+calculator", "nash"]))
    assert run["matches"]["finished"] == 2
    assert any("offered its tools as text" in warning for warning in run["warnings"])


@pytest.mark.parametrize(
    ("model", "variable"),
    [
        ("azure/mine", "AZURE_API_KEY"),
        ("azure/mine", "AZURE_OPENAI_API_KEY"),
        ("bedrock/converse/amazon.nova-pro-v1:0", "AWS_BEARER_TOKEN_BEDROCK"),
    ],
)
def test_azures_and_bedrocks_credentials_are_accepted(model, variable, hosted, provider, monkeypatch):
    monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    if model.startswith("bedrock"):
        provider.behave = lambda body: {
            "output": {"message": {"role": "assistant", "content": [{"text": steady(body)}]}},
            "stopReason": "end_turn",
            "usage": {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110},
        }
    assert hosted(players=[model, "nash"])["matches"]["finished"] == 4
    assert KEY in str(provider.headers[0])


def test_a_listed_retirement_is_told(provider):
    arguments = ["run", "players=[openai/gpt-4o-mini,nash]", "matches=1", f"llm.api_base={provider.url}"]
    assert "retired on 2027-01-14" in " ".join(command(*arguments).stderr.split())
    assert "retired on 2027-01-14" in " ".join(command(*arguments, "--dry-run").stdout.split())


def test_ten_times_the_rounds_store_at_most_twelve_times_the_bytes(hosted):
    sizes = {}
    for rounds in (20, 200):
        run = hosted(game={"rounds": rounds}, matches=1, seating="fixed")
        sizes[rounds] = Path(run["run"], "run.sqlite").stat().st_size
        sent = [call["messages"][0]["content"] for call in rows(run, "calls")]
    assert sizes[200] < min(12 * sizes[20], 400_000)
    assert math.prod(f"Round {at}:" in text for at, text in enumerate(sent[1:], 1))


def test_a_formalisation_with_a_higher_limit_keeps_what_it_paid_for(thinker):
    thinker.behave = lambda body: move(car())
    Path("car.txt").write_text("A seller knows whether her car is good.")
    llm = {"api_base": thinker.url, "max_tokens": 300}
    assert not arena.formalize("car.txt", model=GPT, method="form", llm=llm, out="run")["valid"]
    run = play("run", llm={"max_tokens": None})
    assert (run["valid"], run["calls"]["usd"]) == (True, pytest.approx(thinker.bill))


@pytest.mark.parametrize(("price", "usd"), [(None, None), ({"input": 1, "output": 2}, 120e-6)])
def test_the_rates_that_litellm_is_given_are_never_taken_for_a_bill(price, usd, hosted, provider):
    """By the Responses protocol, LiteLLM puts its own sum where a provider would report a cost."""
    content = [{"type": "output_text", "text": '{"move": "J"}', "annotations": []}]
    output = [{"id": "message", "type": "message", "role": "assistant", "status": "completed", "content": content}]
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    reply = {"id": "reply", "object": "response", "created_at": 0, "model": "fake", "status": "completed"}
    provider.behave = lambda body: {**reply, "output": output, "usage": usage}
    run = hosted(players=["openai/responses/fake", "nash"], llm={"price": price})
    assert [call["usd"] for call in rows(run, "calls")] == [usd and pytest.approx(usd)] * 8
    assert "cost_per_token" not in json.dumps(provider.requests)
