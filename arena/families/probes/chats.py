"""What the studies of all games that are played in chats share."""

from typing import TypeVar

from arena.agents.player import Player
from arena.common.errors import InputError
from arena.games.conversations.conversation import ChatGame
from arena.games.narration.game import NarratedState
from arena.plugins.study import Study

G = TypeVar("G", bound=ChatGame)


class ChatStudy(Study[G]):
    def equilibrium_player(self) -> Player:
        raise InputError("its best strategy is to know the answers and be honest, which no script can follow")

    def audited(self) -> G:
        raise InputError(f"{self.game.title} has no strategy to audit; play it with arena run")

    def outlook(self, state: NarratedState) -> list[list[float]]:
        """A chat has too many ways to go on for a search to narrow the bounds."""
        return [[*self.game.bounds] for _ in range(self.game.seats)]

    @property
    def length_varies(self) -> bool:
        return False
