"""report.html: one file that needs no server, script or outside request."""

import itertools
from pathlib import Path
from typing import Any

import jinja2

from arena.reports import charts, tables
from arena.reports.tables import Json, Table

_CHARTED = 6  # Conditions after these get their tables only.


def render(summary: Json, about: str | None) -> str:
    def shown(table: Table, data: Json | None) -> dict[str, Any]:
        return {"table": table, "charts": charts.draw(table.chart, data) if data else []}

    results = summary["results"]
    across = [
        shown(table, effect if table.chart else None)
        for table, effect in zip(tables.run_tables(summary), itertools.chain(summary["effects"], [None]), strict=False)
    ]
    if len(results) > 2:
        across.append(shown(tables.overview(summary), None))
    conditions = [
        {
            "heading": tables.heading(result),
            "game": result["game"],
            "blocks": [shown(table, result if at < _CHARTED else None) for table in tables.condition_tables(result)],
        }
        for at, result in enumerate(results)
    ]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).render(
        about=about,
        headline=tables.headline(summary),
        warnings=summary["warnings"],
        across=across,
        conditions=conditions,
        folded=len(results) > _CHARTED,
        glossary=tables.glossary(summary),
        versions=summary["versions"],
    )
