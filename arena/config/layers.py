"""Lay a user's settings over the defaults, and expand the result into conditions."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import InputError, brief, unknown
from arena.config.overrides import MAX_CONDITIONS, parse_values
from arena.config.presets import defaults
from arena.formats.documents import parse
from arena.formats.text import read_text

Config = dict[str, Any]

_GROUPS = (
    "game",
    "llm",
    "llm.extra",
    "llm.price",
    "budget",
    "learning",
    "deviation",
    "pikl",
    "table",
    "attribute",
    "train",
    "formalize",
)
_EXAMPLES = {
    "llm": "temperature=0",
    "budget": "usd=5",
    "learning": "alpha=0.1",
    "deviation": "horizon=10",
    "pikl": "weight=0.1",
    "table": "decimal=comma",
    "attribute": "by=words",
    "train": "rounds=5",
    "formalize": "repairs=2",
}
_WHO_PLAYS = ("players", "opponents", "judges", "challenger", "anchors", "ablate", "self_play", "seating", "matches")
_VARIABLE = (
    "game",
    "llm",
    "learning",
    "deviation",
    "seed",
    "on_invalid",
    "personas",
    "told",
    "questions",
    *_WHO_PLAYS,
)  # What may differ between conditions.


def read_settings(path: Path) -> dict[str, Any]:
    """The keys of a run's YAML file, as it has them."""
    values = parse(read_text(path), path)
    if not isinstance(values, dict):
        raise InputError(f"{path} should hold keys such as game and players")
    values = {key.strip().lower(): value for key, value in values.items()}
    if values.keys() & {"payoffs", "tree"}:
        raise InputError(f"{path} is a game file; play it with: arena run game={path} players=[...]")
    return values


def from_settings(settings: Mapping[str, Any], path: Path) -> Config:
    """A file's keys over the defaults. They may build on an experiment: `defaults: [experiment: akata]`."""
    values, experiment = dict(settings), None
    for entry in listed(values.pop("defaults", [])):
        if isinstance(entry, dict) and [key.split()[-1].lstrip("/") for key in entry] == ["experiment"]:
            experiment = str(next(iter(entry.values())))
        elif entry not in ("config", "_self_"):
            raise InputError(f"{path}: defaults can name an experiment, as in [experiment: akata], not {brief(entry)}")
    return layered(defaults(experiment), values)


def layered(config: Config, values: Mapping[str, Any]) -> Config:
    """The configuration with these values set. A value also replaces a lower layer's sweep of its key."""
    flat = dict(flattened(values))
    task = flat.get("task", config["task"])
    if own := config.get(str(task)):  # A command's own keys need no prefix.
        for key in (key for key in flat if key.split(".")[0] not in {*own, *config}):
            raise unknown("key", key, [*own, *config])
        flat = {f"{task}.{key}" if key.split(".")[0] in own else key: value for key, value in flat.items()}
    swept = flat.pop("sweep", None) or {}
    if not isinstance(swept, Mapping):
        raise InputError("sweep takes keys with lists of values, as in {game.rounds: [1, 10]}")
    swept = {key.removesuffix(".id"): value for key, value in flattened(swept, sweeping=True)}
    taken = {key.removesuffix(".id") for key in [*flat, *swept]}
    conditions = _entries(config["conditions"])
    if "game" in taken and any("game.id" in entry for entry in conditions):
        games = listed(swept.pop("game", flat.pop("game.id", None)))
        for game in games:
            if game not in (own := [entry.get("game.id") for entry in conditions]):
                raise unknown("game of this experiment,", game, filter(None, own))
        conditions, taken = [entry for entry in conditions if entry.get("game.id") in games], taken - {"game"}
    conditions = [
        {key: value for key, value in entry.items() if key.removesuffix(".id") not in taken} for entry in conditions
    ]
    config = {
        **config,
        "conditions": [entry for at, entry in enumerate(conditions) if entry not in conditions[:at]],
        "sweep": {key: value for key, value in config["sweep"].items() if key not in taken} | swept,
    }
    return _assigned(config, flat)


def flattened(values: Mapping[str, Any], prefix: str = "", sweeping: bool = False) -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values. `game: ID` is short for `game.id`."""
    for name, value in values.items():
        key = prefix + str(name)
        if key in _GROUPS and isinstance(value, Mapping) and (value or key != "llm.extra"):
            if key == "game" and value.keys() & {"payoffs", "tree"} and not sweeping:
                yield "game.id", "tree" if "tree" in value else "matrix"
            yield from flattened(value, f"{key}.", sweeping)
        elif key in _EXAMPLES:
            if value is not None:
                raise InputError(f"{key} is a group of keys; write, for example, {key}.{_EXAMPLES[key]}")
        else:
            yield "game.id" if key == "game" else key, value


def grouped(values: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Dotted keys, gathered under their first part."""
    groups: dict[str, Any] = {}
    for key, value in values:
        group, dot, name = key.partition(".")
        groups[group] = {**groups.get(group, {}), name: value} if dot else value
    return groups


def sweep_of(config: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each swept key. A file may give them as a text in the syntax of the command line."""
    sweep = config.get("sweep") or {}
    return {
        key: parse_values(key, values) if isinstance(values, str) else listed(values) for key, values in sweep.items()
    }


def conditions(config: Config) -> Iterator[tuple[dict[str, Any], Config]]:
    """Each condition's label, and its own configuration."""
    entries = _entries(config["conditions"]) or [{}]
    sweep = sweep_of(config)
    for key in [*sweep, *(key for entry in entries for key in entry if key != "name")]:
        if key.split(".")[0] not in config:
            raise unknown("key", key, config)
        if key.split(".")[0] not in _VARIABLE:
            raise InputError(f"{key} holds for the whole run, so it can't have several values")
    for key in ("players", "opponents", "judges", "anchors", "ablate"):
        if not all(isinstance(value, list) for value in sweep.get(key, [])):
            raise InputError(f"{key} takes a list in brackets: {key}=[{','.join(map(str, sweep[key]))}]")
    if not 0 < len(entries) * math.prod(map(len, sweep.values())) <= MAX_CONDITIONS:
        raise InputError(f"a run has from 1 to {MAX_CONDITIONS:,} conditions; check the lists in the sweep")
    for entry, values in itertools.product(entries, itertools.product(*sweep.values())):
        swept = dict(zip(sweep, values, strict=True))
        label = {key.removesuffix(".id"): value for key, value in entry.items() if key not in _WHO_PLAYS}
        own = {key: value for key, value in entry.items() if key != "name"} | dict(flattened(swept))
        yield ({"name": entry["name"]} if "name" in entry else label) | swept, _assigned(config, own)


def _entries(given: Any) -> list[dict[str, Any]]:
    if not isinstance(given, list) or not all(isinstance(entry, Mapping) for entry in given):
        raise InputError("conditions takes a list of mappings, as in [{game: chicken}, {game: stag_hunt}]")
    if len(given) > MAX_CONDITIONS:
        raise InputError(f"a run has from 1 to {MAX_CONDITIONS:,} conditions, and this lists {len(given):,}")
    return [dict(flattened(entry)) for entry in given]


def _assigned(config: Config, flat: Mapping[str, Any]) -> Config:
    config = dict(config)
    for key, value in flat.items():
        *groups, name = key.split(".")
        if key.split(".")[0] not in config:
            inner = [f"{group}.{each}" for group in _EXAMPLES for each in config[group]]
            if homes := [each for each in ["game.rounds", "game.noise", *inner] if each.endswith(f".{key}")]:
                raise InputError(f"unknown key {key!r}; did you mean {homes[0]!r}?")
            raise unknown("key", key, [*config, *inner, "game.rounds"] if groups else config)
        place = config
        for group in groups:
            if not isinstance(place.get(group) or {}, Mapping):
                raise InputError(f"unknown key {key!r}; {group} is not a group of keys")
            place[group] = dict(place.get(group) or {})
            place = place[group]
        place[name] = value
    return config


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range) else [value]
