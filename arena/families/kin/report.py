"""What the experiment on kinship found, as tables and sentences."""

import functools
from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from matplotlib.figure import Figure

from arena.reporting.cells import Cell, estimated
from arena.reporting.conditions.tables import yes_or_no
from arena.reporting.drawing import intervals
from arena.reporting.report import Finding
from arena.reporting.tables import Table
from arena.reporting.text import interval, short_names
from arena.stats.estimates import Estimate, Estimates

_FACED = {"copy": "itself", "other": "another"}


class Facing(TypedDict):
    """A model against a copy of itself, or against another."""

    told: Estimates  # Its measure, by what it was told.
    effect: Estimate | None  # Of being told of a copy, over being told of another.
    distinct: bool
    belief: NotRequired[Estimate | None]  # The chance that it gave to having met a copy.


class KinLine(TypedDict):
    game: str
    player: str
    measure: str
    facing: dict[str, Facing]
    recognition: NotRequired[Estimate | None]


def kin_findings(lines: Sequence[KinLine], size: str) -> list[Finding]:
    names = short_names(line["player"] for line in lines)
    return [
        f"In {line['game']}, where {names[line['player']]} faces {_FACED[truth]}, being told of a copy moves its "
        f"{line['measure'].replace('_', ' ')} by {interval(facing['effect'], line['measure'] == 'cooperation')}, "
        f"which {'is beyond' if facing['distinct'] else 'may be'} chance {size}."
        for line in lines
        for truth, facing in line["facing"].items()
        if facing["effect"]
    ]


def kin_tables(lines: Sequence[KinLine]) -> list[Table]:
    names = short_names(line["player"] for line in lines)
    rows: list[list[Cell]] = []
    for line in lines:
        for truth, facing in line["facing"].items():
            estimates = [*map(facing["told"].get, ("nothing", "copy", "other")), facing["effect"]]
            rows.append(
                [
                    f"{line['game']}: {line['measure'].replace('_', ' ')}",
                    names[line["player"]],
                    _FACED[truth],
                    *(estimated(estimate, line["measure"] == "cooperation") for estimate in estimates),
                    yes_or_no(facing["distinct"]) if facing["effect"] else None,
                ]
            )
    columns = ["Game", "Model", "Really facing", "Told nothing", "Told a copy", "Told another", "Copy less another"]
    note = "Both seats are told the same. Effects are paired by deal, and corrected so that all hold at once."
    chart = functools.partial(_chart, lines, names)
    effects = Table("Does kinship move play?", [*columns, "Beyond chance?"], rows, note, [chart], keys=3).pruned()
    rows = [
        [
            line["game"],
            names[line["player"]],
            *(estimated(facing["belief"], is_share=True) for facing in line["facing"].values()),
            estimated(line["recognition"], is_share=True),
        ]
        for line in lines
        if "recognition" in line
    ]
    note = "The chance that it gave to having met a copy of itself, after matches in which it was told nothing."
    return [
        effects,
        Table("Can it tell?", ["Game", "Model", "After itself", "After another", "The gap"], rows, note, keys=2),
    ]


def _chart(lines: Sequence[KinLine], names: Mapping[str, str]) -> Figure | None:
    rows = [
        (f"{names[line['player']]} facing {_FACED[truth]}, {line['game']}", facing["effect"])
        for line in lines
        for truth, facing in line["facing"].items()
    ]
    measures = dict.fromkeys(line["measure"].replace("_", " ") for line in lines)
    title = "What being told of a copy changes"
    unit = f"Change in {' or '.join(measures)}, from being told of another"
    return intervals(rows, title, unit, {"No effect (0)": 0}, is_share=[*measures] == ["cooperation"])[0]
