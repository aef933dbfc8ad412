"""From LiteLLM's response to a reply: what the model said, what it thought, and what that cost."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from arena.agents.llm.logprobs import Scores, Token, option_scores
from arena.agents.llm.messages import ProviderError, Reply, Request
from arena.agents.llm.secrets import Redactor
from arena.agents.llm.settings import Price
from arena.games.thoughts import split_thinking

# Ends that LiteLLM reports as `stop`, though the provider broke the reply off.
_BROKEN = ("error", "abort", "aborted", "insufficient_system_resource", "network_error", "engine_overloaded")
_UNLISTED = 24  # So many tokens that are billed, but missing from the log-probabilities, were a hidden thought.
# These take a message's `reasoning_content` back. Others refuse the key, or have blocks for it.
_TAKING_REASONING = ("deepseek", "hosted_vllm", "moonshot", "ollama", "ollama_chat", "openai", "openrouter", "zai")


def from_completion(response: Any, request: Request, price: Price | None, redact: Redactor) -> Reply:
    if not response.choices:
        raise ProviderError(f"{request.model} sent a response without a reply")
    choice = response.choices[0]
    message = _fields(choice.message)
    inline, text = split_thinking(_writable(message.get("content") or message.get("refusal") or ""))
    thinking = "\n\n".join(filter(None, [_writable(_reasoning(message)).strip(), inline]))
    finish: Any = {"length": "cut_off", "content_filter": "refused"}.get(choice.finish_reason, "stop")
    finish = "refused" if message.get("refusal") else finish
    if str(_fields(choice).get("native_finish_reason")).lower() in _BROKEN or _fields(choice).get("error"):
        finish = "broken"

    scores, written = None, _tokens(choice) if request.options else []
    if request.options and not (text.strip() and finish != "refused"):
        scores = Scores([0.0] * len(request.options))
    elif request.options and written:
        scores = option_scores(written, list(map(str, request.options)))
    usage = _usage(response, request, price)
    if written and (unlisted := usage.get("output_tokens", 0) - len(written)) > _UNLISTED:
        usage["thinking_tokens"] = usage["thinking_tokens"] or unlisted
    return Reply(
        redact(text),
        finish,
        scores and scores.probabilities,
        version=redact(str(response.model)),
        unseen=scores[1:] if scores else (),
        tool_use=json.loads(redact(json.dumps(_tool_use(message, request.model)))) if request.tools else None,
        thinking=redact(thinking),
        **usage,
    )


def from_embeddings(response: Any, request: Request, price: Price | None) -> Reply:
    vectors = [each["embedding"] for each in sorted(response.data or (), key=lambda each: each["index"])]
    if not request.reading or len(vectors) != 1 + len(request.reading.texts):
        raise ProviderError(f"{request.model} didn't send an embedding for each text")
    first, *others = np.array(vectors, float) / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    tokens = getattr(response.usage, "prompt_tokens", None) or None
    usd = price.of(tokens, 0) if price and tokens else None
    return Reply("", "stop", None, tokens, 0, usd, numbers=[float(first @ each) for each in others])


def _fields(part: Any) -> dict[str, Any]:
    """Those of a part of a response that are set, the provider's own among them."""
    own = getattr(part, "provider_specific_fields", None) or {}
    return {name: value for fields in (own, dict(part)) for name, value in fields.items() if value is not None}


def _writable(text: object) -> str:
    """Without halves of characters, which can't be stored."""
    return str(text).encode(errors="replace").decode()


def _reasoning(message: Mapping[str, Any]) -> str:
    """The thinking that came beside the text. Where it comes in several forms, they repeat each other."""
    for key in ("reasoning_content", "reasoning"):
        if isinstance(message.get(key), str) and message[key].strip():
            return str(message[key])
    parts = [*message.get("thinking_blocks", ()), *message.get("reasoning_details", ())]
    texts = (part.get("thinking") or part.get("text") or part.get("summary") for part in parts)
    return "\n\n".join(text for text in texts if isinstance(text, str))


def _usage(response: Any, request: Request, price: Price | None) -> dict[str, Any]:
    """The fields of a reply that count its tokens and its dollars."""
    usage = _fields(getattr(response, "usage", None) or {})
    if not (prompt := usage.get("prompt_tokens")):
        return {}
    counted = usage.get("completion_tokens", 0)
    thinking = _fields(usage.get("completion_tokens_details", {})).get("reasoning_tokens", 0)
    # Some providers leave the reasoning out of `completion_tokens`, and bill it all the same.
    output = max(counted, usage.get("total_tokens", 0) - prompt, counted + thinking if thinking > counted else 0)
    read = _fields(usage.get("prompt_tokens_details", {})).get("cached_tokens", 0)
    usd = _reported_cost(usage)
    if usd is None and price:
        # LiteLLM knows more of a listed price than we do, but one that the user gave comes first.
        listed = None if request.settings.price else response._hidden_params.get("response_cost")
        written = usage.get("cache_creation_input_tokens", 0)
        usd = listed + price.of(0, output - counted) if listed else price.of(prompt, output, read, written)
    return {
        "input_tokens": prompt,
        "output_tokens": output,
        "thinking_tokens": max(thinking, output - counted),
        "cached_tokens": read,
        "usd": usd,
    }


def _reported_cost(usage: Mapping[str, Any]) -> float | None:
    """With a user's own key for the model's maker, OpenRouter's `cost` is only its fee."""
    if not isinstance(cost := usage.get("cost"), int | float) or not 0 <= cost < float("inf"):
        return None
    upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else None
    return float(cost + (upstream or 0))


def _tool_use(message: Mapping[str, Any], model: str) -> dict[str, Any] | None:
    """Providers want the reasoning back with the results. Gemini's signature is in the id, where LiteLLM keeps it."""
    calls = [
        {
            "id": each.id,
            "type": "function",
            "function": {"name": each.function.name or "", "arguments": each.function.arguments or ""},
        }
        for each in message.get("tool_calls", ())
    ]
    keys = ["thinking_blocks", "reasoning_details"]
    keys += ["reasoning_content"] if model.partition("/")[0] in _TAKING_REASONING else []
    return {"tool_calls": calls, **{key: message[key] for key in keys if message.get(key)}} if calls else None


def _tokens(choice: Any) -> list[Token]:
    listed = getattr(choice, "logprobs", None)
    content = (listed if isinstance(listed, dict) else listed.model_dump()).get("content") if listed else None
    if not content or not any(token.get("top_logprobs") for token in content):
        return []
    return [
        Token(token["token"], {each["token"]: each["logprob"] for each in [*(token["top_logprobs"] or ()), token]})
        for token in content
    ]
