"""The charts of a report, as SVG that takes its colours from the page."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from arena.reporting.layout import GRID, INK, ChartFigure
from arena.reporting.svg import as_svg
from arena.reporting.tables import Chart

_STYLE: Any = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.hashsalt": "arena",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],  # The first is the one that texts are measured in.
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titley": 1,  # Or else every tick is measured to place a title.
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 8),
    "legend.frameon": False,
    "grid.color": GRID,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
}


def draw(charts: Sequence[Chart]) -> list[str]:
    """The figures of a table's charts, each as an SVG element."""
    with _drawn(charts) as figures:
        drawn = [*map(as_svg, figures)]
    return [*map(_themed, drawn)]


def files(charts: Sequence[Chart]) -> list[dict[str, bytes]]:
    """The same figures for print, each by its format."""
    with _drawn(charts) as figures:
        return [{"svg": as_svg(figure).encode(), "pdf": _as_pdf(figure)} for figure in figures]


def _themed(svg: str) -> str:
    """The file's element, with the page's colours in its attributes. Its texts stay as they are."""

    def themed(tag: re.Match[str]) -> str:
        return tag[0].replace(INK, "currentColor").replace(GRID, "var(--line)")

    element = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
    return re.sub(r"<[^>]*>", themed, element)


@contextlib.contextmanager
def _drawn(charts: Sequence[Chart]) -> Iterator[list[Figure]]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The reader's browser supplies the fonts.
        figures: list[Figure] = []
        for chart in charts:
            if drawn := chart():
                figures += drawn if isinstance(drawn, list) else [drawn]
        for figure in figures:
            if isinstance(figure, ChartFigure):
                figure.arrange()
        yield figures


def _as_pdf(figure: Figure) -> bytes:
    content = io.BytesIO()
    box = None if isinstance(figure, ChartFigure) else "tight"
    figure.savefig(content, format="pdf", transparent=True, bbox_inches=box, metadata={"CreationDate": None})
    return content.getvalue()
