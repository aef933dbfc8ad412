"""The settings of a model. Their defaults and meanings are in conf/config.yaml."""

import functools
import re
from collections.abc import Collection
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator

from arena.agents.llm.extra import FROM_ENVIRONMENT, Kind, kind_of, leaves

EMBEDDED = "hf/"
HUMAN = "human"
_WRITING_SURCHARGE = 0.25  # What Anthropic adds to the price of input that it writes to its cache.

_OURS = {"model", "messages", "temperature", "max_tokens", "api_base", "timeout", "stream", "n", "num_retries", "tools"}


class Price(BaseModel):
    """Dollars for a million tokens."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(default=None, ge=0)  # For input that is read from the provider's cache.

    def of(self, input_tokens: float, output_tokens: float, read: float = 0, written: float = 0) -> float:
        """The dollars for a call. Of its input, so many tokens were `read` from a cache and so many `written` to it."""
        cached = self.input if self.cached is None else self.cached
        fresh = input_tokens - read + _WRITING_SURCHARGE * written
        return (fresh * self.input + read * cached + output_tokens * self.output) / 1e6


class ModelSettings(BaseModel):
    """The keys under `llm`. Those before `api_base` bear on what a model replies; the rest, on how it is reached."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    temperature: float = Field(ge=0)
    max_tokens: int | None = Field(ge=1)
    decide: Literal["generate", "score", "mix"] | None
    retries: int = Field(ge=0, le=100)
    system: str | None
    persona: str | None
    template: str | None
    modules: list[str]
    tool_calls: Literal["native", "text"]
    tool_steps: int = Field(ge=1, le=100)
    json_schema: bool
    on_overflow: Literal["trim", "stop"]
    extra: dict[str, Any]
    dtype: Literal["float32", "bfloat16", "float16"]
    thinking: bool | None
    date: str | None = Field(pattern=r"^\d{4}-\d\d-\d\d$")

    api_base: str | None
    api_key_env: str | None
    headers_env: dict[str, str]
    timeout: float | None = Field(gt=0)
    provider_retries: int = Field(ge=0)
    requests_per_minute: float | None = Field(gt=0)
    tokens_per_minute: float | None = Field(gt=0)
    price: Price | None
    device: str | None
    cache_mb: int = Field(ge=0)

    @functools.cached_property
    def key(self) -> str:
        """A text that is equal for equal settings, which can't be hashed themselves."""
        return self.model_dump_json()

    @property
    def variables(self) -> list[str]:
        """The names of the environment's variables whose values go with each request."""
        references = [value for path, value in leaves(self.extra) if kind_of(path, value) is Kind.VARIABLE]
        in_extra = [reference.removeprefix(FROM_ENVIRONMENT) for reference in references]
        return [*filter(None, [self.api_key_env]), *self.headers_env.values(), *in_extra]

    @property
    def truncates(self) -> bool:
        """Whether `extra` keeps the model from unlikely tokens, which its listed probabilities wouldn't show."""
        given = {path[-1]: value for path, value in leaves(self.extra)}
        return given.get("top_p", 1) != 1 or given.get("top_k", 0) not in (0, -1) or given.get("min_p", 0) != 0

    def behaviour(self) -> dict[str, JsonValue]:
        """The settings that bear on what a model replies, as opposed to how it is reached."""
        names = list(type(self).model_fields)
        return self.model_dump(include=set(names[: names.index("api_base")]))

    @field_validator("modules", mode="before")
    @classmethod
    def _are_named(cls, modules: Any) -> Any:
        """The modules by name. A function among them is a tool."""
        listed = modules if isinstance(modules, list | tuple) else [modules]
        return [getattr(module, "__name__", module) for module in listed]

    @field_validator("extra")
    @classmethod
    def _leaves_ours_alone(cls, extra: Collection[str]) -> Collection[str]:
        if clash := sorted(_OURS.intersection(extra)):
            raise ValueError(f"{clash[0]!r} can't be passed on, since the arena sets it; leave it out")
        return extra

    @field_validator("api_base")
    @classmethod
    def _is_an_address(cls, address: str | None) -> str | None:
        if address and not re.match(r"https?://[^/]", address):
            raise ValueError("it must begin with http:// or https://")
        return address

    @field_validator("headers_env", mode="before")
    @classmethod
    def _names_headers(cls, headers: Any) -> Any:
        if not isinstance(headers, dict) or not all(re.fullmatch(r"[\w-]+", str(name), re.A) for name in headers):
            raise ValueError("it takes the names of headers with those of variables, as in {X-Gateway-Key: MY_KEY}")
        return headers


class EmbeddingSettings(ModelSettings):
    """The settings of a model that only embeds texts."""

    embeds: bool = True
