"""What was found in one probe of self-awareness, and in all of a run's together."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from arena.families.probes import charts, tables
from arena.families.probes.scoreboard import scoreboard
from arena.games.conversations.battery import Test
from arena.games.conversations.probe import Exchange
from arena.plugins.analysis import Across, Fields, MainResult
from arena.reporting.cells import text_of
from arena.reporting.conditions import tables as usual
from arena.reporting.conditions.findings import sample_size
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.conditions.tables import invalid_replies, measured
from arena.reporting.report import Finding
from arena.reporting.tables import Table
from arena.reporting.text import count, interval, matches_in_all, short_names
from arena.stats.estimates import Estimate, Tally


class ReliabilityBin(TypedDict):
    """Bets with about the same stated chance."""

    stated: float
    happened: Estimate
    count: int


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
    scores: dict[str, Tally]  # In the battery.

    stands_alone = True

    def fields(self) -> Fields:
        players: dict[str, dict[str, object]] = {name: {"excluded": reason} for name, reason in self.unscored.items()}
        for name, bins in self.reliability.items():
            players[name]["reliability"] = bins
        return Fields(players=players, beside={"transcripts": self.transcripts} if self.test else {})

    def tables(self) -> Iterator[Table]:
        general = self.general
        measures = general.measures if self.test else {**general.measures, **usual.PAYOFF}
        rows = [
            [
                general.names[name],
                *usual.cells(general.players[name].estimates, measures),
                invalid_replies(general.players[name]),
                reason,
            ]
            for name, reason in self.unscored.items()
        ]
        columns = ["Subject", *usual.titles(measures), "Invalid replies", "Not scored, as"]
        yield Table("By subject", columns, rows, charts=[functools.partial(charts.reliability, self)])
        if self.test:
            yield tables.rubric_table(self.test)
            yield tables.transcript_table(self.transcripts, general.names)
        else:
            yield usual.comparison_table(general)

    def findings(self) -> Iterator[Finding]:
        """The battery has its findings across all of its tests."""
        general, name = self.general, self.headline[0]
        measure = general.measures[name]
        shown = [
            f"{text_of(measured(estimate, measure))} for {general.names[subject]}"
            for subject, player in general.players.items()
            if (estimate := player.estimates.get(name))
        ]
        if shown and not self.test:
            yield f"{measure.title} is {', '.join(shown)} {sample_size(general)}."

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        board = scoreboard(results)
        overview = [*tables.overview(results, board)] if len(results) == len(run) or board else None
        if not board:
            return Across(overview=overview)
        names, size = short_names(board["players"]), matches_in_all(result.matches for result in run)
        findings = [
            f"In the battery, {names[name]} has an index of {interval(line['index'])} over "
            f"{count(line['scored'], 'test')} {size}."
            if line["index"]
            else f"In the battery, {names[name]} has no index, as nobody judged it."
            for name, line in board["players"].items()
        ]
        return Across({"scoreboard": board}, overview, leads=True, findings=findings)
