"""What a report holds, in order, apart from how it is shown or saved."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arena.reporting.tables import Table

Finding = str  # A sentence or two that can be read without the tables.
Term = tuple[str, str]  # An entry of the glossary: a word, and what it means.


@dataclass(frozen=True)
class Section:
    """The part of a report that is about one condition, or one audit."""

    heading: str
    tables: Sequence[Table]
    sentences: Sequence[str] = ()
    name: str = ""  # Goes into the names of its files.
    rules: Table | None = None  # The game itself, which only the page shows.


@dataclass(frozen=True)
class Report:
    """The findings of a command, with the tables that they rest on."""

    findings: Sequence[Finding]
    headline: str = ""
    warnings: Sequence[str] = ()
    across: Sequence[Table] = ()  # The tables that belong to no one section.
    sections: Sequence[Section] = ()
    glossary: Sequence[Term] = ()
    methods: str = ""
    passage: Sequence[tuple[str, float | None]] = ()  # Pieces of a text, each coloured by a figure from -1 to 1.

    def tables(self) -> Iterator[Table]:
        return itertools.chain(self.across, *(section.tables for section in self.sections))

    def stems(self) -> list[str]:
        """The name of each table's files, without a suffix."""
        titles = [table.title for table in self.across]
        titles += [f"{section.name[:50]} {table.title}" for section in self.sections for table in section.tables]
        return [
            f"{number:02d}-" + "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:90]
            for number, title in enumerate(titles, 1)
        ]
