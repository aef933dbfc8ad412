"""What `llm.extra` may hold. It goes to LiteLLM as it is, so a value there could be anything, a credential included.

A run stores its settings and is meant to be shared. So text is taken only under the names that are listed here. Any
other text is written `os.environ/NAME`, and read from the environment when a call is made.
"""

import enum
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from arena.agents.llm.secrets import names_a_credential, public_part

FROM_ENVIRONMENT = "os.environ/"

_GENERATION = {
    "additional_drop_params", "allowed_openai_params", "cache_control", "cache_control_injection_points",
    "chat_template_kwargs", "format", "grammar", "guided_choice", "guided_grammar", "guided_json", "guided_regex",
    "keep_alive", "logit_bias", "modalities", "models", "output_config", "prediction", "prompt_cache_key",
    "prompt_cache_retention", "provider", "reasoning", "reasoning_effort", "reasoning_format", "response_format",
    "route", "safety_identifier", "safety_settings", "seed", "service_tier", "stop", "stop_sequences",
    "structured_outputs", "think", "thinking", "thinkingConfig", "tool_choice", "transforms", "truncation", "user",
    "verbosity", "web_search_options",
}  # fmt: skip
_ROUTING = {
    "api_version", "aws_bedrock_runtime_endpoint", "aws_profile_name", "aws_region_name", "aws_role_name", "base_model",
    "base_url", "custom_llm_provider", "deployment_id", "model_id", "organization", "project_id", "region_name",
    "space_id", "ssl_verify", "vertex_ai_location", "vertex_ai_project", "vertex_location", "vertex_project",
}  # fmt: skip
_LARGEST = 10**7  # No count of tokens is larger, but a key made of digits is.


class Kind(enum.Enum):
    """What a single value of `llm.extra` is for."""

    GENERATION = enum.auto()  # Bears on the reply.
    ROUTING = enum.auto()  # Bears on where the request goes, or on whose account.
    VARIABLE = enum.auto()  # Names a variable of the environment.
    UNKNOWN = enum.auto()  # May be a credential.


def leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each single value in nested settings, with the keys that lead to it. A dotted key counts as several."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from leaves(inner, (*path, *str(key).split(".")))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, path)
    elif value is not None:
        yield path, value


def kind_of(path: Sequence[str], value: Any) -> Kind:
    """What a single value is, given the keys that lead to it within `llm.extra`."""
    if isinstance(value, str) and value.startswith(FROM_ENVIRONMENT):
        return Kind.VARIABLE
    name = next((key for key in path if key != "extra_body"), "")
    if not name or "header" in name.lower() or (names_a_credential(path[-1]) and not isinstance(value, bool)):
        return Kind.UNKNOWN
    if name in _ROUTING:
        return Kind.ROUTING if public_part(str(value)) == str(value) else Kind.UNKNOWN
    if name in _GENERATION or (isinstance(value, int | float) and abs(value) <= _LARGEST):
        return Kind.GENERATION
    return Kind.UNKNOWN


def bearing_on_replies(extra: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """The values that must stay the same for a run to go on, by their dotted keys. None of them is a credential."""
    values = [(".".join(path), value) for path, value in leaves(extra) if kind_of(path, value) is Kind.GENERATION]
    return sorted(values, key=lambda pair: pair[0])


def filled_in(value: Any, environment: Mapping[str, str]) -> Any:
    """Settings with the value of each variable in place of its name."""
    if isinstance(value, Mapping):
        return {key: filled_in(inner, environment) for key, inner in value.items()}
    if isinstance(value, list):
        return [filled_in(item, environment) for item in value]
    if isinstance(value, str) and value.startswith(FROM_ENVIRONMENT):
        return environment[value.removeprefix(FROM_ENVIRONMENT)].strip()
    return value
