"""What a record says of a figure that is measured in each match."""

import math
from typing import Any, NamedTuple, NotRequired, TypedDict

# The measures that are also given with their luck taken out, each with the name that it then has; and the reverse.
EXPECTED = {name: f"expected_{name}" for name in ("payoff", "payoff_worst_case", "payoff_per_round", "cooperation")}
PLAIN = {expected: name for name, expected in EXPECTED.items()}
EXPECTED_PAYOFF = EXPECTED["payoff"]


class Measure(NamedTuple):
    """How a figure of a match is named, bounded and shown. Only the title is needed."""

    title: str
    meaning: str = ""  # For the glossary, where the title doesn't say it all.
    low: float | None = None  # The least and the most that it can be. Intervals keep within them.
    high: float | None = None
    share: bool = False  # Whether it is shown in percent.
    by_seat: bool | None = None  # Whether each seat has its own. By default, if it is given as a list.
    outcome: bool = False  # Whether it counts like a payoff, even for a seat that had a move made for it.
    slope: bool = False  # Whether each match gives a point (x, y), and the figure is the slope through them.
    along: str = ""  # Makes it a curve, with a value for each step of a match. This names a step, as in "Month".

    @property
    def limits(self) -> tuple[float, float]:
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    def stored(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if key != "along" or value}


def rate(
    title: str, meaning: str = "", low: float = 0.0, high: float = 1.0, by_seat: bool = True, outcome: bool = False
) -> Measure:
    """A measure that is shown in percent."""
    return Measure(title, meaning, low, high, True, by_seat, outcome)


class Reference(TypedDict):
    """A figure of theory, of a simulation, or from a published `source`, in the form of an estimate."""

    mean: float
    low: float
    high: float
    source: NotRequired[str]


class StoredStudy(TypedDict):
    """What a condition keeps of its game's study, under the key `study`."""

    name: str
    measures: dict[str, Any]  # By name, the fields of each `Measure`.
    references: dict[str, dict[str, Reference]]  # By source and measure.
    exhibits: int
    facts: dict[str, Any]
