"""What every study is.

A study looks at each match as it ends, and what it finds is stored with the match. So statistics need no rules, and a
stored run keeps its figures when a game changes.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, NotRequired, TypedDict, TypeVar

from arena.games.rules import Game

if TYPE_CHECKING:
    from arena.running.match import Match

G = TypeVar("G", bound=Game[Any, Any])


class Measure(NamedTuple):
    title: str
    meaning: str = ""  # For the glossary, where the title doesn't say it all.
    low: float = 0.0
    high: float = 1.0
    share: bool = True  # Whether it is shown in percent.
    by_seat: bool = True  # Or else of the whole match.


class Observation(TypedDict):
    measures: dict[str, Any]  # A number for the match, or a list with one for each seat. None is no value.
    roles: NotRequired[Sequence[str]]  # By seat.
    details: NotRequired[Any]  # What the study's charts draw.


class Study(Generic[G]):
    name: ClassVar[str] = ""  # Reports find its charts under this.
    games: ClassVar[type]
    exhibits: ClassVar[int] = 0  # How many matches' details a summary holds.

    def __init__(self, game: G) -> None:
        self.game = game

    def measures(self) -> dict[str, Measure]:
        raise NotImplementedError

    def references(self) -> dict[str, Mapping[str, Any]]:
        """Figures to set beside the measures, by their source: a number or an estimate for each measure."""
        return {}

    def facts(self) -> dict[str, Any]:
        """Whatever else its charts need to know of the game."""
        return {}

    def observe(self, end: Any, match: "Match") -> Observation:
        raise NotImplementedError

    async def play(self, match: "Match") -> Observation | None:
        """None if the match was given up."""
        await match.play()
        return None if match.faults else self.observe(match.environment.position, match)


def mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
