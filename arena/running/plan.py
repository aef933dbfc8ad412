"""From a configuration to everything that a run will play. All bad input is refused here, before any call."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import prompt
from arena.agents.llm.settings import ModelSettings, secret_key
from arena.agents.player import Player
from arena.config import layers
from arena.config.files import Sources
from arena.config.games import build_game, code_digest, parameters_of, reference
from arena.config.players import Entrant, build_entrant, own_name
from arena.config.settings import Budget, Design, Execution
from arena.games.environment import Environment
from arena.games.errors import InputError, brief, validated
from arena.games.luck import address
from arena.games.matrix.custom import MatrixGame
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.record.design import Condition, Lineup, describe
from arena.running.seating import lineups


@dataclass(frozen=True)
class Fixture:
    """All that it takes to play the matches of one lineup."""

    lineup: Lineup
    game: Game[Any, Any]
    players: tuple[Player, ...]
    matches: int
    seed: int
    on_invalid: str

    @property
    def has_models(self) -> bool:
        return any(isinstance(player, ModelPlayer) for player in self.players)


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
        self.conditions: list[Condition] = []
        self.fixtures: dict[str, Fixture] = {}
        # By condition: what its matches have in common, and must have in common with any that join them.
        self.identity: dict[str, dict[str, Any]] = {}
        sources = Sources(config["paths"], config["files"])
        for label, own in layers.conditions(config):
            self._add(_storable(label), own, sources)
        paths = sources.folders if sources.used_folders else []
        self.config: layers.Config = _storable({**config, "out": None, "paths": paths, "files": sources.texts})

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
        design = validated(Design, {key: config[key] for key in Design.model_fields})
        validated(ModelSettings, config["llm"], "llm.")
        parameters = dict(config["game"])
        game = build_game(parameters.pop("id"), parameters, sources)
        if design.on_invalid == "forfeit":
            game.forfeit(game.start(), [0])
        entrants: dict[str, Entrant] = {}
        players, opponents = (
            [_enter(entrants, build_entrant(entry, config["llm"], sources)) for entry in entries]
            for entries in (design.players, design.opponents)
        )
        facts, given = describe(game), parameters_of(game)
        if "matrix" in facts and facts["matrix"]["rounds"]:
            given["rounds"] = facts["matrix"]["rounds"]  # Leaving it out is the same as giving the usual number.
        seated = []
        for names in lineups(players, opponents, game.seats, design.self_play, design.seating == "rotate"):
            key = address(json.dumps([facts["name"], given, label, names, design.seed], sort_keys=True))
            seated.append(lineup := Lineup(f"{key:016x}", names))
            table = tuple(entrants[name].player for name in names)
            self.fixtures[lineup.key] = Fixture(lineup, game, table, design.matches, design.seed, design.on_invalid)
        for seat, name in sorted({each for lineup in seated for each in enumerate(lineup.players)}):
            _check_fit(entrants[name], game, seat)
        if (name := json.dumps(label, sort_keys=True)) in self.identity:
            raise InputError(f"the condition {name} comes twice; drop one, or give each a name")
        self.identity[name] = {
            "settings": {
                "game": facts["name"],
                "the game's version": game.version,
                "the game's code": code_digest(type(game)),
                **{f"game.{key}": value for key, value in given.items()},
                "seed": design.seed,
                "on_invalid": design.on_invalid,
            },
            "players": {name: dict(entrant.identity) for name, entrant in entrants.items()},
        }
        compared = sorted(set(players))
        self.conditions.append(Condition(label, facts, design.matches, design.seed, design.seating, compared, seated))

    def joined(self, stored: Mapping[str, Any], folder: object) -> dict[str, Any]:
        """The identity of a stored run once this plan has joined it. Refuses a plan that would mix unlike matches."""
        for key, was, now in self._differences(stored):
            raise InputError(
                f"{folder} was played with {key} = {brief(was)}, not {brief(now)}; unlike matches don't mix, "
                "so change it back or use another out"
            )
        joined = dict(stored)
        for label, own in self.identity.items():
            joined[label] = {**own, "players": {**stored.get(label, own)["players"], **own["players"]}}
        return joined

    def _differences(self, stored: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
        was, now = ({key for label in labels for key in json.loads(label)} for labels in (stored, self.identity))
        if stored and was != now:
            yield "conditions on", sorted(was), sorted(now)
        for label, own in self.identity.items():
            if label not in stored:
                continue
            old = stored[label]
            pairs = [("", old["settings"], own["settings"])]
            pairs += [
                (f" for {name}", old["players"][name], new)
                for name, new in own["players"].items()
                if name in old["players"]
            ]
            for whose, before, after in pairs:
                for key in {**before, **after}:
                    if before.get(key) != after.get(key) and key != "llm.on_overflow":
                        yield key + whose, before.get(key, "its default"), after.get(key, "its default")


def _enter(entrants: dict[str, Entrant], entrant: Entrant) -> str:
    if entrants.setdefault(entrant.name, entrant).identity != entrant.identity:
        raise InputError(f"two different players are both called {entrant.name}; give each its own name")
    return entrant.name


def _check_fit(entrant: Entrant, game: Game[Any, Any], seat: int) -> None:
    try:
        player = entrant.player.seated(game, seat)
    except InputError as error:
        raise InputError(f"{entrant.name} can't play {game.title}: {error}") from None
    if isinstance(player, ModelPlayer):
        environment = Environment(game)
        environment.reset(seed=0)
        prompt(environment.view(next(iter(environment.asked))), player.settings)


def _storable(value: Any) -> Any:
    """A configuration as plain data. Python objects become references, with which a run can often resume."""
    if isinstance(value, Mapping):
        if isinstance(game := value.get("id"), Game):
            ours = game.id if registered_games().get(game.id) is type(game) else reference(type(game))
            value = {**parameters_of(game), **value, "id": "matrix" if type(game) is MatrixGame else ours}
        return {
            str(key): [_storable(_named(entry)) for entry in each]
            if key in ("players", "opponents") and isinstance(each, list | tuple)
            else _storable(each)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple | range):
        return [_storable(each) for each in value]
    if isinstance(value, Game):
        return value.title
    if isinstance(value, Player) or callable(value):
        return reference(value if hasattr(value, "__qualname__") else type(value))
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else str(value)


def _named(entry: Any) -> Any:
    """A Python player keeps the name that it had as an object."""
    entry = entry if isinstance(entry, str | Mapping) else {"player": entry}
    if isinstance(entry, Mapping) and not isinstance(entry.get("player", ""), str):
        return {"name": own_name(entry["player"]), **entry}
    return entry
