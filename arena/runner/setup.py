"""What any job starts from, whether it plays matches or not."""

import functools
from abc import ABC, abstractmethod
from typing import Any

from arena.agents.llm.messages import Readiness
from arena.agents.llm.player import ModelPlayer
from arena.common.errors import InputError, validated
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import Budget, Execution
from arena.config.storable import storable
from arena.record.design import Condition, Lineup

RequiredModels = dict[
    tuple[str, str], tuple[str, ModelPlayer]
]  # By model and settings, with the name of a player that uses it.
ReadyModels = dict[tuple[str, str], Readiness]


class Setup(ABC):
    """All bad input is refused while one is made, before any call."""

    def __init__(self, config: Config, sources: Sources) -> None:
        execution = {key: config[key] for key in Execution.model_fields}
        self.execution = validated(Execution, {**execution, "budget": validated(Budget, config["budget"], "budget.")})
        if self.execution.workers and self.execution.scheduler:
            raise InputError("give workers or scheduler, not both")
        sources.trust.check_scheduler(self.execution.scheduler)
        self.task = self.execution.task
        if self.task == "import":
            raise InputError("task=import is set by arena import")
        self.given, self.sources = config, sources
        self.conditions: list[Condition] = []
        # By condition: what its matches have in common, and must have in common with any that join them.
        self.identity: dict[str, dict[str, Any]] = {}

    @property
    @abstractmethod
    def models(self) -> RequiredModels: ...

    def is_sequential(self, lineup: Lineup) -> bool:
        """Whether each of a lineup's deals depends on those before it."""
        return False

    @functools.cached_property
    def config(self) -> Config:
        """As the run keeps it."""
        paths = self.sources.folders if self.sources.used_folders else []
        return dict(storable({**self.given, "out": None, "paths": paths, "files": self.sources.texts}))

    def check_priced(self, name: str, readiness: Readiness) -> None:
        if self.execution.budget.usd is None:
            return
        if readiness.price is None and not readiness.reports_cost:
            raise InputError(
                f"budget.usd needs a price for {name}, and none is known; give dollars for a million tokens, "
                "as in llm.price.input=0.15 llm.price.output=0.6"
            )
