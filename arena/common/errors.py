"""The errors that every package shares, and the wording that they have in common."""

import difflib
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)

_BRANCHES = ("float", "int", "str")  # Pydantic names the branch of a union as if it were a key.

# Installs an extra, or raises InputError. Only scripts/arena sets it, so the library and `arena` install nothing.
extra_installer: Callable[[str], None] | None = None


class InputError(ValueError):
    """Bad input or set-up. The message names the thing, the cause and the next step."""


class TooLargeError(InputError):
    """A game is past the size that a method can handle."""


class IllegalMoveError(ValueError):
    """A move that the rules don't allow, or a reply that holds no move."""


def brief(value: object, limit: int = 80) -> str:
    """A value as it goes into a message: quoted, on one line, and short."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def line_of(value: object) -> str:
    """The start of a message about a list or a mapping, if it is known on which line of a file it began."""
    return f"line {line}: " if (line := getattr(value, "line", None)) else ""


def in_file(name: object, error: InputError) -> InputError:
    """The same error, beginning with the file that it is about."""
    return type(error)(f"{name}{',' if str(error).startswith('line ') else ':'} {error}")


def unknown(kind: str, name: object, known: Iterable[str], prefix: str = "") -> InputError:
    """The error for a name that isn't known: the nearest known name, or else all of them."""
    names = {spelling.casefold(): spelling for spelling in known}
    close = difflib.get_close_matches(str(name).casefold(), names, n=1)
    if close:
        advice = f"did you mean {prefix + names[close[0]]!r}?"
    else:
        advice = "choose from " + ", ".join(names.values()) if names else "there are none"
    return InputError(f"unknown {kind} {brief(f'{prefix}{name}')}; {advice}")


def validated(model: type[Model], values: Mapping[str, Any], prefix: str = "") -> Model:
    """Build a Pydantic model from a user's values. An error names the key at fault as the user typed it."""
    keys = [field.alias or name for name, field in model.model_fields.items()]
    for key in values:
        if key not in keys:
            raise unknown("key", key, keys, prefix)
    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        first = error.errors()[0]
        path = [
            str(part)
            for part in first["loc"]
            if isinstance(part, str) and part.isidentifier() and part not in _BRANCHES
        ]
        key = prefix + ".".join(path)
        if first["type"] == "value_error":
            cause = str(first["ctx"]["error"])
            raise InputError(f"{key}: {cause}" if path else cause) from None
        if first["type"] == "missing":
            raise InputError(f"{key} is missing") from None
        raise InputError(f"{key} can't be {brief(first['input'])}: {first['msg'].lower()}") from None


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse to go on unless an optional dependency is installed, or `extra_installer` gets it. Nothing is imported."""
    if extra_installer:  # Even if the modules are there, since an interrupted installation may have left them.
        extra_installer(extra)
    if any(find_spec(module) is None for module in modules):
        command = shlex.join([sys.executable, "-m", "pip", "install", *_requirements_of(extra)])
        raise InputError(f"{purpose} needs the extra {extra!r}; install it with {command}")


def _requirements_of(extra: str) -> list[str]:
    """An extra's packages. Naming those needs no clone, and can't fetch a stranger's package of our name."""
    from importlib.metadata import requires

    declared = (requirement.partition(";") for requirement in requires("nash-arena") or [])
    return [package.strip() for package, _, marker in declared if marker.strip() == f"extra == {extra!r}"]
