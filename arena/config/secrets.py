"""Refuse settings that may hold a credential, before a run stores them."""

import re
from collections.abc import Iterator
from typing import Any

from arena.agents.llm import extra
from arena.agents.llm.secrets import Redactor, names_a_credential, public_part
from arena.common.errors import InputError
from arena.config.layers import Config, sweep_of
from arena.config.storable import storable

KeyPath = tuple[str, ...]

_ADDRESSES = ("api_base", "scheduler", "base_url")
_NAMING_PLAYERS = ("players", "opponents", "judges", "challenger", "model")
_IN_A_VARIABLE = "keep it in an environment variable, and name that"
_FOR_A_KEY = f"{_IN_A_VARIABLE} in llm.api_key_env, or as a header in llm.headers_env={{NAME: VARIABLE}}"


def stored_values(config: Config) -> Iterator[tuple[KeyPath, Any]]:
    """Each single value that a run would keep of these settings, with its keys, wherever it stands."""
    return extra.leaves(storable({**config, "sweep": sweep_of(config), "files": None}))


def within_extra(path: KeyPath) -> KeyPath | None:
    """The keys below a model's `extra`, if the path leads there."""
    if "extra" not in path or path[: path.index("extra")][-1:] == ("game",):
        return None
    return path[path.index("extra") + 1 :]


def names_variable(path: KeyPath, kind: extra.Kind | None) -> bool:
    """Whether a value is the name of an environment variable. `kind` is its kind, if it is within `extra`."""
    return kind is extra.Kind.VARIABLE or "headers_env" in path or path[-1] == "api_key_env"


def is_address(path: KeyPath, value: object) -> bool:
    """Whether a value says where requests go. LiteLLM takes a URL for the name of some providers' models, too."""
    text = str(value).strip()
    names_model = path[-1] in _NAMING_PLAYERS or ("/" in text.partition(":")[0] and " " not in text.partition("://")[0])
    return path[-1] in _ADDRESSES or (names_model and "://" in text)


def check_storable(config: Config, stored: Config | None = None) -> None:
    """Raise InputError for a value that may be a credential, unless the run has `stored` it already.

    The message names the key, and never the value.
    """
    already_stored = {(path, repr(value)) for path, value in stored_values(stored)} if stored else set()
    redact = Redactor()
    for path, value in stored_values(config):
        if (path, repr(value)) not in already_stored and (advice := _objection(path, value, redact)):
            key = ".".join(name for name in path if name not in ("sweep", "conditions"))
            raise InputError(f"{key} may hold a credential, and a run stores its settings; {advice}")


def _objection(path: KeyPath, value: object, redact: Redactor) -> str | None:
    """What to do instead, if the value can't be stored."""
    inner, text = within_extra(path), str(value)
    kind = None if inner is None else extra.kind_of(inner, value)
    if names_variable(path, kind):
        # Variables are in capitals by custom, and few keys are.
        is_name = re.fullmatch(r"[A-Z_][A-Z0-9_]*", text.removeprefix(extra.FROM_ENVIRONMENT)) and redact(text) == text
        return None if is_name else "it takes the name of an environment variable, such as MY_KEY, and not its value"
    if is_address(path, value) and (public_part(text) != text or redact(text) != text):
        return f"leave the login, the query or the key out of the address; {_FOR_A_KEY}"
    if ("llm" in path or inner is not None) and redact(text) != text:
        return f"it repeats a key from your environment; leave that out, or write {extra.FROM_ENVIRONMENT}VARIABLE"
    if inner is None:
        return _FOR_A_KEY if isinstance(value, str) and names_a_credential(path[-1]) else None
    if kind is not extra.Kind.UNKNOWN:
        return None
    if not inner:
        return "llm.extra is a group of keys, as in llm.extra.reasoning_effort=low"
    if any("header" in name.lower() for name in inner):
        return f"{_IN_A_VARIABLE} in llm.headers_env={{{inner[-1] if inner[1:] else 'NAME'}: VARIABLE}}"
    if inner == ("api_key",):
        return f"{_IN_A_VARIABLE} in llm.api_key_env"
    return f"{_IN_A_VARIABLE}, as in llm.extra.{'.'.join(inner)}={extra.FROM_ENVIRONMENT}VARIABLE"
