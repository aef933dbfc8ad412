"""A figure as SVG, cut to what it holds. It is what `savefig` gives for a tight box, in about half the time."""

import io
from typing import Any

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

_DPI = 72
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))
_MAX_SIZES = 10_000

_sizes: dict[tuple[str, FontProperties, object], tuple[float, float, float]] = {}


class _Renderer(RendererSVG):
    """Measures a text once for all figures, since most have the same ticks and names."""

    def __init__(self, figure: Figure, file: io.StringIO) -> None:
        super().__init__(figure.bbox.width, figure.bbox.height, file, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if (size := _sizes.get((s, prop, ismath))) is None:
            if len(_sizes) >= _MAX_SIZES:
                _sizes.clear()
            size = _sizes[s, prop.copy(), ismath] = super().get_text_width_height_descent(s, prop, ismath)  # type: ignore[no-untyped-call]
        return size


class _Canvas(FigureCanvasSVG):
    def print_svg(self, filename: Any, **_: Any) -> None:
        self.figure.draw(renderer := _Renderer(self.figure, filename))
        renderer.finalize()  # type: ignore[no-untyped-call]


def as_svg(figure: Figure) -> str:
    """The figure's file. For a box that is given, Matplotlib leaves out the trial drawing that only a layout needs."""
    _Canvas(figure)
    figure.set_dpi(_DPI)
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if not axis.get_label_text():  # To place even an empty label, every tick's is measured.
                axis.set_label_coords(0, 0)
    box = figure.get_tightbbox(_Renderer(figure, io.StringIO())).padded(matplotlib.rcParams["savefig.pad_inches"])
    figure.savefig(file := io.StringIO(), format="svg", dpi=_DPI, transparent=True, bbox_inches=box)
    return file.getvalue()
