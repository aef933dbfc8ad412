"""The conditions that go into a ranking: which of them are the same game, and which players are the same player."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, ConditionIdentity
from arena.reporting.text import shortened
from arena.runner.identity import comparable

_OF_MODELS = ("personas", "told", "on_invalid", "chain")  # A condition's settings that bear only on its models.
_OF_NO_PAYOFF = (
    "seed",
    "suite",
    "deviation.horizon",
    "deviation.tests",
    "deviation.lasting",
    "deviation.least_cut",
    "the study's code",
    "game.roles_by_seat",
)
_SUITED_TO_A_GAME = ("on_invalid", "llm.max_tokens")  # One player may have these differently in different games.
_LONGEST = 24  # Of a setting's value in a name.


@dataclass(frozen=True, eq=False)
class RankingEntry:
    """One condition of one run, with its payoffs."""

    condition: Condition
    identity: ConditionIdentity
    tallies: SeatTallies
    run: int = 0

    @property
    def game_key(self) -> str:
        """Equal for conditions that have the same rules, and the same scale if their anchors fix one."""
        facts, settings = self.condition.game, comparable(self.identity["settings"])
        rules = {key: value for key, value in settings.items() if key not in (*_OF_MODELS, *_OF_NO_PAYOFF)}
        # A probe's tests, and conditions that have no identity, differ only by their labels.
        is_told_by_label = not settings or self.condition.seating == "panel"
        label = {key: value for key, value in self.condition.label.items() if is_told_by_label and key != "seed"}
        return json.dumps([facts["title"], rules, label, facts.get("anchor_payoffs")], sort_keys=True)

    @property
    def luck(self) -> tuple[int, int]:
        """What the conditions that share their luck have in common. An imported or exact run's is its own."""
        return (self.condition.seed, -1) if self.condition.paired and not self.condition.is_exact else (0, self.run)

    def settings_of(self, name: str) -> dict[str, str]:
        """All that bears on a player's play here, each value as JSON."""
        settings: dict[str, Any] = comparable(self.identity["players"].get(name, {}))
        if "model" in settings:
            settings |= {key: value for key, value in self.identity["settings"].items() if key in _OF_MODELS}
        return {key: json.dumps(value, sort_keys=True) for key, value in settings.items() if value not in (None, [])}


def distinct_names(entries: Sequence[RankingEntry]) -> dict[RankingEntry, dict[str, str]]:
    """What a ranking calls each player of each entry. Unlike namesakes get the settings in which they differ."""
    by_name: dict[str, dict[RankingEntry, dict[str, str]]] = defaultdict(dict)
    for entry in entries:
        for name in {*entry.condition.names, *entry.condition.players}:
            by_name[name][entry] = entry.settings_of(name)
    games = {entry: entry.game_key for entry in entries}
    names: dict[RankingEntry, dict[str, str]] = {entry: {} for entry in entries}
    for name, settings in by_name.items():
        keys = _differing(settings, games)
        called: dict[tuple[str | None, ...], str] = {}
        for entry, given in settings.items():
            values = tuple(map(given.get, keys))
            if values not in called:
                described = ", ".join(_described(key, given.get(key)) for key in keys)
                title = f"{name} ({described})" if keys else name
                called[values] = f"{title} #{len(called) + 1}" if title in called.values() else title
            names[entry][name] = called[values]
    return names


def _differing(settings: Mapping[RankingEntry, Mapping[str, str]], games: Mapping[RankingEntry, str]) -> list[str]:
    """The settings that differ within a game, or between runs. One run may suit a player's settings to each game."""
    keys = []
    for key in sorted({key for given in settings.values() for key in given}):
        by_game: dict[str, set[str | None]] = defaultdict(set)
        by_run: dict[int, set[str | None]] = defaultdict(set)
        for entry, given in settings.items():
            by_game[games[entry]].add(given.get(key))
            by_run[entry.run].add(given.get(key))
        differs_by_run = key not in _SUITED_TO_A_GAME and len(set(map(frozenset, by_run.values()))) > 1
        if differs_by_run or any(len(values) > 1 for values in by_game.values()):
            keys.append(key)
    return keys


def _described(key: str, value: str | None) -> str:
    key = key.removeprefix("llm.")
    if value is None:
        return f"no {key}"
    text = json.loads(value) if value.startswith('"') else value
    return f"{key}={shortened(' '.join(text.split()), _LONGEST)}"
