"""One condition of a plan: its game, who sits where, and what its record is to say of it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from arena.agents.human import Human
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import prompt
from arena.agents.llm.settings import ModelSettings
from arena.common.errors import InputError, validated
from arena.config.code import code_digest
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import DeviationSettings, design_of
from arena.engine.forecasts import MEASURES as FORECASTS
from arena.engine.matchup import FIRST_TESTS, DeviationTests, Matchup
from arena.games.environment import Environment
from arena.games.luck import address
from arena.games.moves import Number
from arena.games.rules import Game
from arena.plugins.games import build_game
from arena.plugins.registry import all_studies, declared, study_of, users_studies
from arena.plugins.roster import Roster
from arena.plugins.seating import Seating, Seats
from arena.plugins.study import Label
from arena.plugins.treatment import treatments_of
from arena.record.design import Condition, ConditionIdentity, KnownSeat, Lineup, describe
from arena.record.measures import Measure
from arena.runner.assistants import engaged

USUAL_MATCHES, _MOST_MATCHES = 8, 1000  # By default: in a fixed design, and at most where precision stops a run.


class PlannedCondition:
    """A condition's settings, checked and turned into its `matchups`, its stored `condition` and its `identity`."""

    def __init__(self, label: Label, config: Config, sources: Sources, task: str) -> None:
        self._config, self._task = config, task
        self._design = design = design_of(config)
        validated(ModelSettings, config["llm"], "llm.")
        for key, checks in {key: checks for study in all_studies() for key, checks in study.sections.items()}.items():
            validated(checks, config[key], f"{key}.")
        self._deviation = validated(DeviationSettings, config["deviation"], "deviation.")
        game = self._checked_game(sources)
        self._assistants = {role: engaged(role, wanted, config, sources) for role, wanted in game.assistants.items()}
        self._is_exact = design.evaluate == "exact"
        if self._is_exact and task != "play":
            raise InputError("evaluate=exact is for arena run; drop it")
        self._roster = roster = Roster(config, sources)
        self._widens_random = bool(design.anchors) and design.random_as_offered and _has_usual_numbers(game)
        if self._widens_random:
            roster.widen_random()
        self._treatments = treatments_of(roster, study_of(game))
        if task == "audit" and roster.players:
            seating = Seating(design.seating, game, {(name,) * game.seats: game for name in roster.players})
        else:
            seating = study_of(game).seating(roster)
        self._game, self._study, self._seating = seating.game, study_of(seating.game), seating
        matches = self._study.deals(design.matches) or self._default_matches()
        self.matchups = [self._matchup(label, names, game, matches) for names, game in seating.tables.items()]
        self._check_fit()
        seated = [matchup.lineup for matchup in self.matchups]
        players = sorted(set(roster.players))
        models = roster.models(sorted({name for lineup in seated for name in lineup.players}))
        readings = [reading_lineup(self._game, label, name, design.seed) for name in models if self._is_exact]
        self.condition = Condition(
            label, self._facts(), matches, design.seed, seating.name, players, seated, readings=readings
        )

    @property
    def identity(self) -> ConditionIdentity:
        design, game = self._design, self._game
        settings: dict[str, object] = {
            "game": game.id or game.title,
            "the game's version": game.version,
            "the game's code": code_digest(type(game)),
            **{f"game.{key}": value for key, value in game.parameters().items()},
            "seed": design.seed,
            "on_invalid": design.on_invalid,
        }
        if studies := users_studies(type(game)):
            settings["the study's code"] = code_digest(studies[-1])
        if self._is_exact:
            settings["evaluate"] = "exact"
        if self._widens_random:
            settings["random_as_offered"] = True
        if self._chain:
            settings["chain"] = self._chain
        if self._study.tests_deviations:
            settings["deviation.horizon"] = self._horizon
        if self._deviations != FIRST_TESTS:
            settings |= {f"deviation.{key}": value for key, value in self._deviations._asdict().items()}
            settings["deviation.tests"] = [*self._deviations.tests]
        for role, assistant in self._assistants.items():
            settings[f"the {role}"] = dict(assistant.identity)
        for treatment in self._treatments:
            settings |= treatment.identity
        players = {name: dict(entrant.identity) for name, entrant in self._roster.entrants.items()}
        return ConditionIdentity(settings=settings, players=players)

    def _checked_game(self, sources: Sources) -> Game[Any, Any]:
        design, parameters = self._design, dict(self._config["game"])
        game = build_game(parameters.pop("id"), parameters, sources)
        if self._task == "audit":
            if design.opponents or design.personas or design.on_invalid != "void":
                raise InputError(
                    "in an audit one player fills every seat and makes every move: "
                    "drop opponents, personas and on_invalid"
                )
            if game.assistants:
                raise InputError(f"{game.title} has no strategy to audit; play it with arena run")
            # Not the shared study, whose equal game may spell out a length that this one leaves open.
            game = type(study_of(game))(game).audited()
        if design.on_invalid == "forfeit":
            game.forfeit(game.start(), [0])  # A game that defines none says so now.
        return game

    @property
    def has_default_size(self) -> bool:
        """Whether nothing has decided how many deals it plays."""
        is_decided = self._study.deals(self._design.matches) or self._config["precision"] or self._game.usual_matches
        return self._task == "play" and not is_decided and not self._is_exact

    @property
    def _reflecting(self) -> list[str]:
        players = {name: entrant.player for name, entrant in self._roster.entrants.items()}
        return sorted(name for name, player in players.items() if isinstance(player, ModelPlayer) and player.reflection)

    @property
    def _chain(self) -> int | None:
        """The number of deals after which a model that reflects starts afresh."""
        return self._design.chain if self._reflecting and self._task == "play" else None

    def _default_matches(self) -> int:
        if self._config["precision"] and self._task == "play" and not self._is_exact:
            return _MOST_MATCHES
        return self._game.usual_matches or USUAL_MATCHES * (self._chain or 1)

    @property
    def _horizon(self) -> int:
        return self._deviation.horizon if self._study.tests_deviations and self._task == "play" else 0

    @property
    def _deviations(self) -> DeviationTests:
        given = self._deviation
        if not (self._horizon and self._study.chooses_deviations):
            return FIRST_TESTS
        return DeviationTests(tuple(sorted(set(given.tests))), given.lasting, given.least_cut)

    def _matchup(self, label: Label, names: Seats, game: Game[Any, Any], matches: int) -> Matchup:
        design = self._design
        lineup = Lineup(_key(self._game, label, names, design.seed), names)
        players = tuple(self._roster.entrants[name].player for name in names)
        # A person would remember the forks of a deviation test.
        horizon = 0 if any(isinstance(player, Human) for player in players) else self._horizon
        house = {
            role: assistant.player
            for role, assistant in self._assistants.items()
            if isinstance(assistant.player, ModelPlayer)
        }
        return Matchup(
            lineup,
            game,
            players,
            matches,
            design.seed,
            design.on_invalid,
            horizon,
            self._treatments,
            house,
            self._chain,
            self._deviations,
        )

    def _check_fit(self) -> None:
        """Refuse a player that can't play its seat, and a table that can't be played here."""
        games = {place: matchup.game for matchup in self.matchups for place in enumerate(matchup.lineup.players)}
        for seat, name in sorted(games):
            game = games[seat, name]
            try:
                player = self._roster.entrants[name].player.seated(game, seat)
            except InputError as error:
                raise InputError(f"{name} can't play {game.title}: {error}") from None
            if isinstance(player, ModelPlayer) and not game.assistants:  # A broken template shows in the first prompt.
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
            self._study.check(matchup)

    def _facts(self) -> dict[str, object]:
        """What the record keeps for the analyses."""
        facts = describe(self._game) | dict(self._study.rule_facts()) | dict(self._study.condition_facts(self._roster))
        opponents = self._roster.opponents
        optional = {
            "reflects": self._reflecting,
            "chain": self._chain,
            "opponents": opponents if set(opponents) & set(self._roster.players) else None,
            "known": self._known() if self._task == "play" else None,
            "excluded": self._seating.excluded,
            "anchors": self._design.anchors,
            "evolve": self._design.evolve and self._design.evolve.model_dump(),
            "precision": self._precision(),
            "exact": {"precision": self._config["precision"]} if self._is_exact else None,
        }
        facts |= {key: value for key, value in optional.items() if value}
        if self._study.tests_deviations:
            facts["discount"], facts["deviation_tests"] = self._deviation.discount, [*self._deviations.tests]
        measures: dict[str, Measure] = {}
        for treatment in self._treatments:
            facts |= treatment.facts
            measures |= treatment.measures
        if any(matchup.forecasts for matchup in self.matchups):
            measures |= FORECASTS
        if self._task == "play" and (study := declared(self._game, measures)):
            facts["study"] = study
        return facts

    def _known(self) -> dict[str, Sequence[KnownSeat]]:
        plays = {matchup.lineup.key: study_of(matchup.game).known_play(matchup) for matchup in self.matchups}
        return {key: play.seats for key, play in plays.items() if play}

    def _precision(self) -> float | None:
        if self._task != "play" or self._is_exact or not self._config["precision"]:
            return None
        roster, seating = self._roster, self._seating.name
        meet_each_other = seating == "fixed" and not roster.opponents
        if len(set(roster.players)) < 2 or meet_each_other or seating == "panel" or self._design.ablate:
            raise InputError(
                "precision stops the comparisons of a tournament, so it needs two or more players who meet the same "
                "opponents or rotate through the seats; it doesn't go with ablate or with a panel of judges"
            )
        return float(self._config["precision"])


def _key(game: Game[Any, Any], label: Mapping[str, object], who: object, seed: int) -> str:
    parts = [game.id or game.title, game.parameters(), label, who, seed]
    return f"{address(json.dumps(parts, sort_keys=True)):016x}"


def reading_lineup(game: Game[Any, Any], label: Mapping[str, object], name: str, seed: int) -> Lineup:
    """The lineup under which one player's policy is read, whomever it meets."""
    return Lineup(_key(game, label, {"reading": name}, seed), (name,) * game.seats)


def _has_usual_numbers(game: Game[Any, Any]) -> bool:
    """Whether random play would keep to a few of the numbers that a seat may give."""
    kinds = [kind for seat in range(game.seats) for kind in game.kinds(seat).values()]
    return any(isinstance(kind, Number) and kind.usual for kind in kinds)
