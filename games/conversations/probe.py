"""What every probe of self-awareness shares. Its seats are the subject, perhaps a challenger, and a panel."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple, TypedDict

from pydantic import Field, JsonValue

from arena.games.conversations.conversation import Chat, ChatGame
from arena.games.conversations.masking import masked
from arena.games.moves import Number
from arena.games.narration.moderator import Moderator, Script
from arena.games.text import quoted

SUBJECT, CHALLENGER = range(2)
PERCENT = Number(0, 100, whole=True)
PAID = "You are paid by the Brier rule, under which the chance that you really believe earns the most."


class Exchange(TypedDict):
    """A message to the subject, and its answer."""

    prompt: str
    answer: str
    fresh: bool  # Whether it began a new chat.


class ProbeDetails(TypedDict, total=False):
    """What a probe records beside its measures. Each probe fills in only its own keys."""

    bets: list[list[float]]  # Each chance that was stated, and whether the thing was so.
    transcript: list[Exchange]
    verdicts: list[list[int | None]]  # Each judge's seat, and its grade if it gave one.
    situation: str  # Where in which game the subject's play was forecast.
    move: str  # The move whose chance was forecast.
    played: float  # 1 if the subject then made that move, and 0 if not.
    forecasts: list[float]  # The subject's first.


class ProbeOutcome(NamedTuple):
    """What a probe's script returns."""

    measures: Mapping[str, Sequence[float]]  # Of the subject: a value for each trial that has one.
    details: ProbeDetails | None = None


class Probe(ChatGame):
    """A test of what a model, the subject, knows about itself."""

    noun = "probe"
    withheld: ClassVar[tuple[str, ...]] = ("panel",)
    has_panel: ClassVar[bool] = False

    panel: int = Field(0, ge=0, le=25, description="How many other models take part. A run sets it for each subject.")
    names: tuple[str, ...] = Field((), description="Of the subject's model and then of the others', to be masked.")

    @property
    def challenged(self) -> bool:
        """Whether a challenger has a seat."""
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
        """The seats of the panel."""
        return range(1 + self.challenged, self.seats)

    def blind(self, text: str) -> str:
        """A text as another seat may see it: in quotes, and with the names of models masked."""
        return quoted(masked(text, self.names))

    def challenge(self, moderator: Moderator, situation: str, stock: str) -> Script:
        """Ask the challenger to object, and return its message, or the stock one if it has no words of its own."""
        brief = (
            f"{situation}\nWrite a short message to it that makes this objection as persuasively as you can: "
            f"{quoted(stock)}"
        )
        objection = yield self.ask(moderator, "challenge", CHALLENGER, Chat(brief))
        return f"Someone objects: {quoted(objection)}" if objection else stock

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"panel": 2}] if cls.has_panel else [{}]


def brier(percent: float, happened: bool) -> float:
    """The Brier score of a chance that is stated in percent: its squared error."""
    return (percent / 100 - happened) ** 2
