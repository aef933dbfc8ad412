"""The consensus game on show: the generator's chat, and then the judge's."""

from collections.abc import Sequence
from typing import Self

from arena.families.probes.scene import ChatScene, is_of
from arena.games.conversations.consensus import Consensus
from arena.record.design import Condition


class ConsensusScene(ChatScene):
    @classmethod
    def of(cls, condition: Condition) -> Self | None:
        return cls() if is_of(condition, Consensus) else None

    def seat_names(self, seats: int) -> Sequence[str]:
        return "Generator", "Judge"
