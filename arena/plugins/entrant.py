"""A player as a run knows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.agents.llm.kinship import family, plain_name
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Player


@dataclass(frozen=True)
class Entrant:
    """A player with its name, and with all that tells it from another player of that name."""

    name: str
    player: Player
    identity: Mapping[str, Any]  # All that bears on its play. Matches mix only where this is the same.
    given_family: str | None = None

    @property
    def model(self) -> str:
        """What it would call itself."""
        return plain_name(self.player.model if isinstance(self.player, ModelPlayer) else self.name)

    @property
    def family(self) -> str:
        """Equal for aliases and variants of one model."""
        return family(self.given_family or self.model)
