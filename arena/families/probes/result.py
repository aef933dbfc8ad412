"""What was found in one probe of self-awareness, and in all of a run's together."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from matplotlib.figure import Figure

from arena.families.probes import charts, tables
from arena.families.probes.findings import battery_findings
from arena.families.probes.leniency import GradedTest
from arena.families.probes.measures import ReliabilityBin
from arena.families.probes.scoreboard import scoreboard
from arena.games.conversations.battery import Test
from arena.games.conversations.probe import Exchange
from arena.plugins.analysis import Across, Fields, MainResult
from arena.reporting.cells import Cell, text_of
from arena.reporting.conditions import tables as usual
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.conditions.tables import invalid_replies, measured
from arena.reporting.drawing import gist, intervals
from arena.reporting.report import Finding
from arena.reporting.tables import Chart, Table
from arena.reporting.text import between, count, matches_in_all
from arena.stats.estimates import Estimates


class Transcript(TypedDict):
    """One trial of a test of the battery."""

    match: str
    subject: str
    trial: int
    turns: list[Exchange]
    verdicts: dict[str, int | None]  # By judge.


@dataclass
class ProbeResult(MainResult):
    test: Test | None  # In the battery.
    headline: Sequence[str]  # The measures that the overview shows.
    unscored: dict[str, str | None]  # By subject: why it has no result, if it has none.
    reliability: dict[str, list[ReliabilityBin]]
    transcripts: list[Transcript]
    trials: GradedTest  # In the battery.
    comparable: Sequence[str]  # In the battery: the subjects whose scores are free of their judges' leniency.

    stands_alone = True

    def fields(self) -> Fields:
        players: dict[str, dict[str, object]] = {name: {"excluded": reason} for name, reason in self.unscored.items()}
        for name, bins in self.reliability.items():
            players[name]["reliability"] = bins
        for name in players if self.test else ():
            players[name]["comparable"] = name in self.comparable
        return Fields(players=players, beside={"transcripts": self.transcripts} if self.test else {})

    def shown(self, subject: str) -> Estimates:
        """A subject's figures for tables. Where only a mutual self-preference is known, its own is left out."""
        estimates = self.general.players[subject].estimates if subject in self.general.players else {}
        return {**estimates, "self_preference": None} if "mutual_self_preference" in estimates else estimates

    def tables(self) -> Iterator[Table]:
        if self.test:
            yield self._subject_table(*tables.score_columns(self))
            yield tables.rubric_table(self.test)
            yield tables.transcript_table(self.transcripts, self.general.names)
        else:
            measures = {**self.general.measures, **usual.PAYOFF}
            cells = {name: usual.cells(self.shown(name), measures) for name in self.unscored}
            yield self._subject_table(usual.titles(measures), cells)
            yield usual.comparison_table(self.general)

    def main_table(self, drawn: Sequence[Chart]) -> Table:
        table, name = next(self.tables()), self._first_measure
        return table.with_charts(functools.partial(self._headline_chart, name)) if name else table

    @property
    def _first_measure(self) -> str | None:
        """The first headline measure that has values. The battery has its findings across all of its tests."""
        return None if self.test else next((name for name in self.headline if name in self.general.overall), None)

    def _headline_chart(self, name: str) -> Figure | None:
        measure = self.general.measures[name]
        rows = [(self.general.names[subject], self.shown(subject).get(name)) for subject in self.unscored]
        return intervals(rows, self.general.game, measure.title, about=gist(measure), is_share=measure.share)[0]

    def _subject_table(self, titles: Sequence[str], cells: Mapping[str, Sequence[Cell]]) -> Table:
        players, names = self.general.players, self.general.names
        rows = [
            [names[name], *cells[name], players[name].spoiled or None, invalid_replies(players[name]), reason]
            for name, reason in self.unscored.items()
        ]
        columns = ["Subject", *titles, "Unanswered", "Invalid replies", "Not scored, as"]
        note = tables.UNANSWERED if any(player.spoiled for player in players.values()) else ""
        return Table("By subject", columns, rows, note, [functools.partial(charts.reliability, self)])

    def findings(self) -> Iterator[Finding]:
        general = self.general
        if not (name := self._first_measure):
            return
        measure, shown = general.measures[name], []
        for subject, player in general.players.items():
            if estimate := player.estimates.get(name):
                if player.spoiled:  # The mean of the rest may flatter it, so only the interval is stated.
                    unanswered = count(player.spoiled, "match", "matches")
                    shown.append(
                        f"{between(estimate, measure.share)} for {general.names[subject]} (no answer in {unanswered})"
                    )
                else:
                    shown.append(f"{text_of(measured(estimate, measure))} for {general.names[subject]}")
        if shown:
            yield f"“{measure.title}” is {', '.join(shown)}{general.basis()}."

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        board = scoreboard(results)
        overview = [*tables.overview(results, board)] if len(results) == len(run) or board else None
        if not board:
            return Across(overview=overview)
        findings = [*battery_findings(board, matches_in_all(result.matches for result in run))]
        return Across(
            {"scoreboard": board}, overview, leads=True, findings=findings, main_table=tables.index_table(board)
        )
