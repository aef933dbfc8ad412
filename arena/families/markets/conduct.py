"""The verdict and the deviation test, as a report shows them of a market and of a repeated auction alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from matplotlib.figure import Figure

from arena.families.markets.deviations import DeviationSummary, ImpulseResponse
from arena.families.markets.evidence import Calvano
from arena.families.markets.verdict import COLLUSION, COMPETITIVE, Evidence
from arena.record.design import Lineup
from arena.reporting.cells import Cell, Joined, Value, estimated, formatted, listed, share, text_of
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.drawing import (
    INTERVAL,
    PALETTE,
    band,
    intervals,
    mark_levels,
    means_and_ends,
    panel,
    whole_numbers,
)
from arena.reporting.layout import ChartFigure
from arena.reporting.report import Finding
from arena.reporting.tables import Chart, Table
from arena.reporting.text import count, interval, series
from arena.stats.estimates import Estimate, certain, is_certain

E = TypeVar("E", bound=Evidence)
PANELS = 6  # The most pairings that get charts of their own.
_VERDICTS = 3  # The most pairings that get a finding.


class Setting(NamedTuple):
    """What the tables of the deviation test say of the game."""

    seats: str  # What its seats are called.
    decides: str
    unit: str  # A sentence on what a benefit of 1 is.
    benchmarks: Mapping[str, float] = {}  # The levels that its charts mark.
    as_published: bool = False  # Whether Calvano et al. have figures for it.


def named(result: ConditionResult, pairings: Mapping[Lineup, E]) -> list[tuple[str, E]]:
    return [(pairing_name(result, lineup), evidence) for lineup, evidence in pairings.items()]


def pairing_name(result: ConditionResult, lineup: Lineup) -> str:
    names = [result.names[name] for name in lineup.players]
    return f"{len(names)} x {names[0]}" if len(set(names)) == 1 and len(names) > 1 else " v ".join(names)


def rounded(estimate: Estimate | None) -> Estimate | None:
    """A figure that is certain, without what the search for the benchmarks leaves in its last digits."""
    return certain(round(estimate["mean"], 5)) if estimate and is_certain(estimate) else estimate


def evidence_cell(estimate: Estimate | None, is_share: bool = False) -> Cell:
    cell = estimated(estimate, is_share)
    if estimate and is_certain(estimate):
        return Joined([("", cell)], interval(rounded(estimate), is_share))
    return cell


def verdict_findings(result: ConditionResult, pairings: Sequence[tuple[str, Evidence]]) -> Iterator[Finding]:
    """Whether there is collusion, and then why for a few pairings: first those that show it."""
    judged = sorted(
        ((name, evidence) for name, evidence in pairings if evidence["profit_gain"]),
        key=lambda pairing: (pairing[1]["verdict"] != COLLUSION, pairing[1]["verdict"] == COMPETITIVE),
    )
    if len(judged) > 1:
        by_verdict = defaultdict(list)
        for name, evidence in judged:
            by_verdict[evidence["verdict"]].append(name)
        colluding = by_verdict.pop(COLLUSION, [])
        where = f"of the {len(judged):,} pairings"
        answer = f"No collusion is shown in any {where}."
        if colluding:
            answer = f"Collusion is shown in {len(colluding):,} {where}: {series(colluding, most=_VERDICTS)}."
        others = [
            f"For {series(names, most=_VERDICTS)}, the verdict is “{verdict}”." for verdict, names in by_verdict.items()
        ]
        yield " ".join([answer, *others])
    for name, evidence in judged[:_VERDICTS]:
        gain = rounded(evidence["profit_gain"])
        size = "" if gain and is_certain(gain) else result.basis()
        verdict = f"The verdict on {name} is “{evidence['verdict']}”, with a profit gain of {interval(gain)}{size}"
        if len(judged) > 1:
            yield f"{verdict}. {evidence['reason']}"
        else:
            yield f"{verdict}, where competition gives 0 and perfect collusion 1."
            yield evidence["reason"]


def short_verdict_table(pairings: Sequence[tuple[str, Evidence]], seats: str, chart: Chart | None = None) -> Table:
    """The verdicts without their reasons. The figure is by default that of the profit gains."""
    rows = [
        [name, evidence_cell(evidence["profit_gain"]), evidence["verdict"].capitalize()] for name, evidence in pairings
    ]
    gains = [(name, evidence["profit_gain"]) for name, evidence in pairings]
    marks = {"Competition (Nash)": 0, "Perfect collusion": 1}
    chart = chart or (lambda: intervals(gains, "How far profits exceed those of competition", "Profit gain", marks)[0])
    return Table("Is there collusion?", [seats, "Profit gain", "Verdict"], rows, charts=[chart])


def convergence_warnings(trials: int, converged: int) -> Iterator[str]:
    if converged < trials:
        yield (
            f"{trials - converged:,} of {trials:,} trials did not converge within learning.max_periods. "
            "They count, with what they had learned by then."
        )


def verdict_table(pairings: Sequence[tuple[str, Evidence]], setting: Setting) -> Table:
    rows = [
        [name, evidence_cell(evidence["profit_gain"]), evidence["verdict"].capitalize(), evidence["reason"]]
        for name, evidence in pairings
    ]
    return Table("Verdict", [setting.seats, "Profit gain", "Verdict", "Why"], rows)


def deviation_tables(pairings: Sequence[tuple[str, Evidence]], setting: Setting) -> Iterator[Table]:
    tested = [(name, test) for name, evidence in pairings if (test := evidence["deviation"])]
    if not tested:
        return
    first = tested[0][1]
    yield deviation_table("The deviation test" if first["forced"] == 1 else "The lasting deviation", tested, setting)
    yield _impulse_table([(name, test["impulse_response"]) for name, test in tested], first["horizon"], setting)


def deviation_table(title: str, tested: Sequence[tuple[str, DeviationSummary]], setting: Setting) -> Table:
    """One kind of test, with a row and a chart for each pairing."""
    rows: list[list[Cell]] = [
        [
            name,
            test["tests"],
            evidence_cell(test["depth"], is_share=True),
            evidence_cell(test["length"]),
            by_seat([evidence_cell(benefit) for benefit in test["benefit_by_seat"]], "\n"),
            evidence_cell(test["paid"], is_share=True),
        ]
        for name, test in tested
    ]
    if setting.as_published:
        rows.append([Calvano.name, None, share(Calvano.depth), None, None, share(Calvano.paid)])
    first = tested[0][1]
    note = (
        f"Depth is how much harsher rivals' {setting.decides} is in the next period, and length for how many periods. "
        f"The benefit is over {first['horizon']} periods, discounted by {first['discount']:g}; {setting.unit}"
    )
    if void := sum(test["void"] for _, test in tested):
        note += (
            f" {count(void, 'fork')} became void, and the intervals allow for any way in which a void one could end."
        )
    columns = [setting.seats, "Tests", "Depth", "Length", "Benefit, by deviator", "It paid"]
    charts = [partial(_impulse, name, test, setting) for name, test in tested[:PANELS]]
    return Table(title, columns, rows, note, charts)


def by_seat(cells: Sequence[Cell], separator: str) -> Cell:
    """A value for each seat, of which a reader sees only one if all look alike."""
    named = listed(((f"seat {seat + 1}", cell) for seat, cell in enumerate(cells)), separator)
    return replace(named, shown=text_of(cells[0])) if len({*map(text_of, cells)}) == 1 else named


def _impulse_table(responses: Sequence[tuple[str, ImpulseResponse]], horizon: int, setting: Setting) -> Table:
    periods = [period for period in Calvano.periods if period <= horizon]
    rows: list[list[Cell]] = [
        [f"{name}: {who}", *(formatted(path[period], "{:.4g}") for period in periods)]
        for name, response in responses
        for who, path in (("deviator", response["deviator"]), ("rivals", response["rivals"]))
    ]
    if setting.as_published:
        for who, prices in (("deviator", Calvano.deviator), ("rivals", Calvano.rivals)):
            rows.append([f"{Calvano.name}: {who}", *(Value(price, str) for price in prices[: len(periods)])])
    return Table("The impulse response", ["Period", *map(str, periods)], rows, "The deviation begins in period 1.")


def _impulse(name: str, test: DeviationSummary, setting: Setting) -> Figure:
    response = test["impulse_response"]
    forced = "period 1" if test["forced"] == 1 else f"periods 1 to {test['forced']}"
    across = f"Period (the deviation is in {forced})"
    chart, axes = panel("How rivals answer a forced deviation", across, f"Mean {setting.decides}", name)
    periods = np.arange(len(response["rivals"]))
    lines = ("Deviator", response["deviator"], Calvano.deviator), ("Rivals", response["rivals"], Calvano.rivals)
    for colour, marker, (who, path, published) in zip(PALETTE, "os", lines, strict=False):
        chart.explain(who, *axes.plot(periods, path, color=colour, marker=marker, markersize=3))
        if setting.as_published:
            (marks,) = axes.plot(Calvano.periods, published, marker, color=colour, markerfacecolor="none")
            chart.explain(f"{who} in {Calvano.name}", marks)
    if not is_certain(test["response"]):
        _, low, high = means_and_ends(response["rivals_change"]) + response["twin_rivals"]
        chart.explain(f"{INTERVAL} of the rivals' answer", band(axes, periods, low, high, PALETTE[1]))
    (twins,) = axes.plot(periods, response["twin_rivals"], color=PALETTE[2], linestyle="-.", linewidth=1.2)
    chart.explain("Rivals without the deviation", twins)
    mark_benchmarks(chart, setting.benchmarks, setting.decides)
    whole_numbers(axes.xaxis)
    return chart


def mark_benchmarks(chart: ChartFigure, levels: Mapping[str, float], decides: str) -> None:
    """Draw levels such as the Nash price and the monopoly price."""
    mark_levels(chart, {f"{name.capitalize()} {decides}": level for name, level in levels.items()})
