"""What a report holds, in order, apart from how it is shown or saved."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.reporting.tables import Json, Table


class Block(NamedTuple):
    table: Table
    data: Json | None  # What its charts are drawn from, if it has any.


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]
    game: Json = field(default_factory=dict)
    sentences: Sequence[str] = ()
    name: str = ""  # For its files.


@dataclass(frozen=True)
class Report:
    findings: Sequence[str]
    headline: str = ""
    warnings: Sequence[str] = ()
    across: Sequence[Block] = ()
    sections: Sequence[Section] = ()
    glossary: Sequence[tuple[str, str]] = ()
    methods: str = ""
    passage: Sequence[tuple[str, float | None]] = ()  # Pieces of a text, each coloured by a figure from -1 to 1.

    def blocks(self) -> Iterator[Block]:
        return itertools.chain(self.across, *(section.blocks for section in self.sections))

    def stems(self) -> list[str]:
        """The name of each block's files."""
        titles = [each.table.title for each in self.across]
        titles += [f"{own.name[:50]} {each.table.title}" for own in self.sections for each in own.blocks]
        return [
            f"{at:02d}-" + "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:90] for at, title in enumerate(titles, 1)
        ]
