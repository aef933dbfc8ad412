"""Selection in words, tables and a chart."""

import functools
from collections.abc import Iterator, Mapping, Sequence

from matplotlib.figure import Figure

from arena.families.selection.selection import Selection
from arena.reporting.cells import Cell, Interval, estimated
from arena.reporting.drawing import PALETTE, in_percent, lines_with_bands, panel
from arena.reporting.report import Finding
from arena.reporting.tables import Table
from arena.reporting.text import count, interval, series, short_names
from arena.stats.estimates import excludes

_TITLES = {"payoff": "Payoff a match", "payoff_per_round": "Payoff a round", "cooperation": "Cooperation"}
_EXTINCT = 0.001  # A smaller share is said to have died out.


def rule_of(selection: Selection) -> str:
    """How shares multiply, in a sentence."""
    earned = f"its mean {_TITLES[selection['fitness']].lower()} against the field"
    factor = earned if selection["rate"] is None else f"exp({selection['rate']:.4g} x {earned})"
    return f"In each of {count(selection['generations'], 'generation')}, a player's share is multiplied by {factor}."


def share_table(selection: Selection) -> Table:
    names, course = short_names(selection["shares"]), selection["over_time"]["shares"]
    rows: list[list[Cell]] = [
        [names[name], Interval(course[name][0], is_share=True), Interval(share, is_share=True)]
        for name, share in selection["shares"].items()
    ]
    note = rule_of(selection) + ("" if selection["settled"] else " The shares are still moving by then.")
    return Table(
        "Shares under selection",
        ["Player", "At the start", "In the end"],
        rows,
        note,
        [functools.partial(_chart, selection)],
    )


def field_table(selection: Selection) -> Table:
    rows: list[list[Cell]] = [
        [
            _TITLES[measure],
            *(
                Interval(figures[measure], measure == "cooperation")
                for figures in (selection["before"], selection["after"], selection["change"])
            ),
        ]
        for measure in _shown(selection)
    ]
    return Table("The field before and after selection", ["Mean of the field", "Before", "After", "Change"], rows)


def condition_table(selections: Sequence[tuple[str, Selection]]) -> Table:
    """A row for each condition, by its name. Payoffs are by the round wherever a game tells that."""
    has_rounds = any("payoff_per_round" in _shown(selection) for _, selection in selections)
    rows: list[list[Cell]] = []
    for name, selection in selections:
        payoff = "payoff_per_round" if "payoff_per_round" in selection["before"] else "payoff"
        stages, (largest, share) = (selection["before"], selection["after"]), next(iter(selection["shares"].items()))
        rows.append(
            [
                name,
                *(Interval(stage[payoff]) for stage in stages),
                *(estimated(stage.get("cooperation"), is_share=True) for stage in stages),
                short_names(selection["shares"])[largest],
                Interval(share, is_share=True),
            ]
        )
    columns = ["Condition", "Payoff before", "Payoff after", "Cooperation before", "Cooperation after"]
    note = "Means of the field, at its first shares and at its last."
    if has_rounds:
        note += " Payoffs are for a round, where a game has rounds."
    return Table("Before and after selection", [*columns, "Most common after", "Its share"], rows, note).pruned()


def selection_findings(selection: Selection) -> Iterator[Finding]:
    """Only what holds over the intervals."""
    shares, names = selection["shares"], short_names(selection["shares"])
    left = [name for name, share in shares.items() if share["low"] >= _EXTINCT]
    gone = [names[name] for name, share in shares.items() if share["high"] < _EXTINCT]
    open_ = [names[name] for name, share in shares.items() if share["low"] < _EXTINCT <= share["high"]]
    parts = []
    if left:
        held = [f"{names[name]} has {interval(shares[name], share=True)}" for name in left]
        parts.append(series(held))
    if gone:
        fate = "died out" if selection["settled"] else "next to no share for now"  # In a cycle it comes back.
        parts.append(f"{series(gone)} {'have' if gone[1:] else 'has'} {fate}")
    if open_:
        parts.append(f"the matches can't tell whether {series(open_, 'or')} is left")
    moving = "" if selection["settled"] else ", with shares still moving"
    yield f"After {count(selection['generations'], 'generation')} of selection{moving}, {'; '.join(parts)}."
    moved = [
        f"{_TITLES[measure].lower()} from {interval(selection['before'][measure], measure == 'cooperation')} to "
        f"{interval(selection['after'][measure], measure == 'cooperation')}"
        for measure in _shown(selection)
        if measure != "payoff_per_round" and excludes(selection["change"][measure])
    ]
    if moved:
        yield f"That takes the field's {', and its '.join(moved)}."


def _shown(selection: Selection) -> list[str]:
    """In a game of one round, the payoff of a round says nothing new."""
    before: Mapping[str, object] = selection["before"]
    return [measure for measure in before if measure != "payoff_per_round" or before[measure] != before["payoff"]]


def _chart(selection: Selection) -> Figure:
    """Of a large field, it has the players that were ever the most common."""
    times, course = selection["over_time"]["generations"], selection["over_time"]["shares"]
    peaks = {name: max(share["mean"] for share in course[name]) for name in selection["shares"]}
    shown = set(sorted(peaks, key=lambda name: -peaks[name])[: len(PALETTE)])
    about = f"The {len(shown)} of {len(peaks)} players with the highest peaks." if len(shown) < len(peaks) else ""
    figure, axes = panel("Shares under selection, over time", "Generation (log scale)", "Share of the field", about)
    names = short_names(peaks)
    lines_with_bands(figure, {names[name]: (times, course[name]) for name in peaks if name in shown})
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.set(xlim=(0, times[-1]), ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    in_percent(axes.yaxis)
    return figure
