"""Text and tables in the terminal. Everything is printed as text, never as markup."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import rich.box
import rich.table
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from arena.common.text import printable
from arena.reporting.cells import text_of
from arena.reporting.tables import Table
from arena.reporting.text import count, unbroken

WIDTH = 100  # Where the terminal has none of its own, as in a pipe.
_GAP = 2  # Between columns.
_HELD_SPACE = "\ue000"  # Stands for a space while lines are broken; Rich breaks at a no-break space too.
_PROSE = 30  # A column wider than this may wrap.


@dataclass(frozen=True)
class Paragraph:
    """Text that wraps between words, but never within an interval."""

    text: str
    style: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for line in Text(unbroken(printable(self.text), _HELD_SPACE)).wrap(console, options.max_width):
            yield Text(line.plain.replace(_HELD_SPACE, " ").rstrip(), self.style)


class Terminal:
    """Standard output, with at most `most_columns`."""

    def __init__(self, most_columns: int = 200) -> None:
        self.width = min(shutil.get_terminal_size((WIDTH, 24)).columns, most_columns)
        self._console = Console(width=self.width, markup=False, emoji=False, highlight=False)

    def print(self, *parts: RenderableType) -> None:
        for part in parts:
            self._console.print(part)

    def height(self, *parts: RenderableType) -> int:
        """How many lines the parts would take."""
        return sum(len(self._console.render_lines(part, pad=False)) for part in parts)

    def line(self, text: str, style: str = "") -> None:
        """Print a path or a command, unbroken so that it can be copied."""
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def heading(self, text: str) -> None:
        self._console.rule(Text(printable(text), "bold"), align="left")

    def table(self, table: Table, limit: int | None = None, rest: str = "") -> None:
        self.print(self.laid_out(table, limit, rest), "")

    def laid_out(self, table: Table, limit: int | None = None, rest: str = "") -> Group:
        """Up to `limit` rows, with a word on where the `rest` are. A table that is too wide comes in parts."""
        header, *rows = ([printable(text_of(cell)) for cell in row] for row in [table.columns, *table.rows[:limit]])
        note = table.note
        if left_out := len(table.rows) - len(rows):
            note = f"{count(left_out, 'more row')} {rest}. {note}"
        title = [Paragraph(table.title, "bold")] if table.title else []
        grids = self._grids(header, rows, table.keys) if rows else ()
        return Group(*title, *grids, *([Paragraph(note.strip(), "dim")] if note else []))

    def _grids(self, header: Sequence[str], rows: Sequence[Sequence[str]], keys: int) -> Iterator[rich.table.Table]:
        columns = [*zip(*rows, strict=True)]
        cells = [max(cell_len(line) for cell in column for line in cell.split("\n")) for column in columns]
        whole = [max(width, cell_len(name)) for width, name in zip(cells, header, strict=True)]
        least = [
            max([min(width, _PROSE), *map(cell_len, name.split())]) for width, name in zip(cells, header, strict=True)
        ]
        for part in _parts(least, keys, self.width):
            grid = rich.table.Table(
                box=rich.box.SIMPLE_HEAD, show_header=any(header), show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
            )
            spare = self.width - _width(least, part)
            # What is left goes first to the columns that need little of it to stand on one line.
            widths = {}
            by_need = sorted(part, key=lambda column: whole[column] - least[column])
            for done, column in enumerate(by_need):
                added = min(whole[column] - least[column], spare // (len(part) - done))
                widths[column], spare = least[column] + added, spare - added
            for column in part:
                grid.add_column(Text(header[column]), overflow="fold", width=max(1, widths[column]))
            for row in rows:
                grid.add_row(*(Paragraph(row[column]) for column in part))
            yield grid


def _width(widths: Sequence[int], columns: Sequence[int]) -> int:
    return sum(widths[column] + _GAP for column in columns) - _GAP


def _parts(widths: Sequence[int], keys: int, room: int) -> list[list[int]]:
    """Groups of columns that fit the terminal. Each repeats the key columns."""
    parts = [list(range(keys + 1))[: len(widths)]]
    for added in range(keys + 1, len(widths)):
        if _width(widths, [*parts[-1], added]) > room:
            parts.append(list(range(keys)))
        parts[-1].append(added)
    return parts
