"""From a configuration to everything that a run will play. All bad input is refused here, before any call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.common.errors import InputError, brief
from arena.config import layers
from arena.config.files import Sources
from arena.config.settings import execution_of
from arena.config.storable import storable
from arena.engine.matchup import Matchup
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.plugins.games import game_class, takes
from arena.plugins.registry import all_studies, study_class
from arena.plugins.study import Label, Study
from arena.plugins.task import RequiredModels
from arena.record.design import Condition, ConditionIdentity, identity_key
from arena.runner.free_deals import free_deals
from arena.runner.planned_condition import PlannedCondition


class Plan:
    """The conditions of a configuration, with the matchups that each is to play."""

    def __init__(self, config: layers.Config, sources: Sources) -> None:
        self.execution = execution_of(config)
        self.conditions: list[Condition] = []
        self.identity: dict[str, ConditionIdentity] = {}
        self.matchups: dict[str, Matchup] = {}
        self._has_default_size = True
        conditions = list(layers.conditions(config))
        studies = [_study_class(settings["game"]["id"], sources) for _, settings in conditions]
        _check_keys([settings for _, settings in conditions], studies)
        # In an experiment of several games, game.NAME is for those that have such a parameter.
        given = [key for key in config["game"] if key != "id" and config["conditions"]]
        shared = [key for key in given if any(takes(settings["game"], key, sources) for _, settings in conditions)]
        for (label, settings), study in zip(conditions, studies, strict=True):
            foreign = [key for key in shared if not takes(settings["game"], key, sources)]
            settings["game"] = {key: value for key, value in settings["game"].items() if key not in foreign}
            for expanded_label, expanded in study.conditions(label, settings, sources):
                self._add(storable(expanded_label), expanded, sources)
        if self._has_default_size and (deals := free_deals([*self.matchups.values()], self.execution.free_moves)):
            self.conditions = [replace(condition, matches=deals) for condition in self.conditions]
            self.matchups = {key: replace(matchup, matches=deals) for key, matchup in self.matchups.items()}

    @property
    def has_human(self) -> bool:
        return any(matchup.has_human for matchup in self.matchups.values())

    @property
    def models(self) -> RequiredModels:
        return {
            (player.model, player.settings.key): (name, player)
            for matchup in self.matchups.values()
            for name, player in [
                *zip(matchup.lineup.players, matchup.players, strict=True),
                *matchup.assistants.items(),
            ]
            if isinstance(player, ModelPlayer)
        }

    def find(self, match: str | int) -> tuple[Matchup, int]:
        """The matchup and the deal of a match's id, or of a deal of the first pairing."""
        key, _, deal = str(match).rpartition("-")
        matchup = self.matchups.get(key) if key else next(iter(self.matchups.values()))
        if matchup is None or not deal.isdecimal() or len(deal) > 12 or int(deal) >= matchup.matches:
            raise InputError(f"the run has no match {brief(match)}; arena export RUN matches lists them")
        if any(condition.is_exact and matchup.lineup in condition.lineups for condition in self.conditions):
            raise InputError(
                "under evaluate=exact a match is only drawn from stored policies, and has no calls of its own; "
                "play one with evaluate=sample"
            )
        return matchup, int(deal)

    def _add(self, label: Label, config: layers.Config, sources: Sources) -> None:
        try:
            planned = PlannedCondition(label, config, sources, self.execution.task)
        except InputError as error:
            if "name" in label:
                error.add_note(f"This is in the condition {label['name']!r}.")
            raise
        if (name := identity_key(label)) in self.identity:
            raise InputError(f"the condition {name} comes twice; drop one, or give each a name")
        self.identity[name] = planned.identity
        self.matchups |= {matchup.lineup.key: matchup for matchup in planned.matchups}
        self.conditions.append(planned.condition)
        self._has_default_size &= planned.has_default_size


def _study_class(game: object, sources: Sources) -> type[Study[Any]]:
    kind = type(game) if isinstance(game, Game) else game_class(game, sources)
    return study_class(kind) if kind else Study


def _check_keys(configs: Sequence[layers.Config], played: Sequence[type[Study[Any]]]) -> None:
    """Refuse a key that only other games take, which would otherwise be ignored."""
    for key in sorted({key for study in all_studies() for key in study.keys}):
        if any(config[key] for config in configs) and not any(key in study.keys for study in played):
            games = [name for name, kind in registered_games().items() if key in study_class(kind).keys]
            raise InputError(f"{key} is for {', '.join(games)}, which this run doesn't play")
