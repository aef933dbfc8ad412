"""The charts of bargaining, auctions, the behavioural games and the suites."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, MultipleLocator, PercentFormatter

from arena.reporting.drawing import INK, MUTED, PALETTE, clipped, intervals, legend_below, panel
from arena.reporting.tables import Json
from arena.reporting.text import label, short_names
from arena.tasks.play.measure_tables import distributions, shown_measures
from arena.tasks.play.tables import lineup_name

_SOLUTIONS = {
    "nash": ("Nash's solution", "*", 15),
    "kalai_smorodinsky": ("Kalai-Smorodinsky", "D", 7),
    "egalitarian": ("Egalitarian", "s", 10),
}
_OWN_FRONTIERS = 3

_STATICS = 6


def _square(title: str, unit: str) -> tuple[Figure, Axes]:
    figure, axes = panel(title, f"First seat's {unit}", f"Second seat's {unit}")
    figure.set_size_inches(2.6, 2.6)
    axes.grid()
    return figure, axes


def _plot_deals(axes: Axes, result: Json, matches: Sequence[Json], points: Sequence[Any]) -> None:
    """A mark's area is the number of matches there."""
    by_lineup: dict[str, Counter[Any]] = defaultdict(Counter)
    for match, point in zip(matches, points, strict=True):
        by_lineup[lineup_name(result, match["players"])][tuple(np.round(point, 3))] += 1
    for at, (name, counts) in enumerate(sorted(by_lineup.items())[: 2 * len(PALETTE)]):
        style: Any = {
            "color": PALETTE[at % len(PALETTE)],
            "marker": "o^"[at // len(PALETTE)],
            "alpha": 0.6,
            "linewidths": 0,
        }
        axes.scatter(*np.array([*counts]).T, [min(300, 22 * count) for count in counts.values()], **style)  # type: ignore[misc]
        axes.scatter([], [], 25, label=clipped(name), **style)
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))


def _on_frontier(result: Json, matches: Sequence[Json], title: str) -> Figure:
    figure, axes = _square(title, "payoff")
    details = matches[0]["details"]
    line = "-" if len(details["frontier"]) == 2 else ".:"
    axes.plot(*np.array(details["frontier"]).T, line, color=MUTED, label="Pareto frontier")
    for key, (name, mark, size) in _SOLUTIONS.items():
        axes.plot(*details["solutions"][key], mark, color=INK, markerfacecolor="none", markersize=size, label=name)
    _plot_deals(axes, result, matches, [each["details"]["payoffs"] for each in matches])
    return figure


def deals(result: Json) -> list[Figure]:
    """Where each match has a frontier of its own, all are scaled to one, and the first few are shown as they are."""
    by_frontier = defaultdict(list)
    for match in result.get("exhibits", ()):
        if np.max(match["details"]["frontier"]) > 0:
            by_frontier[str(match["details"]["frontier"])].append(match)
    matches = [match for own in by_frontier.values() for match in own]
    if len(by_frontier) < 2:
        return [_on_frontier(result, matches, f"The first {len(matches)} outcomes")] if matches else []
    figure, axes = _square(f"{len(matches)} outcomes, over the most to share", "part")
    axes.plot([0, 1], [1, 0], color=MUTED, label="Nothing wasted")
    scaled = [
        np.divide(each["details"]["payoffs"], np.sum(each["details"]["frontier"], axis=1).max()) for each in matches
    ]
    _plot_deals(axes, result, matches, [np.clip(each, -1, 2) for each in scaled])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MultipleLocator(0.5))
        axis.set_major_formatter(PercentFormatter(1))
    shaped = [own for own in by_frontier.values() if len(own[0]["details"]["frontier"]) > 2][:_OWN_FRONTIERS]
    return [figure, *(_on_frontier(result, own, f"Deal {own[0]['deal']}") for own in shaped)]


def distribution(result: Json) -> Figure | None:
    parts, shares = distributions(result)
    figure, axes = panel("How often each", "", "")
    colours = iter(PALETTE * len(shares))
    for name, own in shares.items():
        style = {"Equilibrium": (INK, "--"), "People": (MUTED, ":")}.get(name) or (next(colours), "-")
        axes.plot(
            np.array(parts, float),
            own,
            marker="o",
            markersize=3,
            color=style[0],
            linestyle=style[1],
            label=clipped(name),
        )
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    legend_below(axes)
    return figure


def scores(summary: Json) -> list[Figure]:
    key, names = summary["suite"]["measure"], short_names(summary["suite"]["players"])
    by_game = [
        ([(label(each["condition"]), each["players"].get(name, {}).get(key)) for each in summary["results"]], short)
        for name, short in [*names.items()][: len(PALETTE)]
    ]
    charts = [
        intervals([*rows, ("Overall", own)], title)
        for (rows, title), own in zip(by_game, summary["suite"]["players"].values(), strict=False)
    ]
    measure = summary["results"][0]["game"]["measures"][key]
    margin = 0.03 * (measure["high"] - measure["low"])
    for _, axes in charts:
        if axes:
            axes.set_xlim(measure["low"] - margin, measure["high"] + margin)
    return [figure for figure, _ in charts if figure]


def people(summary: Json) -> list[Figure]:
    """Each measure that has a published figure, as a share of its range."""
    figures = []
    compared = [
        (result, name, own)
        for result in summary["results"]
        for name, own in shown_measures(result).items()
        if name in result["controls"].get("people", ())
    ]
    names = short_names({name: None for result in summary["results"] for name in result["players"]})
    for player, short in [*names.items()][: len(PALETTE)]:
        known = [each for each in compared if each[0]["players"].get(player, {}).get(each[1])]
        rows = [
            (f"{label(result['condition'])}: {own['title'].lower()}", _scaled(result["players"][player][name], own))
            for result, name, own in known
        ]
        figure, axes = intervals(rows, f"{short}, as a share of the range")
        if not figure or not axes:
            continue
        for source, mark, colour in (("equilibrium", "x", INK), ("people", "D", PALETTE[1])):
            marks = [_scaled(result["controls"][source][name], own)["mean"] for result, name, own in known]
            axes.plot(marks, range(len(marks)), mark, color=colour, markersize=5, label=source.capitalize())
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        figures.append(figure)
    return figures


def _scaled(estimate: Json, measure: Json) -> dict[str, float]:
    return {
        key: (estimate[key] - measure["low"]) / (measure["high"] - measure["low"]) for key in ("mean", "low", "high")
    }


def statics(summary: Json) -> list[Figure]:
    """Each measure along a sweep of one number, beside its equilibrium; for other conditions, as intervals."""
    results, figures = summary["results"], list[Figure]()
    keys = {key for result in results for key in result["condition"]}
    levels = [level for result in results for level in result["condition"].values()]
    swept = len(keys) == 1 and all(type(level) in (int, float) for level in levels)
    measures = {name: own for result in results for name, own in shown_measures(result).items()}
    for name, own in [*measures.items()][:_STATICS]:
        if not swept:
            rows = [(label(result["condition"]), result["overall"].get(name)) for result in results]
            figures += filter(None, intervals(rows, own["title"])[:1])
            continue
        figure, axes = panel(own["title"], next(iter(keys)), "")
        axes.xaxis.set_major_locator(MaxNLocator(6))
        bands = []
        for source, colour in (("Played", PALETTE[0]), ("Equilibrium", INK)):
            found = [
                each["overall"] if source == "Played" else each.get("controls", {}).get("equilibrium", {})
                for each in results
            ]
            points = sorted(
                (x, *map(each[name].get, ("mean", "low", "high")))
                for x, each in zip(levels, found, strict=True)
                if each.get(name)
            )
            if points:
                x, mean, low, high = np.array(points).T
                axes.plot(x, mean, "o-" if source == "Played" else "x--", color=colour, label=source, markersize=5)
                bands.append((x, low, high, colour))
        axes.set_ylim(axes.get_ylim())  # By the means, so that a wide band doesn't flatten them.
        for x, low, high, colour in bands:
            axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        if own["share"]:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        if axes.lines:
            legend_below(axes)
            figures.append(figure)
    return figures
