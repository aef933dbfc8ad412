"""What `arena evolve` returns."""

from collections.abc import Mapping
from typing import TypedDict

from arena.families.selection.selection import Selection
from arena.stats.estimates import Estimate
from arena.tasks.evolve.equilibria import FieldEquilibrium
from arena.tasks.evolve.invasion import Invasion


class MeanPayoff(TypedDict):
    player: str
    against: list[str]  # Those in the other seats.
    payoff: Estimate


class EvolvedCondition(Selection):
    condition: Mapping[str, object]
    game: str
    payoffs: list[MeanPayoff]
    invasion: dict[str, dict[str, Invasion]]  # By mutant and resident.
    stable: list[str]  # Those that are shown to repel every other.
    population: int
    fixation: dict[str, dict[str, Estimate]]  # By mutant and resident.
    equilibria: list[FieldEquilibrium]
    complete: bool  # Whether every extreme equilibrium is listed.


class SkippedCondition(TypedDict):
    condition: Mapping[str, object]
    reason: str
    missing: list[list[str]]  # The lineups that it lacks.
    command: str | None  # What plays them.


class EvolvedRun(TypedDict):
    run: str
    report: str
    results: list[EvolvedCondition]
    skipped: list[SkippedCondition]
    warnings: list[str]
    methods_of_play: str  # The run's games, models and settings, in words.
