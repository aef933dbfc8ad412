"""The results that any condition has."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from arena.record.counts import CallTotals, MatchCounts
from arena.record.design import Condition, Lineup
from arena.record.measures import EXPECTED, Measure, Reference
from arena.reporting.text import count, label, short_names
from arena.stats.estimates import Comparison, Estimate, Estimates

GAIN = "best_reply_gain"


def sharpest(estimates: Mapping[str, Estimate | None], measure: str) -> Estimate | None:
    """A measure as reports show it: with its luck taken out, where that has been done."""
    return estimates.get(EXPECTED.get(measure, measure)) or estimates.get(measure)


@dataclass
class PlayerResult:
    role: str  # "player" for one who is compared.
    estimates: Estimates
    calls: CallTotals
    versions: list[str]  # Of its model, as providers named them.
    spoiled: int | None = None  # The matches in which it made no move.
    against: dict[str, Estimates] = field(default_factory=dict)  # By the names of those that it met.
    roles: dict[str, Estimates] = field(default_factory=dict)
    deals: int | None = None  # Where players stop at different times.


@dataclass
class PairingResult:
    matches: MatchCounts
    payoffs: list[Estimate | None] | None = None  # By seat.
    estimates: Estimates = field(default_factory=dict)
    gains: Sequence[Estimate | None] = ()  # By seat: what the best reply would add to its payoff.
    equilibrium: bool | None = None  # Of the whole match. None if the matches don't tell.
    expected_payoffs: list[Estimate | None] | None = None  # By seat, with the luck taken out.


class Exhibit(TypedDict):
    """One match, with what its study stored of it."""

    match: str
    deal: int
    players: list[str]
    roles: Any
    measures: Any
    details: Any


class Curve(TypedDict):
    """The means of a measure that has a value at each step of a match."""

    steps: list[int]  # From 1.
    values: list[Estimate]


# A lineup; the players of a table in alphabetical order, for all of their seat orders; or None for all matches.
CurveGroup = Lineup | tuple[str, ...] | None


@dataclass
class StudyResult:
    """What is known of the measures that were stored with each match, beside their estimates."""

    name: str
    measures: dict[str, Measure]
    facts: Mapping[str, Any]  # As the study stored them.
    references: Mapping[str, Mapping[str, Reference]] = field(default_factory=dict)  # By source and measure.
    exhibits: Sequence[Exhibit] = ()
    roles: dict[str, Estimates] = field(default_factory=dict)
    curves: dict[CurveGroup, dict[str, Curve]] = field(default_factory=dict)


class MatchCost(TypedDict):
    """Of one seat in one match."""

    calls: float | None
    input_tokens: float | None
    output_tokens: float | None
    usd: float | None


# What one more module adds to a model's payoff and to its cost.
AblationLine = TypedDict(
    "AblationLine",
    {"player": str, "module": str, "gain": Estimate | None, "distinct": bool, "without": MatchCost, "with": MatchCost},
)


@dataclass
class ConditionResult:
    """Who earned what in one condition, and what was measured in its matches."""

    condition: Condition
    deals: int  # Those that the estimates rest on.
    matches: MatchCounts
    overall: Estimates
    pairings: dict[Lineup, PairingResult]
    players: dict[str, PlayerResult]  # The best first, by their worst case where matches are void.
    comparisons: list[Comparison]
    study: StudyResult | None = None
    ablation: Sequence[AblationLine] = ()

    @functools.cached_property
    def names(self) -> dict[str, str]:
        """What tables call each player."""
        return short_names(self.players)

    @property
    def game(self) -> str:
        return str(self.condition.game["title"])

    @property
    def label(self) -> str:
        """What tells it from the run's other conditions."""
        return label(self.condition.label)

    @property
    def compared(self) -> list[str]:
        return [name for name, player in self.players.items() if player.role == "player"]

    @property
    def models(self) -> list[str]:
        return [name for name, player in self.players.items() if player.calls["made"]]

    @property
    def focus(self) -> list[str]:
        """The players whose results are broken down: the models, or else all who are compared."""
        return self.models or self.compared

    @functools.cached_property
    def has_luck_taken_out(self) -> bool:
        """Whether any player's expected payoff is other than its plain mean."""
        pairs = [(player.estimates["payoff"], sharpest(player.estimates, "payoff")) for player in self.players.values()]
        return any(
            not math.isclose(plain["mean"], sharp["mean"], abs_tol=1e-9) for plain, sharp in pairs if plain and sharp
        )

    @property
    def payoff_measure(self) -> str:
        return "payoff_per_round" if "payoff_per_round" in self.overall else "payoff"

    @property
    def measures(self) -> dict[str, Measure]:
        """The study's, without curves and the parts of a distribution, whose names have a dot."""
        measures = self.study.measures if self.study else {}
        return {name: measure for name, measure in measures.items() if "." not in name and not measure.along}

    @property
    def seat_measures(self) -> dict[str, Measure]:
        return {name: measure for name, measure in self.measures.items() if measure.by_seat}

    @property
    def references(self) -> Mapping[str, Mapping[str, Reference]]:
        return self.study.references if self.study else {}

    @property
    def exhibits(self) -> Sequence[Exhibit]:
        return self.study.exhibits if self.study else ()

    def own_estimates(self, measure: str) -> dict[str, Estimate]:
        """A measure by player. One of whole matches is a player's own only where it fills every seat."""
        if self.measures[measure].by_seat:
            by_player = {name: player.estimates for name, player in self.players.items()}
        elif self.condition.seating == "alone":
            by_player = {lineup.players[0]: pairing.estimates for lineup, pairing in self.pairings.items()}
        else:
            by_player = dict.fromkeys(self.players, self.overall) if len(self.players) == 1 else {}
        return {name: estimate for name, estimates in by_player.items() if (estimate := estimates.get(measure))}

    def basis(self, name: str | None = None) -> str:
        """What its figures, or those of one player, rest on: the words that close a sentence about them."""
        if self.condition.is_exact:
            return ""
        return f" ({count((self.players[name].deals if name else None) or self.deals, 'deal')})"

    def has_voids(self, name: str) -> bool:
        """Whether a player had a seat in a void match, so that its means are of a selection."""
        return any(pairing.matches["void"] for lineup, pairing in self.pairings.items() if name in lineup.players)

    def lineup_name(self, players: Sequence[str]) -> str:
        if self.condition.seating == "sides" and self.study:
            first, last = self.study.facts["sides"]
            return f"{self.names[players[0]]} as {first} v {self.names[players[-1]]} as {last}"
        return self.table_name(players)

    def table_name(self, players: Sequence[str]) -> str:
        """At a large table, runs of one player are counted."""
        names = [self.names[name] for name in players]
        if len(names) <= 3:
            return " v ".join(names)
        runs = [(name, len([*run])) for name, run in itertools.groupby(names)]
        separator = " v " if len(runs) == 2 else ", "
        return separator.join(f"{name} x{length}" if length > 1 else name for name, length in runs)


def compared_names(results: Iterable[ConditionResult]) -> dict[str, str]:
    """What a table across conditions calls each player who is compared."""
    return short_names(dict.fromkeys(name for result in results for name in result.compared))
