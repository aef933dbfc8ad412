"""The consensus game on show: the generator's chat, and then the judge's."""

from collections.abc import Iterator, Sequence
from typing import Self

from arena.families.probes.scene import ChatScene, is_of
from arena.games.conversations.consensus import Consensus
from arena.plugins.scene import StoredTurn
from arena.record.design import Condition
from arena.reporting.pictures import Picture, TextPart


class ConsensusScene(ChatScene):
    @classmethod
    def of(cls, condition: Condition) -> Self | None:
        return cls() if is_of(condition, Consensus) else None

    def seat_names(self, seats: int) -> Sequence[str]:
        return "Generator", "Judge"

    def pictures(self, turns: Sequence[StoredTurn], names: Sequence[str]) -> Iterator[Picture]:
        """The question is chance's first draw, so it is known even where no model was asked."""
        draws = turns[0].moves[0].get("chance") if turns else None
        question = (TextPart("The question", draws[0][0]),) if draws else ()
        for picture in super().pictures(turns, names):
            yield picture._replace(caption="", parts=(*question, *picture.parts))
