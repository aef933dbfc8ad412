"""A figure as SVG. Ours are drawn once, where `savefig` would draw them twice."""

import io
from typing import Any

from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from arena.reporting.layout import ChartFigure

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


def as_svg(figure: Figure) -> str:
    """The file of a chart that has been arranged, or of any other figure cut to what it holds."""
    file = io.StringIO()
    if isinstance(figure, ChartFigure):
        figure.draw(renderer := _Renderer(figure, file))
        renderer.finalize()  # type: ignore[no-untyped-call]
    else:
        figure.savefig(file, format="svg", transparent=True, bbox_inches="tight", metadata=_NO_METADATA)
    return file.getvalue()
