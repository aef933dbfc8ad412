"""KEY=VALUE arguments, in Hydra's syntax."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from arena.common.errors import InputError, brief, unknown
from arena.config.plain_values import plain_values

MAX_CONDITIONS = 10_000
# The values of these keys are taken as typed, and never swept.
_VERBATIM = {"out", "scheduler", "prompt", "question", "target", "match", "title"}
_VERBATIM |= {"llm.api_base", "table.separator", "table.sheet"}
_PROSE = ("llm.system", "llm.persona", "game.story", "summary", "say", "notes.plans", "notes.insights")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""


def parse_arguments(arguments: Iterable[str]) -> dict[str, Any]:
    """The values by key. Keys with several values go under `sweep`."""
    choices: dict[str, list[Any]] = {}
    for argument in arguments:
        key, equals, text = argument.partition("=")
        key = key.lstrip("+").strip()
        if not equals or not key:
            raise InputError(f"{brief(argument)} is not KEY=VALUE; quote an argument that has spaces in it")
        choices.pop(key, None)  # The last mention of a key gives its value, and its place in the order.
        choices[key] = parse_values(key, text)
    values = {key: given[0] for key, given in choices.items() if len(given) == 1}
    sweep = {key: given for key, given in choices.items() if len(given) > 1}
    return {**values, "sweep": sweep} if sweep else values


def parse_values(key: str, text: str) -> list[Any]:
    """One value, or the several of a sweep."""
    quoted = re.fullmatch(_QUOTED, text)
    if not quoted and text != "null" and (key in _VERBATIM or (key in _PROSE and "," not in text)):
        return [text]
    if not quoted and key in _PROSE and re.search(", ", re.sub(_QUOTED, "", text)):
        raise InputError(f"""a comma makes a sweep; for one text, quote it twice: "{key}='Some, words'\"""")
    if len(text) > 100_000 or max(map(len, re.findall(r"[\[{(]+", text)), default=0) > 40:
        raise InputError(f"the value of {key} is too long or too deeply nested; put it in a file")
    choices = plain_values(text) or _parsed_by_hydra(text)
    if choices is None:
        # The value is not repeated, since it could hold a credential.
        raise InputError(f"can't read the value of {key}; a list is written [a,b], in quotes if it has spaces")
    if not 0 < len(choices) <= MAX_CONDITIONS:
        raise InputError(f"the sweep of {key} must have from 1 to {MAX_CONDITIONS:,} values; change its range")
    return choices


def _parsed_by_hydra(text: str) -> list[Any] | None:
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    for attempt in (text, _with_quotes(text)):
        with contextlib.suppress(HydraException, RecursionError):
            override = OverridesParser.create().parse_override(f"key={attempt}")
            if not override.is_sweep_override():
                return [override.value()]
            return list(itertools.islice(override.sweep_iterator(_plain), MAX_CONDITIONS + 1))
    return None


def _plain(value: Any) -> Any:
    """A parsed value, with plain text in place of Hydra's quoted strings."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return getattr(value, "text", value)


def _with_quotes(text: str) -> str:
    """Quote the items that Hydra takes only in quotes, such as paths with brackets or labels in Chinese."""

    def quote(item: re.Match[str]) -> str:
        plain = re.fullmatch(_QUOTED, item[0]) or re.fullmatch(r"[\w\s./:+@-]*", item[0], re.ASCII)
        return item[0] if plain else "'" + item[0].strip().replace("'", "\\'") + "'"

    return re.sub(rf"{_QUOTED}|[^\[\],\s][^\[\],]*", quote, text)


def game_variants(
    games: Sequence[str], settings: Mapping[str, Any], keys: Sequence[str]
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each game with each point of a sweep, as the arguments of a function that takes `keys` and its parameters."""
    lists = {key: [value] for key, value in settings.items() if key != "sweep"} | settings.get("sweep", {})
    named = [*games, *lists.pop("game", [])]
    if not named:
        raise InputError("name a game, as in battle_of_sexes or my_game.yaml; arena list games shows them")
    for key in lists:
        if key not in keys and not key.startswith(("game.", "table.")):
            raise unknown("key", key, [*keys, f"game.{key}"])
    for game, *values in itertools.product(named, *lists.values()):
        yield game, {key.removeprefix("game."): value for key, value in zip(lists, values, strict=True)}
