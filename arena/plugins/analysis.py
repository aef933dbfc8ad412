"""The interface of an analysis: from stored matches to a typed result, and from that to the parts of a report."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from arena.common.arrays import Array
from arena.plugins.discovery import import_from_each, subclasses
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.history import Observation, StoredMatch, observation_of
from arena.record.measures import Measure
from arena.record.store import Record
from arena.reporting.cells import Cell
from arena.reporting.conditions import answers, best_replies
from arena.reporting.conditions import tables as usual
from arena.reporting.conditions.answers import ResearchQuestion, question_of
from arena.reporting.conditions.findings import leader_findings, outcome_findings
from arena.reporting.conditions.results import GAIN, ConditionResult
from arena.reporting.report import Finding, Term
from arena.reporting.tables import Chart, Table
from arena.reporting.text import interval, points
from arena.stats.estimates import Clusters, Scale, excludes, is_certain


@dataclass
class Batch:
    """Some of one lineup's matches that have payoffs, in the order of their deals."""

    lineup: Lineup
    span: range  # Every lineup gives its matches of these deals before any gives later ones.
    matches: Sequence[StoredMatch]
    deals: Array
    models: Sequence[bool]  # By seat: whether a model has it.
    measures: dict[str, Array]  # By match and seat: the payoff, and what earlier analyses have measured.

    @functools.cached_property
    def observations(self) -> list[Observation]:
        return [observation_of(match) for match in self.matches]


class Fields(NamedTuple):
    """What a result adds to a condition's JSON, by where it goes."""

    game: Mapping[str, object] = {}
    overall: Mapping[str, object] = {}
    pairings: Mapping[Lineup, Mapping[str, object]] = {}
    players: Mapping[str, Mapping[str, object]] = {}
    controls: Mapping[str, object] = {}
    beside: Mapping[str, object] = {}


@dataclass(frozen=True)
class Across:
    """What the results of one analysis say when a run's conditions are taken together."""

    fields: Mapping[str, object] = field(default_factory=dict)  # For the top of the summary.
    overview: Sequence[Table] | None = None  # In place of the usual table of conditions.
    leads: bool = False  # Whether the overview has findings of its own, so that even a few conditions get it.
    has_effects: bool = False  # Whether the overview stands for the usual effects of swept keys.
    tables: Sequence[Table] = ()  # After those effects.
    findings: Sequence[Finding] = ()  # They come before those of single conditions.
    main_table: Table | None = None  # The one that goes with the findings.
    warnings: Sequence[str] = ()
    glossary: Sequence[Term] = ()
    methods: str = ""  # Sentences for the paragraph on the methods.


@dataclass
class AnalysisResult:
    """What an analysis found in one condition. Its tables come before those of the players."""

    comes_last: ClassVar[bool] = False  # Whether its tables follow those of the players instead.

    general: ConditionResult

    def fields(self) -> Fields:
        return Fields()

    def tables(self) -> Iterable[Table]:
        """Empty ones are left out, and so are columns without a value."""
        return ()

    def measure_charts(self) -> Sequence[Chart]:
        """Charts for the first table of the study's measures."""
        return ()

    def verdicts(self) -> Iterable[Finding]:
        """Findings that come before all others, as they answer the question of the run."""
        return ()

    def findings(self) -> Iterable[Finding]:
        """Those that follow the verdicts, the weightiest first."""
        return ()

    def verdict_table(self) -> Table | None:
        """The one table that goes with the verdicts. Its first chart is the one figure."""
        return None

    def overview_cells(self, player: str) -> Mapping[str, Cell]:
        """More columns for a player's row in a table that sums up, by their titles."""
        return {}

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        """Takes the conditions that have a result of this class, and all those of the run."""
        return Across()


@dataclass
class MainResult(AnalysisResult):
    """The one result of a condition that lays out its players. A family may put its own in place of this."""

    stands_alone: ClassVar[bool] = False  # Whether its tables and findings are all that the condition shows.
    telling: ClassVar[str] = "payoff"  # The measure by which conditions are compared, where it has values.

    @property
    def rounds(self) -> int | None:
        """The length of every match, for the heading."""
        return None

    def rules(self) -> Table | None:
        return None

    def tables(self) -> Iterable[Table]:
        result = self.general
        varied = [name for name in result.focus if len(result.players[name].against) > 1 or not result.measures]
        yield usual.payoff_table(result)
        yield best_replies.equilibrium_table(result)
        yield usual.opponent_table(result, varied)
        yield usual.comparison_table(result)
        yield usual.reply_table(result)

    def findings(self) -> Iterable[Finding]:
        """First the one that answers the condition's question."""
        result = self.general
        gains = [*best_replies.gain_findings(result), *best_replies.equilibrium_findings(result)]
        leaders, outcomes = [*leader_findings(result)], [*outcome_findings(result)]
        findings = {
            ResearchQuestion.WINNER: leaders + outcomes + gains,
            ResearchQuestion.BEST_REPLY: gains + outcomes + leaders,
            ResearchQuestion.OUTCOME: outcomes + gains + leaders,
        }[question_of(result)]
        if excludes(effect := result.overall.get("seat_effect")):
            findings.append(
                f"Seats matter: the first is worth {points(interval(effect))} a match. Players take each in turn."
            )
        return findings

    def main_table(self, drawn: Sequence[Chart]) -> Table:
        """The table that goes with the first of its findings. `drawn` are the charts of the study's measures."""
        match question_of(self.general):
            case ResearchQuestion.WINNER:
                return answers.winner_table(self.general, self.overview_cells)
            case ResearchQuestion.BEST_REPLY:
                return answers.best_reply_table(self.general, self.telling_columns)
            case ResearchQuestion.OUTCOME:
                return answers.outcome_table(self.general, drawn)

    @property
    def telling_columns(self) -> Mapping[str, Measure]:
        """The few measures of a player that stand beside its payoff in a table that sums up."""
        return dict([*self.general.seat_measures.items()][:1])

    @property
    def is_undecided(self) -> bool:
        """Whether more matches might settle what its first finding leaves open."""
        result = self.general
        if question_of(result) is ResearchQuestion.BEST_REPLY:
            gains = [result.players[name].estimates.get(GAIN) for name in result.focus]
            return any(gain and gain["low"] <= 0 < gain["high"] for gain in gains)
        return question_of(result) is ResearchQuestion.WINNER and any(
            result.compared[0] in comparison["players"] and not comparison["distinct"] and not is_certain(gap)
            for comparison in result.comparisons
            if (gap := comparison["difference"])
        )

    def cautions(self) -> Iterable[str]:
        """What should make a reader doubt the findings."""
        low, high = self.general.condition.game["bounds"]
        paid = [
            payoff["mean"] for pairing in self.general.pairings.values() for payoff in pairing.payoffs or () if payoff
        ]
        slack = 1e-9 * max(abs(low), abs(high))
        if paid and not low - slack <= min(paid) <= max(paid) <= high + slack:
            yield f"The game pays outside its bounds of {low:g} and {high:g}, which intervals rest on; correct them."

    def overview_cells(self, player: str) -> Mapping[str, Cell]:
        columns = self.telling_columns
        cells = dict(
            zip(usual.titles(columns), usual.cells(self.general.players[player].estimates, columns), strict=True)
        )
        return {**cells, best_replies.TITLE: best_replies.player_gain_cell(self.general, player)}


class Analysis(ABC):
    """Reads one condition's matches, a batch at a time, so that memory doesn't grow with them.

    It has only the record, and runs none of a user's code. A subclass in the module `analysis` of a folder of
    `arena.families` is found.
    """

    order: ClassVar[int]  # Lower ones take each batch first, and their tables come first.
    evaluations: ClassVar[Sequence[str]] = (
        "sample",
    )  # The values of `evaluate` that it serves. An exact run has no batches.
    batch_size = 2000
    scales: Mapping[str, Scale] = {}  # Of the measures that `take` returns.
    by_opponent: Sequence[str] = ()  # The measures that are also given over all players, and against each opponent.

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        self.condition, self.clusters = condition, clusters

    @classmethod
    @abstractmethod
    def applies(cls, condition: Condition) -> bool: ...

    def take(self, batch: Batch) -> Mapping[str, Array]:
        """Take in some matches. Returns measures of players by match and seat, with NaN for no value."""
        return {}

    def complete(self, tallies: SeatTallies) -> None:  # noqa: B027
        """Once all matches are in: put into the tallies what could only be worked out from all of them."""

    @abstractmethod
    def result(self, general: ConditionResult, tallies: SeatTallies) -> AnalysisResult: ...


class ExhibitAnalysis(Analysis):
    """Reads no matches, and only shows more of what a study stored: that with one `study` name, or one `chart` name."""

    order = 20
    study: ClassVar[str | None] = None
    chart: ClassVar[str | None] = None
    result_class: ClassVar[type[AnalysisResult]]

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        stored = condition.game.get("study")
        return stored is not None and (stored["name"] == cls.study or stored["facts"]["chart"] == cls.chart)

    def result(self, general: ConditionResult, tallies: SeatTallies) -> AnalysisResult:
        return self.result_class(general)


class SoleAnalysis(ABC):
    """Reads a condition that is no tournament between equals, in place of all other analyses. It is found likewise."""

    @classmethod
    @abstractmethod
    def applies(cls, condition: Condition) -> bool: ...

    @abstractmethod
    def read(self, record: Record, condition: Condition) -> MainResult: ...


def stored_fact(condition: Condition, name: str) -> Any:
    """One of the facts that a condition keeps of its game's study, or None."""
    return condition.game["study"]["facts"].get(name) if "study" in condition.game else None


def analyses_of(condition: Condition) -> list[type[Analysis]]:
    import_from_each("arena.families", "analysis")
    kinds = [kind for kind in subclasses(Analysis) if not inspect.isabstract(kind) and kind.applies(condition)]
    evaluation = "exact" if condition.is_exact else "sample"
    return sorted((kind for kind in kinds if evaluation in kind.evaluations), key=lambda kind: kind.order)


def sole_analysis_of(condition: Condition) -> SoleAnalysis | None:
    import_from_each("arena.families", "analysis")
    return next((kind() for kind in subclasses(SoleAnalysis) if kind.applies(condition)), None)
