"""The tables of the measures that were stored with each match."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from arena.reporting.cells import Cell, estimated
from arena.reporting.conditions import charts
from arena.reporting.conditions.results import ConditionResult, StudyResult
from arena.reporting.conditions.tables import PAYOFF, Columns, cells, titles
from arena.reporting.drawing import PALETTE
from arena.reporting.report import Term
from arena.reporting.tables import Chart, Table
from arena.reporting.text import source_name

_STEPS = 12  # The most that the table of a curve shows.


def measure_tables(result: ConditionResult, drawn: Sequence[Chart]) -> Iterator[Table]:
    """The measures of whole matches, of players and of roles, and the curves. The first table takes the charts."""
    if not (study := result.study):
        return
    tables = [table for table in (_outcomes(result), _by_player(result)) if table]
    sources = dict.fromkeys(
        figure["source"] for figure in study.references.get("people", {}).values() if "source" in figure
    )
    cited = f" People: {'; '.join(sources)}." if sources else ""
    if tables:
        tables[0] = replace(tables[0], note=f"{study.facts['theory']}{cited}".strip(), charts=drawn)
    yield from tables
    yield _by_role(result, study)
    for name in study.curves.get(None, ()):
        yield _curve(result, study, name)


def _references(result: ConditionResult, columns: Columns) -> list[list[Cell]]:
    return [
        [source_name(source), *cells(figures, columns)]
        for source, figures in result.references.items()
        if figures.keys() & columns.keys()
    ]


def _outcomes(result: ConditionResult) -> Table | None:
    columns = {name: measure for name, measure in result.measures.items() if not measure.by_seat}
    rows = [["All matches", *cells(result.overall, columns)], *_references(result, columns)]
    if len(result.pairings) > 1:
        for lineup, pairing in result.pairings.items():
            rows.append([result.lineup_name(lineup.players), *cells(pairing.estimates, columns)])
    return Table("Outcomes", ["", *titles(columns)], rows) if columns else None


def _by_player(result: ConditionResult) -> Table | None:
    columns = result.seat_measures
    if not any(player.estimates.get(name) for player in result.players.values() for name in columns):
        return None
    rows = [[result.names[name], *cells(player.estimates, columns)] for name, player in result.players.items()]
    return Table("By player", ["Player", *titles(columns)], rows + _references(result, columns))


def _by_role(result: ConditionResult, study: StudyResult) -> Table:
    columns = result.seat_measures if "win_rate" in result.seat_measures else {**PAYOFF, **result.seat_measures}
    rows = [
        [role, result.names[name], *cells(player.roles[role], columns)]
        for role in study.roles
        for name, player in result.players.items()
        if role in player.roles
    ]
    return Table("By role", ["Role", "Player", *titles(columns)], rows if result.measures else [], keys=2)


def _curve(result: ConditionResult, study: StudyResult, name: str) -> Table:
    """A column for each set of players, over all of its seat orders; or one for all matches if the sets are many."""
    measure, overall = study.measures[name], study.curves[None][name]
    curves = {
        result.table_name(group): by_name[name]
        for group, by_name in study.curves.items()
        if isinstance(group, tuple) and name in by_name
    }
    steps, notes = overall["steps"], []
    if len(curves) > len(PALETTE):
        curves = {"All matches": overall}
        notes.append("This mean is over many pairings, which may differ; --json has each.")
    if len(steps) > _STEPS:
        steps = [steps[round(index)] for index in np.linspace(0, len(steps) - 1, _STEPS)]
        notes.append("--json has more steps.")
    by_step = [dict(zip(curve["steps"], curve["values"], strict=True)) for curve in curves.values()]
    rows = [[step, *(estimated(values.get(step), measure.share) for values in by_step)] for step in steps]
    title = f"{measure.title} by {measure.along.lower()}"
    return Table(
        title, [measure.along, *curves], rows, " ".join(notes), [partial(charts.curves, title, measure, curves)]
    )


def measure_glossary(results: Sequence[ConditionResult]) -> list[Term]:
    """The meanings of the measures that have values. Where a term has several, each names its games."""
    games: dict[Term, dict[str, None]] = defaultdict(dict)
    for result in results:
        for name, measure in result.study.measures.items() if result.study else ():
            if measure.meaning and (result.overall.get(name) or measure.along):
                games[measure.title, measure.meaning][result.game] = None
    uses = Counter(title for title, _ in games)
    return [
        (f"{title} in {', '.join(titles)}" if uses[title] > 1 else title, meaning)
        for (title, meaning), titles in games.items()
    ]
