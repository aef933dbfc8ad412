"""From the words after a command to names and settings."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import arena

if TYPE_CHECKING:
    from arena.config.layers import Config


def names_and_settings(arguments: tuple[str, ...]) -> tuple[list[str], "Config"]:
    """Names and paths, and the values of KEY=VALUE arguments."""
    names = [word for word in arguments if "=" not in word or os.path.exists(word)]  # noqa: PTH110 (it never raises)
    return names, settings_of(word for word in arguments if word not in names)


def settings_of(arguments: Iterable[str]) -> "Config":
    from arena.config.overrides import parse_arguments

    settings = parse_arguments(arguments)
    for flag in settings.keys() & {"trust", "force", "to"}:
        raise arena.InputError(f"{flag} is an option and not a key; write --{flag}")
    return settings


def unswept_settings(arguments: Iterable[str], refusal: str) -> "Config":
    """The settings of a command that takes no sweep."""
    settings = settings_of(arguments)
    if "sweep" in settings:
        raise arena.InputError(refusal)
    return settings
