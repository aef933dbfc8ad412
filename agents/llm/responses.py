"""From LiteLLM's response to a reply: what the model said, what it thought, and what that cost."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from arena.agents.llm.logprobs import Scores, Token, option_scores
from arena.agents.llm.messages import Finish, ProviderError, Reply, Request, ToolCall, ToolUse
from arena.agents.llm.secrets import Redactor
from arena.agents.llm.settings import Price
from arena.games.thoughts import split_thinking

# Ends that LiteLLM reports as `stop`, though the provider broke the reply off.
_BROKEN = ("error", "abort", "aborted", "insufficient_system_resource", "network_error", "engine_overloaded")
_UNLISTED = 24  # So many tokens that are billed, but missing from the log-probabilities, were a hidden thought.
# These take a message's `reasoning_content` back. Others refuse the key, or have blocks for it.
_TAKING_REASONING = ("deepseek", "hosted_vllm", "moonshot", "ollama", "ollama_chat", "openai", "openrouter", "zai")

# Given no rates, LiteLLM searches its list for a model's many times a call, which can be a third of its work. By some
# routes it reports its sum as if the provider had, so these are too small to be taken for a bill.
NOMINAL_RATES = {"input_cost_per_token": 1e-30, "output_cost_per_token": 1e-30}
_LEAST_BILL = 1e-20


def from_completion(response: Any, request: Request, price: Price | None, redact: Redactor) -> Reply:
    """The reply in a chat completion, without any credential that the server may have echoed."""
    if not response.choices:
        raise ProviderError(f"{request.model} sent a response without a reply")
    choice = response.choices[0]
    message = _fields(choice.message)
    inline, text = split_thinking(_writable(message.get("content") or message.get("refusal") or ""))
    thinking = "\n\n".join(filter(None, [_writable(_reasoning(choice)).strip(), inline]))
    reply = Reply(redact(text), _finish(choice), version=redact(str(response.model)), thinking=redact(thinking))
    reply = _with_usage(reply, response, request, price)
    if request.tools:
        reply = replace(reply, tool_use=json.loads(redact(json.dumps(_tool_use(choice, request.model)))))
    if not request.options:
        return reply
    tokens = _tokens(choice)
    if tokens and (unlisted := (reply.output_tokens or 0) - len(tokens)) > _UNLISTED:
        reply = replace(reply, thinking_tokens=reply.thinking_tokens or unlisted)
    if not text.strip() or reply.finish == "refused":
        scores = Scores([0.0] * len(request.options))
    elif tokens:
        scores = option_scores(tokens, list(map(str, request.options)))
    else:
        return reply
    return replace(reply, probabilities=scores.probabilities, unseen=(scores.ambiguous, scores.unlisted))


def from_embeddings(response: Any, request: Request, price: Price | None) -> Reply:
    """A reply whose numbers are the cosines of the first embedding with each of the others."""
    vectors = [item["embedding"] for item in sorted(response.data or (), key=lambda item: item["index"])]
    if not request.reading or len(vectors) != 1 + len(request.reading.texts):
        raise ProviderError(f"{request.model} didn't send an embedding for each text")
    first, *others = np.array(vectors, float) / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    tokens = getattr(response.usage, "prompt_tokens", None) or None
    usd = price.of(tokens, 0) if price and tokens else None
    return Reply("", "stop", None, tokens, 0, usd, numbers=[float(first @ other) for other in others])


def _fields(part: Any) -> dict[str, Any]:
    """The fields that are set in a part of a response, the provider's own among them."""
    specific = getattr(part, "provider_specific_fields", None) or {}
    return {name: value for fields in (specific, dict(part)) for name, value in fields.items() if value is not None}


def _finish(choice: Any) -> Finish:
    fields = _fields(choice)
    if str(fields.get("native_finish_reason")).lower() in _BROKEN or fields.get("error"):
        return "broken"
    if choice.finish_reason == "content_filter" or _fields(choice.message).get("refusal"):
        return "refused"
    return "cut_off" if choice.finish_reason == "length" else "stop"


def _writable(text: object) -> str:
    """A text without halves of characters, which can't be stored."""
    return str(text).encode(errors="replace").decode()


def _reasoning(choice: Any) -> str:
    """The thinking that came beside the text. Where it comes in several forms, they repeat each other."""
    message = _fields(choice.message)
    for key in ("reasoning_content", "reasoning"):
        if isinstance(message.get(key), str) and message[key].strip():
            return str(message[key])
    parts = [*message.get("thinking_blocks", ()), *message.get("reasoning_details", ())]
    texts = (part.get("thinking") or part.get("text") or part.get("summary") for part in parts)
    return "\n\n".join(text for text in texts if isinstance(text, str))


def _with_usage(reply: Reply, response: Any, request: Request, price: Price | None) -> Reply:
    """A reply with its tokens and its dollars, if the response counts them."""
    usage = _fields(getattr(response, "usage", None) or {})
    if not (prompt := usage.get("prompt_tokens")):
        return reply
    counted = usage.get("completion_tokens", 0)
    thinking = _fields(usage.get("completion_tokens_details", {})).get("reasoning_tokens", 0)
    # Some providers leave the reasoning out of `completion_tokens`, and bill it all the same.
    output = max(counted, usage.get("total_tokens", 0) - prompt, counted + thinking if thinking > counted else 0)
    read = _fields(usage.get("prompt_tokens_details", {})).get("cached_tokens", 0)
    usd = None
    if isinstance(cost := usage.get("cost"), int | float) and (cost == 0 or _LEAST_BILL < cost < float("inf")):
        # With a user's own key for the model's maker, OpenRouter's `cost` is only its fee.
        upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else None
        usd = float(cost + (upstream or 0))
    elif price:
        # LiteLLM knows more of a listed price than we do, but one that the user gave comes first.
        listed = None if request.settings.price else response._hidden_params.get("response_cost")
        written = usage.get("cache_creation_input_tokens", 0)
        usd = listed + price.of(0, output - counted) if listed else price.of(prompt, output, read, written)
    reply = replace(reply, input_tokens=prompt, cached_tokens=read, usd=usd)
    return replace(reply, output_tokens=output, thinking_tokens=max(thinking, output - counted))


def _tool_use(choice: Any, model: str) -> ToolUse | None:
    """The calls of tools, with the reasoning that goes back with their results. Gemini's signature is in the id."""
    message = _fields(choice.message)
    calls: list[ToolCall] = []
    for call in message.get("tool_calls", ()):
        name, arguments = call.function.name or "", call.function.arguments or ""
        calls.append({"id": call.id, "type": "function", "function": {"name": name, "arguments": arguments}})
    use = ToolUse(tool_calls=calls)
    for key in ("thinking_blocks", "reasoning_details", "reasoning_content"):
        if message.get(key) and (key != "reasoning_content" or model.partition("/")[0] in _TAKING_REASONING):
            use[key] = message[key]
    return use if calls else None


def _tokens(choice: Any) -> list[Token]:
    """The tokens of a reply with their alternatives. Empty if the provider listed none."""
    listed = getattr(choice, "logprobs", None)
    content = (listed if isinstance(listed, dict) else listed.model_dump()).get("content") if listed else None
    if not content or not any(token.get("top_logprobs") for token in content):
        return []
    return [
        Token(token["token"], {item["token"]: item["logprob"] for item in [*(token["top_logprobs"] or ()), token]})
        for token in content
    ]
