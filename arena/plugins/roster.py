"""Who has entered a condition."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

from arena.agents.llm.player import ModelPlayer
from arena.agents.scripted.baselines import Random
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import design_of
from arena.plugins.entrant import Entrant
from arena.plugins.players import build_entrant, with_module


class Roster:
    """The entrants of one condition, by name. A study or a treatment may enter more before they are seated."""

    def __init__(self, config: Config, sources: Sources) -> None:
        self.config, self.sources = config, sources
        self.design = design = design_of(config)
        self.self_play = design.self_play
        self.entrants: dict[str, Entrant] = {}
        self.players = self.entered(design.players)  # Those who are compared.
        self.opponents = self.entered(design.opponents)
        if len(design.anchors) not in (0, 2):
            raise InputError("anchors takes two players, the weaker first, as in anchors=[random,nash]")
        self.players += self._ablated() + [name for name in self.entered(design.anchors) if name not in self.players]

    def enter(self, entrant: Entrant) -> str:
        if self.entrants.setdefault(entrant.name, entrant).identity != entrant.identity:
            raise InputError(f"two different players are both called {entrant.name}; give each its own name")
        return entrant.name

    def entered(self, entries: Iterable[object]) -> list[str]:
        """Enter players as a user writes them, and return their names."""
        return [self.enter(build_entrant(entry, self.config, self.sources)) for entry in entries]

    def widen_random(self) -> None:
        """Let every `random` draw from all that a model is offered."""
        for name, entrant in self.entrants.items():
            if type(entrant.player) is Random:
                self.entrants[name] = replace(entrant, player=Random(as_offered=True))

    def models(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if isinstance(self.entrants[name].player, ModelPlayer)]

    def _ablated(self) -> list[str]:
        """Each model among the players, once more with each module of `ablate`."""
        design, names = self.design, self.models(self.players)
        models = [entry for entry, name in zip(design.players, self.players, strict=True) if name in names]
        if design.ablate and not ((models or design.suite) and self.opponents):
            raise InputError("ablate needs a model among the players, and opponents for it to meet")
        return self.entered(itertools.starmap(with_module, itertools.product(models, design.ablate)))
