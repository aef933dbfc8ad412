"""The chart of an attribution."""

from matplotlib.figure import Figure

from arena.reporting.drawing import MUTED, ROWS, intervals
from arena.reporting.tables import Json


def parts(level: Json) -> Figure | None:
    """The largest, whichever way they pull."""
    kept = sorted(level["parts"], key=lambda each: -abs(each["value"]["mean"]))[:ROWS]
    figure, axes = intervals([(each["text"], each["value"]) for each in level["parts"] if each in kept], "Value")
    if axes:
        axes.axvline(0, color=MUTED, linewidth=1)
    return figure
