"""The chart of a question's labels."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.reporting.drawing import PALETTE, intervals, stacked
from arena.stats.estimates import Estimate
from arena.tasks.annotate.findings import QuestionFindings


def label_figures(
    question: QuestionFindings, rows: Sequence[tuple[str, Mapping[str, Estimate | None]]]
) -> Figure | None:
    """Each player's rate or mean with its interval; or its shares, if each category can have a colour of its own."""
    known = [(name, [*filter(None, figures.values())]) for name, figures in rows if any(figures.values())]
    answers = question["answers"]
    if question["kind"] == "category":
        if not known or len(answers) > len(PALETTE):
            return None
        shares = [[estimate["mean"] for estimate in estimates] for _, estimates in known]
        return stacked([name for name, _ in known], answers, shares, "Share of turns, model-labelled")
    is_scale = question["kind"] == "scale"
    title = "Mean, model-labelled" if is_scale else "Yes, model-labelled"
    figure, axes = intervals([(name, estimate) for name, (estimate,) in known], title)
    if axes:
        low, high = (float(answers[0]), float(answers[-1])) if is_scale else (0.0, 1.0)
        axes.set_xlim(low - (high - low) / 40, high + (high - low) / 40)
        if not is_scale:
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure
