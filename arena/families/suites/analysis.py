"""Each player's score over the games of a suite."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from matplotlib.figure import Figure

from arena.plugins.analysis import Across, Analysis, AnalysisResult, Fields
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition
from arena.reporting.cells import Cell, estimated
from arena.reporting.conditions.results import ConditionResult, compared_names
from arena.reporting.conditions.tables import invalid_replies
from arena.reporting.drawing import PALETTE, intervals
from arena.reporting.tables import Table
from arena.reporting.text import count, interval, matches_in_all
from arena.stats.estimates import Clusters, Estimate, Estimates
from arena.stats.samples import Sample


@dataclass
class SuiteResult(AnalysisResult):
    key: str  # The name of the suite's measure.
    scores: dict[str, Sample]  # By player.
    worst_cases: dict[str, Sample]

    def fields(self) -> Fields:
        return Fields({"suite": self.key})

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        key, names = results[0].key, compared_names(run)
        games = [result.general for result in results]
        scores = _means([result.scores for result in results])
        worst = _means([result.worst_cases for result in results])
        size = matches_in_all(game.matches for game in run)
        findings = [
            f"{names[name]} scores {interval(score)} over {count(len(games), 'game')} {size}."
            for name, score in scores.items()
            if score
        ]
        overview = [_score_table(games, key, scores, worst), _game_table(games, key)]
        fields = {"suite": {"measure": key, "players": scores, "worst_case": worst}}
        main_table, overall = overview[0], [(names[name], score) for name, score in scores.items()]
        if len(scores) > 1:
            main_table = main_table.with_charts(lambda: intervals(overall, "Over all games", overview[0].title)[0])
        return Across(fields, overview, leads=True, findings=findings, main_table=main_table)


class SuiteAnalysis(Analysis):
    order = 50

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "suite" in condition.game

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self.by_opponent = [condition.game["suite"]]

    def result(self, general: ConditionResult, tallies: SeatTallies) -> SuiteResult:
        key, names = self.condition.game["suite"], self.condition.players
        scores = {name: tallies.of_player(key, name) for name in names}
        return SuiteResult(general, key, scores, {name: tallies.worst_case(key, tallies.seats[name]) for name in names})


def _means(games: Sequence[Mapping[str, Sample]]) -> Estimates:
    """Each player's mean over the games. It has none if some game gave it no score."""
    names = dict.fromkeys(itertools.chain(*games))
    return {name: Sample.mean_of([game[name] for game in games if name in game]).estimate() for name in names}


def _score_table(games: Sequence[ConditionResult], key: str, scores: Estimates, worst: Estimates) -> Table:
    names, has_void = compared_names(games), any(game.matches["void"] for game in games)
    ranked = sorted(scores.items(), key=lambda item: -least["mean"] if (least := worst[item[0]]) else math.inf)
    rows: list[list[Cell]] = [
        [names[name], estimated(score), estimated(worst[name] if has_void else None)] for name, score in ranked
    ]
    note = "The mean over the suite's games."
    if not all(scores.values()):
        note += " A player has none if all its matches of some game are void."
    if has_void:
        note += " The order is by the worst case: the least score for each void match, unless a rival made it so."
    charts = [partial(_chart, games, key, name, scores[name]) for name in [*scores][: len(PALETTE)]]
    return Table(games[0].measures[key].title, ["Player", "Overall", "Worst case"], rows, note, charts).pruned()


def _chart(games: Sequence[ConditionResult], key: str, name: str, overall: Estimate | None) -> Figure | None:
    rows = [(game.label, game.players[name].estimates.get(key)) for game in games if name in game.players]
    measure, player = games[0].measures[key], compared_names(games)[name]
    title = f"{measure.title} in each game"
    return intervals([*rows, ("Overall", overall)], title, measure.title, about=player, limits=measure.limits)[0]


def _game_table(games: Sequence[ConditionResult], key: str) -> Table:
    names = compared_names(games)
    played = [(game, name, game.players[name]) for game in games for name in names if name in game.players]
    is_alone = games[0].condition.seating == "alone"
    rivals = [] if is_alone else sorted({rival for *_, player in played for rival in player.against})
    rows: list[list[Cell]] = [
        [
            game.label or game.game,
            names[name],
            estimated(player.estimates.get(key)),
            *(estimated(player.against.get(rival, {}).get(key)) for rival in rivals),
            estimated(player.estimates.get("regret")),
            invalid_replies(player),
        ]
        for game, name, player in played
    ]
    against = [f"Against {names.get(rival, rival)}" for rival in rivals]
    columns = ["Game", "Player", games[0].measures[key].title, *against, "Regret", "Invalid replies"]
    return Table("By game", columns, rows, "Regret is in each game's own points.", keys=2).pruned()
