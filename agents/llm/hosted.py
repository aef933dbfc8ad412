"""The LiteLLM back end: hosted providers, Ollama and vLLM. It makes one attempt; retries are the runner's."""

import asyncio
import copy
import functools
import json
import logging
import os
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from arena.agents.llm import extra, ollama
from arena.agents.llm.credentials import with_credentials
from arena.agents.llm.faults import from_error
from arena.agents.llm.logprobs import Scores, Token, option_scores
from arena.agents.llm.messages import ProviderError, Readiness, Reply, Request, UnscorableError
from arena.agents.llm.secrets import Redactor
from arena.agents.llm.settings import EmbeddingSettings, ModelSettings, Price
from arena.games.errors import InputError, unknown


@functools.cache
def _litellm() -> Any:
    # Without these it fetches price lists and tokenizers from the network.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    # It would load a .env from wherever it is installed, with any address in it. We read keys alone, from our folder.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    vars(litellm)["DEFAULT_MAX_RETRIES"] = 0  # For OpenAI's embeddings it takes max_retries=0 to mean this default.
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # Its messages can quote a provider's echo of a key.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings|Item .* on TypedDict")
    return litellm


def usual_tokenizer() -> Any:
    """OpenAI's cl100k, which comes with LiteLLM."""
    return _litellm().encoding


class Hosted:
    def __init__(self) -> None:
        self._prepared: dict[tuple[str, str], tuple[dict[str, Any], Readiness, Redactor]] = {}
        self._without_tools: dict[tuple[str, str], str] = {}  # What each said when it turned function calling down.

    def prepare(self, model: str, settings: ModelSettings, offline: bool) -> Readiness:
        litellm = _litellm()
        provider = model.partition("/")[0]
        providers = [getattr(each, "value", each) for each in litellm.provider_list]
        if provider not in providers:
            raise unknown("provider", provider, ["hf", *providers])
        arguments, unapplied = ({}, []) if isinstance(settings, EmbeddingSettings) else _chat_arguments(model, settings)
        arguments |= {"model": model, "timeout": settings.timeout, "num_retries": 0, "max_retries": 0}
        if provider.startswith("ollama") and not isinstance(settings, EmbeddingSettings):
            arguments["extra_body"] = {**ollama.NO_TRUNCATION, **arguments.get("extra_body", {})}
        if settings.api_base:
            arguments["api_base"] = settings.api_base
        if not offline:
            arguments = with_credentials(
                arguments,
                model,
                settings,
                lambda: litellm.validate_environment(model, api_base=settings.api_base)["missing_keys"],
            )
        readiness = Readiness(settings.price or _listed_price(model), unapplied)
        self._prepared[model, settings.key] = arguments, readiness, _redactor(settings)
        return readiness

    async def send(self, request: Request) -> Reply:
        key = request.model, request.settings.key
        if key not in self._prepared:
            self.prepare(request.model, request.settings, offline=False)
        arguments, readiness, redact = self._prepared[key]
        if request.settings.json_schema and request.schema:
            arguments = {**arguments, "response_format": _response_format(request)}
        if request.tools:
            if key in self._without_tools:
                return Reply(self._without_tools[key], "no_tools", usd=0.0)
            arguments = {**arguments, "tools": copy.deepcopy(request.tools)}
        try:
            # LiteLLM's own time-out is for each read, so a reply that trickles in would never meet it.
            async with asyncio.timeout(request.settings.timeout + 1):
                if request.reading:
                    texts = [each or "..." for each in (request.messages[-1]["content"], *request.reading.texts)]
                    return _from_embeddings(
                        await _litellm().aembedding(input=texts, **arguments), request, readiness.price
                    )
                response = await _litellm().acompletion(messages=[*map(_sendable, request.messages)], **arguments)
        except TimeoutError:
            raise ProviderError(f"{request.model} took longer than llm.timeout", "lost") from None
        except ProviderError:
            raise
        except Exception as error:
            reply = from_error(_litellm(), error, request, redact)
            if reply.finish == "no_tools":
                self._without_tools[key] = reply.text
            return reply
        if await ollama.was_truncated(request, response):
            return Reply("Ollama cut the prompt to fit its context", "too_long", usd=0.0)
        return _from_response(response, request, readiness.price, redact)


def _sendable(message: Mapping[str, Any]) -> dict[str, Any]:
    """A copy for LiteLLM to change. Beside a tool call it would send Gemini an empty text, which may be refused."""
    if "tool_calls" not in message:
        return dict(message)
    return {**copy.deepcopy(message), "content": message["content"] or None}


def _chat_arguments(model: str, settings: ModelSettings) -> tuple[dict[str, Any], list[str]]:
    """Those that the model takes, and the names of those that it doesn't."""
    litellm, (provider, _, name) = _litellm(), model.partition("/")
    arguments = {
        "temperature": 1.0 if settings.decide == "score" else settings.temperature,
        "max_tokens": settings.max_tokens,
        **({"logprobs": True, "top_logprobs": 20} if settings.decide == "score" else {}),
        **settings.extra,
    }

    def translated(**values: Any) -> Any:
        return litellm.get_optional_params(model=name, custom_llm_provider=provider, drop_params=False, **values)

    def accepted(**values: Any) -> bool:
        try:
            translated(**values)
        except litellm.BadRequestError:
            return False
        return True

    if settings.decide == "score" and not accepted(**{**arguments, "temperature": None}):
        advice = "reach Ollama as openai/NAME with llm.api_base=http://HOST/v1, or " * provider.startswith("ollama")
        raise UnscorableError(
            f"{model} gives no log-probabilities, which decide=score and the ranking of answers need; "
            f"{advice}use another model or, to play, llm.decide=generate"
        )
    if not accepted(**settings.extra):
        raise InputError(f"{model} doesn't take all of llm.extra ({', '.join(settings.extra)})")
    unapplied = [
        key for key in ("temperature", "max_tokens") if not accepted(**{key: arguments[key]}, **settings.extra)
    ]
    if "claude" in name:  # LiteLLM passes on these combinations, and Anthropic refuses them.
        thinking = translated(max_tokens=settings.max_tokens, **settings.extra).get("thinking")
        thinking = thinking if isinstance(thinking, dict) else {}
        budget = thinking.get("budget_tokens")
        if isinstance(budget, int) and settings.max_tokens and budget >= settings.max_tokens:
            raise InputError(
                f"{model} would think for up to {budget} tokens, which count as part of its reply; "
                f"set llm.max_tokens above {budget}"
            )
        if arguments["temperature"] == 1 and "top_p" in arguments:
            del arguments["temperature"]  # It takes only one of the two, and 1 is its default.
        elif arguments["temperature"] != 1 and thinking.get("type") in ("enabled", "adaptive"):
            unapplied = sorted({"temperature", *unapplied})
    return {key: value for key, value in arguments.items() if key not in unapplied}, unapplied


def _from_embeddings(response: Any, request: Request, price: Price | None) -> Reply:
    vectors = [each["embedding"] for each in sorted(response.data or (), key=lambda each: each["index"])]
    if not request.reading or len(vectors) != 1 + len(request.reading.texts):
        raise ProviderError(f"{request.model} didn't send an embedding for each text")
    first, *others = np.array(vectors, float) / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    tokens = getattr(response.usage, "prompt_tokens", None) or None
    usd = price.of(tokens, 0) if price and tokens else None
    return Reply("", "stop", None, tokens, 0, usd, numbers=[float(first @ each) for each in others])


def _redactor(settings: ModelSettings) -> Redactor:
    """A run of format 1 may have a credential among its settings."""
    literal = [
        value for path, value in extra.leaves(settings.extra) if extra.kind_of(path, value) is extra.Kind.UNKNOWN
    ]
    return Redactor([*(os.environ.get(name, "") for name in settings.variables), *map(str, literal)])


def _listed_price(model: str) -> Price | None:
    """LiteLLM's price. It gives 0 for models that it can't price, and unknown is not free."""
    provider, _, name = model.partition("/")
    prices = _litellm().model_cost
    entry = prices.get(model) or prices.get(name, {})
    if not (model in prices or entry.get("litellm_provider", "").startswith(provider)):
        return None
    per_token = entry.get("input_cost_per_token") or 0, entry.get("output_cost_per_token") or 0
    return Price(input=per_token[0] * 1e6, output=per_token[1] * 1e6) if any(per_token) else None


def _response_format(request: Request) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {"move": request.schema},
        "required": ["move"],
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": "move", "schema": schema, "strict": True}}


def _from_response(response: Any, request: Request, price: Price | None, redact: Redactor) -> Reply:
    if not response.choices:
        raise ProviderError(f"{request.model} sent a response without a reply")
    choice = response.choices[0]
    if (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason") == "error":
        raise ProviderError(f"{request.model} failed in the middle of a reply", "lost")
    refusal = getattr(choice.message, "refusal", None) or (choice.message.provider_specific_fields or {}).get("refusal")
    text = str(choice.message.content or refusal or "").encode(errors="replace").decode()
    finish: Any = {"length": "cut_off", "content_filter": "refused"}.get(choice.finish_reason, "stop")
    finish = "refused" if refusal else finish
    scores = None
    if request.options and not (text.strip() and finish != "refused"):
        scores = Scores([0.0] * len(request.options))
    elif request.options and (written := _tokens(choice)):
        scores = option_scores(written, list(map(str, request.options)))
    probabilities, unseen = (scores[0], scores[1:]) if scores else (None, ())
    usage = getattr(response, "usage", None)
    tokens = (usage.prompt_tokens, usage.completion_tokens) if usage and usage.prompt_tokens else (None, None)
    usd = None
    if price and tokens[0] is not None:
        # LiteLLM knows the discounts for cached tokens, but a price that the user gave comes first.
        listed = None if request.settings.price else response._hidden_params.get("response_cost")
        usd = listed or price.of(tokens[0], tokens[1] or 0)
    tool_use = json.loads(redact(json.dumps(_tool_use(choice.message)))) if request.tools else None
    version = redact(str(response.model))
    return Reply(redact(text), finish, probabilities, tokens[0], tokens[1], usd, version, unseen, tool_use)


def _tool_use(message: Any) -> dict[str, Any] | None:
    """Anthropic wants its thinking back with the results, and Gemini a signature that LiteLLM keeps in the id."""
    calls = [
        {
            "id": each.id,
            "type": "function",
            "function": {"name": each.function.name or "", "arguments": each.function.arguments or ""},
        }
        for each in message.tool_calls or ()
    ]
    thinking = getattr(message, "thinking_blocks", None)
    return {"tool_calls": calls, **({"thinking_blocks": thinking} if thinking else {})} if calls else None


def _tokens(choice: Any) -> list[Token]:
    listed = getattr(choice, "logprobs", None)
    content = (listed if isinstance(listed, dict) else listed.model_dump()).get("content") if listed else None
    if not content or not any(token.get("top_logprobs") for token in content):
        return []
    return [
        Token(token["token"], {each["token"]: each["logprob"] for each in [*(token["top_logprobs"] or ()), token]})
        for token in content
    ]
