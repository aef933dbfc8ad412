"""A table of a report, with the charts that show the same figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from arena.reporting.cells import Cell, text_of

if TYPE_CHECKING:  # Matplotlib is slow to import, and many commands draw nothing.
    from matplotlib.figure import Figure

# Draws figures when a page or a paper wants them. It gives None if it has nothing to show.
Chart = Callable[[], "Figure | list[Figure] | None"]


@dataclass(frozen=True)
class Table:
    """Rows of cells under named columns."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    charts: Sequence[Chart] = ()
    keys: int = 1  # How many columns it takes to name a row.

    def texts(self) -> list[list[str]]:
        """The rows as a reader sees them."""
        return [[text_of(cell) for cell in row] for row in self.rows]

    def pruned(self) -> Self:
        """The table without the columns in which every value is missing."""
        kept = [index for index in range(len(self.columns)) if any(row[index] is not None for row in self.rows)]
        return self._with_columns(kept)

    def head(self, rows: int) -> Self:
        return replace(self, rows=self.rows[:rows])

    def narrowed(self, *columns: str) -> Self:
        """The table with only its keys and those of these columns that it has."""
        kept = [index for index, name in enumerate(self.columns) if index < self.keys or name in columns]
        return self._with_columns(kept)

    def _with_columns(self, kept: Sequence[int]) -> Self:
        rows = [[row[index] for index in kept] for row in self.rows]
        return replace(self, columns=[self.columns[index] for index in kept], rows=rows)

    def with_charts(self, *charts: Chart) -> Self:
        """The table with these charts in place of its own."""
        return replace(self, charts=charts)
