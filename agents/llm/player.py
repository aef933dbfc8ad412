"""A language model in a seat."""

import copy
import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, Self

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.messages import Call
from arena.agents.llm.modules.module import Module, Rest
from arena.agents.llm.modules.reflect import Reflect
from arena.agents.llm.prompt import DEFAULT_TEMPLATE, Prompter, compiled
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.agents.player import Decision, NoMove, Player
from arena.games.luck import Luck
from arena.games.rules import Game, View


class ModelPlayer(Player):
    """A player that asks a model for each move, through its modules. `given` is its settings before any defaults."""

    def __init__(self, model: str, settings: ModelSettings, modules: Sequence[Module] = ()) -> None:
        embedded = model.startswith(EMBEDDED)
        self.model, self.given, self.modules = model, settings, modules
        self._fresh_modules = modules
        values = settings.model_dump()
        values["decide"] = settings.decide or ("score" if embedded else "generate")
        values["max_tokens"] = settings.max_tokens or (128 if embedded and not settings.thinking else None)
        values["template"] = settings.template or DEFAULT_TEMPLATE
        self.settings = ModelSettings.model_validate(values)
        self._prompter = Prompter(model, self.settings)
        compiled(values["template"])  # A faulty template is reported before any call.

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        seated = copy.copy(self)
        seated.modules, seated._prompter = [*map(copy.copy, self.modules)], copy.copy(self._prompter)
        return seated

    def adopt(self, persona: str) -> None:
        """Add a paragraph to the system prompt of a seated copy."""
        self._prompter.persona = f"{self._prompter.persona}\n\n{persona}".strip()

    def bare(self) -> Self:
        """A copy without modules, which can be asked on the side without changing this one."""
        bare = copy.copy(self)
        bare.modules, bare._prompter = (), copy.copy(self._prompter)
        return bare

    def under(self, **settings: Any) -> Self:
        """The same model with some other settings."""
        return type(self)(self.model, type(self.given).model_validate(self.given.model_dump() | settings), self.modules)

    @property
    def reflection(self) -> Reflect | None:
        return next((module for module in self.modules if isinstance(module, Reflect)), None)

    def deliberation(self, view: View, luck: Luck, call: Call) -> Deliberation:
        return Deliberation(self._prompter, view, luck, call)

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        if self.modules and view.game.starts_afresh(view.facts):
            self.modules = [
                module if module is self.reflection else copy.copy(fresh)
                for module, fresh in zip(self.modules, self._fresh_modules, strict=True)
            ]
        deliberation = self.deliberation(view, luck, call)
        rest: Rest = Deliberation.move
        for module in reversed(self.modules):
            rest = functools.partial(module.decide, rest=rest)
        decision = await rest(deliberation)
        return dataclasses.replace(decision, notes=deliberation.notes) if isinstance(decision, Decision) else decision
