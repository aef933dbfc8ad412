"""Tables in the terminal. Everything is printed as text, never as markup."""

import shlex
import shutil
from collections.abc import Sequence

import rich.box
import rich.table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from arena.common.text import printable
from arena.reporting import tables
from arena.reporting.report import Report
from arena.reporting.tables import Json, Table
from arena.reporting.text import count, figure
from arena.tasks.audit import report as audits
from arena.tasks.fork.report import fork_table
from arena.tasks.play import assembly, layout
from arena.tasks.rank import report as leaderboard
from arena.tasks.solve.report import solution_tables

_DETAILED = 4  # With more conditions, the terminal gives a row to each and leaves the rest to the page.
_ROWS = 24
_PROSE = 36  # A column wider than this may wrap.


def _console() -> Console:
    return Console(width=shutil.get_terminal_size((132, 24)).columns, markup=False, emoji=False, highlight=False)


def _print(console: Console, table: Table, limit: int | None = _ROWS, rest: str = "in the report") -> None:
    rows = [[printable(cell) for cell in row] for row in [table.columns, *table.rows[:limit]]]
    widths = [max(cell_len(line) for cell in column for line in cell.split("\n")) for column in zip(*rows, strict=True)]
    more = f"{count(len(table.rows) - limit, 'more row')} {rest}. " if limit and len(table.rows) > limit else ""
    if table.title:
        console.print(Text(printable(table.title), "bold"))
    for part in _parts(widths, table.keys, console.width) if table.rows else ():
        grid = rich.table.Table(
            box=rich.box.SIMPLE_HEAD,
            show_header=any(table.columns),
            show_edge=False,
            pad_edge=False,
            padding=(0, 1, 0, 0),
        )
        for at in part:
            grid.add_column(Text(rows[0][at]), overflow="fold", no_wrap=widths[at] <= _PROSE)
        for row in rows[1:]:
            grid.add_row(*(Text(row[at]) for at in part))
        console.print(grid)
    if more or table.note:
        console.print(Text(printable(more + table.note), "dim"))
    console.print()


def _parts(widths: Sequence[int], keys: int, room: int) -> list[list[int]]:
    """Groups of columns that fit the terminal. Each repeats the key columns."""
    parts = [list(range(keys + 1))[: len(widths)]]
    for at in range(keys + 1, len(widths)):
        if sum(min(widths[each], _PROSE) + 2 for each in [*parts[-1], at]) - 2 > room:
            parts.append(list(range(keys)))
        parts[-1].append(at)
    return parts


def print_summary(summary: Json) -> None:
    if "task" in summary:
        _print_contents(assembly.contents(summary), _ROWS, summary["report"])
        return
    if "audits" in summary:
        print_audits(summary["audits"])
        return
    console = _console()
    if len(summary["results"]) > _DETAILED:
        for table in layout.overview(summary):
            _print(console, table, 2 * _ROWS)
    else:
        for result in summary["results"]:
            console.rule(Text(printable(tables.heading(result)), "bold"), align="left")
            for table in layout.condition_tables(result):
                if not table.brief:
                    _print(console, table)
        for table in layout.overview(summary) if layout.leads_with_overview(summary) and summary["results"][1:] else ():
            _print(console, table)
    for table in tables.run_tables(summary):
        _print(console, table, None)
    for term, meaning in layout.glossary(summary, len(summary["results"]) <= _DETAILED):
        console.print(Text(f"{term}: {meaning}", "dim"))
    console.print()
    for warning in summary["warnings"]:
        console.print(Text(printable(f"Note: {warning}"), "yellow"))
    console.print(tables.headline(summary))
    console.print(Text(printable(f"Report: {summary['report']}"), "bold"), soft_wrap=True)


def print_audits(found: Sequence[Json]) -> None:
    console = _console()
    for audit in found if len(found) <= 2 * _DETAILED else ():
        console.rule(Text(printable(audits.heading(audit)), "bold"), align="left")
        console.print(Text(printable("\n".join(audits.sentences(audit)))), end="\n\n")
        for table in audits.audit_tables(audit):
            _print(console, table)
    if len(found) > 1:
        _print(console, audits.comparison(found), None)
    if not found:
        console.print("The audit is unfinished; arena run goes on with it.")
        return
    for term, meaning in audits.GLOSSARY:
        console.print(Text(f"{term}: {meaning}", "dim"))
    console.print(Text(printable(f"Report: {found[0]['report']}"), "bold"), soft_wrap=True)


def print_leaderboard(board: Json) -> None:
    _print_contents(leaderboard.contents(board), None)


def _print_contents(held: Report, limit: int | None, report: str = "") -> None:
    console = _console()
    for block in (each for each in held.blocks() if not each.table.brief):
        _print(console, block.table, limit)
    for term, meaning in held.glossary:
        console.print(Text(f"{term}: {meaning}", "dim"))
    console.print(Text(printable("\n" * bool(held.glossary) + "\n".join(held.findings))))
    for warning in held.warnings:
        console.print(Text(printable(f"Note: {warning}"), "yellow"))
    if report:
        console.print(Text(printable(f"{held.headline}\n".lstrip()), end=""), end="")
        console.print(Text(printable(f"Report: {report}"), "bold"), soft_wrap=True)


def print_fork(fork: Json) -> None:
    _print(_console(), fork_table(fork), 40, "in the JSON")


def print_solution(solution: Json) -> None:
    for table in solution_tables(solution):
        _print(_console(), table, 100, "in the JSON")


def print_catalogue(kind: str, entries: Sequence[Json]) -> None:
    columns = [key.capitalize() for key in entries[0]]
    _print(
        _console(),
        Table(kind.capitalize(), columns, [[str(value) for value in entry.values()] for entry in entries]),
        None,
    )


def print_rehearsal(plan: Json) -> None:
    matches, calls = plan.get("matches"), plan["calls"]
    priced = calls["usd"] is not None
    rows = (
        [["Matches", f"{matches['planned'] - matches['stored']:,} to play, {matches['stored']:,} stored"]]
        if matches
        else []
    )
    rows += [
        ["Calls", f"about {calls['planned']:,}; from {calls['fewest']:,} to {calls['most']:,} with questions back"],
        ["Tokens", f"about {calls['input_tokens']:,} in and {calls['output_tokens']:,} out"],
        [
            "Dollars",
            f"about ${figure(calls['usd'])}, or up to ${figure(calls['most_usd'])} if all are long and invalid"
            if priced
            else "unknown; give llm.price.input and llm.price.output",
        ],
    ]
    if priced and calls["usd_if_thinking"] > calls["usd"]:
        rows.append(["", f"about ${figure(calls['usd_if_thinking'])} if the unlisted models think"])
    closing = "Nothing was called or written. With --pilot, 20 real calls for each model sharpen these figures."
    if pilot := plan.get("pilot"):
        cost = "" if pilot["usd"] is None else f" for ${figure(pilot['usd'])}"
        rows.insert(0, ["Pilot", f"{pilot['made']:,} calls made{cost}; the rest is below"])
        closing = f"The run reuses the pilot's calls. Go on with: arena run {shlex.quote(plan['run'])}"
    _print(_console(), Table("", ["Dry run", ""], rows, " ".join([*plan["notes"], closing])))
