"""What LiteLLM's list of models says of one, and what is assumed of one that it lacks."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

from arena.agents.llm.extra import leaves
from arena.agents.llm.settings import Price

# The limits of a reply to start from. OpenAI advises the first for a model that thinks.
_THINKING, _UNKNOWN, _PLAIN = 25_000, 8192, 4096
_MOST = 100_000
_THINKING_NAMES = re.compile(
    r"think|reason|qwen-?3(?!.*instruct)|qwq|\br1\b|gpt-oss|gpt-[5-9]|gemini-[3-9]|deepseek-v[4-9]|grok-[4-9]|magistral"
    r"|glm-[4-9]|claude-\w+-[5-9]\b|smollm3",
    re.I,
)
_SWITCHES = ("reasoning_effort", "reasoning", "thinking", "think", "enable_thinking")
_OFF = (False, "none", "disable", "disabled")


class Listing:
    def __init__(self, entries: Mapping[str, Mapping[str, Any]], model: str) -> None:
        provider, _, name = model.partition("/")
        self._model = model
        bare = entries.get(name, {})
        self._own = entries.get(model) or (bare if bare.get("litellm_provider", "").startswith(provider) else {})
        # Another provider's entry for the same model says how it behaves, but not what it costs.
        self._alike = self._own or bare or entries.get(name.rpartition("/")[2], {})

    @property
    def is_listed(self) -> bool:
        return bool(self._own)

    def price(self, tier: object = None) -> Price | None:
        """At a `service_tier`. The list gives 0 for models that it can't price, and unknown is not free."""

        def rate(key: str) -> float | None:
            per_token = self._own.get(f"{key}_{tier}", self._own.get(key))
            return None if per_token is None else per_token * 1e6

        rates = rate("input_cost_per_token") or 0, rate("output_cost_per_token") or 0
        return (
            Price(input=rates[0], output=rates[1], cached=rate("cache_read_input_token_cost")) if any(rates) else None
        )

    def with_discount(self, price: Price) -> Price:
        """A user's price, with the listed discount for cached input unless it has its own."""
        cached, full = self._alike.get("cache_read_input_token_cost"), self._alike.get("input_cost_per_token")
        if price.cached is not None or cached is None or not full:
            return price
        return price.model_copy(update={"cached": price.input * cached / full})

    def thinks(self, extra: Mapping[str, Any]) -> bool | None:
        """Whether it is expected to under these settings. None if nothing is known."""
        if switches := [value for path, value in leaves(extra) if not set(path).isdisjoint(_SWITCHES)]:
            return not any(value in _OFF for value in switches)
        if not self._alike:
            return True if _THINKING_NAMES.search(self._model) else None
        only_if_asked = self._alike.get("default_reasoning_effort") == "none" or (
            "claude" in self._model and not _THINKING_NAMES.search(self._model)
        )
        return bool(
            self._alike.get("thinking_always_on") or (self._alike.get("supports_reasoning") and not only_if_asked)
        )

    def limits(self, extra: Mapping[str, Any]) -> tuple[int, int]:
        """The limit of a reply to start from, and the most to which it may grow."""
        thinks = self.thinks(extra)
        start = _THINKING if thinks or self._alike.get("supports_reasoning") else _UNKNOWN if thinks is None else _PLAIN
        most = min(_MOST, self._own.get("max_output_tokens") or _MOST)
        return min(start, most), most

    @property
    def caches_from(self) -> int:
        """The shortest beginning of a prompt that Anthropic would keep for it, in tokens."""
        return int(self._alike.get("prompt_cache_min_tokens") or 1024)

    @property
    def retirement(self) -> str | None:
        """A sentence on it, if one is listed."""
        if not (date := self._own.get("deprecation_date")):
            return None
        verb = "was to be retired" if date < datetime.date.today().isoformat() else "will be retired"
        successor = f" Its successor is {name}." if (name := self._own.get("successor_model")) else ""
        return f"{self._model} {verb} on {date}, by LiteLLM's list; after that its runs can't go on.{successor}"
