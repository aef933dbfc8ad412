"""What was proposed under a mechanism, and a run's mechanisms side by side."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Self

from matplotlib.figure import Figure

from arena.families.cooperation.study import COOPEVAL
from arena.plugins.analysis import Across, ExhibitAnalysis, MainResult
from arena.reporting.cells import Cell
from arena.reporting.conditions.results import ConditionResult, sharpest
from arena.reporting.conditions.tables import measured
from arena.reporting.drawing import intervals, mark_rows
from arena.reporting.tables import Table
from arena.stats.estimates import Estimate

_SIDE_BY_SIDE = ("cooperation", "delegation", "signing", "sound_proposal")


class MechanismResult(MainResult):
    telling = "cooperation"

    def tables(self) -> Iterator[Table]:
        yield from self._proposals()
        yield from super().tables()

    def _proposals(self) -> Iterator[Table]:
        general = self.general
        assert general.study is not None
        if not (layout := general.study.facts.get("proposals")):
            return
        sources: list[tuple[str, Mapping[str, Estimate | None]]] = [
            *((general.names[name], player.estimates) for name, player in general.players.items()),
            ("Equilibrium", general.references["equilibrium"]),
        ]
        rows: list[list[Cell]] = []
        for source, figures in sources:
            for row, case in enumerate(layout["rows"]):
                names = [f"proposed.{row}.{move}" for move in range(len(layout["moves"]))]
                cells = [measured(figures.get(name), general.study.measures[name]) for name in names]
                rows.append([source, case, *cells])
        columns = ["Player", layout["heading"], *layout["moves"]]
        yield Table("What was proposed", columns, rows, layout["note"], keys=2 if layout["heading"] else 1)

    @classmethod
    def across(cls, results: Sequence[Self], run: Sequence[ConditionResult]) -> Across:
        if len(run) < 2:
            return Across()
        table = _side_by_side([result.general for result in results])
        return Across(overview=[table], leads=True) if len(results) == len(run) else Across(tables=[table])


class MechanismAnalysis(ExhibitAnalysis):
    study, result_class = "cooperation", MechanismResult
    evaluations = ("sample", "exact")


def _side_by_side(results: Sequence[ConditionResult]) -> Table:
    measures = {name: measure for result in results for name, measure in result.measures.items()}
    others = [name for name in _SIDE_BY_SIDE if name in measures]
    rows: list[list[Cell]] = [
        [
            result.label or result.game,
            *(measured(figure, measures["points"]) for figure in _points(result)),
            *(measured(sharpest(result.overall, name), measures[name]) for name in others),
        ]
        for result in results
    ]
    columns = ["Condition", "Points a round", "In equilibrium", "CoopEval", *(measures[name].title for name in others)]
    note = "Means over all seats. The equilibrium is the one that nash plays."
    if any(COOPEVAL in result.references for result in results):
        note += " CoopEval's figure (Tewolde et al., 2026) is the mean of its own six models, under its own prompts."
    return Table("What sustains cooperation", columns, rows, note, [partial(_chart, results)]).pruned()


def _points(result: ConditionResult) -> list[Estimate | None]:
    """In play, in equilibrium, and in the paper."""
    published = (result.references.get(source, {}).get("points") for source in ("equilibrium", COOPEVAL))
    return [sharpest(result.overall, "payoff"), *published]


def _chart(results: Sequence[ConditionResult]) -> Figure | None:
    shown = [result for result in results if _points(result)[0]]
    rows = [(result.label or result.game, _points(result)[0]) for result in shown]
    chart, _ = intervals(rows, "What players earn under each mechanism", "Points a round")
    if chart:
        marks = {
            source: [figure["mean"] if (figure := _points(result)[column]) else None for result in shown]
            for column, source in enumerate(["Equilibrium", "CoopEval's models"], start=1)
        }
        mark_rows(chart, marks)
    return chart
