"""The table that stands for all the conditions of a run, where no family has one of its own."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from arena.record.measures import Measure
from arena.reporting.cells import estimated
from arena.reporting.conditions.answers import ResearchQuestion, question_of
from arena.reporting.conditions.best_replies import TITLE as GAIN_TITLE
from arena.reporting.conditions.results import GAIN, ConditionResult, compared_names, sharpest
from arena.reporting.conditions.tables import cells, invalid_replies, measured, titles
from arena.reporting.drawing import (
    INTERVAL,
    PALETTE,
    band,
    gist,
    in_percent,
    intervals,
    mark_rows,
    means_and_ends,
    panel,
    whole_numbers,
)
from arena.reporting.layout import INK
from arena.reporting.tables import Table
from arena.reporting.text import short_names
from arena.stats.estimates import Estimate
from arena.tasks.play.analysed import AnalysedCondition

_STATICS = 6  # The most measures that get a chart across conditions.


def overview_table(conditions: Sequence[AnalysedCondition]) -> Table:
    results = [condition.general for condition in conditions]
    is_one_game = len({result.condition.game["name"] for result in results}) == 1
    if is_one_game and all(result.study and result.study.name and result.measures for result in results):
        return _by_condition(results)
    if all("equilibrium" in result.references for result in results):
        return _beside_theory(results)
    return _by_player(conditions)


def _by_player(conditions: Sequence[AnalysedCondition]) -> Table:
    by_round = all(condition.general.payoff_measure != "payoff" for condition in conditions)
    payoff, title = ("payoff_per_round", "Points a round") if by_round else ("payoff", "Points a match")
    entries = [
        (condition.general, name, condition.overview_cells(name))
        for condition in conditions
        for name in condition.general.focus
    ]
    added = [*dict.fromkeys(column for *_, more in entries for column in more)]
    rows = [
        [
            result.label,
            result.names[name],
            estimated(sharpest(result.players[name].estimates, payoff)),
            *map(more.get, added),
            invalid_replies(result.players[name]),
        ]
        for result, name, more in entries
    ]
    chart = partial(_shares_of_range, [condition.general for condition in conditions])
    columns = ["Condition", "Player", title, *added, "Invalid replies"]
    has_gains = any(more.get(GAIN_TITLE) for *_, more in entries)
    note = "Best-reply gains are for a whole match." if by_round and has_gains else ""
    return Table("By condition", columns, rows, note, [chart], keys=2).pruned()


def _shares_of_range(results: Sequence[ConditionResult]) -> Figure | None:
    """Best-reply gains if each condition asks for one, and else payoffs. Games differ, so all are scaled."""
    shows_gains = all(question_of(result) is ResearchQuestion.BEST_REPLY for result in results)
    has_rivals = len(compared_names(results)) > 1
    rows = []
    for result in results:
        if result.condition.payoff_range is None:
            continue
        low, high = result.condition.payoff_range
        for name in result.focus:
            if estimate := sharpest(result.players[name].estimates, GAIN if shows_gains else "payoff"):
                row = f"{result.label}: {result.names[name]}" if has_rivals else result.label
                rows.append((row, _scaled(estimate, (0, high - low) if shows_gains else (low, high))))
    if shows_gains:
        unit, marks = "Share of the range of a match's payoffs", {"The best reply, as in a Nash equilibrium": 0}
        return intervals(rows, "What the best reply would add", unit, marks, is_share=True)[0]
    unit = "From the least that a match pays to the most"
    return intervals(rows, "What each player earns", unit, is_share=True, limits=(0, 1))[0]


def _scaled(estimate: Estimate, limits: tuple[float, float]) -> Estimate:
    least, most = limits
    mean, low, high = ((means_and_ends([estimate])[:, 0] - least) / (most - least)).tolist()
    return Estimate(mean=mean, low=low, high=high)


def _by_condition(results: Sequence[ConditionResult]) -> Table:
    """Where there are several players, their own measures are in the conditions' tables."""
    measures = {name: measure for result in results for name, measure in result.measures.items()}
    rows = []
    for result in results:
        rows.append([result.label or result.game, *cells(result.overall, measures)])
        if theory := result.references.get("equilibrium"):
            rows.append(["  in equilibrium", *cells(theory, measures)])
    charts = [partial(_statics, results, name, measure) for name, measure in [*measures.items()][:_STATICS]]
    return Table(
        "By condition", ["Condition", *titles(measures)], rows, "Figures are over all players.", charts
    ).pruned()


def _beside_theory(results: Sequence[ConditionResult]) -> Table:
    """Of a game with published figures, the measures that have one; of any other, the first two with a prediction."""
    names, rows = compared_names(results), []
    for result in results:
        measures, theory, people = (
            result.measures,
            result.references["equilibrium"],
            result.references.get("people", {}),
        )
        for name in [name for name in measures if name in people] or [name for name in measures if name in theory][:2]:
            own = result.own_estimates(name)
            if not measures[name].by_seat and result.condition.seating != "alone":
                own = {player: estimate for player in result.players if (estimate := result.overall.get(name))}
            figures = [*map(own.get, names), theory.get(name), people.get(name)]
            source = people[name].get("source") if name in people else None
            shown = [measured(estimate, measures[name]) for estimate in figures]
            rows.append([result.label or result.game, measures[name].title, *shown, source])
    columns = ["Game", "Measure", *names.values(), "Equilibrium", "People", "Source"]
    if not any(row[-1] for row in rows):
        return Table("Beside theory", columns, rows, keys=2).pruned()
    note = "People's figures shift with stakes and subjects, so they are points of reference."
    everyone = short_names(dict.fromkeys(name for result in results for name in result.players))
    charts = [partial(_beside_people, results, *player) for player in [*everyone.items()][: len(PALETTE)]]
    return Table("Beside theory and people", columns, rows, note, charts, keys=2).pruned()


def _beside_people(results: Sequence[ConditionResult], player: str, short_name: str) -> Figure | None:
    """Each measure that has a published figure, as a share of its range."""

    known = [
        (result, name, measure, estimate)
        for result in results
        for name, measure in result.measures.items()
        if name in result.references.get("people", ()) and name in result.references["equilibrium"]
        if player in result.players and (estimate := result.players[player].estimates.get(name))
        if None not in (measure.low, measure.high)
    ]
    rows = [
        (f"{result.label}: {measure.title.lower()}", _scaled(value, measure.limits))
        for result, _, measure, value in known
    ]
    title, unit = "Play beside equilibrium and people", "From the least that a measure can be to the most"
    chart, _ = intervals(rows, title, unit, about=short_name, is_share=True, limits=(0, 1))
    if chart:
        marks = {
            source.capitalize(): [
                _scaled(result.references[source][name], measure.limits)["mean"] for result, name, measure, _ in known
            ]
            for source in ("equilibrium", "people")
        }
        mark_rows(chart, marks)
    return chart


def _statics(results: Sequence[ConditionResult], name: str, measure: Measure) -> Figure | None:
    """A measure beside its equilibrium: along a sweep of one number, or else with a row for each condition."""
    keys = {key for result in results for key in result.condition.label}
    levels: list[Any] = [level for result in results for level in result.condition.label.values()]
    played = [result.overall.get(name) for result in results]
    predicted = [result.references.get("equilibrium", {}).get(name) for result in results]
    if len(keys) != 1 or not all(type(level) in (int, float) for level in levels):
        rows = [(result.label, estimate) for result, estimate in zip(results, played, strict=True)]
        title = f"{measure.title}, by condition"
        chart, _ = intervals(rows, title, measure.title, about=gist(measure), is_share=measure.share)
        if chart:
            marks = [theory and theory["mean"] for theory, seen in zip(predicted, played, strict=True) if seen]
            mark_rows(chart, {"Equilibrium": marks})
        return chart
    (key,) = keys
    chart, axes = panel(f"{measure.title}, by {key}", key, measure.title, gist(measure))
    for source, estimates, style, colour in (
        ("Played", played, "o-", PALETTE[0]),
        ("Equilibrium", predicted, "x--", INK),
    ):
        if points := {level: estimate for level, estimate in zip(levels, estimates, strict=True) if estimate}:
            places = sorted(points)
            mean, low, high = means_and_ends([points[place] for place in places])
            chart.explain(source, *axes.plot(places, mean, style, color=colour, markersize=5))
            if (low < high).any():
                chart.explain(f"{source}: {INTERVAL}", band(axes, places, low, high, colour))
    if all(type(level) is int for level in levels):
        whole_numbers(axes.xaxis)
    if measure.share:
        in_percent(axes.yaxis)
    return chart if chart.entries else None
