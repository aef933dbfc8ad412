"""From a configuration to everything that a run will play. All bad input is refused here, before any call."""

from collections.abc import Mapping
from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import secret_key
from arena.agents.player import Player
from arena.config import conversations, layers
from arena.config.code import reference
from arena.config.files import Sources
from arena.config.games import FILE_GAMES, takes
from arena.config.players import own_name
from arena.config.settings import Budget, Execution
from arena.games.errors import InputError, validated
from arena.games.openspiel.game import OpenSpielGame
from arena.games.pricing.networks import as_links
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.record.design import Condition, identity_key
from arena.running.fixture import Fixture
from arena.running.planned import PlannedCondition


class Plan:
    def __init__(self, config: layers.Config) -> None:
        if key := secret_key({key: value for key, value in config.items() if key != "files"}):
            raise InputError(
                f"{key} looks like a credential, which would be stored; "
                "keep it in an environment variable, and name that in llm.api_key_env"
            )
        execution = {key: config[key] for key in Execution.model_fields}
        self.execution = validated(Execution, {**execution, "budget": validated(Budget, config["budget"], "budget.")})
        if self.execution.workers and self.execution.scheduler:
            raise InputError("give workers or scheduler, not both")
        self.task = self.execution.task
        if self.task == "import":
            raise InputError("task=import is set by arena import")
        self.conditions: list[Condition] = []
        self.fixtures: dict[str, Fixture] = {}
        # By condition: what its matches have in common, and must have in common with any that join them.
        self.identity: dict[str, dict[str, Any]] = {}
        sources = Sources(config["paths"], config["files"])
        conditions = list(layers.conditions(config))
        conversations.check_used(config, [own["game"]["id"] for _, own in conditions])
        games = [own["game"]["id"] for _, own in conditions] if config["conditions"] else []
        shared = [key for key in config["game"] if key != "id" and any(takes(game, key, sources) for game in games)]
        for label, own in conditions:
            # In an experiment of several games, game.NAME is for those that have such a parameter.
            foreign = [key for key in shared if not takes(own["game"]["id"], key, sources)]
            own["game"] = {key: value for key, value in own["game"].items() if key not in foreign}
            for each in conversations.expanded(label, own, sources):
                self._add(_storable(each[0]), each[1], sources)
        paths = sources.folders if sources.used_folders else []
        self.config: layers.Config = _storable({**config, "out": None, "paths": paths, "files": sources.texts})

    @property
    def has_human(self) -> bool:
        return any(fixture.has_human for fixture in self.fixtures.values())

    @property
    def models(self) -> dict[tuple[str, str], tuple[str, ModelPlayer]]:
        """Each model under each of its settings, with the name of a player that uses it."""
        return {
            (player.model, player.settings.key): (name, player)
            for fixture in self.fixtures.values()
            for name, player in zip(fixture.lineup.players, fixture.players, strict=True)
            if isinstance(player, ModelPlayer)
        }

    def _add(self, label: dict[str, Any], config: layers.Config, sources: Sources) -> None:
        try:
            planned = PlannedCondition(label, config, sources, self.task)
        except InputError as error:
            if "name" in label:
                error.add_note(f"This is in the condition {label['name']!r}.")
            raise
        if (name := identity_key(label)) in self.identity:
            raise InputError(f"the condition {name} comes twice; drop one, or give each a name")
        self.identity[name] = planned.identity
        self.fixtures |= {fixture.lineup.key: fixture for fixture in planned.fixtures}
        self.conditions.append(planned.condition)


def _storable(value: Any) -> Any:
    """A configuration as plain data. Python objects become references, with which a run can often resume."""
    if isinstance(value, Mapping):
        if isinstance(game := value.get("id"), Game):
            ids = {kind: name for name, kind in (registered_games() | FILE_GAMES).items()}
            value = {
                **game.parameters(),
                **value,
                "id": ids.get(type(game)) or (game.title if isinstance(game, OpenSpielGame) else reference(type(game))),
            }
        return {
            str(key): [_storable(_named(entry)) for entry in each]
            if key in ("players", "opponents", "judges") and isinstance(each, list | tuple)
            else _storable(each)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple | range):
        return [_storable(each) for each in value]
    if isinstance(value, Game):
        return value.title
    if isinstance(value, Player) or callable(value):
        return reference(value if hasattr(value, "__qualname__") else type(value))
    if hasattr(value, "adj"):
        return as_links(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else str(value)


def _named(entry: Any) -> Any:
    """A Python player keeps the name that it had as an object."""
    entry = entry if isinstance(entry, str | Mapping) else {"player": entry}
    if isinstance(entry, Mapping) and not isinstance(entry.get("player", ""), str):
        return {"name": own_name(entry["player"]), **entry}
    return entry
