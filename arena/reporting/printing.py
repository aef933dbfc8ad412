"""A report in the terminal: its answer on one screen, or all of it."""

import math
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import RenderableType

from arena.reporting.glossary import terms_in, wording_of
from arena.reporting.report import Report, Term
from arena.reporting.tables import Table
from arena.reporting.terminal import WIDTH, Paragraph, Terminal
from arena.reporting.text import count, shortened

LINES = 50
# The most lines for each part of the answer. The table has the rest, which is always enough for a few rows.
_WARNINGS, _FINDINGS, _TERMS = 14, 14, 8
_LONGEST = 700  # Characters, in a finding or a warning.
_FULL = "Add --full to see every finding and table here."


class Whereabouts(NamedTuple):
    """Where a report comes from and has gone, for the lines that close it."""

    sources: Sequence[str]  # The arguments that name its run or its files.
    page: str | None = None
    saved: str | None = None  # The folder for a paper.


def print_report(report: Report, where: Whereabouts, full: bool = False) -> None:
    """Print the answer, or in `full` all else before it."""
    step, closing = report.next_step, [f"Report: {where.page}"] if where.page else []
    if where.saved:
        closing += [f"Saved: {where.saved}", "  Start with summary.tex. The folder all/ has every figure and table."]
    if not (where.saved and step.more.startswith("--to")):
        command = f"arena {step.command} {shlex.join(where.sources)} {step.more}"
        closing += [f"{step.purpose}:", f"  {command.strip()}"]
    if full:
        _print_whole(report, closing)
    else:
        _print_answer(report, [_FULL, *closing])


def _print_whole(report: Report, closing: Sequence[str]) -> None:
    """The tables come first, so that the findings stay on the screen."""
    terminal = Terminal()
    for section in report.sections:
        terminal.heading(section.heading)
        if section.sentences:
            terminal.print(*map(Paragraph, section.sentences), "")
        for table in section.tables:
            terminal.table(table)
    terminal.heading(report.title)
    tables = [*report.tables()]
    for table in report.across:
        terminal.table(table)
    if (main := report.main_table) and all(table.rows is not main.rows for table in tables):
        terminal.table(main)
        tables.append(main)
    passages = [*report.findings, *(passage for table in tables for passage in wording_of(table))]
    terminal.print(*map(_term, terms_in(passages, report.glossary)), "")
    terminal.print(*map(Paragraph, report.findings), *map(_warning, report.warnings), "")
    if report.size:
        terminal.print(Paragraph(report.size))
    for line in closing:
        terminal.line(line)


def _print_answer(report: Report, closing: Sequence[str]) -> None:
    terminal = Terminal(WIDTH)
    top = [Paragraph(shortened(report.title, 2 * WIDTH), "bold")]
    top += [Paragraph(report.size, "dim")] if report.size else []
    findings = [Paragraph(shortened(finding, _LONGEST)) for finding in report.findings]
    findings = _fitting(terminal, findings, _FINDINGS, "finding")
    warnings = [_warning(shortened(warning, _LONGEST)) for warning in report.warnings]
    warnings = _fitting(terminal, warnings, _WARNINGS, "warning")
    room = LINES - sum(math.ceil(cell_len(line) / terminal.width) for line in closing)
    room -= sum(terminal.height(*block, "") for block in (top, findings, warnings) if block)

    passages = [finding.text for finding in findings] + (wording_of(report.main_table) if report.main_table else [])
    terms: list[RenderableType] = []
    own_first = sorted(terms_in(passages, report.glossary), key=lambda term: term not in report.glossary)
    for term in map(_term, own_first):
        if terminal.height(*terms, term) <= min(_TERMS, room // 3):
            terms.append(term)
    room -= terminal.height(*terms, "") if terms else 0
    table = _shortened(terminal, report.main_table, room - 1) if report.main_table else []

    blocks: list[Sequence[RenderableType]] = [top, findings, table, terms, warnings]
    for block in blocks:
        if block:
            terminal.print(*block, "")
    for line in closing:
        terminal.line(line)


def _term(term: Term) -> Paragraph:
    return Paragraph(": ".join(term), "dim")


def _warning(warning: str) -> Paragraph:
    return Paragraph(f"Warning: {warning}", "yellow")


def _fitting(terminal: Terminal, paragraphs: Sequence[Paragraph], lines: int, noun: str) -> list[Paragraph]:
    """As many of the first paragraphs as fit into so many lines, with a count of the others."""
    if terminal.height(*paragraphs[: lines + 1]) <= lines:
        return [*paragraphs]
    kept = 0
    while terminal.height(*paragraphs[: kept + 1]) < lines:
        kept += 1
    return [*paragraphs[:kept], Paragraph(f"… and {count(len(paragraphs) - kept, f'more {noun}')}.", "dim")]


def _shortened(terminal: Terminal, table: Table, lines: int) -> list[RenderableType]:
    """The table with as many of its first rows as fit into so many lines; nothing if not even one does."""
    for rows in range(min(len(table.rows), lines), 0, -1):
        if terminal.height(laid_out := terminal.laid_out(table, rows, "with --full")) <= lines:
            return [laid_out]
    return []
