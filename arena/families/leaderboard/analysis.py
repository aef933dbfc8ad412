"""The leaderboard of a run that has anchors."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from arena.common.errors import InputError
from arena.families.leaderboard.board import across_games, profiles_of
from arena.families.leaderboard.entries import RankingEntry
from arena.families.leaderboard.ground import shared_games
from arena.families.leaderboard.tables import ANCHOR_MARKS, SCORE, game_table
from arena.plugins.analysis import Across, Analysis, AnalysisResult
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.reporting.cells import Cell, estimated
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.standings import RANGE_TITLE, WORST_TITLE, leader_finding, places_note, range_cell, rating_chart
from arena.reporting.tables import Table
from arena.reporting.text import count, short_names
from arena.runner.sequential import SequentialTest, strictest_of
from arena.stats.standings import Standing, standings


@dataclass
class LeaderboardResult(AnalysisResult):
    entry: RankingEntry

    @property
    def has_begun(self) -> bool:
        """Whether there is a deal that every lineup has played."""
        tallies = self.entry.tallies
        samples = (tallies.sample("payoff", [(lineup, 0)]) for lineup in self.entry.condition.lineups)
        return bool(np.all([sample.lower.weights > 0 for sample in samples], axis=0).any())

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        entries = [result.entry for result in results if result.has_begun]
        if not entries:
            return Across(warnings=["There is no leaderboard yet, as no deal has been played by all."])
        notes = []
        if waiting := len(results) - len(entries):
            notes.append(
                f"The leaderboard lacks {count(waiting, 'condition')} in which no deal has been played by all."
            )
        games = shared_games(entries)
        try:
            board = across_games(games, notes)
        except InputError as error:
            return Across(warnings=[f"There is no leaderboard: {error}."])
        if not board.played:
            return Across(warnings=["There is no leaderboard, as no player is in every game."])
        tests = [SequentialTest(None, entry.condition) for entry in entries if "precision" in entry.condition.game]
        ranking, profiles = standings(board.ratings, board.played, strictest_of(tests)), profiles_of(games)
        names = short_names(profiles)
        order = [standing["name"] for standing in ranking]
        table = _ranking_table(ranking, names)
        return Across(
            {"leaderboard": {"ranking": ranking, "profiles": profiles, "anchors": board.anchors}},
            tables=[table, game_table(order, profiles, board.anchors, names)],
            findings=[f"Over {count(len(board.anchors), 'game')}, {leader_finding(ranking, names, 'score')}"],
            main_table=table,
            warnings=notes,
        )


class LeaderboardAnalysis(Analysis):
    order = 60
    evaluations = ("sample", "exact")

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "anchors" in condition.game and "identity" in condition.game

    def result(self, general: ConditionResult, tallies: SeatTallies) -> LeaderboardResult:
        return LeaderboardResult(general, RankingEntry(self.condition, self.condition.game["identity"], tallies))


def _ranking_table(ranking: Sequence[Standing], names: Mapping[str, str]) -> Table:
    rows: list[list[Cell]] = [
        [
            standing["rank"],
            names[standing["name"]],
            range_cell(standing),
            estimated(standing["rating"]),
            standing.get("worst_case"),
            standing["matches"] or None,
        ]
        for standing in ranking
    ]
    columns = ["Rank", "Player", RANGE_TITLE, "Score", WORST_TITLE, "Matches"]
    chart = functools.partial(rating_chart, ranking, names, "Score, the mean over games", ANCHOR_MARKS)
    return Table("Leaderboard", columns, rows, f"{SCORE} {places_note(ranking)}", [chart], keys=2).pruned()
