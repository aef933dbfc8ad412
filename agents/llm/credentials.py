"""Find a hosted model's keys: in the environment, or else in a file `.env` in the working folder."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dotenv

from arena.agents.llm import extra
from arena.agents.llm.settings import ModelSettings
from arena.common.errors import InputError

_FILE = Path(".env")
_ADDRESS = re.compile(r"_(BASE|URL|ENDPOINT|HOST)(_|$)")
# Credentials that LiteLLM uses, but doesn't look for when it checks the environment. Each may be in llm.extra too.
_OTHER_KEYS = {
    "AZURE": ("AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN", "AZURE_CLIENT_SECRET"),
    "BEDROCK": (
        "AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID", "AWS_PROFILE", "AWS_PROFILE_NAME",
        "AWS_ROLE_ARN", "AWS_ROLE_NAME", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    ),
}  # fmt: skip


def with_credentials(
    arguments: dict[str, Any], model: str, settings: ModelSettings, providers_missing: Callable[[], Sequence[str]]
) -> dict[str, Any]:
    """LiteLLM's arguments with the keys and headers that the settings name. Refuses to go on without a key.

    `providers_missing` gives the provider's usual variables that aren't set.
    """
    provider = model.partition("/")[0].upper()
    usual, others = f"{provider}_API_KEY", _OTHER_KEYS.get(provider, ())
    names_key = bool(settings.api_key_env or "api_key" in settings.extra)
    _load([*settings.variables, *([] if names_key else [usual, *others, *providers_missing()])], provider, settings)
    if unset := [name for name in settings.variables if not _is_set(name)]:
        raise InputError(f"{model} needs the variable {unset[0]}: set it in the environment, or in a file {_FILE} here")
    has_other_key = any(_is_set(name) or name.lower() in settings.extra for name in others)
    if not (names_key or has_other_key or (provider == "BEDROCK" and Path("~/.aws").expanduser().is_dir())):
        needed = [name for name in providers_missing() if not name.endswith(("_API_BASE", "_API_VERSION"))]
        missing = [name for name in needed if not _is_set(name)]  # It lists all of a provider's if one is missing.
        if not missing and usual in os.environ and not _is_set(usual):
            missing = [usual]
        if missing:
            hint = "; for a server that takes no key, any text will do" if settings.api_base else ""
            raise InputError(
                f"{model} needs an API key: set the environment variable {' or '.join(missing)}, or put it in a file "
                f"{_FILE} here{hint}"
            )
    arguments = dict(extra.filled_in(arguments, os.environ))
    if settings.api_key_env:
        arguments["api_key"] = os.environ[settings.api_key_env].strip()
    if headers := {name: os.environ[variable].strip() for name, variable in settings.headers_env.items()}:
        arguments["extra_headers"] = {**(arguments.get("extra_headers") or {}), **headers}
    return arguments


def _is_set(variable: str) -> bool:
    return bool(os.environ.get(variable, "").strip())


def _load(wanted: Sequence[str], provider: str, settings: ModelSettings) -> None:
    """Put the wanted variables of `.env` into the environment, where it lacks them.

    The file may have come with somebody else's folder, so no address is taken from it.
    """
    try:
        saved = dotenv.dotenv_values(_FILE, interpolate=False, encoding="utf-8-sig") if _FILE.is_file() else {}
    except (OSError, UnicodeDecodeError):
        raise InputError(f"can't read {_FILE.resolve()}; save it as UTF-8 text that you may read") from None
    new = {name: value for name, value in saved.items() if value and not _is_set(name)}
    addresses = [name for name in new if _ADDRESS.search(name) and name.startswith(provider.removesuffix("_CHAT"))]
    if addresses and not settings.api_base:  # A gateway's key would otherwise go to the provider itself.
        raise InputError(
            f"{_FILE} sets {addresses[0]}, but only keys are read from that file; give the address as llm.api_base, "
            "export the variable, or delete its line"
        )
    os.environ.update({name: new[name] for name in wanted if name in new and not _ADDRESS.search(name)})
