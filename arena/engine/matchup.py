"""A lineup, with all that it takes to play its matches."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from arena.agents.human import Human
from arena.agents.llm.modules.predict import Predict
from arena.agents.llm.modules.reflect import Reflect
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Player
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.training import Trainer
from arena.families.personas import population as personas
from arena.games.pricing.market import Market
from arena.games.rules import Game
from arena.record.design import Lineup


@dataclass(frozen=True)
class Matchup:
    lineup: Lineup
    game: Game[Any, Any]
    players: tuple[Player, ...]
    matches: int
    seed: int
    on_invalid: str
    horizon: int = 0  # Of the deviation test.
    suite: str | None = None
    population: personas.Population | None = None
    told: str | None = None  # Of kinship.
    assistants: Mapping[str, ModelPlayer] = field(default_factory=dict)

    @functools.cached_property
    def trainer(self) -> Trainer | None:
        learners = any(isinstance(player, QLearning) for player in self.players)
        return Trainer(self.game, self.players) if learners and isinstance(self.game, Market) else None

    @property
    def has_models(self) -> bool:
        return bool(self.assistants) or any(isinstance(player, ModelPlayer) for player in self.players)

    @property
    def has_human(self) -> bool:
        return any(isinstance(player, Human) for player in self.players)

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
