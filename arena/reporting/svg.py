"""A figure as SVG. Ours are drawn once, where `savefig` would draw them twice."""

import io
from typing import Any

from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from arena.reporting.layout import ChartFigure
from arena.reporting.lettering import Font

_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))


class _Renderer(RendererSVG):
    """Measures texts only roughly. SVG places a single line by its anchor, whatever its size."""

    def __init__(self, figure: Figure, file: io.StringIO) -> None:
        super().__init__(figure.bbox.width, figure.bbox.height, file, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return Font(size).width(s), size, size / 4


def as_svg(figure: Figure) -> str:
    """The file of a chart that has been arranged, or of any other figure cut to what it holds."""
    file = io.StringIO()
    if isinstance(figure, ChartFigure):
        figure.draw(renderer := _Renderer(figure, file))
        renderer.finalize()  # type: ignore[no-untyped-call]
    else:
        figure.savefig(file, format="svg", transparent=True, bbox_inches="tight", metadata=_NO_METADATA)
    return file.getvalue()
