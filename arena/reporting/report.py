"""What a report holds, in order, apart from how it is shown or saved."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.calls.budget import Budget
from arena.reporting.tables import Table

Finding = str  # A sentence or two that can be read without the tables.
Term = tuple[str, str]  # An entry of the glossary: a word, and what it means.


class NextStep(NamedTuple):
    """A command that a reader of the report may want next. It takes the run's folder, and then `more`."""

    purpose: str
    command: str
    more: str = ""

    def within(self, budget: Budget, calls_made: int, usd_needed: float) -> "NextStep":
        """The same for a run with a budget, which counts what has been spent already."""
        limits = [f"budget.{name}={limit:.10g}" for name, limit in budget if limit is not None]
        if self.command != "run" or not limits:
            return self
        raised = budget.raised(calls_made, usd_needed)
        if self == RAISE_BUDGET and not raised:  # The record doesn't say how many dollars the next call needs.
            raised = budget.raised(calls_made, 2 * (budget.usd or 0))
        if not raised:
            return self._replace(purpose=f"{self.purpose} (raise {' or '.join(limits)} once it is used up)")
        if self in (RESUME, RAISE_BUDGET):
            return RAISE_BUDGET._replace(more=raised)
        return self._replace(purpose=f"{self.purpose}, with a higher budget", more=f"{self.more} {raised}")


FOR_A_PAPER = NextStep("For a paper's figure, table and methods", "report", "--to paper")
RESUME = NextStep("To go on with the run", "run")
RAISE_BUDGET = NextStep("The budget is used up. To go on with a higher one", "run")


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
    """The answer to a command's question, with the tables that it rests on."""

    title: str
    findings: Sequence[Finding]  # The answer comes first, and the rest in the order of their weight.
    main_table: Table | None = None  # The one table of the answer. Its first figure is the answer's too.
    size: str = ""  # How much was played, and what it cost.
    warnings: Sequence[str] = ()
    across: Sequence[Table] = ()  # The tables that belong to no one section.
    sections: Sequence[Section] = ()
    glossary: Sequence[Term] = ()
    methods: str = ""
    next_step: NextStep = FOR_A_PAPER
    passage: Sequence[tuple[str, float | None]] = ()  # Pieces of a text, each coloured by a figure from -1 to 1.

    def tables(self) -> Iterator[Table]:
        """Those of the details. The main table may be among them."""
        return itertools.chain(self.across, *(section.tables for section in self.sections))

    def stems(self) -> list[str]:
        """The name of each table's files, without a suffix."""
        titles = [table.title for table in self.across]
        titles += [f"{section.name[:50]} {table.title}" for section in self.sections for table in section.tables]
        return [
            f"{number:02d}-" + "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:90]
            for number, title in enumerate(titles, 1)
        ]
