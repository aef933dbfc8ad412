"""The question that a condition was played for, and the one table and figure that answer it."""

import enum
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from matplotlib.figure import Figure

from arena.record.measures import Measure
from arena.reporting.cells import Cell, estimated
from arena.reporting.conditions.best_replies import TITLE, player_gain_cell
from arena.reporting.conditions.results import GAIN, ConditionResult, sharpest
from arena.reporting.conditions.tables import invalid_replies, measured
from arena.reporting.drawing import Rows, gist, intervals
from arena.reporting.tables import Chart, Table
from arena.reporting.text import scale_of, series, source_name

_MOST_COLUMNS = 3  # Of players, in the table of measures.


class ResearchQuestion(enum.Enum):
    WINNER = "Who earns the most?"
    BEST_REPLY = "How far is the player from the best reply to its opponents?"
    OUTCOME = "How does play compare with the game's theory?"


def question_of(result: ConditionResult) -> ResearchQuestion:
    """Several players that meet the same field are a contest. One is held to the best reply, or else to theory."""
    has_measures = any(result.overall.get(name) for name in result.measures)
    if has_measures and result.condition.seating == "alone":
        return ResearchQuestion.OUTCOME
    has_gains = any(result.players[name].estimates.get(GAIN) for name in result.focus)
    if has_gains and result.condition.seating == "alone":  # The players never meet, so there is no contest.
        return ResearchQuestion.BEST_REPLY
    is_model_an_opponent = not set(result.focus) & set(result.compared)
    if len(result.focus) > 1 or (is_model_an_opponent and len(result.compared) > 1):
        return ResearchQuestion.WINNER
    if has_gains:
        return ResearchQuestion.BEST_REPLY
    return ResearchQuestion.OUTCOME if has_measures and not result.comparisons else ResearchQuestion.WINNER


def winner_table(result: ConditionResult, more_cells: Callable[[str], Mapping[str, Cell]]) -> Table:
    """The players in their order. `more_cells` gives a player's further columns, by their titles."""
    names = result.compared if len(result.compared) > 1 else [*result.players]
    more = {name: more_cells(name) for name in names}
    added = [*dict.fromkeys(column for cells in more.values() for column in cells)]
    rows: list[list[Cell]] = [
        [
            result.names[name],
            estimated(sharpest(result.players[name].estimates, "payoff")),
            estimated(sharpest(result.players[name].estimates, "payoff_worst_case")),
            *map(more[name].get, added),
            invalid_replies(result.players[name]),
        ]
        for name in names
    ]
    note = scale_of(result.condition.payoff_range)
    if opponents := [result.names[name] for name in result.players if name not in names]:
        note = f"Each met {series(opponents)}. {note}"
    if result.matches["void"]:
        note += " The order is by the worst case, in which each void match ends as badly as it still could."
    columns = ["Player", "Points a match", "Worst case", *added, "Invalid replies"]
    return Table(
        "What each player earns", columns, rows, note.strip(), [partial(_payoff_chart, result, names)]
    ).pruned()


def _payoff_chart(result: ConditionResult, names: Sequence[str]) -> Figure | None:
    rows = [(result.names[name], sharpest(result.players[name].estimates, "payoff")) for name in names]
    return intervals(rows, "What each player earns", "Points a match")[0]


def best_reply_table(result: ConditionResult, columns: Mapping[str, Measure]) -> Table:
    """Each player in focus against each of its opponents, with a family's further `columns`."""
    has_rivals = len(result.focus) > 1
    rows: list[list[Cell]] = [
        [
            result.names[name] if has_rivals else None,
            result.names.get(rivals, rivals) or "itself",
            estimated(sharpest(estimates, "payoff")),
            player_gain_cell(result, name, rivals),
            *(measured(sharpest(estimates, key), measure) for key, measure in columns.items()),
        ]
        for name in result.focus
        for rivals, estimates in result.players[name].against.items()
        if estimates["payoff"]
    ]
    header = ["Player", "Against", "Points a match", TITLE, *(measure.title for measure in columns.values())]
    who = "each player" if has_rivals else result.names[result.focus[0]]
    note, chart = scale_of(result.condition.payoff_range), partial(_gain_chart, result, who)
    return Table(f"How {who} does", header, rows, note, [chart], keys=2 if has_rivals else 1).pruned()


def _gain_chart(result: ConditionResult, who: str) -> Figure | None:
    rows = []
    for name in result.focus:
        opening = f"{result.names[name]} against" if len(result.focus) > 1 else "Against"
        for rivals, estimates in result.players[name].against.items():
            rows.append((f"{opening} {result.names.get(rivals, rivals) or 'itself'}", estimates.get(GAIN)))
    title = f"What the best reply would add for {who}"
    return intervals(rows, title, "Points a match", {"The best reply, as in a Nash equilibrium": 0})[0]


def outcome_table(result: ConditionResult, drawn: Sequence[Chart]) -> Table:
    """A row for each measure: the players' figures, beside those of theory and of people."""
    by_measure = {name: result.own_estimates(name) for name in result.measures if result.overall.get(name)}
    players = result.focus if len(result.focus) <= _MOST_COLUMNS else []
    sources = [source for source in result.references if result.references[source].keys() & by_measure.keys()]
    rows = []
    for name, own in by_measure.items():
        shared = None if players and own else result.overall[name]
        estimates = [*map(own.get, players), shared, *(result.references[source].get(name) for source in sources)]
        rows.append([result.measures[name].title, *(measured(value, result.measures[name]) for value in estimates)])
    columns = ["Measure", *map(result.names.__getitem__, players), "All matches", *map(source_name, sources)]
    chart = drawn[0] if drawn else partial(_outcome_chart, result, next(iter(by_measure)))
    return Table("Play beside theory" if sources else "What was measured", columns, rows, charts=[chart]).pruned()


def _outcome_chart(result: ConditionResult, name: str) -> Figure | None:
    measure = result.measures[name]
    rows: Rows = [(result.names[player], estimate) for player, estimate in result.own_estimates(name).items()]
    marks = {
        source_name(source): figures[name]["mean"] for source, figures in result.references.items() if name in figures
    }
    rows = rows or [("All matches", result.overall[name])]
    return intervals(rows, measure.title, measure.title, marks, about=gist(measure), is_share=measure.share)[0]
