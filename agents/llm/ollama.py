"""Prevent or detect what Ollama does without a word: cutting a prompt that is too long, and breaking off a reply."""

import re
from collections.abc import Sequence
from typing import Any

import httpx

from arena.agents.llm.messages import ProviderError, Request

NO_TRUNCATION = {"truncate": False, "shift": False}  # Only its own protocol takes these.
_MOST_BYTES = 7  # For a token, on average. Fewer tokens than that mean that whole messages were dropped.

_contexts: dict[tuple[str, str], int] = {}


def is_unfinished(bodies: Sequence[object]) -> bool:
    """Whether Ollama broke off a reply. LiteLLM drops the field that says so, but logs the body."""
    return any(isinstance(body, str) and re.search(r'(?<!\\)"done":\s*false', body) for body in bodies)


async def was_truncated(request: Request, response: Any) -> bool:
    """Whether a reply through Ollama's OpenAI protocol was written without all of its prompt in view."""
    base = request.settings.api_base
    if not base or response.system_fingerprint != "fp_ollama" or not (usage := getattr(response, "usage", None)):
        return False
    context = await _context(re.sub(r"/v1/?$", "", base), request.model.partition("/")[2])
    size = sum(len(message["content"].encode()) for message in request.messages)
    dropped = size > (context or 0) and usage.prompt_tokens * _MOST_BYTES < size
    return dropped or (context is not None and usage.prompt_tokens + usage.completion_tokens > context)


async def _context(server: str, model: str) -> int | None:
    """The context with which the server has loaded a model, if it tells."""
    if (server, model) not in _contexts:
        try:
            async with httpx.AsyncClient(timeout=10) as client:
                loaded = (await client.get(f"{server}/api/ps")).json()["models"]
        except httpx.TransportError as error:
            raise ProviderError(f"Ollama didn't say how long a prompt it takes: {error}", "lost") from None
        except (ValueError, LookupError, TypeError):  # A proxy may pass on /v1 alone.
            return None
        for entry in loaded:
            if model in (entry["name"], entry["name"].removesuffix(":latest")) and entry.get("context_length"):
                _contexts[server, model] = entry["context_length"]
    return _contexts.get((server, model))
