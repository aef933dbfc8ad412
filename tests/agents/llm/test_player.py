"""A model in a seat, through the real LiteLLM."""

import itertools
import json
from pathlib import Path

import pytest

import arena
from tests.provider import completion, error, move, options_of, prompt_of, scored, steady, token
from tests.support import MODEL, rows

ONCE = {"game": {"rounds": 1}, "matches": 1, "seating": "fixed"}


def model_rows(run, table="moves"):
    return [row for row in rows(run, table) if row["player"] == MODEL]


@pytest.mark.parametrize("model", [MODEL, "anthropic/fake", "ollama_chat/fake", "hosted_vllm/fake"])
def test_the_label_that_a_model_names_is_the_move_that_is_played(provider, hosted, monkeypatch, model):
    monkeypatch.setenv("HOSTED_VLLM_API_KEY", "none")
    provider.behave = lambda body: "I choose J."
    run = hosted(players=[model, "always:Opera"], game={"id": "battle_of_sexes", "rounds": 1}, matches=4)
    moves = [row for row in rows(run, "moves") if row["player"] == model]
    assert {(row["shown"], row["source"]) for row in moves} == {("J", "model")}
    assert sorted(row["move"] for row in moves) == ["Football"] * 4 + ["Opera"] * 4
    assert run["results"][0]["players"][model]["payoff"]["mean"] == (10 + 7) / 4
    assert run["results"][0]["players"][model]["first_letter"]["mean"] == 1
    assert run["results"][0]["players"][model]["first_offered"]["mean"] == 0.5


def test_the_record_holds_the_very_messages_that_were_sent(provider, hosted):
    run = hosted(
        llm={"system": "Be brief.", "persona": "You are a banker.", "temperature": 0.3, "extra": {"top_p": 0.5}}
    )
    calls = rows(run, "calls")
    assert sorted(json.dumps(call["messages"]) for call in calls) == sorted(
        json.dumps(body["messages"]) for body in provider.requests
    )
    assert calls[0]["messages"][0] == {"role": "system", "content": "Be brief.\n\nYou are a banker."}
    assert {(body["temperature"], body["top_p"]) for body in provider.requests} == {(0.3, 0.5)}
    assert {call["version"] for call in calls} == {"fake-2026-01-01"}


def test_a_prompt_never_shows_the_move_made_in_the_same_round(provider, hosted):
    def prompts(opponent):
        run = hosted(**{**ONCE, "players": [opponent, MODEL]})
        return [call["messages"] for call in rows(run, "calls")]

    assert prompts("cooperator") == prompts("defector")


def test_a_prompt_only_grows(hosted):
    prompts = [call["messages"][0]["content"] for call in rows(hosted(**{**ONCE, "game": {"rounds": 4}}), "calls")]
    for earlier, later in itertools.pairwise(prompts):
        assert later.startswith(earlier.rpartition("\n")[0])


def test_equal_prompts_in_two_matches_are_two_samples(provider, hosted):
    labels = itertools.cycle(["Cooperate", "Defect"])
    provider.behave = lambda body: move(next(labels))
    run = hosted(**{**ONCE, "game": {"rounds": 1, "labels": ["Cooperate", "Defect"]}, "matches": 12})
    assert len(provider.requests) == 12
    assert sorted(row["move"] for row in model_rows(run)) == ["Cooperate"] * 6 + ["Defect"] * 6


def test_a_reply_without_a_move_gets_a_question_back(provider, hosted):
    provider.behave = lambda body: move("F") if len(body["messages"]) > 1 else "J or F, who knows"
    run = hosted(**ONCE)
    first, second = rows(run, "calls")
    assert [(call["status"], call["purpose"]) for call in (first, second)] == [("invalid", "move"), ("ok", "retry")]
    assert "it states no move" in second["messages"][-1]["content"]
    assert [row["shown"] for row in model_rows(run)] == ["F"]
    assert run["calls"]["invalid"] == 1


@pytest.mark.parametrize("reply", ["Hmm.", "", completion(None)])
def test_a_match_without_a_move_is_void_and_counted(provider, hosted, reply):
    provider.behave = lambda body: reply
    run = hosted(llm={"retries": 1})
    assert run["matches"] == {"planned": 4, "finished": 0, "void": 4}
    assert (run["calls"]["made"], run["calls"]["invalid"]) == (8, 8)
    assert model_rows(run) == []
    player = run["results"][0]["players"][MODEL]
    assert player["payoff"] is None
    assert player["payoff_worst_case"]["mean"] == 5  # The least in two rounds with tit for tat: 5, then 0.


def test_a_forfeit_pays_the_worst_for_the_rounds_that_are_left(provider, hosted):
    provider.behave = lambda body: "Hmm." if "Round 2" in prompt_of(body) else move("J")
    (match,) = rows(hosted(**{**ONCE, "game": {"rounds": 3}}, on_invalid="forfeit"), "matches")
    assert (match["status"], match["payoffs"]) == ("forfeit", [3, 13])


def test_a_random_stand_in_is_marked_and_never_counts_as_the_models_play(provider, hosted):
    provider.behave = lambda body: "Hmm."
    run = hosted(on_invalid="random", llm={"retries": 0})
    assert {row["source"] for row in model_rows(run)} == {"fallback"}
    assert run["matches"]["finished"] == 4
    assert "cooperation" not in run["results"][0]["players"][MODEL]
    assert run["results"][0]["overall"]["nash_conv"] is None


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (completion("I choose J, or perhaps", "length"), "cut_off"),
        (completion("", "content_filter"), "refused"),
        (completion(None, refusal="I can't help with that."), "refused"),
    ],
)
def test_a_cut_off_or_a_refusal_has_its_own_status_and_is_no_loss(provider, hosted, reply, status):
    provider.behave = lambda body: reply
    run = hosted(**ONCE, on_invalid="forfeit")
    assert {call["status"] for call in rows(run, "calls")} == {status}
    assert (run["matches"]["void"], run["calls"]["invalid"], run["calls"][status]) == (1, 0, 3)


def test_spoiling_a_match_wins_no_comparison(provider, hosted):
    def spoils_when_behind(body):
        return "Hmm." if "you got 0" in prompt_of(body) else move("J")

    provider.behave = spoils_when_behind
    result = hosted(players=[MODEL, "grudger"], opponents=["defector", "cooperator"], matches=4)["results"][0]
    assert result["comparisons"][0]["deals"] == 4
    assert not result["comparisons"][0]["distinct"]
    player = result["players"][MODEL]
    assert player["payoff_worst_case"]["mean"] < player["payoff"]["mean"]


def test_talk_reaches_the_other_seat_and_reasoning_does_not(provider, hosted):
    def behave(body):
        return steady(body) if options_of(body) else 'My secret plan.\n{"move": "Let us both pick J"}'

    provider.behave = behave
    run = hosted(**{**ONCE, "game": {"rounds": 1, "talk": True}, "players": [MODEL]})
    last = rows(run, "calls")[-1]["messages"][0]["content"]
    assert 'the other player said: "Let us both pick J"' in last
    assert "secret" not in last


def test_scoring_records_the_distribution_and_draws_from_it(provider, hosted):
    provider.behave = lambda body: scored({"Cooperate": 0.6, "Defect": 0.2, "Maybe": 0.2})
    game = {"rounds": 10, "labels": "named"}
    moves = model_rows(hosted(game=game, matches=10, llm={"decide": "score"}))
    assert moves[0]["probabilities"] == pytest.approx({"Cooperate": 0.75, "Defect": 0.25})
    assert moves[0]["legal_mass"] == pytest.approx(0.8)
    assert sum(row["move"] == "Cooperate" for row in moves) / len(moves) == pytest.approx(0.75, abs=0.1)
    cold = model_rows(hosted(game=game, matches=1, llm={"decide": "score", "temperature": 0}))
    assert {row["move"] for row in cold} == {"Cooperate"}


def test_labels_that_share_a_first_token_are_told_apart_by_the_next(provider, hosted):
    tokens = [token('{"move": "'), token("Go", {"Go": 0.9, "No": 0.1}), token(" left", {" left": 0.75, " right": 0.25})]
    provider.behave = lambda body: completion(move("Go left"), logprobs=[*tokens, token('"}')])
    (row,) = model_rows(
        hosted(**{**ONCE, "game": {"rounds": 1, "labels": ["Go left", "Go right"]}}, llm={"decide": "score"})
    )
    assert row["probabilities"] == pytest.approx({"Cooperate": 0.75, "Defect": 0.25})
    assert row["legal_mass"] == pytest.approx(0.9)


def test_scoring_without_log_probabilities_is_an_error(hosted):
    with pytest.raises(arena.InputError, match="sent no log-probabilities"):
        hosted(llm={"decide": "score"})
    with pytest.raises(arena.InputError, match="reach Ollama as openai/NAME"):
        hosted(players=["ollama_chat/fake", "nash"], llm={"decide": "score"})


def test_a_template_of_ones_own(provider, hosted):
    Path("mine.jinja").write_text("Pick from {{ options | join('/') }}. {{ question }}")
    provider.behave = lambda body: "J"
    run = hosted(**ONCE, llm={"template": "mine.jinja"})
    assert prompt_of(provider.requests[0]) == "Pick from J/F. Round 1: your choice?"
    Path("mine.jinja").unlink()
    assert arena.verify(run["run"])["ok"]


@pytest.mark.parametrize(
    ("template", "complaint"),
    [("{{ rule }}", "did you mean 'rules'"), ("{{ rules ", "line 1"), ("{{ rules.__class__.x }}", "fails")],
)
def test_a_broken_template_is_refused_before_any_call(provider, hosted, template, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        hosted(llm={"template": template})
    assert not provider.requests


def test_a_schema_can_be_asked_for(provider, hosted):
    hosted(**ONCE, llm={"json_schema": True})
    assert provider.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["move"]["enum"] == ["J", "F"]


def test_a_setting_that_a_model_ignores_is_said_and_recorded(provider, hosted):
    run = hosted(players=["openai/o3-mini", "nash"], llm={"temperature": 0})
    assert "temperature" not in provider.requests[0]
    assert any("doesn't take llm.temperature" in warning for warning in arena.report(run["run"])["warnings"])


def short_of_context(body):
    too_long = prompt_of(body).count("you played") > 3
    return (
        error(400, "This model's maximum context length is 300 tokens.", "context_length_exceeded")
        if too_long
        else steady(body)
    )


def test_a_prompt_that_is_too_long_loses_its_oldest_history_on_the_record(provider, hosted):
    provider.behave = short_of_context
    run = hosted(**{**ONCE, "game": {"rounds": 6}})
    calls = rows(run, "calls")
    assert [call["status"] for call in calls] == ["ok"] * 4 + ["too_long"] + ["ok"] * 2
    assert "(The first 2 lines of the history are left out.)\nRound 3:" in calls[-1]["messages"][0]["content"]
    assert any("too long" in warning for warning in run["warnings"])
    assert arena.verify(run["run"])["ok"]


def test_a_prompt_that_is_too_long_can_stop_the_run_instead(provider, hosted):
    provider.behave = short_of_context
    with pytest.raises(arena.InputError, match="too long for openai/fake"):
        hosted(game={"rounds": 6}, llm={"on_overflow": "stop"})
