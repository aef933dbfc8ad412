"""Reports in the terminal. Everything is printed as text, never as markup."""

import shutil
from collections.abc import Iterable, Sequence

import rich.box
import rich.table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from arena.common.text import printable
from arena.reporting.cells import text_of
from arena.reporting.report import Report, Term
from arena.reporting.tables import Table
from arena.reporting.text import count

USUAL_ROWS = 24
_PROSE = 36  # A column wider than this may wrap.


class Terminal:
    """Prints the parts of a report on standard output."""

    def __init__(self) -> None:
        width = shutil.get_terminal_size((132, 24)).columns
        self._console = Console(width=width, markup=False, emoji=False, highlight=False)

    def text(self, text: str = "", style: str = "") -> None:
        self._console.print(Text(printable(text), style))

    def heading(self, text: str) -> None:
        self._console.rule(Text(printable(text), "bold"), align="left")

    def table(self, table: Table, limit: int | None = USUAL_ROWS, rest: str = "in the report") -> None:
        """Print up to `limit` rows, and say where the `rest` are. A table that is too wide comes in parts."""
        header, *rows = ([printable(text_of(cell)) for cell in row] for row in [table.columns, *table.rows[:limit]])
        widths = [
            max(cell_len(line) for cell in column for line in cell.split("\n"))
            for column in zip(header, *rows, strict=True)
        ]
        if table.title:
            self.text(table.title, "bold")
        if rows:
            for part in _parts(widths, table.keys, self._console.width):
                grid = rich.table.Table(
                    box=rich.box.SIMPLE_HEAD,
                    show_header=any(header),
                    show_edge=False,
                    pad_edge=False,
                    padding=(0, 1, 0, 0),
                )
                for column in part:
                    grid.add_column(Text(header[column]), overflow="fold", no_wrap=widths[column] <= _PROSE)
                for row in rows:
                    grid.add_row(*(Text(row[column]) for column in part))
                self._console.print(grid)
        note = table.note
        if left_out := len(table.rows) - len(rows):
            note = f"{count(left_out, 'more row')} {rest}. {note}"
        if note:
            self.text(note, "dim")
        self.text()

    def glossary(self, terms: Iterable[Term]) -> None:
        for term, meaning in terms:
            self.text(f"{term}: {meaning}", "dim")

    def warnings(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.text(f"Note: {warning}", "yellow")

    def page_path(self, path: str) -> None:
        self._console.print(Text(printable(f"Report: {path}"), "bold"), soft_wrap=True)

    def report(self, report: Report, limit: int | None = USUAL_ROWS) -> None:
        """Print a whole report: its tables first, so that the findings stay on the screen."""
        for table in report.tables():
            if not table.brief:
                self.table(table, limit)
        if report.glossary:
            self.glossary(report.glossary)
            self.text()
        self.text("\n".join(report.findings))
        self.warnings(report.warnings)
        if report.headline:
            self.text(report.headline)


def _parts(widths: Sequence[int], keys: int, room: int) -> list[list[int]]:
    """Groups of columns that fit the terminal. Each repeats the key columns."""
    parts = [list(range(keys + 1))[: len(widths)]]
    for added in range(keys + 1, len(widths)):
        if sum(min(widths[column], _PROSE) + 2 for column in [*parts[-1], added]) - 2 > room:
            parts.append(list(range(keys)))
        parts[-1].append(added)
    return parts
