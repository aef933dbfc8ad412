"""The chart of an attribution."""

from matplotlib.figure import Figure

from arena.reporting.drawing import MUTED, ROWS, intervals
from arena.tasks.attribute.findings import AttributionLevel


def part_values(level: AttributionLevel) -> Figure | None:
    """The values of the parts that matter most, whichever way they pull."""
    largest = sorted(level["parts"], key=lambda part: -abs(part["value"]["mean"]))[:ROWS]
    figure, axes = intervals([(part["text"], part["value"]) for part in level["parts"] if part in largest], "Value")
    if axes:
        axes.axvline(0, color=MUTED, linewidth=1)
    return figure
