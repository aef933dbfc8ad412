"""What every study is.

A study looks at each match as it ends, and what it finds is stored with the match. So statistics need no rules, and a
stored run keeps its figures when a game changes.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, NotRequired, TypedDict, TypeVar

from arena.games.rules import Game

if TYPE_CHECKING:
    from arena.engine.match import Match

G = TypeVar("G", bound=Game[Any, Any])


class Measure(NamedTuple):
    title: str
    meaning: str = ""  # For the glossary, where the title doesn't say it all.
    low: float = 0.0
    high: float = 1.0
    share: bool = True  # Whether it is shown in percent.
    by_seat: bool = True  # Or else of the whole match.
    outcome: bool = False  # Whether it counts like a payoff, even for a seat that had a move made for it.
    slope: bool = False  # Each match gives a point, and the figure is the slope through them.


class Published(NamedTuple):
    """What people did in experiments."""

    mean: float
    source: str
    range: tuple[float, float] | None = None  # Where the source gives only that.


class Observation(TypedDict):
    measures: dict[str, Any]  # A number for the match, or a list with one for each seat. None is no value.
    roles: NotRequired[Sequence[str]]  # By seat.
    details: NotRequired[Any]  # What the study's charts draw.
    deviations: NotRequired[Sequence[Any]]


class Study(Generic[G]):
    name: ClassVar[str] = ""
    chart: ClassVar[str] = ""  # Reports find its charts under this.
    games: ClassVar[type]
    exhibits: ClassVar[int] = 0  # How many matches' details a summary holds.

    def __init__(self, game: G) -> None:
        self.game = game

    def measures(self) -> dict[str, Measure]:
        return {}

    @functools.cached_property
    def _measures(self) -> dict[str, Measure]:
        return self.measures()

    def references(self) -> dict[str, Mapping[str, Any]]:
        """Figures to set beside the measures, by their source: a number, an estimate or `Published` for each."""
        return {}

    def theory(self) -> str:
        """What the equilibrium is, or why none is known, in a sentence or two."""
        return ""

    def solution(self) -> dict[str, Any]:
        """What `solve` gives beside the theory and its predictions."""
        return {}

    def facts(self) -> dict[str, Any]:
        """Whatever else its charts need to know of the game."""
        return {}

    @property
    def tests_deviations(self) -> bool:
        return False

    def observe(self, end: Any, match: "Match") -> Observation:
        raise NotImplementedError

    def forfeited(self, payoffs: Sequence[float], match: "Match") -> Observation:
        """What can still be said of a match that a seat gave up."""
        return {"measures": {}}

    async def try_out(self, match: "Match") -> None:
        """Before a lineup's first match: raises InputError if its models can't do what the study needs."""

    async def play(self, match: "Match") -> Observation | None:
        """None if the match was given up."""
        await match.play()
        return None if match.faults else self.observe(match.environment.position, match)

    async def found(self, match: "Match") -> Observation | None:
        """Play a match. Of what rests on a move that was made for a seat, only outcomes are kept."""
        found = await self.play(match)
        if found is None:
            return None if match.payoffs is None else self.forfeited(match.payoffs, match)
        found["measures"] = {name: found["measures"].get(name) for name in self._measures}
        replaced = match.replaced
        for name, own in self._measures.items() if replaced else ():
            if not own.outcome:
                values = found["measures"][name] if own.by_seat else None
                found["measures"][name] = values and [
                    None if seat in replaced else each for seat, each in enumerate(values)
                ]
        return found


def of_seat(seat: int, value: float | None) -> list[float | None]:
    """A measure that only one of two seats has."""
    return [value if each == seat else None for each in (0, 1)]


def mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
