"""The tables that only a market has."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.families.markets import charts
from arena.families.markets.conduct import by_seat, evidence_cell
from arena.families.markets.evidence import CYCLES, Calvano, LearningSummary, MarketEvidence
from arena.families.markets.passages import PassageSummary
from arena.families.markets.solution import MarketSolution
from arena.games.pricing.wording import GOODS
from arena.reporting.cells import Cell, Interval, Joined, Value, estimated, formatted, listed, share
from arena.reporting.tables import Table
from arena.reporting.text import count
from arena.stats.estimates import certain

if TYPE_CHECKING:
    from arena.families.markets.result import MarketResult


def _outcomes(evidence: MarketEvidence) -> list[Cell]:
    means = evidence["profit_gain"], evidence["price"], evidence["consumer_surplus"], evidence["herfindahl"]
    return [evidence_cell(estimate) for estimate in (*means, evidence.get("market_division"))]


def finding_table(result: "MarketResult") -> Table:
    """Of many pairings, only the tests that were run."""
    is_brief = len(result.named) > 1
    rows: list[list[Cell]] = [
        [name, finding["test"], finding["finding"]]
        for name, evidence in result.named
        for finding in evidence["findings"]
        if finding["was_run"] or not is_brief
    ]
    missing = {
        f"{finding['test']}: {finding['finding']}" for finding in result.pooled["findings"] if not finding["was_run"]
    }
    return Table(
        "What each test showed",
        ["Firms", "Test", "Finding"],
        rows,
        " ".join(sorted(missing)) if is_brief else "",
        keys=2,
    )


def outcome_table(result: "MarketResult") -> Table:
    rows = [[name, *_outcomes(evidence)] for name, evidence in result.named]
    for gain, (name, point) in enumerate(result.facts["benchmarks"].items()):
        structure = point["consumer_surplus"], point["herfindahl"], point.get("market_division")
        figures = gain, result.benchmark_prices[name], *structure
        rows.append([name.capitalize(), *(None if value is None else Interval(certain(value)) for value in figures)])
    gains: dict[str, Cell] = {
        f"Control: {name.replace('_', ' ')}": Interval(gain) for name, gain in result.facts["controls"].items()
    }
    if result.as_published:
        gains[Calvano.name] = Value(Calvano.profit_gain, str)
    rows += [[name, gain, None, None, None, None] for name, gain in gains.items()]
    note = f"Over the last {count(result.facts['window'], 'period')}"
    if any("learning" in evidence and evidence["learning"]["cycles"] for evidence in result.pairings.values()):
        note += "; where all firms are learners, over their cycle"
    if len(result.facts["controls"]) > 1:
        note += (
            ". Memoryless learners lack memory, and are otherwise the run's own or the default ones. Myopic learners "
            "also ignore the future, and learn faster"
        )
    columns = ["Firms", "Profit gain", "Price", "Consumer surplus", "Herfindahl index", "Market division"]
    return Table("Outcomes", columns, rows, f"{note}.", [partial(charts.paths, result), partial(charts.gains, result)])


def _converged(learning: LearningSummary | None) -> Cell:
    if not learning or learning["converged"] is None:
        return None
    return Joined([("", learning["converged"]), " of ", ("trials", learning["trials"])])


def learning_table(result: "MarketResult") -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            _converged(learning),
            formatted(learning["periods"], "{:,.0f}"),
            *(estimated(learning["cycles"].get(length), is_share=True) for length in CYCLES),
            listed(zip(("lower", "median", "upper"), learning["price_quartiles"], strict=True)),
        ]
        for name, evidence in result.named
        if (learning := evidence.get("learning"))
    ]
    if rows and result.as_published:
        rows.append([Calvano.name, None, None, *map(share, Calvano.cycles), None])
    columns = ["Firms", "Converged", "Periods", "Fixed prices", "Cycle of 2", "Longer cycle", "Quartiles of price"]
    return Table("Learning", columns, rows)


def regression_table(result: "MarketResult") -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            Interval(fit["own"]),
            Interval(fit["rival"]),
            listed(zip(("own", "rivals'"), fit["robust_errors"], strict=True)),
            fit["rows"],
        ]
        for name, evidence in result.named
        if (fit := evidence["regression"])
    ]
    note = "With a fixed effect for each firm in each match. Following a rival may be punishment, or just a best reply."
    columns = ["Firms", "Own last", "Rivals' last", "Robust errors", "Rows"]
    return Table(f"The regression of {result.facts['decides']} on the last period", columns, rows, note)


def passage_table(passages: PassageSummary, names: Mapping[str, str]) -> Table:
    rows: list[list[Cell]] = [
        [names[quote["player"]], quote["round"], quote["kind"], f'"{quote["text"]}"'] for quote in passages["quotes"]
    ]
    title, sentences = "What firms wrote about rivals", f"{passages['sentences']:,}"
    note = "To have a model read them all, in any language: arena annotate RUN questions=rivals judges=[MODEL]"
    if passages["not_english"]:
        note = f"{passages['not_english']:,} are not English, and weren't read. {note}"
    if passages["about_rivals"] is None:
        return Table(title, ["Sentences", "About rivals"], [[sentences, f"unknown: {passages['reason']}"]], note)
    note = f"A sample of the {passages['about_rivals']:,} of {sentences} sentences that English keywords picked. {note}"
    return Table(title, ["Firm", "Period", "In", "Passage"], rows, note)


def condition_table(results: Sequence["MarketResult"]) -> Table:
    """A row for each condition."""
    rows = [
        [
            result.general.label,
            *_outcomes(result.pooled)[:3],
            _converged(result.pooled.get("learning")),
            result.pooled["verdict"].capitalize(),
        ]
        for result in results
    ]
    columns = ["Condition", "Profit gain", "Price", "Consumer surplus", "Converged", "Verdict"]
    return Table("Conditions", columns, rows, charts=[partial(charts.conditions, results)]).pruned()


def benchmark_table(game: str, solution: MarketSolution) -> Table:
    def by_firm(values: Sequence[Any]) -> Cell:
        by_good = [[formatted(value, "{:.5g}") for value in np.ravel(firm)] for firm in values]
        return by_seat(
            [listed(zip(GOODS, goods, strict=False), " and ") if goods[1:] else goods[0] for goods in by_good], ", "
        )

    rows = [
        [
            name.capitalize(),
            by_firm(point["prices"]),
            by_firm(point["quantities"]),
            by_firm(point["profits"]),
            formatted(point["consumer_surplus"], "{:.5g}"),
        ]
        for name, point in solution["benchmarks"].items()
    ]
    notes = []
    if (least := solution["least_discount"]) is not None:
        notes.append(f"Grim triggers sustain the monopoly from a discount factor of {least:.4g}.")
    if (gain := solution["random_profit_gain"]) is not None:
        notes.append(f"Random play on the grid has a profit gain of {gain:.4g}.")
    columns = ["", "Price", "Quantity", "Profit", "Consumer surplus"]
    return Table(f"{game}: one period, by firm", columns, rows, " ".join(notes)).pruned()
