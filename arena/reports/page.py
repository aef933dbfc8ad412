"""report.html: one file that needs no server, script or outside request."""

import dataclasses
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from arena.reports import audits, charts, layout, tables
from arena.reports.tables import Json, Table

_CHARTED = 10  # Conditions after these get their tables only.
_UNFOLDED = 6
_ROWS = 10_000


def render(summary: Json, about: str | None) -> str:
    content = _audits(summary["audits"]) if "audits" in summary else _tournament(summary)
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return page.render(content, about=about, folded=len(content["sections"]) > _UNFOLDED, versions=summary["versions"])


def _shown(table: Table, data: Json | None) -> dict[str, Any]:
    more = f" Only the first {_ROWS:,} rows are shown; --json has all." * (len(table.rows) > _ROWS)
    table = dataclasses.replace(table, rows=table.rows[:_ROWS], note=table.note + more)
    return {"table": table, "charts": charts.draw(table.chart, data) if data else []}


def _tournament(summary: Json) -> dict[str, Any]:
    results = summary["results"]
    across = [
        _shown(table, effect if table.chart else None)
        for table, effect in zip(tables.run_tables(summary), itertools.chain(summary["effects"], [None]), strict=False)
    ]
    if len(results) > 2 or layout.leads_with_overview(summary):
        across += [_shown(table, summary) for table in layout.overview(summary)]
    sections = [
        {
            "heading": tables.heading(result),
            "game": result["game"],
            "blocks": [
                _shown(table, result if at < _CHARTED or "scoreboard" in summary else None)
                for table in layout.condition_tables(result)
            ],
        }
        for at, result in enumerate(results)
    ]
    return {
        "headline": tables.headline(summary),
        "warnings": summary["warnings"],
        "across": across,
        "sections": sections,
        "glossary": layout.glossary(summary),
    }


def _audits(found: Sequence[Json]) -> dict[str, Any]:
    sections = [
        {
            "heading": audits.heading(audit),
            "sentences": list(audits.sentences(audit)),
            "game": {},
            "blocks": [_shown(table, audit if at < _CHARTED else None) for table in audits.audit_tables(audit)],
        }
        for at, audit in enumerate(found)
    ]
    return {
        "headline": "An audit asks a player in every situation of a game, and computes the best responses to it.",
        "warnings": [] if found else ["The audit is unfinished."],
        "across": [_shown(audits.comparison(found), None)] if len(found) > 1 else [],
        "sections": sections,
        "glossary": audits.GLOSSARY,
    }
