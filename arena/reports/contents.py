"""What a report holds, in order, apart from how it is shown or saved."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.reports import audits, layout, tables
from arena.reports.findings import cautions, findings
from arena.reports.tables import Json, Table

_CHARTED = 10  # Conditions after these get their tables only.


class Block(NamedTuple):
    table: Table
    data: Json | None  # What its charts are drawn from, if it has any.


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]
    game: Json = field(default_factory=dict)
    sentences: Sequence[str] = ()


@dataclass(frozen=True)
class Contents:
    findings: Sequence[str]
    headline: str
    warnings: Sequence[str]
    across: Sequence[Block]
    sections: Sequence[Section]
    glossary: Sequence[tuple[str, str]]

    def blocks(self) -> Iterator[Block]:
        return itertools.chain(self.across, *(section.blocks for section in self.sections))


def contents(summary: Json) -> Contents:
    return _audits(summary["audits"]) if "audits" in summary else _tournament(summary)


def _tournament(summary: Json) -> Contents:
    results = summary["results"]
    across = [
        Block(table, effect if table.chart else None)
        for table, effect in zip(tables.run_tables(summary), itertools.chain(summary["effects"], [None]), strict=False)
    ]
    if len(results) > 2 or layout.leads_with_overview(summary):
        across += [Block(table, summary) for table in layout.overview(summary)]
    sections = [
        Section(
            tables.heading(result),
            [
                Block(table, result if at < _CHARTED or "scoreboard" in summary else None)
                for table in layout.condition_tables(result)
            ],
            result["game"],
        )
        for at, result in enumerate(results)
    ]
    warnings = summary["warnings"] + cautions(summary)
    return Contents(findings(summary), tables.headline(summary), warnings, across, sections, layout.glossary(summary))


def _audits(found: Sequence[Json]) -> Contents:
    sections = [
        Section(
            audits.heading(audit),
            [Block(table, audit if at < _CHARTED else None) for table in audits.audit_tables(audit)],
            sentences=list(audits.sentences(audit)),
        )
        for at, audit in enumerate(found)
    ]
    return Contents(
        [f"{each.heading}. {' '.join(each.sentences[:2])}" for each in sections[:_CHARTED]],
        "An audit asks a player in every situation of a game, and computes the best responses to it.",
        [] if found else ["The audit is unfinished."],
        [Block(audits.comparison(found), None)] if len(found) > 1 else [],
        sections,
        audits.GLOSSARY,
    )
