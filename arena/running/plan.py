"""From a configuration to everything that a run will play. All bad input is refused here, before any call."""

from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.config import conversations, layers
from arena.config.files import Sources
from arena.config.games import takes
from arena.config.storable import storable
from arena.games.errors import InputError, brief
from arena.record.design import Lineup, identity_key
from arena.running.fixture import Fixture
from arena.running.planned import PlannedCondition
from arena.running.setup import Cast, Setup


class Plan(Setup):
    def __init__(self, config: layers.Config, sources: Sources) -> None:
        super().__init__(config, sources)
        self.fixtures: dict[str, Fixture] = {}
        conditions = list(layers.conditions(config))
        conversations.check_used(config, [own["game"]["id"] for _, own in conditions])
        games = [own["game"]["id"] for _, own in conditions] if config["conditions"] else []
        shared = [key for key in config["game"] if key != "id" and any(takes(game, key, sources) for game in games)]
        for label, own in conditions:
            # In an experiment of several games, game.NAME is for those that have such a parameter.
            foreign = [key for key in shared if not takes(own["game"]["id"], key, sources)]
            own["game"] = {key: value for key, value in own["game"].items() if key not in foreign}
            for each in conversations.expanded(label, own, sources):
                self._add(storable(each[0]), each[1], sources)

    @property
    def has_human(self) -> bool:
        return any(fixture.has_human for fixture in self.fixtures.values())

    @property
    def models(self) -> Cast:
        return {
            (player.model, player.settings.key): (name, player)
            for fixture in self.fixtures.values()
            for name, player in [
                *zip(fixture.lineup.players, fixture.players, strict=True),
                *fixture.assistants.items(),
            ]
            if isinstance(player, ModelPlayer)
        }

    def is_sequential(self, lineup: Lineup) -> bool:
        return self.fixtures[lineup.key].reflects

    def find(self, match: str | int) -> tuple[Fixture, int]:
        """The fixture and the deal of a match's id, or of a deal of the first pairing."""
        key, _, deal = str(match).rpartition("-")
        fixture = self.fixtures.get(key) if key else next(iter(self.fixtures.values()))
        if fixture is None or not deal.isdecimal() or len(deal) > 12 or int(deal) >= fixture.matches:
            raise InputError(f"the run has no match {brief(match)}; arena export RUN matches lists them")
        return fixture, int(deal)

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
