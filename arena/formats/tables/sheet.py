"""A table under its header."""

import csv
import itertools
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from arena.common.errors import InputError, brief, unknown
from arena.formats.tables import delimited
from arena.formats.tables.cells import BLANK, TOTALS, Row, column_key
from arena.formats.tables.numbers import is_number

if TYPE_CHECKING:
    from arena.formats.tables.file import TableFile

_BATCH = 500  # Rows. With many more, collecting garbage would take longer than reading.
_LISTED = 12  # Names of columns in an account.
_FOOTNOTE = re.compile(r"(sources?|notes?) ?:|[*†#] ?\w", re.I)
_UNIT = re.compile(r"[-$€£¥%]|\([^()]{1,12}\)|\[[^\[\]\"',]{1,12}\]")


class Sheet:
    """The rows of a file under its header, above which stand so many rows of `titles`."""

    def __init__(self, file: "TableFile", header: Row, titles: int) -> None:
        self.file, self.header, self._titles = file, header, titles
        self.keys = [*map(column_key, header.cells)]
        self._count = 0
        self._left_out: dict[str, None] = {}

    def error(self, cause: str) -> InputError:
        """An error about the header, which begins with its line."""
        return InputError(f"line {self.header.line}: {cause}" if self.header.line else cause)

    def column(self, name: str, others: Sequence[str] = (), rivals: Sequence[str] = ()) -> int | None:
        """The place of the column that table.columns gives for `name`, or that has it, or else one of the `others`.

        A column with one of the `rivals` for its name has as good a claim as one with the name itself.
        """
        if given := self.file.options.columns.get(name):
            if column_key(given) not in self.keys:
                raise unknown(f"column for table.columns.{name},", given, self.header.filled)
            name, rivals = column_key(given), ()
        places = [index for index, key in enumerate(self.keys) if key == name]
        if places:
            places += [index for index, key in enumerate(self.keys) if key in rivals]
        else:
            places = [index for index, key in enumerate(self.keys) if key in others]
        self.check_distinct(places)
        if places[1:]:
            first, second = (self.header.cells[index] for index in places[:2])
            cause = f"{brief(first)} or {brief(second)} could hold the {name}; say which, as in table.columns.{name}="
            self.file.doubt(f"{self.error(cause)}{column_key(first)}")
        return places[0] if places else None

    def check_distinct(self, places: Iterable[int]) -> None:
        """Refuse to use a column whose name another has too."""
        for index in places:
            if self.keys[index] and self.keys.count(self.keys[index]) > 1:
                raise self.error(f"two columns are called {brief(self.header.cells[index])}; rename one")

    def below(self) -> Iterator[Row]:
        """The rows under the header, unchecked, without the header itself where joined files repeat it."""
        rows = itertools.islice(self.file.rows(), self._titles + 1, None)
        return (row for row in rows if not self._repeats_header(row.cells))

    def rows(self) -> Iterator[Row]:
        """The rows of data: without a first row of units, and a last one of totals or of a footnote."""
        self._count = 0
        for index, (row, following) in enumerate(itertools.pairwise(itertools.chain(self.below(), [None]))):
            assert row is not None
            if any(row.cells[len(self.keys) :]):
                raise self._too_wide(row)
            if index == 0 and following and self.keys[1:] and all(map(_UNIT.fullmatch, row.filled)):
                self._left_out[f"the units on line {row.line}"] = None
            elif following is None and self._is_total(row):
                self._left_out[f"the totals on line {row.line}"] = None
            elif following is None and self.keys[1:] and not row.filled[1:] and _FOOTNOTE.match(row.filled[0]):
                self._left_out[f"the footnote on line {row.line}"] = None
            else:
                self._count += 1
                yield row

    def tallies(self, places: Sequence[int]) -> Iterator[Counter[tuple[str, ...]]]:
        """How often the rows have each set of cells in two or more columns, so far, at intervals and in the end.

        For a million rows of few kinds, this is many times as fast as `rows`.
        """
        counts = Counter[tuple[str, ...]]()
        if self.file.is_json or not self._is_regular(counts, places):
            counts, rows = Counter(), self.rows()
            while batch := [tuple(map(row.cell, places)) for row in itertools.islice(rows, 100 * _BATCH)]:
                counts.update(batch)
                yield counts
        yield counts

    def _is_regular(self, counts: Counter[tuple[str, ...]], places: Sequence[int]) -> bool:
        """Count the rows, if they are all as wide as the header and none needs a closer look."""
        raw = delimited.raw_rows(self.file.text, self.file.separator, self.header.line)
        rows, picked = filter(None, raw), operator.itemgetter(*places)
        try:
            while batch := [*itertools.islice(rows, _BATCH)]:
                last = Row(0, batch[-1])
                if {*map(len, batch)} != {len(self.keys)}:
                    return False
                counts.update(map(picked, batch))
        except csv.Error:
            return False
        self._count = counts.total()
        names = [self.keys[index] for index in places]
        cells = {cell for kind in counts for cell in kind}
        is_tidy = all(cell and cell == cell.strip(BLANK) and not _UNIT.fullmatch(cell) for cell in cells)
        has_header = names[0] in map(column_key, {kind[0] for kind in counts})
        return bool(counts) and is_tidy and not has_header and not self._is_total(last) and "\n" not in last.cells[-1]

    def _repeats_header(self, cells: Sequence[str]) -> bool:
        return cells[0].casefold() == self.header.cells[0].casefold() and [*map(column_key, cells)] == self.keys

    def _is_total(self, row: Row) -> bool:
        label, *rest = row.filled or [""]
        return len(self.keys) > 1 and column_key(label) in TOTALS and all(map(is_number, rest))

    def _too_wide(self, row: Row) -> InputError:
        advice = "" if self.file.is_json else f"; put quotes around a cell that holds {self.file.separator!r}"
        return InputError(f"line {row.line} has more cells than the header{advice}")

    def used(self, places: Iterable[int], *remarks: str) -> None:
        """Once the rows are read, give the file's account: how many they were, and which columns were used."""
        taken = set(places)
        used = [name for index, name in enumerate(self.header.cells) if index in taken and name]
        ignored = [name for index, name in enumerate(self.header.cells) if index not in taken and name]
        left_out = [*self._left_out]
        if self._titles:
            left_out.insert(0, f"what stands above line {self.header.line}")
        parts = [f"{self._count:,} {'row' if self._count == 1 else 'rows'}", f"columns used: {listed(used)}"]
        if ignored:
            parts.append(f"columns ignored: {listed(ignored)}")
        if left_out:
            parts.append(f"skipped {' and '.join(left_out)}")
        self.file.account = "; ".join([*parts, *filter(None, remarks)])


def listed(names: Sequence[str]) -> str:
    """Names for an account, on one line."""
    shown = ", ".join(" ".join(name.split())[:40] for name in names[:_LISTED])
    return f"{shown} and {len(names) - _LISTED:,} more" if len(names) > _LISTED else shown
