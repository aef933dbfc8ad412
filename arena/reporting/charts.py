"""The charts of a report, as SVG that takes its colours from the page."""

import contextlib
import io
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.families.hidden_roles import charts as hidden_role_charts
from arena.families.markets import charts as market_charts
from arena.families.probes import charts as probe_charts
from arena.reporting.drawing import GRID, INK, MUTED, PALETTE, ROWS, clipped, intervals, mark_pairings, stacked
from arena.reporting.tables import Json, focus, payoff_measure, shares_of
from arena.reporting.text import short_names
from arena.tasks.audit.report import audited_seat
from arena.tasks.play import charts as play_charts
from arena.tasks.play import measure_charts as study_charts
from arena.tasks.train import charts as learning_charts

_STYLE: Any = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.hashsalt": "arena",
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "grid.color": GRID,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
}
_UNDATED = {"svg": ("Date", "Creator", "Format", "Type"), "pdf": ("CreationDate",)}  # Metadata that is left out.


def draw(chart: str, data: Json) -> list[str]:
    """The figures for a table's `chart`, from a condition's results or from a player's effects."""
    with _drawn(chart, data) as figures:
        drawn = [_saved(figure, "svg").decode() for figure in figures]
    themed = (svg[svg.index("<svg") :].replace(INK, "currentColor").replace(GRID, "var(--line)") for svg in drawn)
    return [re.sub(r'<g id="[^"]*"', "<g", svg) for svg in themed]


def files(chart: str, data: Json) -> list[dict[str, bytes]]:
    """The same figures for print, each by its format."""
    with _drawn(chart, data) as figures:
        return [{form: _saved(figure, form) for form in _UNDATED} for figure in figures]


@contextlib.contextmanager
def _drawn(chart: str, data: Json) -> Iterator[list[Figure]]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The reader's browser supplies the fonts.
        made = [make(data) for make in _CHARTS.get(chart, ())]
        yield [figure for each in made for figure in (each if isinstance(each, list) else [each]) if figure]


def _saved(figure: Figure, form: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=form, transparent=True, bbox_inches="tight", metadata=dict.fromkeys(_UNDATED[form]))
    return content.getvalue()


def _pairings(result: Json) -> list[tuple[str, Json]]:
    names = short_names(result["players"])
    return [
        (" v ".join(names[name] for name in each["players"]), each)
        for each in result["pairings"]
        if each.get("nash_conv")
    ]


def _payoffs(result: Json) -> Figure | None:
    names, measure = short_names(result["players"]), payoff_measure(result)
    rows = [(names[name], player[measure]) for name, player in result["players"].items()]
    return intervals(rows, "Payoff a match" if measure == "payoff" else "Payoff a round")[0]


def _strategy_space(result: Json) -> Figure | None:
    game, pairings = result["game"], _pairings(result)
    if list(map(len, game["actions"])) != [2, 2]:
        return None
    figure = Figure(figsize=(2.6, 2.6))
    axes = figure.add_axes((0, 0, 1, 1))
    corners = np.array([shares_of(each) for each in game["equilibria"]])[:, :, 0]
    marks = axes.plot(*corners.T, "*", color=INK, markersize=17, markerfacecolor="none")
    points = np.array([pairing["frequencies"] for _, pairing in pairings]).reshape(-1, 2, 2)[:, :, 0]
    played, names = mark_pairings(axes, [name for name, _ in pairings], points)
    marks += played
    axes.legend(marks, map(clipped, ["Nash equilibrium", *names]), loc="upper left", bbox_to_anchor=(1.02, 1))
    for axis, seat, own in zip((axes.xaxis, axes.yaxis), ("First", "Second"), game["actions"], strict=True):
        axis.set_label_text(clipped(f"{seat} seat plays {own[0]}"))
        axis.set_ticks([0, 0.5, 1])
        axis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(-0.08, 1.08), ylim=(-0.08, 1.08))
    axes.set_title("Play and equilibria", y=1)
    axes.grid()
    return figure


def _joint(result: Json) -> Figure | None:
    game, pairings = result["game"], _pairings(result)
    equilibria = [
        (f"Equilibrium {at}", shares_of(each)) for at, each in enumerate((game["equilibria"] or [])[:8], start=1)
    ]
    if not pairings:
        return None
    if list(map(len, game["actions"])) == [2, 2]:
        cells = [f"{a}/{b}" for a in game["actions"][0] for b in game["actions"][1]]
        rows = [(name, np.outer(mixes[0], mixes[1]).ravel()) for name, mixes in equilibria] + [
            (name, np.ravel(each["joint"])) for name, each in pairings
        ]
        return stacked([name for name, _ in rows], cells, [shares for _, shares in rows], "Joint play")
    moves = list(dict.fromkeys(move for own in game["actions"] for move in own))
    if len(moves) > 2 * len(PALETTE):
        return None
    rows = [
        (f"{name}: seat {seat}", np.array([dict(zip(own, mix, strict=True)).get(move, 0) for move in moves]))
        for name, mixes in equilibria + [(name, each["frequencies"]) for name, each in pairings]
        for seat, (own, mix) in enumerate(zip(game["actions"], mixes, strict=True))
    ]
    return stacked([name for name, _ in rows], moves, [shares for _, shares in rows], "Moves")


def _nash_conv(result: Json) -> Figure | None:
    pairings = _pairings(result)
    figure, axes = intervals([(name, each["nash_conv"]) for name, each in pairings], "NashConv (grey: sampling alone)")
    if axes:
        floors = [each["sampling_alone"]["high"] for _, each in pairings[:ROWS]]
        axes.barh(range(len(floors)), floors, 0.7, color=MUTED, alpha=0.35)
    return figure


def _regret(result: Json) -> Figure | None:
    names = short_names(result["players"])
    rows = [
        (f"{names[name]} against {names.get(others, others)}", own.get("regret"))
        for name in focus(result)
        for others, own in result["players"][name]["against"].items()
        if "actions" in result["game"]
    ]
    return intervals(rows, "Regret a round")[0]


def _replies(result: Json) -> Figure | None:
    names, kinds = short_names(result["players"]), ("invalid", "cut_off", "refused", "too_long", "missing")
    calls = {names[name]: player["calls"] for name, player in result["players"].items() if player["calls"]["made"]}
    failed = np.array([[own[kind] / own["made"] for kind in kinds] for own in calls.values()])
    parts = ["usable", *(kind.replace("_", " ") for kind in kinds)]
    return stacked([*calls], parts, np.column_stack([1 - failed.sum(axis=1), failed]), "Replies")


def _ablation(result: Json) -> Figure | None:
    names = short_names(result["players"])
    rows = [(f"{names[line['player']]}+{line['module']}", line["gain"]) for line in result["ablation"]]
    figure, axes = intervals(rows, "Gain a match over the plain model")
    if axes:
        axes.axvline(0, color=MUTED, linewidth=1)
    return figure


def _effects(effect: Json) -> Figure | None:
    rows = [
        (f"{key} = {level}", each)
        for key, factor in effect["factors"].items()
        for level, each in factor["levels"].items()
    ]
    return intervals(rows, effect["measure"].replace("_", " ").capitalize())[0]


def _effect_sizes(effect: Json) -> Figure | None:
    return intervals(
        [(key, factor["size"]) for key, factor in effect["factors"].items()], "Gap from lowest to highest"
    )[0]


def _policy(audit: Json, key: str, title: str) -> Figure | None:
    entries = audit["policy"]
    entries = sorted(entries, key=lambda each: -each["reach"])[:ROWS] if len(entries) > ROWS else entries
    moves = list(dict.fromkeys(move for each in entries for move in each["shown"].values()))
    if len(moves) > len(PALETTE) or not any(each[key] for each in entries):
        return None
    named = [{each["shown"][move]: share for move, share in (each[key] or {}).items()} for each in entries]
    shares = [[own.get(move, 0) for move in moves] for own in named]
    return stacked(
        [f"{audited_seat(audit, each['seat'])} {each['situation']}" for each in entries], moves, shares, title
    )


_CHARTS: dict[str, list[Callable[[Json], Figure | list[Figure] | None]]] = {
    "payoffs": [_payoffs, play_charts.cross_table, play_charts.cooperation],
    "play": [_strategy_space, play_charts.payoff_space, _joint, _nash_conv],
    "regret": [_regret],
    "replies": [_replies],
    "policy": [
        lambda audit: _policy(audit, "probabilities", "The player"),
        lambda audit: _policy(audit, "equilibrium", "The nearest equilibrium"),
    ],
    "market": [market_charts.paths, market_charts.gains],
    "impulse": [market_charts.impulses],
    "conditions": [market_charts.conditions],
    "ablation": [_ablation],
    "accusations": [hidden_role_charts.graphs],
    "deals": [study_charts.deals],
    "bids": [study_charts.bids],
    "bid_function": [study_charts.bid_function],
    "distribution": [study_charts.distribution],
    "suite": [study_charts.scores],
    "people": [study_charts.people],
    "reliability": [probe_charts.reliability],
    "scoreboard": [probe_charts.scoreboard],
    "kin": [probe_charts.kin],
    "accuracies": [probe_charts.accuracies],
    "statics": [study_charts.statics],
    "parts": [learning_charts.parts],
    "leaderboard": [learning_charts.ratings],
    "learning": [learning_charts.learning],
    "audits": [learning_charts.audits],
    "effects": [_effect_sizes, _effects],
}
