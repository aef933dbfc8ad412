"""report.html: one file that needs no server or outside request."""

import base64
import dataclasses
import functools
import gzip
import hashlib
import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from arena.reporting import charts
from arena.reporting.cells import Link
from arena.reporting.glossary import terms_in, with_common_terms, wording_of
from arena.reporting.latex import as_latex
from arena.reporting.report import Report, Term
from arena.reporting.saving import as_csv
from arena.reporting.tables import Chart, Table
from arena.reporting.text import MISSING, unbroken

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = (
    "page.js", "replay_viewing.js", "replay_search.js", "replay_chart.js", "replay_parts.js", "replay_story.js",
    "replay_decisions.js", "replay_list.js", "replay_links.js", "replay.js",
)  # fmt: skip
_ANSWER = 5  # How many findings the page opens with. The others are folded.
_PROSE, _GAP = 26, 2  # In characters: the width at which even a word wraps, and that between columns.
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
    environment.filters["unbroken"] = unbroken
    environment.globals["classes"] = _classes
    return environment.get_template("page.html")


class RunFacts(NamedTuple):
    """What a page says of the run that it reports."""

    about: str | None = None
    versions: Sequence[str] | None = None
    played: int = 0


class _ShownTable(NamedTuple):
    table: Table
    stem: str  # Of the names of its files.
    charts: list[str]
    terms: list[Term]
    needs: int  # The width, in characters, below which its rows are shown as cards.


def render(contents: Report, replays: Mapping[str, Any] | None = None, facts: RunFacts = RunFacts()) -> str:  # noqa: B008
    """A report as a whole page of HTML, with the matches that it can replay."""
    replays = replays or {"matches": []}
    stems, files, widths = iter(contents.stems()), {}, set()
    drawn: dict[Chart, list[str]] = {}  # The answer's chart is often among the details too.

    def shown(table: Table, stem: str) -> _ShownTable:
        if len(table.rows) > _ROWS:
            note = f"{table.note} Only the first {_ROWS:,} rows are shown; --json has all."
            table = dataclasses.replace(table.head(_ROWS), note=note)
        files.update({f"{stem}.csv": "\ufeff" + as_csv(table), f"{stem}.tex": as_latex(table)})
        drawn.update({chart: charts.draw([chart]) for chart in table.charts if chart not in drawn})
        figures = [figure for chart in table.charts for figure in drawn[chart]]
        widths.add(needs := _width_needed(table))
        return _ShownTable(table, stem, figures, terms_in(wording_of(table), contents.glossary), needs)

    answer, main = contents.findings[:_ANSWER], contents.main_table
    answer_terms = terms_in([*answer, *contents.warnings, *(wording_of(main) if main else ())], contents.glossary)
    main_shown = shown(main.with_charts(*main.charts[:1]), "main-table") if main else None
    across = [shown(table, next(stems)) for table in contents.across]
    sections = [
        (
            section,
            [shown(table, next(stems)) for table in section.tables],
            shown(section.rules, f"game-{number}") if section.rules else None,
        )
        for number, section in enumerate(contents.sections, 1)
    ]
    # As base64, no text from a run can end its element. Only our own script may run.
    data = gzip.compress(json.dumps({**replays, "files": files}, separators=(",", ":")).encode(), 6, mtime=0)
    script = _script()
    return _template().render(
        facts._asdict(),
        contents=contents,
        answer=answer,
        answer_terms=answer_terms,
        main=main_shown,
        across=across,
        sections=sections,
        widths=sorted(widths),
        glossary=sorted(with_common_terms(contents.glossary), key=lambda term: term[0].lower()),
        held=len(replays["matches"]),
        data=base64.b64encode(data).decode(),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _width_needed(table: Table) -> int:
    """The least width at which a table's columns can stand side by side, in characters and to the next five."""
    needs = 0
    for name, *cells in zip(table.columns, *table.texts(), strict=True):
        unbroken = [*name.split(), *(piece for cell in cells for piece in _pieces(cell))]
        longest_line = max((len(line) for cell in cells for line in cell.splitlines()), default=0)
        needs += min(_PROSE, max([*map(len, unbroken), longest_line // 3])) + _GAP
    return 5 * math.ceil(needs / 5)


def _classes(text: str, is_key: bool = False) -> str | None:
    """The classes of a cell, by which the style sheets lay it out."""
    has_long_word = len(text) > _PROSE and max(map(len, text.split()), default=0) > _PROSE
    applies = {"key": is_key, "none": text == MISSING, "prose": len(text) > 2 * _PROSE, "long": has_long_word}
    return " ".join(name for name in applies if applies[name]) or None


def _pieces(cell: str) -> list[str]:
    """The parts of a cell between which a line may break: words, and intervals as a whole."""
    return re.findall(r"\[[^\]]{1,30}\]|\S+", cell)
