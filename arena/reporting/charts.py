"""The charts of a report, as SVG that takes its colours from the page."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from arena.reporting.drawing import GRID, INK
from arena.reporting.svg import as_svg
from arena.reporting.tables import Chart

_STYLE: Any = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.hashsalt": "arena",
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "grid.color": GRID,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
}


def draw(charts: Sequence[Chart]) -> list[str]:
    """The figures of a table's charts, each as an SVG element."""
    with _drawn(charts) as figures:
        drawn = [*map(as_svg, figures)]
    themed = (svg[svg.index("<svg") :].replace(INK, "currentColor").replace(GRID, "var(--line)") for svg in drawn)
    return [re.sub(r'<g id="[^"]*"', "<g", svg) for svg in themed]


def files(charts: Sequence[Chart]) -> list[dict[str, bytes]]:
    """The same figures for print, each by its format."""
    with _drawn(charts) as figures:
        return [{"svg": as_svg(figure).encode(), "pdf": _as_pdf(figure)} for figure in figures]


@contextlib.contextmanager
def _drawn(charts: Sequence[Chart]) -> Iterator[list[Figure]]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The reader's browser supplies the fonts.
        figures: list[Figure] = []
        for chart in charts:
            if drawn := chart():
                figures += drawn if isinstance(drawn, list) else [drawn]
        yield figures


def _as_pdf(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="pdf", transparent=True, bbox_inches="tight", metadata={"CreationDate": None})
    return content.getvalue()
