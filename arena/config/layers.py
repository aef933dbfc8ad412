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
from arena.record.stored_formats import file_game_id

Config = dict[str, Any]  # A user's settings, or a part of them, before they are checked.

# The groups of keys that take no value themselves, each with an example for an error message.
_EXAMPLES = {
    "llm": "temperature=0",
    "budget": "usd=5",
    "learning": "alpha=0.1",
    "deviation": "horizon=10",
    "pikl": "weight=0.1",
    "table": "decimal=comma",
    "attribute": "by=words",
    "annotate": "sample=100",
    "train": "rounds=5",
    "formalize": "repairs=2",
}
_GROUPS = ("game", "llm.extra", "llm.price", *_EXAMPLES)
_WHO_PLAYS = ("players", "opponents", "judges", "challenger", "anchors", "ablate", "self_play", "seating", "matches")
_MAY_VARY = (
    "game",
    "llm",
    "learning",
    "deviation",
    "seed",
    "on_invalid",
    "personas",
    "told",
    "questions",
    "evaluate",
    "evolve",
    *_WHO_PLAYS,
)


def read_settings(path: Path) -> Config:
    """The keys of a run's YAML file, as it has them."""
    values = parse(read_text(path), path)
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no settings; write keys such as game and players in it")
    values = {key.strip().lower(): value for key, value in values.items()}
    if file_game_id(values):
        raise InputError(f"{path} is a game file; play it with: arena run game={path} players=[...]")
    return values


def from_settings(settings: Config, path: Path) -> Config:
    """A file's keys over the defaults. They may build on an experiment: `defaults: [experiment: akata]`."""
    values, experiment = dict(settings), None
    for entry in listed(values.pop("defaults", [])):
        if isinstance(entry, dict) and [key.split()[-1].lstrip("/") for key in entry] == ["experiment"]:
            experiment = str(next(iter(entry.values())))
        elif entry not in ("config", "_self_"):
            raise InputError(f"{path}: defaults can name an experiment, as in [experiment: akata], not {brief(entry)}")
    return layered(defaults(experiment), values)


def layered(config: Config, values: Config) -> Config:
    """The configuration with these values set. A value also replaces a lower layer's sweep of its key."""
    flat = _with_task_prefix(config, dict(flattened(values)))
    swept = flat.pop("sweep", None) or {}
    if not isinstance(swept, Mapping):
        raise InputError("sweep takes keys with lists of values, as in {game.rounds: [1, 10]}")
    swept = {key.removesuffix(".id"): value for key, value in flattened(swept, sweeping=True)}
    given = {key.removesuffix(".id") for key in [*flat, *swept]}
    entries = _condition_entries(config["conditions"])
    if "game" in given and any("game.id" in entry for entry in entries):  # It picks among the experiment's games.
        chosen = listed(swept.pop("game", flat.pop("game.id", None)))
        offered = [entry.get("game.id") for entry in entries]
        for game in chosen:
            if game not in offered:
                raise unknown("game of this experiment,", game, filter(None, offered))
        entries, given = [entry for entry in entries if entry.get("game.id") in chosen], given - {"game"}
    if "players" in given:  # A condition that is named for players of its own would no longer be about them.
        entries = [entry for entry in entries if not {"name", "players"} <= {*entry}] or entries
    entries = [{key: entry[key] for key in entry if key.removesuffix(".id") not in given} for entry in entries]
    distinct = [entry for index, entry in enumerate(entries) if entry not in entries[:index]]
    sweep = {key: value for key, value in config["sweep"].items() if key not in given} | swept
    return _assigned({**config, "conditions": distinct, "sweep": sweep}, flat)


def _with_task_prefix(config: Config, flat: Config) -> Config:
    """The keys in full. A user may leave the prefix off those of the task, as in rounds=5 for train.rounds=5."""
    task = flat.get("task", config["task"])
    if not (task_keys := config.get(str(task))):
        return flat
    for key in flat:
        if key.split(".")[0] not in {*task_keys, *config}:
            raise unknown("key", key, [*task_keys, *config])
    return {f"{task}.{key}" if key.split(".")[0] in task_keys else key: value for key, value in flat.items()}


def flattened(values: Mapping[str, Any], prefix: str = "", sweeping: bool = False) -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values. `game: ID` is short for `game.id`."""
    for name, value in values.items():
        key = prefix + str(name)
        if key in _GROUPS and isinstance(value, Mapping) and (value or key != "llm.extra"):
            if key == "game" and not sweeping and (kind := file_game_id(value)):
                yield "game.id", kind
            yield from flattened(value, f"{key}.", sweeping)
        elif key in _EXAMPLES:
            if value is not None:
                raise InputError(f"{key} is a group of keys; write, for example, {key}.{_EXAMPLES[key]}")
        else:
            yield "game.id" if key == "game" else key, value


def grouped(values: Iterable[tuple[str, Any]]) -> Config:
    """Dotted keys, gathered under their first part."""
    groups: Config = {}
    for key, value in values:
        group, dot, name = key.partition(".")
        groups[group] = {**groups.get(group, {}), name: value} if dot else value
    return groups


def sweep_of(config: Config) -> dict[str, list[Any]]:
    """The values of each swept key. A file may give them as a text in the syntax of the command line."""
    sweep = config.get("sweep") or {}
    return {
        key: parse_values(key, values) if isinstance(values, str) else listed(values) for key, values in sweep.items()
    }


def conditions(config: Config) -> Iterator[tuple[Config, Config]]:
    """Each condition's label, and its own configuration."""
    entries = _condition_entries(config["conditions"]) or [{}]
    sweep = sweep_of(config)
    for key in [*sweep, *(key for entry in entries for key in entry if key != "name")]:
        if key.split(".")[0] not in config:
            raise unknown("key", key, config)
        if key.split(".")[0] not in _MAY_VARY:
            raise InputError(f"{key} holds for the whole run, so it can't have several values; make a run for each")
    for key in ("players", "opponents", "judges", "anchors", "ablate"):
        if not all(isinstance(value, list) for value in sweep.get(key, [])):
            raise InputError(f"{key} takes a list in brackets: {key}=[{','.join(map(str, sweep[key]))}]")
    if not 0 < len(entries) * math.prod(map(len, sweep.values())) <= MAX_CONDITIONS:
        raise InputError(f"a run has from 1 to {MAX_CONDITIONS:,} conditions; check the lists in the sweep")
    for entry, values in itertools.product(entries, itertools.product(*sweep.values())):
        swept = dict(zip(sweep, values, strict=True))
        label = {key.removesuffix(".id"): value for key, value in entry.items() if key not in _WHO_PLAYS}
        changes = {key: value for key, value in entry.items() if key != "name"} | dict(flattened(swept))
        yield ({"name": entry["name"]} if "name" in entry else label) | swept, _assigned(config, changes)


def _condition_entries(given: object) -> list[Config]:
    if not isinstance(given, list) or not all(isinstance(entry, Mapping) for entry in given):
        raise InputError("conditions takes a list of mappings, as in [{game: chicken}, {game: stag_hunt}]")
    if len(given) > MAX_CONDITIONS:
        raise InputError(f"a run has from 1 to {MAX_CONDITIONS:,} conditions, and this lists {len(given):,}; split it")
    return [dict(flattened(entry)) for entry in given]


def _assigned(config: Config, flat: Config) -> Config:
    """A copy of the configuration with these dotted keys set."""
    config = dict(config)
    for key, value in flat.items():
        *groups, name = key.split(".")
        if key.split(".")[0] not in config:
            dotted = [f"{group}.{member}" for group in _EXAMPLES for member in config[group]]
            if meant := [full for full in ["game.rounds", "game.noise", *dotted] if full.endswith(f".{key}")]:
                raise InputError(f"unknown key {key!r}; did you mean {meant[0]!r}?")
            raise unknown("key", key, [*config, *dotted, "game.rounds"] if groups else config)
        place = config
        for group in groups:
            if not isinstance(place.get(group) or {}, Mapping):
                raise InputError(f"unknown key {key!r}; {group} is not a group of keys")
            place[group] = dict(place.get(group) or {})
            place = place[group]
        place[name] = value
    return config


def listed(value: Any) -> list[Any]:
    """The items of a list, or else a list of the one value."""
    return list(value) if isinstance(value, list | tuple | range) else [value]
