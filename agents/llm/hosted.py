"""The LiteLLM back end: hosted providers, Ollama and vLLM. It makes one attempt; retries are the caller's."""

import asyncio
import copy
import dataclasses
import functools
import logging
import os
import warnings
from typing import Any, NamedTuple

from arena.agents.llm import caching, extra, ollama, responses
from arena.agents.llm.credentials import with_credentials
from arena.agents.llm.faults import from_error
from arena.agents.llm.listings import Listing
from arena.agents.llm.messages import ProviderError, Readiness, Reply, Request, UnscorableError
from arena.agents.llm.secrets import Redactor
from arena.agents.llm.settings import EmbeddingSettings, ModelSettings
from arena.common.errors import InputError, unknown
from arena.games.thoughts import begins_in_thought

# Servers that have a top_p, a top_k or a min_p of their own. Their log-probabilities ignore all three.
_SELF_HOSTED = ("hosted_vllm", "llamafile", "lm_studio", "openai", "ollama", "ollama_chat")
_LIMITS = ("max_completion_tokens", "max_output_tokens", "num_predict")
_WHOLE_DISTRIBUTION = {"top_p": 1, "top_k": -1, "min_p": 0}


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


class _Prepared(NamedTuple):
    """What is the same for every call of one model under the same settings."""

    arguments: dict[str, Any]
    readiness: Readiness
    redact: Redactor

    def arguments_for(self, request: Request) -> dict[str, Any]:
        """LiteLLM's arguments for one attempt, apart from the messages and the tools."""
        arguments = {**self.arguments, "timeout": request.timeout}
        if request.max_tokens and "max_tokens" in arguments:
            arguments["max_tokens"] = request.max_tokens
        if request.settings.json_schema and request.schema:
            properties = {request.key: request.schema}
            schema = {
                "type": "object",
                "properties": properties,
                "required": [*properties],
                "additionalProperties": False,
            }
            named = {"name": "move", "schema": schema, "strict": True}
            arguments["response_format"] = {"type": "json_schema", "json_schema": named}
        if arguments["model"].startswith("ollama"):
            return {**arguments, **request.sampling}
        if request.sampling:
            arguments["extra_body"] = {**request.sampling, **arguments.get("extra_body", {})}
        return arguments


class Hosted:
    """The back end of every model that is reached over HTTP. It keeps what it learns of each, by name and settings."""

    def __init__(self) -> None:
        self._prepared: dict[tuple[str, str], _Prepared] = {}
        self._without_tools: dict[tuple[str, str], str] = {}  # What each said when it turned function calling down.
        self._thinking_inline: set[tuple[str, str]] = set()  # Those whose text has begun within a thought.

    def prepare(self, model: str, settings: ModelSettings, offline: bool) -> Readiness:
        litellm = _litellm()
        provider = model.partition("/")[0]
        providers = [getattr(name, "value", name) for name in litellm.provider_list]
        if provider not in providers:
            raise unknown("provider", provider, ["hf", *providers])
        listing = Listing(litellm.model_cost, model)
        tier = settings.extra.get("service_tier")
        price = listing.with_discount(settings.price) if settings.price else listing.price(tier)
        readiness = Readiness(price, retirement=listing.retirement)
        arguments: dict[str, Any] = {"model": model}
        if not isinstance(settings, EmbeddingSettings):
            # By its other route LiteLLM flattens the chat, and reports a cut-off as a whole reply.
            route = f"ollama_chat/{model.partition('/')[2]}" if provider == "ollama" else model
            arguments, readiness = _for_chat(route, settings, listing, readiness)
        arguments |= {"num_retries": 0, "max_retries": 0}
        if settings.price or not price:  # Its own sum of the cost is then not read.
            arguments |= responses.NOMINAL_RATES
        if settings.api_base:
            arguments["api_base"] = settings.api_base
        if not offline:
            check = functools.partial(litellm.validate_environment, model, api_base=settings.api_base)
            arguments = with_credentials(arguments, model, settings, lambda: check()["missing_keys"])
        self._prepared[model, settings.key] = _Prepared(arguments, readiness, _redactor(settings))
        return readiness

    async def send(self, request: Request) -> Reply:
        key = request.model, request.settings.key
        if key not in self._prepared:
            self.prepare(request.model, request.settings, offline=False)
        _, readiness, redact = self._prepared[key]
        arguments = self._prepared[key].arguments_for(request)
        raw_bodies: list[object] = []
        if request.model.startswith("ollama"):
            arguments["logger_fn"] = lambda details: raw_bodies.append(details.get("original_response"))
        if request.tools:
            if key in self._without_tools:
                return Reply(self._without_tools[key], "no_tools", usd=0.0)
            arguments["tools"] = copy.deepcopy(request.tools)
        try:
            # LiteLLM's own time-out is for each read, so a reply that trickles in would never meet it.
            async with asyncio.timeout(request.timeout + 1):
                if request.reading:
                    texts = [text or "..." for text in (request.messages[-1]["content"], *request.reading.texts)]
                    response = await _litellm().aembedding(input=texts, **arguments)
                    return responses.from_embeddings(response, request, readiness.price)
                response = await _litellm().acompletion(messages=_messages(request, readiness), **arguments)
        except TimeoutError:
            raise ProviderError(f"{request.model} took longer than llm.timeout={request.timeout:g}", "lost") from None
        except ProviderError:
            raise
        except Exception as error:
            reply = from_error(_litellm(), error, request, redact)
            if reply.finish == "no_tools":
                self._without_tools[key] = reply.text
            return reply
        if await ollama.was_truncated(request, response):
            return Reply("Ollama cut the prompt to fit its context", "too_long", usd=0.0)
        reply = responses.from_completion(response, request, readiness.price, redact)
        if reply.thinking and begins_in_thought(response.choices[0].message.content or ""):
            self._thinking_inline.add(key)
        if ollama.is_unfinished(raw_bodies):
            return dataclasses.replace(reply, finish="broken")
        # A chat template may open the thought, and then nothing marks a text that was cut off within it.
        may_be_thinking = readiness.thinks or key in self._thinking_inline
        if reply.finish == "cut_off" and not reply.follows_thought and may_be_thinking:
            return dataclasses.replace(reply, text="", thinking=reply.text)
        return reply


def _messages(request: Request, readiness: Readiness) -> list[dict[str, Any]]:
    """A copy of the messages for LiteLLM to change, with the lasting beginning marked for the provider's cache."""
    messages = [dict(copy.deepcopy(message) if "tool_calls" in message else message) for message in request.messages]
    for message in messages:
        if "tool_calls" in message and not message["content"]:
            message["content"] = None  # Gemini would be sent an empty text, which it may refuse.
    index, lasting = request.lasting or (0, 0)
    if readiness.caches_from and lasting >= 2 * readiness.caches_from:  # Fewer characters can't be enough tokens.
        messages[index]["content"] = caching.marked(request.messages[index]["content"], lasting)
    return messages


def _for_chat(
    model: str, settings: ModelSettings, listing: Listing, priced: Readiness
) -> tuple[dict[str, Any], Readiness]:
    """The arguments that are the same for every call, and what is known of the model under them."""
    provider = model.partition("/")[0]
    thinks = listing.thinks(settings)
    # A limit under a provider's own name for it would override ours.
    fixed = next((settings.extra[key] for key in _LIMITS if isinstance(settings.extra.get(key), int)), 0)
    start, most = (fixed, fixed) if fixed else listing.limits(settings)
    without_limits = {key: value for key, value in settings.extra.items() if key not in _LIMITS}
    settings = settings.model_copy(update={"extra": without_limits})
    arguments, unapplied, budget = _accepted(model, settings, settings.max_tokens or start)
    if provider == "deepseek" and thinks and settings.temperature != 1 and settings.decide != "score":
        unapplied.append("temperature")  # It takes the key, and ignores it.
    if provider.startswith("ollama"):
        arguments["extra_body"] = {**ollama.NO_TRUNCATION, **arguments.get("extra_body", {})}
    named = {path[-1] for path, _ in extra.leaves(settings.extra)}
    has_address = settings.api_base or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    is_self_hosted = provider in _SELF_HOSTED and (provider != "openai" or (has_address and not listing.is_listed))
    caches = "claude" in model and provider not in _SELF_HOSTED and "cache_control" not in str(settings.extra)
    return arguments | {"model": model}, dataclasses.replace(
        priced,
        unapplied=[*unapplied, *(name for name in ("thinking", "date") if getattr(settings, name) is not None)],
        max_tokens=fixed or start + budget,
        most_tokens=most,
        least_tokens=fixed or (budget + 1024 if budget else 0),
        sampling={key: value for key, value in _WHOLE_DISTRIBUTION.items() if is_self_hosted and key not in named},
        thinks=thinks,
        is_bounded=listing.is_listed and "grok" not in model and "max_tokens" not in unapplied,
        reports_cost=provider == "openrouter",
        caches_from=listing.caches_from if caches else None,
    )


def _accepted(model: str, settings: ModelSettings, max_tokens: int) -> tuple[dict[str, Any], list[str], int]:
    """The arguments that the model takes, the names of those that it doesn't, and any fixed budget for thinking."""
    litellm = _litellm()
    provider, _, name = model.partition("/")
    arguments = {
        "temperature": 1.0 if settings.decide == "score" else settings.temperature,
        "max_tokens": max_tokens,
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
        advice = ""
        if accepted(**{**arguments, "temperature": None, "reasoning_effort": "none"}):
            advice = "turn its thinking off with llm.extra.reasoning_effort=none, or "
        elif provider.startswith("ollama"):
            advice = "reach Ollama as openai/NAME with llm.api_base=http://HOST/v1, or "
        raise UnscorableError(
            f"{model} gives no log-probabilities, which decide=score and the ranking of answers need; "
            f"{advice}use another model or, to play, llm.decide=generate"
        )
    if not accepted(**settings.extra):
        raise InputError(f"{model} doesn't take all of llm.extra ({', '.join(settings.extra)}); try with fewer keys")
    optional = ("temperature", "max_tokens")
    unapplied = [key for key in optional if not accepted(**{key: arguments[key]}, **settings.extra)]
    budget = 0
    if "claude" in name:  # LiteLLM passes on these combinations, and Anthropic refuses them.
        thinking = translated(max_tokens=max_tokens, **settings.extra).get("thinking")
        thinking = thinking if isinstance(thinking, dict) else {}
        budget = thinking["budget_tokens"] if isinstance(thinking.get("budget_tokens"), int) else 0
        if settings.max_tokens and budget >= settings.max_tokens:
            raise InputError(
                f"{model} would think for up to {budget} tokens, which count as part of its reply; "
                f"set llm.max_tokens above {budget}"
            )
        if arguments["temperature"] == 1 and "top_p" in arguments:
            del arguments["temperature"]  # It takes only one of the two, and 1 is its default.
        elif arguments["temperature"] != 1 and thinking.get("type") in ("enabled", "adaptive"):
            unapplied = sorted({"temperature", *unapplied})
    return {key: value for key, value in arguments.items() if key not in unapplied}, unapplied, budget


def _redactor(settings: ModelSettings) -> Redactor:
    """Hides the values of the settings' variables, and any credential that a run of format 1 has among them."""
    leaves = extra.leaves(settings.extra)
    literal = [str(value) for path, value in leaves if extra.kind_of(path, value) is extra.Kind.UNKNOWN]
    return Redactor([*(os.environ.get(name, "") for name in settings.variables), *literal])
