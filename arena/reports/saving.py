"""Tables as CSV and LaTeX, and a folder of all that a paper needs."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from arena.games.text import printable
from arena.record.exports import inert
from arena.record.folder import replacing
from arena.reports import charts
from arena.reports.contents import Contents
from arena.reports.tables import Table
from arena.reports.text import MISSING

_NUMBER = r"[<>]?-?\d[\d,]*\.?\d*%?"
_INTERVAL = re.compile(rf"({_NUMBER}) \[({_NUMBER}), ({_NUMBER})\]")
_LATEX = {
    **{special: "\\" + special for special in "&%$#_{}"},
    **{bracket: "{" + bracket + "}" for bracket in "[]*"},  # Or they would be an argument of the row break before.
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "\n": "; ", MISSING: "--", "≤": r"$\le$", "α": r"$\alpha$",
    "γ": r"$\gamma$",
}  # fmt: skip


def file_stem(number: int, table: Table) -> str:
    return f"{number:02d}-" + "-".join(re.findall(r"[a-z0-9]+", table.title.lower()))[:60]


def as_csv(table: Table) -> str:
    """A column of intervals becomes three of numbers."""
    columns: list[Sequence[str]] = []
    for at, name in enumerate(table.columns):
        cells = ["" if row[at] == MISSING else row[at] for row in table.rows]
        found = [_INTERVAL.fullmatch(cell) for cell in cells]
        if any(found):
            parts = [own.groups() if own else (cell, "", "") for own, cell in zip(found, cells, strict=True)]
            columns += zip((name, f"{name}, low", f"{name}, high"), *parts, strict=True)
        else:
            columns.append([name, *cells])
    text = io.StringIO()
    csv.writer(text).writerows(
        [cell.replace(",", "") if re.fullmatch(_NUMBER, cell) else inert(cell) for cell in row]
        for row in zip(*columns, strict=True)
    )
    return text.getvalue()


def _escaped(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def as_latex(table: Table) -> str:
    """For the package booktabs."""
    header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in [table.columns, *table.rows])
    caption = _escaped(f"{table.title.rstrip('.')}{'.' * (not table.title.endswith('?'))} {table.note}".strip())
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
    lines += [rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def save(contents: Contents, methods: str, folder: Path) -> None:
    """Files are numbered as the page's tables are."""
    files = {"methods.txt": f"{methods}\n".encode(errors="replace")}
    for number, (table, data) in enumerate(contents.blocks(), start=1):
        stem = file_stem(number, table)
        files[f"{stem}.csv"] = as_csv(table).encode("utf-8-sig", "replace")
        files[f"{stem}.tex"] = as_latex(table).encode(errors="replace")
        for at, forms in enumerate(charts.files(table.chart, data) if data else (), start=1):
            files |= {f"{stem}-{at}.{form}": content for form, content in forms.items()}
    for name, content in files.items():
        with replacing(folder / name) as partial:
            folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(content)
