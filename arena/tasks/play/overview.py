"""The table that stands for all the conditions of a run, where no family has one of its own."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from arena.record.measures import Measure
from arena.reporting.cells import estimated
from arena.reporting.conditions.results import ConditionResult, compared_names, sharpest
from arena.reporting.conditions.tables import cells, invalid_replies, measured, titles
from arena.reporting.drawing import (
    INTERVAL,
    PALETTE,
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
    payoff, title = ("payoff_per_round", "Payoff a round") if by_round else ("payoff", "Payoff a match")
    entries = [
        (condition.general, name, condition.main.overview_cells(name))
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
    return Table("Conditions", ["Condition", "Player", title, *added, "Invalid replies"], rows, keys=2).pruned()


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
            by_player = _figures_by_player(result, measures[name])
            figures = [*(by_player.get(player, {}) for player in names), theory, people]
            source = people[name].get("source") if name in people else None
            shown = [measured(estimates.get(name), measures[name]) for estimates in figures]
            rows.append([result.label or result.game, measures[name].title, *shown, source])
    columns = ["Game", "Measure", *names.values(), "Equilibrium", "People", "Source"]
    if not any(row[-1] for row in rows):
        return Table("Beside theory", columns, rows, keys=2).pruned()
    note = "People's figures shift with stakes and subjects, so they are points of reference."
    everyone = short_names(dict.fromkeys(name for result in results for name in result.players))
    charts = [partial(_beside_people, results, *player) for player in [*everyone.items()][: len(PALETTE)]]
    return Table("Beside theory and people", columns, rows, note, charts, keys=2).pruned()


def _figures_by_player(result: ConditionResult, measure: Measure) -> Mapping[str, Mapping[str, Estimate | None]]:
    """A measure of whole matches is a player's own only where it fills every seat."""
    if measure.by_seat:
        return {name: player.estimates for name, player in result.players.items()}
    if result.condition.seating == "alone":
        return {lineup.players[0]: pairing.estimates for lineup, pairing in result.pairings.items()}
    return dict.fromkeys(result.players, result.overall)


def _beside_people(results: Sequence[ConditionResult], player: str, short_name: str) -> Figure | None:
    """Each measure that has a published figure, as a share of its range."""

    def scaled(estimate: Estimate, measure: Measure) -> Estimate:
        least, most = measure.limits
        mean, low, high = ((means_and_ends([estimate])[:, 0] - least) / (most - least)).tolist()
        return Estimate(mean=mean, low=low, high=high)

    known = [
        (result, name, measure, estimate)
        for result in results
        for name, measure in result.measures.items()
        if name in result.references.get("people", ()) and name in result.references["equilibrium"]
        if player in result.players and (estimate := result.players[player].estimates.get(name))
        if None not in (measure.low, measure.high)
    ]
    rows = [(f"{result.label}: {measure.title.lower()}", scaled(value, measure)) for result, _, measure, value in known]
    title, unit = "Play beside equilibrium and people", "From the least that a measure can be to the most"
    chart, _ = intervals(rows, title, unit, about=short_name, is_share=True, limits=(0, 1))
    if chart:
        marks = {
            source.capitalize(): [
                scaled(result.references[source][name], measure)["mean"] for result, name, measure, _ in known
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
        chart, _ = intervals(rows, f"{measure.title} in each condition", measure.title, is_share=measure.share)
        if chart:
            marks = [theory and theory["mean"] for theory, seen in zip(predicted, played, strict=True) if seen]
            mark_rows(chart, {"Equilibrium": marks})
        return chart
    (key,) = keys
    chart, axes = panel(f"{measure.title} as {key} varies", key, measure.title)
    bands = []
    for source, estimates, style, colour in (
        ("Played", played, "o-", PALETTE[0]),
        ("Equilibrium", predicted, "x--", INK),
    ):
        if points := {level: estimate for level, estimate in zip(levels, estimates, strict=True) if estimate}:
            places = sorted(points)
            mean, low, high = means_and_ends([points[place] for place in places])
            chart.explain(source, *axes.plot(places, mean, style, color=colour, markersize=5))
            if (low < high).any():
                bands.append((source, places, low, high, colour))
    axes.set_ylim(axes.get_ylim())  # By the means, so that a wide band doesn't flatten them.
    for source, places, low, high, colour in bands:
        band = axes.fill_between(places, low, high, color=colour, alpha=0.16, linewidth=0)
        chart.explain(f"{source}: {INTERVAL}", band)
    if all(type(level) is int for level in levels):
        whole_numbers(axes.xaxis)
    if measure.share:
        in_percent(axes.yaxis)
    return chart if chart.entries else None
