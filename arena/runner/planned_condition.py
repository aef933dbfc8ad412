"""One condition of a plan: its game, who sits where, and what its record is to say of it."""

import functools
import itertools
import json
from collections.abc import Iterable
from typing import Any

from arena.agents.human import Human
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import prompt
from arena.agents.llm.settings import ModelSettings
from arena.agents.pricing.q_learning import Learning
from arena.common.errors import InputError, validated
from arena.config import layers
from arena.config.code import code_digest
from arena.config.files import Sources
from arena.config.presets import defaults
from arena.config.settings import Design, DeviationSettings, PiklSettings
from arena.engine.forecasts import MEASURES as FORECASTS
from arena.engine.matchup import Matchup
from arena.families.kin import treatment as kin
from arena.families.personas import population as personas
from arena.families.probes.conditions import imported_subjects
from arena.families.probes.panels import STOCK, for_consensus, panels
from arena.families.suites.scores import SUITES
from arena.games.conversations.consensus import Consensus
from arena.games.conversations.conversation import ChatGame
from arena.games.conversations.probe import Probe
from arena.games.environment import Environment
from arena.games.luck import address
from arena.games.matrix.repeated import RepeatedGame
from arena.games.pricing.market import Market
from arena.games.rules import Game
from arena.plugins.games import build_game
from arena.plugins.players import Entrant, build_entrant, with_module
from arena.plugins.registry import declared, study_of
from arena.record.design import Condition, ConditionIdentity, Lineup, describe
from arena.runner.assistants import engaged
from arena.runner.seating import Seats, lineups, seating_for

_MATCHES, _MOST_MATCHES = 8, 1000  # By default: in a fixed design, and at most where precision stops a run.


class PlannedCondition:
    def __init__(self, label: dict[str, Any], config: layers.Config, sources: Sources, task: str) -> None:
        self._config, self._sources, self._task = config, sources, task
        self._design = design = validated(Design, {key: config[key] for key in Design.model_fields})
        validated(ModelSettings, config["llm"], "llm.")
        validated(Learning, config["learning"], "learning.")
        self._deviation = validated(DeviationSettings, config["deviation"], "deviation.")
        self._pikl = validated(PiklSettings, config["pikl"], "pikl.")
        self._game = self._checked_game()
        self._assistants = {role: engaged(role, own, config, sources) for role, own in self._game.assistants.items()}
        self._entrants: dict[str, Entrant] = {}
        self._players, self._opponents = self._entered(design.players), self._entered(design.opponents)
        if len(design.anchors) not in (0, 2):
            raise InputError("anchors takes two players, the weaker first, as in anchors=[random,nash]")
        self._players += self._ablated() + [name for name in self._entered(design.anchors) if name not in self._players]
        self._seating, self._excluded = str(design.seating), dict[str, str]()
        tables = self._tables()
        self._population = sources.table(design.personas, personas.read) if design.personas else None
        if (self._population or design.told) and not self._models(self._entrants):
            raise InputError(f"{'personas are' if self._population else 'told is'} for models, and no player is one")
        self._facts, matches = describe(self._game), self._matches()
        self.matchups = [self._matchup(label, names, game, matches) for names, game in tables.items()]
        self._check_fit()
        seated = [matchup.lineup for matchup in self.matchups]
        facts = self._facts | self._more_facts()
        self.condition = Condition(
            label, facts, matches, design.seed, self._seating, sorted(set(self._players)), seated
        )

    def _checked_game(self) -> Game[Any, Any]:
        design, parameters = self._design, dict(self._config["game"])
        game = build_game(parameters.pop("id"), parameters, self._sources)
        if self._task == "audit":
            game = _audited(game, design, self._sources)
        if design.on_invalid == "forfeit":
            game.forfeit(game.start(), [0])
        if design.suite and not SUITES[design.suite].fits(game):
            raise InputError(f"{design.suite} has no score for {game.title}; set suite=null")
        if (design.judges or design.challenger) and not isinstance(game, Probe):
            raise InputError(f"judges and challenger are for the probes of self-awareness, and {game.title} is none")
        return game

    def _enter(self, entrant: Entrant) -> str:
        if self._entrants.setdefault(entrant.name, entrant).identity != entrant.identity:
            raise InputError(f"two different players are both called {entrant.name}; give each its own name")
        return entrant.name

    def _entered(self, entries: Iterable[Any]) -> list[str]:
        return [self._enter(build_entrant(entry, self._config, self._sources)) for entry in entries]

    def _models(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if isinstance(self._entrants[name].player, ModelPlayer)]

    def _ablated(self) -> list[str]:
        design, names = self._design, self._models(self._players)
        models = [entry for entry, name in zip(design.players, self._players, strict=True) if name in names]
        if design.ablate and not ((models or design.suite) and self._opponents):
            raise InputError("ablate needs a model among the players, and opponents for it to meet")
        return self._entered(itertools.starmap(with_module, itertools.product(models, design.ablate)))

    def _tables(self) -> dict[Seats, Game[Any, Any]]:
        """Each seating, with the game as it is played there."""
        design, players, game = self._design, self._players, self._game
        if self._task == "audit" and players:
            return {(name,) * game.seats: game for name in players}
        if isinstance(game, Probe):
            players += map(self._enter, imported_subjects(self._config, self._sources))
            *_, challenger = self._enter(STOCK), *self._entered([design.challenger] if design.challenger else [])
            judges = self._entered(design.judges) + self._opponents
            self._seating = "panel"
            tables, self._excluded = panels(game, self._entrants, players, judges, challenger)
            return tables
        if (
            design.told
            and (stranger := kin.stranger(game))
            and not self._opponents
            and len({self._entrants[name].family for name in players}) == 1
        ):
            self._opponents = self._entered([stranger])
        present = 1 + len(set(self._opponents)) if self._opponents else len(self._entrants)
        self._seating = seating_for(design.seating, game, present)
        if self._seating == "sides":
            game = self._game = build_game(game, {"roles_by_seat": True}, self._sources)
        seatings = lineups(players, self._opponents, game, design.self_play or bool(design.told), self._seating)
        if isinstance(game, Consensus):
            return {names: for_consensus(game, [self._entrants[name] for name in names]) for names in seatings}
        return dict.fromkeys(seatings, game)

    def _matches(self) -> int:
        """No question of a file is asked twice."""
        game, given = self._game, self._design.matches
        if not isinstance(game, Consensus):
            stops = self._config["precision"] and self._task == "play"
            return given or (_MOST_MATCHES if stops else game.usual_matches or _MATCHES)
        return min(given, len(game.items) or given) if given else game.usual_matches

    @functools.cached_property
    def _tested(self) -> bool:
        """Whether the game has a deviation test."""
        study = study_of(self._game)
        return isinstance(self._game, Market) or bool(study and study.tests_deviations)

    @property
    def _horizon(self) -> int:
        return self._deviation.horizon if self._tested and self._task == "play" else 0

    def _matchup(self, label: dict[str, Any], names: Seats, game: Game[Any, Any], matches: int) -> Matchup:
        design = self._design
        key = address(
            json.dumps([self._facts["name"], self._game.parameters(), label, names, design.seed], sort_keys=True)
        )
        table = tuple(self._entrants[name].player for name in names)
        # A person would remember the forks of a deviation test.
        horizon = 0 if any(isinstance(player, Human) for player in table) else self._horizon
        house = {role: each.player for role, each in self._assistants.items() if isinstance(each.player, ModelPlayer)}
        more = horizon, design.suite, self._population, design.told, house
        return Matchup(Lineup(f"{key:016x}", names), game, table, matches, design.seed, design.on_invalid, *more)

    def _check_fit(self) -> None:
        seated = {place: each.game for each in self.matchups for place in enumerate(each.lineup.players)}
        for seat, name in sorted(seated):
            game = seated[seat, name]
            try:
                player = self._entrants[name].player.seated(game, seat)
            except InputError as error:
                raise InputError(f"{name} can't play {game.title}: {error}") from None
            if isinstance(player, ModelPlayer) and not game.assistants:
                environment = Environment(game)
                environment.reset(seed=0)
                prompt(environment.view(next(iter(environment.asked))), player.settings)
        for matchup in self.matchups:
            if sum(isinstance(player, Human) for player in matchup.players) > 1:
                raise InputError(
                    "a person would see the views of several seats on one terminal; give human a single seat, with "
                    "opponents=[...] and seating=fixed"
                )
            if matchup.has_human and (self._task == "audit" or self._config["workers"] or self._config["scheduler"]):
                raise InputError("human plays in arena run, in this process; drop workers and scheduler")
            if matchup.trainer:
                matchup.trainer.check_trials(matchup.matches)

    def _more_facts(self) -> dict[str, Any]:
        design, game, population = self._design, self._game, self._population
        suite = SUITES[design.suite] if design.suite else None
        measures = {suite.key: suite.measure} if suite else {}
        measures |= FORECASTS if any(matchup.forecasts for matchup in self.matchups) else {}
        measures |= kin.MEASURES if design.told == "nothing" else {}
        families = {name: each.family for name, each in self._entrants.items()}
        facts = {
            "suite": suite and suite.key,
            "personas": population and population.facts(),
            "reflects": any(matchup.reflects for matchup in self.matchups),
            "excluded": self._excluded,
            "anchors": design.anchors,
            "precision": self._precision(),
            "pikl": isinstance(game, Consensus) and game.rank and self._pikl.model_dump(),
            "kin": design.told and {"told": design.told, "families": families},
        }
        return (
            {key: value for key, value in facts.items() if value}
            | ({"discount": self._deviation.discount} if self._tested else {})
            | ({"as_published": self._is_calvanos()} if "market" in self._facts else {})
            | (declared(game, measures) if self._task == "play" else {})
        )

    def _precision(self) -> float | None:
        precision = float(self._config["precision"] or 0) if self._task == "play" else None
        mutual = self._seating == "fixed" and not self._opponents
        if precision and (len(set(self._players)) < 2 or mutual or self._seating == "panel" or self._design.ablate):
            raise InputError(
                "precision stops the comparisons of a tournament, so it needs two or more players who meet the same "
                "opponents or rotate through the seats; it doesn't go with ablate or with the probes"
            )
        return precision

    def _is_calvanos(self) -> bool:
        usual = Learning(**defaults()["learning"])
        given = {
            key: value for key, value in self._game.parameters().items() if key not in ("rounds", "window", "span")
        }
        learners = all(getattr(each.player, "learning", None) == usual for each in self._entrants.values())
        return learners and given == {"grid": 15} and self._facts["name"] == "bertrand"

    @property
    def identity(self) -> ConditionIdentity:
        """What its matches have in common, and must have in common with any that join them."""
        design, game = self._design, self._game
        optional = {
            **{f"the {role}": dict(each.identity) for role, each in self._assistants.items()},
            "suite": design.suite,
            "told": design.told,
            "personas": self._population and f"{address(self._population):016x}",
        }
        settings = {
            "game": self._facts["name"],
            "the game's version": game.version,
            "the game's code": code_digest(type(game)),
            **{f"game.{key}": value for key, value in game.parameters().items()},
            "seed": design.seed,
            "on_invalid": design.on_invalid,
            **({"deviation.horizon": self._horizon} if self._tested else {}),
            **{key: value for key, value in optional.items() if value},
        }
        return {"settings": settings, "players": {name: dict(each.identity) for name, each in self._entrants.items()}}


def _audited(game: Game[Any, Any], design: Design, sources: Sources) -> Game[Any, Any]:
    """Like `solve`, an audit is of one round unless it is told otherwise."""
    if design.opponents or design.personas or design.on_invalid != "void":
        raise InputError(
            "in an audit one player fills every seat and makes every move: drop opponents, personas and on_invalid"
        )
    if isinstance(game, ChatGame) or game.assistants:
        raise InputError(f"{game.title} has no strategy to audit; play it with arena run")
    once = isinstance(game, RepeatedGame) and game.rounds is None and game.continuation is None
    return build_game(game, {"rounds": 1}, sources) if once else game
