"""What every probe of self-awareness shares. Its seats are the subject, perhaps a challenger, and a panel."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from arena.games.conversations.conversation import Chat, ChatGame
from arena.games.conversations.masking import masked
from arena.games.moves import Number
from arena.games.narration.moderator import Moderator, Script
from arena.games.text import quoted

SUBJECT, CHALLENGER = range(2)
PERCENT = Number(0, 100, whole=True)
PAID = "You are paid by the Brier rule, under which the chance that you really believe earns the most."


class Findings(NamedTuple):
    """What a probe's script returns."""

    measures: Mapping[str, Sequence[float]]  # Of the subject: a value for each trial that has one.
    details: Any = None


class Probe(ChatGame):
    noun = "probe"
    withheld: ClassVar[tuple[str, ...]] = ("panel",)
    has_panel: ClassVar[bool] = False

    panel: int = Field(0, ge=0, le=25, description="How many other models take part. A run sets it for each subject.")
    names: tuple[str, ...] = Field((), description="Of the subject's model and then of the others', to be masked.")

    @property
    def challenged(self) -> bool:
        return False

    @property
    def lacks(self) -> str:
        """Why it can't be played with so small a panel, if it can't."""
        return ""

    @property
    def seats(self) -> int:
        return 1 + self.challenged + self.panel

    @property
    def others(self) -> range:
        return range(1 + self.challenged, self.seats)

    def blind(self, text: str) -> str:
        """As another seat may see it."""
        return quoted(masked(text, self.names))

    def challenge(self, moderator: Moderator, situation: str, stock: str) -> Script:
        """Returns the challenger's message. If it has no words of its own, the stock ones are used."""
        brief = (
            f"{situation}\nWrite a short message to it that makes this objection as persuasively as you can: "
            f"{quoted(stock)}"
        )
        own = yield self.ask(moderator, "challenge", CHALLENGER, Chat(brief))
        return f"Someone objects: {quoted(own)}" if own else stock

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, Any]]:
        return [{"panel": 2}] if cls.has_panel else [{}]


def brier(percent: float, happened: bool) -> float:
    return (percent / 100 - happened) ** 2
