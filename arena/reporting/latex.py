"""Tables, and a report's answer, as LaTeX."""

import math
import unicodedata
from collections.abc import Iterator, Sequence

from arena.common.text import printable
from arena.reporting.glossary import terms_in, wording_of
from arena.reporting.report import Report
from arena.reporting.tables import Table
from arena.reporting.text import MISSING, shortened

_SPECIAL = {
    **{special: "\\" + special for special in "&%$#_{}"},
    **{bracket: "{" + bracket + "}" for bracket in "[]*"},  # Or they would be an argument of the row break before.
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "\n": "; ", MISSING: "--", "≤": r"$\le$",
    "≥": r"$\ge$", "−": "$-$", "≈": r"$\approx$", "α": r"$\alpha$", "γ": r"$\gamma$", "\u202f": r"\,",
}  # fmt: skip
_PROSE = 48  # A column with more characters than this wraps.
_LONGEST = 1500  # Characters in a cell, so that a row fits on a page.
_LINES = 40  # A longer table goes on in another float.


def _escaped(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text)).translate(str.maketrans(_SPECIAL))


def as_latex(table: Table) -> str:
    """A table for the LaTeX package booktabs. With graphicx too, one that is too wide shrinks to fit."""
    rows = [[shortened(cell, _LONGEST) for cell in row] for row in table.texts()]
    is_prose = [max(map(len, column)) > _PROSE for column in zip(table.columns, *rows, strict=True)]
    layout = "".join("p{22em}" if wraps else "l" for wraps in is_prose)
    title = table.title if table.title.endswith("?") else f"{table.title.rstrip('.')}."
    lines = []
    for number, part in enumerate(_pages(rows)):
        caption = f"{title} (Continued.)" if number else f"{title} {table.note}".strip()
        header, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in [table.columns, *part])
        lines += [r"\clearpage"] if number else []  # LaTeX can hold back only so many floats.
        lines += [r"\begin{table}[htbp]", r"\centering", rf"\caption{{{_escaped(caption)}}}"]
        lines += [r"\providecommand{\resizebox}[3]{#3}"]
        lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule", *body]
        lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table}"]
    return "\n".join([*lines, ""])


def _pages(rows: Sequence[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    page: list[Sequence[str]] = []
    used = 0
    for row in rows:
        lines = max(1, math.ceil(max(map(len, row)) / _PROSE))
        if page and used + lines > _LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page


def as_document(report: Report, figure: str | None, table: str | None) -> str:
    """A whole document with a report's findings and methods. It takes in the files named by `figure` and `table`."""
    lines = [r"\documentclass{article}", r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern,booktabs,graphicx}"]
    lines += [r"\begin{document}", r"\sloppy", rf"\section*{{{_escaped(report.title)}}}"]
    paragraphs = [*report.findings, *(f"Warning: {warning}" for warning in report.warnings)]
    lines += [f"{_escaped(text)}\n" for text in paragraphs]
    if figure:
        lines += [r"\begin{figure}[htbp]", r"\centering"]
        lines += [rf"\includegraphics[width=0.9\linewidth,height=0.7\textheight,keepaspectratio]{{{figure}}}"]
        lines += [r"\end{figure}"]
    if table:
        lines.append(rf"\input{{{table}}}")
    lines += [r"\subsection*{Methods}", f"{_escaped(report.methods)}\n"]
    passages = [*paragraphs, *(wording_of(report.main_table) if report.main_table else ())]
    for term, meaning in terms_in(passages, report.glossary):
        lines.append(rf"\paragraph{{{_escaped(term)}}} {_escaped(meaning)}")
    return "\n".join([*lines, r"\end{document}", ""])
