"""What LiteLLM's list of models says of one, and what is assumed of one that it lacks."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

from arena.agents.llm.extra import leaves
from arena.agents.llm.settings import ModelSettings, Price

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
    """One model's price, limits and thinking, as LiteLLM's list has them."""

    def __init__(self, entries: Mapping[str, Mapping[str, Any]], model: str) -> None:
        provider, _, name = model.partition("/")
        self._model = model
        bare = entries.get(name, {})
        self._entry = entries.get(model) or (bare if bare.get("litellm_provider", "").startswith(provider) else {})
        # Another provider's entry for the same model says how it behaves, but not what it costs.
        self._alike = self._entry or bare or entries.get(name.rpartition("/")[2], {})
        self.is_listed = bool(self._entry)

    def price(self, tier: object = None) -> Price | None:
        """The price at a `service_tier`, if known. The list gives 0 for models that it can't price."""

        def rate(key: str) -> float | None:
            per_token = self._entry.get(f"{key}_{tier}", self._entry.get(key))
            return None if per_token is None else per_token * 1e6

        reading, writing = rate("input_cost_per_token") or 0, rate("output_cost_per_token") or 0
        if not reading and not writing:
            return None
        return Price(input=reading, output=writing, cached=rate("cache_read_input_token_cost"))

    def with_discount(self, price: Price) -> Price:
        """A user's price, with the listed discount for cached input unless it has its own."""
        cached, full = self._alike.get("cache_read_input_token_cost"), self._alike.get("input_cost_per_token")
        if price.cached is not None or cached is None or not full:
            return price
        return price.model_copy(update={"cached": price.input * cached / full})

    def thinks(self, settings: ModelSettings) -> bool | None:
        """Whether the model is expected to think under these settings. None if nothing is known."""
        if switches := [value for path, value in leaves(settings.extra) if not set(path).isdisjoint(_SWITCHES)]:
            return not any(value in _OFF for value in switches)
        if not self._alike:
            return True if _THINKING_NAMES.search(self._model) else None
        is_older_claude = "claude" in self._model and not _THINKING_NAMES.search(self._model)
        only_if_asked = is_older_claude or self._alike.get("default_reasoning_effort") == "none"
        by_default = self._alike.get("supports_reasoning") and not only_if_asked
        return bool(by_default or self._alike.get("thinking_always_on"))

    def limits(self, settings: ModelSettings) -> tuple[int, int]:
        """The limit of a reply to start from, and the most to which it may grow."""
        thinks = self.thinks(settings)
        start = _UNKNOWN if thinks is None else _PLAIN
        if thinks or self._alike.get("supports_reasoning"):
            start = _THINKING
        most = min(_MOST, self._entry.get("max_output_tokens") or _MOST)
        return min(start, most), most

    @property
    def caches_from(self) -> int:
        """The shortest beginning of a prompt that Anthropic would keep for it, in tokens."""
        return int(self._alike.get("prompt_cache_min_tokens") or 1024)

    @property
    def retirement(self) -> str | None:
        """A sentence on the model's retirement, if a date is listed."""
        if not (date := self._entry.get("deprecation_date")):
            return None
        verb = "was to be retired" if date < datetime.date.today().isoformat() else "will be retired"
        successor = f" Its successor is {name}." if (name := self._entry.get("successor_model")) else ""
        return f"{self._model} {verb} on {date}, by LiteLLM's list; after that its runs can't go on.{successor}"
