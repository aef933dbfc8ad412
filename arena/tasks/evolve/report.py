"""The report of `arena evolve`."""

from collections.abc import Callable, Iterator, Mapping

from arena.families.selection.report import (
    condition_table,
    field_table,
    rule_of,
    selection_findings,
    share_table,
)
from arena.reporting.cells import Cell, Interval, Joined, listed
from arena.reporting.report import FOR_A_PAPER, Finding, Report, Section
from arena.reporting.tables import Table
from arena.reporting.text import count, label, percent, series, short_names, title_of
from arena.tasks.evolve.invasion import Invasion
from arena.tasks.evolve.results import EvolvedCondition, EvolvedRun

_WIDEST = 8  # With more players, a table has a row for each pair.
_INTERVAL = (
    "[low, high]",
    "A 95% interval, over the payoffs that the tournament leaves possible. A figure without one is certain.",
)


def evolution_report(evolved: EvolvedRun) -> Report:
    results = evolved["results"]
    findings = [*_findings(results[0])]
    if len(results) > 1:
        findings = [f"{_title(result)}: {' '.join(_findings(result))}" for result in results]
    sections = [Section(_title(result), _tables(result), name=label(result["condition"])) for result in results]
    across = [condition_table([(_title(result), result) for result in results])] if len(results) > 1 else []
    players = [name for result in results for name in result["shares"]]
    return Report(
        f"{title_of(players, (result['game'] for result in results))}, under selection",
        findings,
        across[0] if across else sections[0].tables[0],
        warnings=evolved["warnings"],
        across=across,
        sections=sections,
        glossary=[_INTERVAL],
        methods=f"{evolved['methods_of_play']} {_methods(results)}",
        next_step=FOR_A_PAPER._replace(command="evolve"),
    )


def _title(result: EvolvedCondition) -> str:
    return label(result["condition"]) or result["game"]


def _findings(result: EvolvedCondition) -> Iterator[Finding]:
    yield from selection_findings(result)
    names, invasion = short_names(result["shares"]), result["invasion"]
    if result["stable"]:
        yield f"A population of {series([names[name] for name in result['stable']], 'or')} repels every rare mutant."
    elif all(any(invasion[other][name]["verdict"] == "invades" for other in invasion[name]) for name in names):
        yield "Every player can be invaded by another."


def _methods(results: list[EvolvedCondition]) -> str:
    rules = " ".join(dict.fromkeys(map(rule_of, results)))
    sizes = " or ".join(dict.fromkeys(f"{result['population']:,}" for result in results))
    return (
        "We ran the replicator dynamics in discrete time on a tournament's mean payoffs, averaged over seats, with "
        f"Nash Arena. {rules} Fixation chances are exact for the Moran process with {sizes} individuals and the same "
        "fitness. Intervals are 95% percentile intervals over joint draws of the mean payoffs, paired by deal. Those "
        "of invasions are corrected for their number by Bonferroni's rule."
    )


def _tables(result: EvolvedCondition) -> list[Table]:
    names, size = short_names(result["shares"]), result["population"]
    invasion = _pair_table(
        "Who can invade whom",
        names,
        lambda mutant, resident: _invasion_cell(result["invasion"][mutant][resident]),
        "How much more a rare mutant earns than the residents. Where they tie, tables with more mutants decide. All "
        "the intervals hold at once.",
    )
    fixation = _pair_table(
        "Fixation chances",
        names,
        lambda mutant, resident: Interval(result["fixation"][mutant][resident], is_share=True),
        f"The chance that one mutant's line takes over a population of {size:,}, in the Moran process. With no "
        f"advantage it is {percent(1 / size) if size <= 100 else f'1 in {size:,}'}.",
    )
    tables = [share_table(result), field_table(result), invasion, fixation, _equilibrium_table(result, names)]
    return [*tables, _payoff_table(result, names)]


def _pair_table(title: str, names: Mapping[str, str], cell: Callable[[str, str], Cell], note: str) -> Table:
    if len(names) > _WIDEST:
        rows = [[names[a], names[b], cell(a, b)] for a in names for b in names if a != b]
        return Table(title, ["Mutant", "Resident", "Result"], rows, note, keys=2)
    rows = [[names[a], *(None if a == b else cell(a, b) for b in names)] for a in names]
    return Table(title, ["Mutant \\ residents", *names.values()], rows, note)


def _invasion_cell(invasion: Invasion) -> Cell:
    verdict = invasion["verdict"] or "can't tell"
    return Joined([("verdict", verdict), ": ", ("advantage", Interval(invasion["advantage"]))])


def _equilibrium_table(result: EvolvedCondition, names: Mapping[str, str]) -> Table:
    rows: list[list[Cell]] = [
        [
            listed(
                ((names[name], Interval(share, is_share=True)) for name, share in equilibrium["shares"].items()),
                with_names=True,
            ),
            Interval(equilibrium["payoff"]),
            "yes" if equilibrium["holds"] else "can't tell",
        ]
        for equilibrium in result["equilibria"]
    ]
    note = "Mixes in which no player, there or not, earns more than the mix. One need not be stable."
    if not result["complete"]:
        note += f" {count(len(rows), 'was', 'were')} found, and there may be others."
    return Table("Equilibria of the game among the players", ["Mix", "Payoff", "Holds over the intervals"], rows, note)


def _payoff_table(result: EvolvedCondition, names: Mapping[str, str]) -> Table:
    rows: list[list[Cell]] = [
        [names[mean["player"]], ", ".join(names[other] for other in mean["against"]), Interval(mean["payoff"])]
        for mean in result["payoffs"]
    ]
    note = "Averaged over the seats, with known luck taken out."
    return Table("The payoffs that selection works on", ["Player", "Against", "Payoff"], rows, note, keys=2)
