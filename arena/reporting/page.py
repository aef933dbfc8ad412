"""report.html: one file that needs no server or outside request."""

import base64
import dataclasses
import functools
import gzip
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from arena.reporting import charts, saving
from arena.reporting.cells import Link
from arena.reporting.report import Report
from arena.reporting.tables import Table

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = (
    "page.js", "replay_viewing.js", "replay_search.js", "replay_chart.js", "replay_parts.js", "replay_story.js",
    "replay_decisions.js", "replay_list.js", "replay_links.js", "replay.js",
)  # fmt: skip
_UNFOLDED = 6
_ROWS = 10_000


@functools.cache
def _script() -> str:
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in _SCRIPTS)


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["link"] = lambda cell: isinstance(cell, Link)
    return environment.get_template("page.html")


class RunFacts(NamedTuple):
    """What a page says of the run that it reports."""

    about: str | None = None
    versions: Sequence[str] | None = None
    played: int = 0


class _ShownTable(NamedTuple):
    table: Table
    stem: str
    charts: list[str]


def render(contents: Report, replays: Mapping[str, Any] | None = None, facts: RunFacts = RunFacts()) -> str:  # noqa: B008
    """A report as a whole page of HTML, with the matches that it can replay."""
    replays = replays or {"matches": []}
    stems, files = iter(contents.stems()), {}

    def shown(table: Table) -> _ShownTable:
        stem = next(stems)
        if len(table.rows) > _ROWS:
            note = f"{table.note} Only the first {_ROWS:,} rows are shown; --json has all."
            table = dataclasses.replace(table, rows=table.rows[:_ROWS], note=note)
        files.update({f"{stem}.csv": "\ufeff" + saving.as_csv(table), f"{stem}.tex": saving.as_latex(table)})
        return _ShownTable(table, stem, charts.draw(table.charts))

    across = [*map(shown, contents.across)]
    sections = [(section, [*map(shown, section.tables)]) for section in contents.sections]
    # As base64, no text from a run can end its element. Only our own script may run.
    data = gzip.compress(json.dumps({**replays, "files": files}, separators=(",", ":")).encode(), 6, mtime=0)
    script = _script()
    return _template().render(
        facts._asdict(),
        contents=contents,
        across=across,
        sections=sections,
        folded=len(sections) > _UNFOLDED,
        held=len(replays["matches"]),
        data=base64.b64encode(data).decode(),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
