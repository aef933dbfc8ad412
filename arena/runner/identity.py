"""The check that unlike matches don't mix: what has been played binds the settings of whatever joins it."""

import itertools
import json
from collections.abc import Iterator, Mapping
from typing import Any

from arena.agents.llm.extra import bearing_on_replies
from arena.common.errors import InputError, brief
from arena.config.code import CLOSURE, text_digest
from arena.plugins.task import task_named
from arena.record.design import ConditionIdentity, identity_key
from arena.record.store import Record

Identity = Mapping[str, ConditionIdentity]  # By the key of each condition's label.
_LIMIT = "llm.max_tokens"


def binding(record: Record) -> Identity:
    """The identity of what a record holds. A player with nothing stored yet is free to change."""
    bound: dict[str, ConditionIdentity] = record.note("bound", {})
    planned: Identity = record.note("identity", {})
    for condition in record.conditions():
        label = identity_key(condition.label)
        names = {name for lineup, _ in condition.called if record.has_play(lineup) for name in lineup.players}
        if (names or record.note("checkpoint")) and label in planned:
            players = {name: settings for name, settings in planned[label]["players"].items() if name in names}
            earlier = bound[label]["players"] if label in bound else {}
            bound[label] = {**planned[label], "players": earlier | players}
    return bound


def check_joins(record: Record, identity: Identity, task: str, folder: object) -> None:
    """Refuse work whose task or settings differ from those of what the record holds."""
    if (stored := record.note("config", {}).get("task", task)) != task:
        raise InputError(f"{folder} holds {task_named(stored).noun}, not {task_named(task).noun}; use another out")
    for key, was, now in _differences(binding(record), identity, record.note("models", {})):
        if key == "personas" and was and now:
            raise InputError(
                f"{folder} was made with other personas: the file has changed, or an earlier release misread it; "
                "unlike work doesn't mix, so use another out"
            )
        raise InputError(
            f"{folder} was made with {key} = {brief(was)}, not {brief(now)}; unlike work doesn't mix, "
            "so change it back or use another out"
        )


def given_more_room(record: Record, identity: Identity) -> dict[str, set[str]]:
    """The players whose limit for a reply has risen, by condition. `check_joins` has refused one that has fallen."""
    raised = {}
    for label, bound in binding(record).items():
        if label in identity:
            old, new = bound["players"], identity[label]["players"]
            raised[label] = {name for name in old if name in new and old[name].get(_LIMIT) != new[name].get(_LIMIT)}
    return raised


def _differences(stored: Identity, identity: Identity, limits: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """Each setting that differs, with its stored value and its new one. `limits` are those found for each model."""
    old_keys, keys = ({key for label in labels for key in json.loads(label)} for labels in (stored, identity))
    if stored and old_keys != keys:
        yield "conditions on", sorted(old_keys), sorted(keys)
    for label in (label for label in identity if label in stored):
        old, new = stored[label], identity[label]
        pairs = [("", old["settings"], new["settings"])]
        for name, settings in new["players"].items():
            if name in old["players"]:
                pairs.append((f" for {name}", old["players"][name], settings))
        for whose, before, after in pairs:
            before, after = comparable(before), comparable(after)
            for key in {**before, **after}:
                was, now = before.get(key), after.get(key)
                if key.endswith(_LIMIT):  # It may rise. None is the model's own limit, which grows as needed.
                    was = was or limits.get(before.get(key.removesuffix(_LIMIT) + "model", ""), {}).get("max_tokens", 0)
                    if now is not None and now < was:
                        yield key + whose, was, now
                elif key.startswith(CLOSURE) and key not in before:  # Format 1 kept none of these.
                    continue
                # Format 1 kept the texts of a Python player as they were.
                elif was != now and not (isinstance(was, str) and text_digest(was) == now):
                    yield key + whose, before.get(key, "its default"), after.get(key, "its default")


def comparable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings in one flat mapping, without those that may change in a run. An assistant's go among the game's."""
    kept = {key: value for key, value in settings.items() if key not in ("llm.on_overflow", "llm.extra")}
    for role in [key for key, value in kept.items() if isinstance(value, dict) and "llm.extra" in value]:
        kept |= {f"{role}: {key}": value for key, value in comparable(kept.pop(role)).items()}
    for key, values in itertools.groupby(bearing_on_replies(settings.get("llm.extra") or {}), lambda pair: pair[0]):
        listed = [value for _, value in values]
        kept[f"llm.extra.{key}"] = listed if len(listed) > 1 else listed[0]
    return kept
