"""Tables as CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Sequence

from arena.common.text import printable
from arena.record.exports import inert
from arena.reporting.tables import Table
from arena.reporting.text import MISSING

_NUMBER = r"[<>]?-?\d[\d,]*\.?\d*%?"
_INTERVAL = re.compile(rf"({_NUMBER}) \[({_NUMBER}), ({_NUMBER})\]")
_LATEX = {
    **{special: "\\" + special for special in "&%$#_{}"},
    **{bracket: "{" + bracket + "}" for bracket in "[]*"},  # Or they would be an argument of the row break before.
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "\n": "; ", MISSING: "--", "≤": r"$\le$", "α": r"$\alpha$",
    "γ": r"$\gamma$",
}  # fmt: skip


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
    """For the package booktabs. With graphicx too, a table that is wider than the text shrinks to fit."""
    header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in [table.columns, *table.rows])
    caption = _escaped(f"{table.title.rstrip('.')}{'.' * (not table.title.endswith('?'))} {table.note}".strip())
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
    lines += [
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
    ]
    lines += [rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])
