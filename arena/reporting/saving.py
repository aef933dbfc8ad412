"""Tables as CSV and LaTeX."""

import csv
import io

from arena.common.text import printable
from arena.record.exports import inert
from arena.reporting.cells import values_of
from arena.reporting.tables import Table
from arena.reporting.text import MISSING

_LATEX = {
    **{special: "\\" + special for special in "&%$#_{}"},
    **{bracket: "{" + bracket + "}" for bracket in "[]*"},  # Or they would be an argument of the row break before.
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "\n": "; ", MISSING: "--", "≤": r"$\le$", "α": r"$\alpha$",
    "γ": r"$\gamma$",
}  # fmt: skip


def as_csv(table: Table) -> str:
    """A table for a spreadsheet: one value in a cell, and numbers in full precision, with shares from 0 to 1.

    So a column of intervals becomes three, whose names end in nothing, "low" and "high".
    """
    columns: list[list[str | float]] = []
    for index, name in enumerate(table.columns):
        cells = [values_of(row[index]) for row in table.rows]
        for words in dict.fromkeys(words for values in cells for words in values) or [()]:
            columns.append([", ".join(filter(None, [name, *words])), *(values.get(words, "") for values in cells)])
    text = io.StringIO()
    csv.writer(text).writerows(
        [inert(value) if isinstance(value, str) else value for value in row] for row in zip(*columns, strict=True)
    )
    return text.getvalue()


def _escaped(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def as_latex(table: Table) -> str:
    """A table for the LaTeX package booktabs. With graphicx too, one that is too wide shrinks to fit."""
    header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in [table.columns, *table.texts()])
    title = table.title if table.title.endswith("?") else f"{table.title.rstrip('.')}."
    caption = _escaped(f"{title} {table.note}".strip())
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
    lines += [
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
    ]
    lines += [rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])
