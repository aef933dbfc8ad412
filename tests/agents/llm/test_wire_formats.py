"""OpenAI, Anthropic and Gemini through the real LiteLLM, each in its own format of request and response."""

import asyncio
import json
import math

import pytest
import yaml
from aiohttp import web

import arena
from arena.agents.llm.hosted import Hosted
from arena.agents.llm.messages import ProviderError, Request, UnscorableError
from arena.agents.llm.settings import EmbeddingSettings, ModelSettings
from arena.games.moves import Number, Speech
from arena.games.parts import Division, Subset
from arena.games.readings import Similarity
from tests.provider import calling, claude, completion, gemini, move, scored
from tests.support import KEY, ROOT, rows

GPT, CLAUDE, GEMINI = MODELS = "openai/gpt-4o-mini", "anthropic/claude-haiku-4-5", "gemini/gemini-2.5-flash"
DEFAULTS = yaml.safe_load((ROOT / "conf/config.yaml").read_text())["llm"] | {"max_tokens": 1024, "decide": "generate"}
LOW = {"reasoning_effort": "low"}
THINKING = {"type": "thinking", "thinking": move("J"), "signature": "c2lnbmVk"}
THOUGHT = {"text": move("J"), "thought": True}


@pytest.fixture
def once(hosted):
    """Plays one move."""

    def run(model, **llm):
        return hosted(llm, players=[model, "nash"], game={"rounds": 1}, matches=1, seating="fixed")

    return run


@pytest.fixture
def prepare(provider):
    """A back end, the settings that it has been given, and the names of those that it won't apply."""

    def run(model, kind=ModelSettings, **llm):
        backend, settings = Hosted(), kind(**DEFAULTS | llm | {"api_base": provider.url})
        return backend, settings, list(backend.prepare(model, settings, offline=False).unapplied)

    return run


@pytest.fixture
def send(provider, prepare):
    """Makes one attempt, which gets this answer."""

    def run(model, answer, llm=None, asked=None, **request):
        backend, settings, _ = prepare(model, **llm or {})
        provider.behave = lambda body: answer() if callable(answer) else answer
        return asyncio.run(backend.send(Request(model, settings, [{"role": "user", "content": "?"}], asked, **request)))

    return run


def played(run):
    return [row["shown"] for row in rows(run, "moves") if row["source"] == "model"]


def config(body):
    return body.get("generationConfig", body)


def response(*output, **more):
    """A reply of OpenAI's Responses API, to which LiteLLM sends some models, and others if they reason with tools."""
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    thought = {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": move("J")}]}
    head = {"id": "resp_1", "object": "response", "created_at": 0, "model": "fake", "status": "completed"}
    return {**head, "output": [thought, *output], "usage": usage, **more}


def said(*texts, kind="output_text"):
    parts = [{"type": kind, "refusal" if kind == "refusal" else "text": text, "annotations": []} for text in texts]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": parts}


def failure(model, status, kind, message, details=(), **headers):
    body = {
        "openai": {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": kind}},
        "anthropic": {"type": "error", "error": {"type": kind, "message": message}, "request_id": "req_1"},
        "gemini": {"error": {"code": status, "message": message, "status": kind, "details": list(details)}},
    }[model.partition("/")[0]]
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return model, lambda: web.json_response(text=json.dumps(body, indent=2), status=status, headers=headers)


def exhausted(*quotas, delay="7s"):
    """Gemini has the same words for every limit."""
    rpc = "type.googleapis.com/google.rpc."
    details = [
        {"@type": f"{rpc}QuotaFailure", "violations": [{"quotaId": quota} for quota in quotas]},
        *[{"@type": f"{rpc}RetryInfo", "retryDelay": delay}] * bool(delay),
    ]
    words = "You exceeded your current quota, please check your plan and billing details."
    return failure(GEMINI, 429, "RESOURCE_EXHAUSTED", words, details)


@pytest.mark.parametrize("model", MODELS)
def test_a_move(provider, send, model):
    reply = send(model, move("F"), {"temperature": 0.3, "max_tokens": 50})
    assert (reply.text, reply.finish, reply.version) == (move("F"), "stop", "fake-2026-01-01")
    assert (reply.input_tokens, reply.output_tokens) == (100, 10)
    assert reply.usd > 0
    sent = config(provider.requests[0])
    assert (sent["temperature"], sent["max_output_tokens" if model == GEMINI else "max_tokens"]) == (0.3, 50)
    assert provider.keys == {f"Bearer {KEY}" if model == GPT else KEY}


@pytest.mark.parametrize("model", MODELS)
def test_a_system_prompt_and_a_question_back(provider, once, model):
    replies = iter(["", move("F")])
    provider.behave = lambda body: next(replies)
    assert played(once(model, system="Be brief.")) == ["F"]
    body = provider.requests[1]
    if model == GEMINI:
        system, turns = body["system_instruction"]["parts"], body["contents"]
    else:
        system, *turns = body["messages"] if model == GPT else [body["system"], *body["messages"]]
    assert "Be brief." in str(system)
    assert "Be brief." not in str(turns)
    assert [turn["role"] for turn in turns] == ["user", "model" if model == GEMINI else "assistant", "user"]
    assert "..." in str(turns[1])


@pytest.mark.parametrize(
    ("model", "answer"),
    [
        ("openai/o3", completion(move("F"), reasoning_content=move("J"))),
        ("openai/gpt-5-pro", response(said(move("F")))),
        ("openai/gpt-5-pro", response(said("", move("F")))),
        (CLAUDE, claude(THINKING, {"type": "redacted_thinking", "data": "eA=="}, {"type": "text", "text": move("F")})),
        (GEMINI, gemini(THOUGHT, {"text": move("F")})),
    ],
)
def test_thinking_is_not_part_of_the_reply(send, model, answer):
    reply = send(model, answer)
    assert (reply.text.strip(), reply.finish) == (move("F"), "stop")


@pytest.mark.parametrize(
    ("model", "answer"),
    [
        ("openai/o3", completion("", "length")),
        failure(
            "openai/gpt-5-mini",
            400,
            None,
            "Could not finish the message because max_tokens or model output limit was reached. "
            "Please try again with higher max_tokens.",
        ),
        ("openai/gpt-5-pro", response(status="incomplete", incomplete_details={"reason": "max_output_tokens"})),
        (CLAUDE, claude(THINKING, stop="max_tokens")),
        (CLAUDE, claude(THINKING, stop="model_context_window_exceeded")),
        (GEMINI, gemini(THOUGHT, finish="MAX_TOKENS")),
        (GEMINI, gemini(finish="MAX_TOKENS")),
    ],
)
def test_a_reply_that_is_all_thinking_is_cut_off(send, model, answer):
    reply = send(model, answer)
    assert (reply.text, reply.finish) == ("", "cut_off")
    assert reply.usd != 0


def test_geminis_thinking_is_paid_for(send):
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "thoughtsTokenCount": 500, "totalTokenCount": 610}
    reply = send(GEMINI, gemini({"text": move("F")}) | {"usageMetadata": usage}, {"price": {"input": 0, "output": 1}})
    assert (reply.output_tokens, reply.usd) == (510, pytest.approx(510e-6))


@pytest.mark.parametrize(
    ("model", "extra", "applied"),
    [
        ("openai/o3", {}, False),
        ("openai/gpt-5.4", {}, True),
        ("openai/gpt-5.4", LOW, False),
        (CLAUDE, LOW, False),
        (CLAUDE, {"thinking": {"type": "disabled"}}, True),
        ("anthropic/claude-sonnet-4-6", LOW, False),
        ("anthropic/claude-opus-4-7", {}, False),
        (GEMINI, LOW, True),
        ("gemini/gemini-3.6-flash", {}, False),
    ],
)
def test_a_temperature_is_sent_or_else_reported(provider, prepare, send, model, extra, applied):
    llm = {"temperature": 0.3, "max_tokens": 2000, "extra": extra}
    assert prepare(model, **llm)[2] == ([] if applied else ["temperature"])
    send(model, move("F"), llm)
    sent = config(provider.requests[0])
    assert (sent.get("temperature") == 0.3) == applied
    assert sent[{"o": "max_completion_tokens", "a": "max_tokens", "g": "max_output_tokens"}[model[0]]] == 2000


def test_claudes_thinking_must_leave_room_for_a_reply(provider, prepare, once):
    with pytest.raises(arena.InputError, match="set llm.max_tokens above 1024"):
        once(CLAUDE, extra=LOW, max_tokens=1024)
    assert not provider.requests
    once(CLAUDE, extra={"thinking": {"type": "enabled", "budget_tokens": 30_000}})
    assert provider.requests[0]["max_tokens"] > 30_000
    assert prepare(CLAUDE, extra=LOW, max_tokens=1025)[2] == []


@pytest.mark.parametrize("model", [CLAUDE, "anthropic/claude-opus-4-7", GEMINI])
def test_an_unknown_effort_is_said_before_any_call(prepare, model):
    with pytest.raises(arena.InputError, match="doesn't take all of llm.extra"):
        prepare(model, extra={"reasoning_effort": "some"})


def test_claude_takes_top_p_in_place_of_the_usual_temperature(provider, prepare, send):
    llm = {"extra": {"top_p": 0.5}}
    send(CLAUDE, move("F"), llm)
    assert provider.requests[0].keys() & {"temperature", "top_p"} == {"top_p"}
    assert prepare(CLAUDE, **llm)[2] == []


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("asked", [Number(0, 9), Speech(), Division(5, ["a", "b"]), Subset(["a", "b", "c"], 2)])
def test_a_json_schema(provider, send, model, asked):
    assert send(model, move(1), {"json_schema": True}, asked).text == move(1)
    body = provider.requests[0]
    if model == GPT:
        assert body["response_format"]["json_schema"]["strict"]
        schema = body["response_format"]["json_schema"]["schema"]
    else:
        schema = body["output_format"]["schema"] if model == CLAUDE else config(body)["response_json_schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["move"], False)
    if model == CLAUDE:  # It refuses these keywords.
        assert not any(f'"{key}"' in json.dumps(schema) for key in ("minimum", "maximum", "maxLength", "maxItems"))
        assert schema["properties"]["move"]["type"] == asked.schema()["type"]
    else:
        assert schema["properties"]["move"] == asked.schema()


def test_a_claude_without_structured_output_gives_its_json_as_a_tool_call(provider, send):
    answer = claude({"type": "tool_use", "id": "1", "name": "json_tool_call", "input": {"move": 3}}, stop="tool_use")
    reply = send("anthropic/fake", answer, {"json_schema": True}, Number(0, 9))
    assert (json.loads(reply.text), reply.finish, reply.tool_use) == ({"move": 3}, "stop", None)
    assert provider.requests[0]["tool_choice"]["name"] == "json_tool_call"


def test_openais_log_probabilities(provider, send):
    reply = send(GPT, scored({"F": 0.7, "J": 0.2}), {"decide": "score"}, options=["J", "F"])
    assert reply.probabilities == pytest.approx([0.2, 0.7])
    assert (provider.requests[0]["logprobs"], provider.requests[0]["top_logprobs"]) == (True, 20)


GEMINI_SCORES = {"decide": "score", "extra": {"allowed_openai_params": ["top_logprobs"]}}


def test_geminis_log_probabilities_if_litellm_is_told_to_ask(provider, send):
    steps = [
        [{"token": text, "logProbability": math.log(p)} for text, p in step.items()]
        for step in ({'{"move": "': 1}, {"F": 0.7, "J": 0.2}, {'"}': 1})
    ]
    listed = {"chosenCandidates": [step[0] for step in steps], "topCandidates": [{"candidates": s} for s in steps]}
    reply = send(GEMINI, gemini({"text": move("F")}, logprobsResult=listed), GEMINI_SCORES, options=["J", "F"])
    assert reply.probabilities == pytest.approx([0.2, 0.7])
    assert (config(provider.requests[0])["responseLogprobs"], config(provider.requests[0])["logprobs"]) == (True, 20)


def test_a_gemini_that_turns_log_probabilities_down(provider, once):
    _, answer = failure(GEMINI, 400, "INVALID_ARGUMENT", "Logprobs is not enabled for models/gemini-2.5-flash")
    provider.behave = lambda body: answer()
    with pytest.raises(UnscorableError, match="sent no log-probabilities"):
        once(GEMINI, **GEMINI_SCORES)


@pytest.mark.parametrize("model", ["openai/o3", "openai/gpt-5-mini", CLAUDE, GEMINI])
def test_no_log_probabilities_is_said_before_any_call(prepare, model):
    with pytest.raises(UnscorableError, match="gives no log-probabilities"):
        prepare(model, decide="score")


SUM = {"expression": "6*7"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "calculator", "arguments": json.dumps(SUM)}


@pytest.mark.parametrize(
    ("model", "answers", "sent_back"),
    [
        (GPT, [calling(("calculator", SUM)), move("F")], [{"role": "tool", "tool_call_id": "call_0", "content": "42"}]),
        (
            "openai/gpt-5.4",
            [response(said("Let me see."), CALL), response(said(move("F")))],
            [{"type": "function_call", "call_id": "c"}, {"type": "function_call_output", "call_id": "c"}],
        ),
        (
            CLAUDE,
            [
                claude(THINKING, {"type": "tool_use", "id": "u", "name": "calculator", "input": SUM}, stop="tool_use"),
                move("F"),
            ],
            [THINKING, {"type": "tool_result", "tool_use_id": "u", "content": "42"}],
        ),
        (
            "gemini/gemini-3.5-flash",
            [gemini({"functionCall": {"name": "calculator", "args": SUM}, "thoughtSignature": "c2lnbmVk"}), move("F")],
            [{"thoughtSignature": "c2lnbmVk"}, {"name": "calculator", "response": {"content": "42"}}],
        ),
    ],
)
def test_a_tool_call_goes_back_with_its_result_and_its_signature(provider, once, model, answers, sent_back):
    replies, objects = iter(answers), []
    provider.behave = lambda body: next(replies)
    assert played(once(f"{model}+calculator", max_tokens=2000, extra={} if model == GPT else LOW)) == ["F"]
    json.loads(json.dumps(provider.requests[1]), object_hook=lambda part: objects.append(part) or part)
    for wanted in sent_back:
        assert any(wanted.items() <= part.items() for part in objects), wanted
    assert not any(part.get("text") == "" for part in objects)


@pytest.mark.parametrize("finish", ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"])
def test_what_gemini_botches_is_its_reply_and_no_fault(send, finish):
    reply = send(GEMINI, gemini(finish=finish))
    assert (reply.text, reply.finish) == ("", "stop")
    assert reply.usd != 0


@pytest.mark.parametrize(
    ("model", "answer"),
    [
        (GPT, completion(None, refusal="I can't help with that.")),
        (GPT, completion(move("F"), "content_filter")),
        failure(GPT, 400, "content_policy_violation", "Your request was rejected as a result of our safety system."),
        failure(
            "openai/o3",
            400,
            "invalid_prompt",
            "Invalid prompt: your prompt was flagged as potentially violating our usage policy.",
        ),
        ("openai/gpt-5-pro", response(status="incomplete", incomplete_details={"reason": "content_filter"})),
        (CLAUDE, claude(stop="refusal")),
        (CLAUDE, claude({"type": "text", "text": move("F")}, stop="refusal")),
        failure(CLAUDE, 400, "invalid_request_error", "Output blocked by content filtering policy"),
        (GEMINI, {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 100}}),
        (GEMINI, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        *[(GEMINI, gemini(finish=reason)) for reason in ("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "OTHER")],
    ],
)
def test_a_refusal(send, model, answer):
    assert send(model, answer).finish == "refused"


def test_litellm_drops_a_refusal_in_words_from_the_responses_api(send):
    reply = send("openai/gpt-5-pro", response(said("I can't help with that.", kind="refusal")))
    assert (reply.text, reply.finish) == ("", "stop")


@pytest.mark.parametrize(
    ("model", "answer"),
    [
        failure(GPT, 400, "context_length_exceeded", "This model's maximum context length is 128000 tokens."),
        failure(GPT, 400, "context_length_exceeded", "Input tokens exceed the configured limit of 272000 tokens."),
        failure(CLAUDE, 400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
        failure(CLAUDE, 400, "invalid_request_error", "input length and `max_tokens` exceed context limit: 9 + 2 > 10"),
        failure(
            GEMINI,
            400,
            "INVALID_ARGUMENT",
            "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        ),
    ],
)
def test_a_prompt_that_is_too_long(send, model, answer):
    assert send(model, answer).finish == "too_long"


PER_MINUTE, PER_DAY = (f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier" for period in ("Minute", "Day"))


@pytest.mark.parametrize(
    ("case", "kind", "wait"),
    [
        (failure(GPT, 429, "rate_limit_exceeded", "Rate limit reached", retry_after_ms="7000"), "throttled", 7),
        (failure(CLAUDE, 429, "rate_limit_error", "This would exceed the rate limit", retry_after="7"), "throttled", 7),
        (exhausted(PER_MINUTE), "throttled", 7),
        (exhausted(PER_MINUTE, delay="0s"), "throttled", 0),
        (exhausted(PER_MINUTE, delay=None), "throttled", None),
        (
            failure(GEMINI, 429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."),
            "throttled",
            None,
        ),
        (failure(GPT, 429, "insufficient_quota", "You exceeded your current quota"), "quota", None),
        (failure(CLAUDE, 400, "invalid_request_error", "Your credit balance is too low to access it."), "quota", None),
        (
            failure(CLAUDE, 400, "invalid_request_error", "You have reached your specified API usage limits."),
            "quota",
            None,
        ),
        (exhausted(PER_DAY), "quota", None),
        (exhausted(PER_MINUTE, PER_DAY), "quota", None),
        (failure(GPT, 503, None, "The engine is currently overloaded"), "failed", None),
        (failure("openai/gpt-5-pro", 429, "rate_limit_exceeded", "Rate limit", retry_after="7"), "throttled", 7),
        (failure("openai/gpt-5-pro", 429, "insufficient_quota", "You exceeded your current quota"), "quota", None),
        (failure(CLAUDE, 529, "overloaded_error", "Overloaded"), "failed", None),
        (failure(GEMINI, 503, "UNAVAILABLE", "The model is overloaded. Please try again later."), "failed", None),
    ],
)
def test_a_fault_that_may_pass(provider, send, case, kind, wait):
    with pytest.raises(ProviderError) as raised:
        send(*case)
    assert (raised.value.kind, raised.value.retry_after, len(provider.requests)) == (kind, wait, 1)


@pytest.mark.parametrize(
    ("case", "advice"),
    [
        (failure(GPT, 401, "invalid_api_key", f"Incorrect API key provided: {KEY}."), "the API key"),
        (failure(CLAUDE, 401, "authentication_error", "invalid x-api-key"), "the API key"),
        (failure(GEMINI, 400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."), "the API key"),
        (failure(GEMINI, 400, "INVALID_ARGUMENT", "API key expired. Please renew the API key."), "the API key"),
        (failure(GPT, 404, "model_not_found", "The model `gpt-4o-mini` does not exist"), "the provider doesn't know"),
        (failure(CLAUDE, 404, "not_found_error", "model: claude-haiku-4-5"), "the provider doesn't know"),
        (failure(GEMINI, 404, "NOT_FOUND", "models/gemini-2.5-flash is not found"), "the provider doesn't know"),
        (
            failure(
                GPT,
                429,
                "rate_limit_exceeded",
                "Request too large for gpt-4o-mini in organization org-1 on tokens per min (TPM): Limit 30000, "
                "Requested 40000. The input or output tokens must be reduced in order to run successfully.",
            ),
            "one request is more than",
        ),
    ],
)
def test_a_fault_that_will_not_pass(send, case, advice):
    with pytest.raises(arena.InputError, match=f"^{advice}") as raised:
        send(*case)
    assert KEY not in str(raised.value)


VECTORS = [[2.0, 0.0], [3.0, 4.0], [0.0, 1.0]]
EMBEDDINGS = {
    "openai/text-embedding-3-small": {
        "object": "list",
        "model": "fake",
        "data": [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(VECTORS)][
            ::-1
        ],
        "usage": {"prompt_tokens": 3, "total_tokens": 3},
    },
    "gemini/gemini-embedding-001": {"embeddings": [{"values": vector} for vector in VECTORS]},
}


@pytest.mark.parametrize("model", EMBEDDINGS)
def test_embeddings_in_one_attempt(provider, send, model):
    asked = {"llm": {"kind": EmbeddingSettings}, "reading": Similarity(["a", ""])}
    reply = send(model, EMBEDDINGS[model], **asked)
    assert reply.numbers == pytest.approx([0.6, 0])
    assert reply.usd > 0
    with pytest.raises(ProviderError):
        send(*failure(model, 500, "INTERNAL", "Try again"), **asked)
    assert len(provider.requests) == 2
