"""The tables that any condition has. A family may add `columns`, which are measures of its players."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Final

from arena.record.measures import Measure
from arena.reporting.cells import Cell, Interval, Joined, Value, estimated
from arena.reporting.conditions import charts
from arena.reporting.conditions.best_replies import TITLE, has_gains, player_gain_cell
from arena.reporting.conditions.results import ConditionResult, PlayerResult, sharpest
from arena.reporting.tables import Chart, Table
from arena.reporting.text import figure, interval, percent, plain
from arena.stats.estimates import Comparison, Estimate, Estimates, is_certain, negated

Columns = Mapping[str, Measure]
PAYOFF: Columns = {"payoff": Measure("Payoff")}
_NONE: Columns = {}
_LUCK = "These figures have the known luck of cards, noise and draws taken out. The plain mean is what a match paid."
_COSTS: Final = ("calls", "input_tokens", "output_tokens", "usd")


def measured(estimate: Estimate | None, measure: Measure) -> Cell:
    """A measure's cell. A published figure has no interval, and at most a range."""
    if not estimate or "source" not in estimate:
        return estimated(estimate, measure.share)
    written = partial(plain, share=measure.share)
    low, high = Value(estimate["low"], written), Value(estimate["high"], written)
    return low if low == high else Joined([("low", low), " to ", ("high", high)])


def cells(estimates: Mapping[str, Estimate | None], columns: Columns) -> list[Cell]:
    return [measured(sharpest(estimates, name), measure) for name, measure in columns.items()]


def titles(columns: Columns) -> list[str]:
    return [measure.title for measure in columns.values()]


def _intervals(estimates: Estimates, columns: Columns) -> list[Cell]:
    return [estimated(sharpest(estimates, name), measure.share) for name, measure in columns.items()]


def yes_or_no(truth: bool) -> str:
    return "yes" if truth else "no"


def invalid_replies(player: PlayerResult) -> Cell:
    calls = player.calls
    if not calls["made"]:
        return None
    parts: list[str | tuple[str, Cell]] = [("", calls["invalid"]), " of ", ("calls", calls["made"])]
    for kind, number in (("cut off", calls["cut_off"]), ("refused", calls["refused"])):
        if number:
            parts += [", ", (kind, number), f" {kind}"]
    return Joined(parts)


def payoff_table(
    result: ConditionResult, per_round: bool = False, columns: Columns = _NONE, more_charts: Sequence[Chart] = ()
) -> Table:
    shown = {
        "payoff": Measure("Payoff a match"),
        "payoff_worst_case": Measure("Worst case"),
        **({"payoff_per_round": Measure("Payoff a round")} if per_round else {}),
        **columns,
    }
    rows = [
        [
            f"{result.names[name]} (opponent)" if player.role == "opponent" else result.names[name],
            *_intervals(player.estimates, shown),
            player_gain_cell(result, name),
            _plain_mean(player) if result.has_luck_taken_out else None,
            invalid_replies(player),
        ]
        for name, player in result.players.items()
    ]
    notes = [_LUCK] if result.has_luck_taken_out else []
    if effect := result.overall.get("seat_effect"):
        notes.append(f"The first seat's advantage is {interval(effect)} a match.")
    if result.models and not has_gains(result):
        notes.append(
            "What a best reply would gain is unknown: that needs known rivals, in a game that can be searched."
        )
    if result.matches["void"]:
        notes.append(
            "Means are of the finished matches, with each pairing weighed as planned. Players are ordered by the worst "
            "case, in which each void match ends as badly for them as it still could. In a contest, a void counts "
            "against whoever made it."
        )
    elif (
        any("payoff_worst_case" in player.estimates for player in result.players.values()) and result.condition.is_exact
    ):
        notes.append("Players are ordered by the worst case, in which all the moves that weren't seen go against them.")
    drawn: list[Chart] = [partial(charts.payoffs, result), partial(charts.cross_table, result), *more_charts]
    return Table(
        "Payoffs", ["Player", *titles(shown), TITLE, "Plain mean", "Invalid replies"], rows, " ".join(notes), drawn
    )


def _plain_mean(player: PlayerResult) -> Cell:
    payoff = player.estimates["payoff"]
    return payoff["mean"] if payoff else None


def opponent_table(
    result: ConditionResult, names: Iterable[str], columns: Columns = _NONE, drawn: Sequence[Chart] = ()
) -> Table:
    """How each of these players fares against each that it met."""
    payoff = result.payoff_measure
    shown = {payoff: Measure("Payoff a match" if payoff == "payoff" else "Payoff a round"), **columns}
    rows = [
        [
            result.names[name],
            result.names.get(others, others),
            *_intervals(estimates, shown),
            player_gain_cell(result, name, others),
        ]
        for name in names
        for others, estimates in result.players[name].against.items()
        if others and estimates["payoff"]
    ]
    return Table("Against each opponent", ["Player", "Opponent", *titles(shown), TITLE], rows, charts=drawn, keys=2)


def ahead(comparison: Comparison, result: ConditionResult) -> tuple[str, str, Estimate]:
    """The one who is shown to earn more, or else comes first in the order; the other; and the gap."""
    (first, second), gap = comparison["players"], comparison["difference"]
    assert gap is not None
    is_first = gap["mean"] >= 0
    if result.matches["void"] and not comparison["distinct"]:
        is_first = next(name for name in result.players if name in (first, second)) == first
    return (first, second, gap) if is_first else (second, first, negated(gap))


def comparison_table(result: ConditionResult) -> Table:
    """It is empty in an ablation, whose own table stands for it."""
    rows: list[list[Cell]] = []
    for comparison in result.comparisons:
        if comparison["difference"] and not result.ablation:
            first, second, gap = ahead(comparison, result)
            verdict = "they are equal" if gap["low"] == gap["high"] == 0 else yes_or_no(comparison["distinct"])
            rows.append(
                [result.names[first], result.names[second], Interval(gap), comparison["deals"] or None, verdict]
            )
    how = "Paired by deal" if result.condition.paired else "Not paired, so the opponents may differ"
    if result.condition.is_exact:
        how = "Computed from the policies"
    stopped = any("settled" in comparison for comparison in result.comparisons)
    note = f"{how}, and corrected so that all these {'verdicts' if stopped else 'intervals'} hold at once."
    if all(map(is_certain, filter(None, (comparison["difference"] for comparison in result.comparisons)))):
        note = "These gaps are exact."
    if result.matches["void"]:
        note += " A gap counts only if it holds however the void matches would have ended."
    return Table("Who earns more", ["Player", "Ahead of", "By, a match", "Deals", "Beyond chance?"], rows, note, keys=2)


def reply_table(result: ConditionResult, columns: Columns = _NONE, note: str = "") -> Table:
    rows: list[list[Cell]] = []
    for name in result.models:
        calls = result.players[name].calls
        counts = calls["made"], calls["invalid"], calls["cut_off"], calls["refused"]
        rows.append([result.names[name], *counts, *_intervals(result.players[name].estimates, columns)])
    header = ["Model", "Calls", "Invalid", "Cut off", "Refused", *titles(columns)]
    return Table("Replies", header, rows, note, [partial(charts.replies, result)])


def ablation_table(result: ConditionResult) -> Table:
    rows: list[list[Cell]] = [
        [
            result.names[line["player"]],
            f"+{line['module']}",
            estimated(line["gain"]),
            yes_or_no(line["distinct"]),
            *(_cost(line["without"][key], line["with"][key]) for key in _COSTS),
        ]
        for line in result.ablation
    ]
    columns = ["Model", "Module", "Gain a match", "Beyond chance?", "Calls", "Tokens in", "Tokens out", "Dollars"]
    note = (
        "Gains are paired by deal, and all their intervals hold at once. Costs are for one seat in one match, with "
        "the change from the plain model."
    )
    if result.condition.is_exact:
        rows, columns, note = [row[:4] for row in rows], columns[:4], "All these intervals hold at once."
    return Table("Does it help?", columns, rows, note, [partial(charts.ablation, result)], keys=2)


def _cost(before: float | None, after: float | None) -> Cell:
    if before is None or after is None:
        return "unknown"
    if not before or before == after:
        change = f"+{figure(after - before, after)}"
    elif after >= 2 * before:
        change = f"{after / before:.1f}x"
    else:
        change = f"{'+' if after > before else '-'}{percent(abs(after / before - 1))}"
    cost = Value(after, partial(figure, scale=max(after, before)))
    return Joined([("", cost), " (", ("change", Value(after - before, lambda _: change)), ")"])
