"""From a summary of any kind to what its report holds."""

import dataclasses
import itertools
from collections.abc import Sequence

from arena.families.mechanisms import tables as mechanisms
from arena.reporting.report import Block, Report, Section
from arena.reporting.tables import Json
from arena.reporting.text import label
from arena.tasks.attribute import report as attributions
from arena.tasks.audit import report as audits
from arena.tasks.formalize import report as formalizations
from arena.tasks.play import layout, tables
from arena.tasks.play.findings import cautions, findings
from arena.tasks.train import report as trainings

_CHARTED = 10  # Conditions after these get their tables only.
_INQUIRIES = {
    "attribute": attributions.contents,
    "train": trainings.contents,
    "misreport": mechanisms.misreport_contents,
    "formalize": formalizations.contents,
}


def contents(summary: Json) -> Report:
    if "task" not in summary:
        return _audits(summary["audits"]) if "audits" in summary else _tournament(summary)
    held = (
        _INQUIRIES[summary["task"]](summary)
        if summary["finished"] or "results" in summary
        else Report(["There are no findings yet."])
    )
    return dataclasses.replace(
        held, headline=tables.calls_made(summary["calls"]), warnings=[*summary["warnings"], *held.warnings]
    )


def _tournament(summary: Json) -> Report:
    results = summary["results"]
    across = [
        Block(table, effect if table.chart else None)
        for table, effect in zip(tables.run_tables(summary), itertools.chain(summary["effects"], [None]), strict=False)
    ]
    if len(results) > 2 or layout.leads_with_overview(summary):
        across[:0] = [Block(table, summary) for table in layout.overview(summary)]
    sections = [
        Section(
            tables.heading(result),
            [
                Block(table, result if at < _CHARTED or "scoreboard" in summary else None)
                for table in layout.condition_tables(result)
            ],
            result["game"],
            name=label(result["condition"]),
        )
        for at, result in enumerate(results)
    ]
    warnings = summary["warnings"] + cautions(summary)
    return Report(findings(summary), tables.headline(summary), warnings, across, sections, layout.glossary(summary))


def _audits(found: Sequence[Json]) -> Report:
    sections = [
        Section(
            audits.heading(audit),
            [Block(table, audit if at < _CHARTED else None) for table in audits.audit_tables(audit)],
            sentences=list(audits.sentences(audit)),
        )
        for at, audit in enumerate(found)
    ]
    return Report(
        [f"{each.heading}. {' '.join(each.sentences[:2])}" for each in sections[:_CHARTED]],
        "An audit asks a player in every situation of a game, and computes the best responses to it.",
        [] if found else ["The audit is unfinished."],
        [Block(audits.comparison(found), None)] if len(found) > 1 else [],
        sections,
        audits.GLOSSARY,
    )
