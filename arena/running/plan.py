"""From a configuration to everything that a run will play. All bad input is refused here, before any call."""

import functools
import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.agents.llm.modules.predict import Predict
from arena.agents.llm.modules.reflect import Reflect
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import prompt
from arena.agents.llm.settings import ModelSettings, secret_key
from arena.agents.player import Player
from arena.agents.pricing.q_learning import Learning, QLearning
from arena.agents.pricing.training import Trainer
from arena.config import layers
from arena.config.code import code_digest, reference
from arena.config.files import Sources
from arena.config.games import FILE_GAMES, build_game, takes
from arena.config.players import Entrant, build_entrant, own_name, with_module
from arena.config.presets import defaults
from arena.config.settings import Budget, Design, Deviation, Execution
from arena.formats import personas
from arena.games.environment import Environment
from arena.games.errors import InputError, in_file, validated
from arena.games.luck import address
from arena.games.matrix.repeated import RepeatedGame
from arena.games.openspiel.game import OpenSpielGame
from arena.games.pricing.market import Market
from arena.games.pricing.networks import as_links
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.record.design import Condition, Lineup, describe
from arena.running.forecasts import MEASURES as FORECASTS
from arena.running.seating import lineups, seating_for
from arena.studies import declared, study_of
from arena.studies.suites import SUITES


@dataclass(frozen=True)
class Fixture:
    """All that it takes to play the matches of one lineup."""

    lineup: Lineup
    game: Game[Any, Any]
    players: tuple[Player, ...]
    matches: int
    seed: int
    on_invalid: str
    horizon: int = 0  # Of the deviation test.
    suite: str | None = None
    population: personas.Population | None = None

    @functools.cached_property
    def trainer(self) -> Trainer | None:
        learners = any(isinstance(player, QLearning) for player in self.players)
        return Trainer(self.game, self.players) if learners and isinstance(self.game, Market) else None

    @property
    def has_models(self) -> bool:
        return any(isinstance(player, ModelPlayer) for player in self.players)

    @functools.cached_property
    def reflects(self) -> bool:
        """Whether lessons pass from each deal to the next, so that they must be played in order."""
        return self._uses(Reflect)

    @functools.cached_property
    def forecasts(self) -> bool:
        return self._uses(Predict)

    def _uses(self, kind: type) -> bool:
        models = [player for player in self.players if isinstance(player, ModelPlayer)]
        return any(isinstance(module, kind) for player in models for module in player.modules)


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
        if self.execution.precision and self.task != "audit":
            raise InputError("precision is for arena audit")
        self.conditions: list[Condition] = []
        self.fixtures: dict[str, Fixture] = {}
        # By condition: what its matches have in common, and must have in common with any that join them.
        self.identity: dict[str, dict[str, Any]] = {}
        sources = Sources(config["paths"], config["files"])
        conditions = list(layers.conditions(config))
        games = [own["game"]["id"] for _, own in conditions] if config["conditions"] else []
        shared = [key for key in config["game"] if key != "id" and any(takes(game, key, sources) for game in games)]
        for label, own in conditions:
            # In an experiment of several games, game.NAME is for those that have such a parameter.
            foreign = [key for key in shared if not takes(own["game"]["id"], key, sources)]
            own["game"] = {key: value for key, value in own["game"].items() if key not in foreign}
            try:
                self._add(_storable(label), own, sources)
            except InputError as error:
                if "name" in label:
                    error.add_note(f"This is in the condition {label['name']!r}.")
                raise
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
        validated(Learning, config["learning"], "learning.")
        deviation = validated(Deviation, config["deviation"], "deviation.")
        parameters = dict(config["game"])
        game = build_game(parameters.pop("id"), parameters, sources)
        if self.task == "audit":
            game = _audited(game, design, sources)
        if design.on_invalid == "forfeit":
            game.forfeit(game.start(), [0])
        entrants: dict[str, Entrant] = {}
        players, opponents = (
            [_enter(entrants, build_entrant(entry, config, sources)) for entry in entries]
            for entries in (design.players, design.opponents)
        )
        models = [
            entry
            for entry, name in zip(design.players, players, strict=True)
            if isinstance(entrants[name].player, ModelPlayer)
        ]
        if design.ablate and not ((models or design.suite) and opponents):
            raise InputError("ablate needs a model among the players, and opponents for it to meet")
        for entry, module in itertools.product(models, design.ablate):
            players.append(_enter(entrants, build_entrant(with_module(entry, module), config, sources)))
        seating = seating_for(design.seating, game, 1 + len(set(opponents)) if opponents else len(entrants))
        if seating == "sides":
            game = build_game(game, {"roles_by_seat": True}, sources)
        facts, given = describe(game), game.parameters()
        study, population = study_of(game), _population(design, sources)
        tested = "market" in facts or bool(study and study.tests_deviations)
        horizon = deviation.horizon if (tested or isinstance(game, Market)) and self.task == "play" else 0
        if design.suite and not SUITES[design.suite].fits(game):
            raise InputError(f"{design.suite} has no score for {game.title}; set suite=null")
        if population and not any(isinstance(each.player, ModelPlayer) for each in entrants.values()):
            raise InputError("personas are for models, and no player is one")
        facts |= {"discount": deviation.discount} if tested else {}
        facts |= {"suite": SUITES[design.suite].key} if design.suite else {}
        facts |= {"personas": {"count": len(population.rows), "levels": population.levels()}} if population else {}
        if "market" in facts:
            usual = all(
                getattr(each.player, "learning", None) == Learning(**defaults()["learning"])
                for each in entrants.values()
            )
            calvano = {key: value for key, value in given.items() if key not in ("rounds", "window", "span")} == {
                "grid": 15
            }
            facts |= {"as_published": usual and calvano and facts["name"] == "bertrand"}
        seated = []
        if self.task == "audit" and players:
            tables = [(name,) * game.seats for name in dict.fromkeys(players)]
        else:
            tables = lineups(players, opponents, game, design.self_play, seating)
        for names in tables:
            key = address(json.dumps([facts["name"], given, label, names, design.seed], sort_keys=True))
            seated.append(lineup := Lineup(f"{key:016x}", names))
            table = tuple(entrants[name].player for name in names)
            self.fixtures[lineup.key] = Fixture(
                lineup, game, table, design.matches, design.seed, design.on_invalid, horizon, design.suite, population
            )
        for seat, name in sorted({each for lineup in seated for each in enumerate(lineup.players)}):
            _check_fit(entrants[name], game, seat)
        for fixture in (self.fixtures[lineup.key] for lineup in seated):
            if fixture.trainer:
                fixture.trainer.check_trials(design.matches)
        own = [self.fixtures[lineup.key] for lineup in seated]
        more = {SUITES[design.suite].key: SUITES[design.suite].measure} if design.suite else {}
        more |= FORECASTS if any(fixture.forecasts for fixture in own) else {}
        facts |= declared(game, more) if self.task == "play" else {}
        facts |= {"reflects": True} if any(fixture.reflects for fixture in own) else {}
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
                **({"deviation.horizon": horizon} if tested else {}),
                **({"suite": design.suite} if design.suite else {}),
                **({"personas": f"{address(population):016x}"} if population else {}),
            },
            "players": {name: dict(entrant.identity) for name, entrant in entrants.items()},
        }
        compared = sorted(set(players))
        self.conditions.append(Condition(label, facts, design.matches, design.seed, seating, compared, seated))


def _population(design: Design, sources: Sources) -> personas.Population | None:
    if design.personas is None:
        return None
    text = sources.text(design.personas)
    try:
        return personas.read(text)
    except InputError as error:
        raise in_file(design.personas, error) from None


def _audited(game: Game[Any, Any], design: Design, sources: Sources) -> Game[Any, Any]:
    """Like `solve`, an audit is of one round unless it is told otherwise."""
    if design.opponents or design.personas or design.on_invalid != "void":
        raise InputError(
            "in an audit one player fills every seat and makes every move: drop opponents, personas and on_invalid"
        )
    once = isinstance(game, RepeatedGame) and game.rounds is None and game.continuation is None
    return build_game(game, {"rounds": 1}, sources) if once else game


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
            ids = {kind: name for name, kind in (registered_games() | FILE_GAMES).items()}
            value = {
                **game.parameters(),
                **value,
                "id": ids.get(type(game)) or (game.title if isinstance(game, OpenSpielGame) else reference(type(game))),
            }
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
