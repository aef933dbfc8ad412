"""report.html: one file that needs no server or outside request."""

import base64
import dataclasses
import functools
import gzip
import hashlib
import json
from pathlib import Path
from typing import Any

import jinja2

from arena.reporting import charts, saving
from arena.reporting.report import Block, Report
from arena.reporting.tables import Json

_UNFOLDED = 6
_ROWS = 10_000


@functools.cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_source("page.html"))


def render(contents: Report, replays: Json | None = None, **facts: Any) -> str:
    """A run's `facts` are `about`, `versions` and the number of matches `played`."""
    replays, facts = replays or {"matches": []}, {"about": None, "versions": None, **facts}
    stems, files = iter(contents.stems()), {}

    def shown(block: Block) -> dict[str, Any]:
        table, stem = block.table, next(stems)
        more = f" Only the first {_ROWS:,} rows are shown; --json has all." * (len(table.rows) > _ROWS)
        table = dataclasses.replace(table, rows=table.rows[:_ROWS], note=table.note + more)
        files.update({f"{stem}.csv": "\ufeff" + saving.as_csv(table), f"{stem}.tex": saving.as_latex(table)})
        return {"table": table, "stem": stem, "charts": charts.draw(table.chart, block.data) if block.data else []}

    across = [*map(shown, contents.across)]
    sections = [(section, [*map(shown, section.blocks)]) for section in contents.sections]
    # As base64, no text from a run can end its element. Only our own script may run.
    data = gzip.compress(json.dumps({**replays, "files": files}, separators=(",", ":")).encode(), 6, mtime=0)
    script = _source("page.js")
    return _template().render(
        facts,
        contents=contents,
        across=across,
        sections=sections,
        folded=len(sections) > _UNFOLDED,
        held=len(replays["matches"]),
        data=base64.b64encode(data).decode(),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
