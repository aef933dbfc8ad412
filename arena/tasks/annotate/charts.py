"""The chart of a question's labels."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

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
        unit = "Share of turns, model-labelled"
        return stacked([name for name, _ in known], answers, shares, question["question"], unit)
    means = [(name, estimate) for name, (estimate,) in known]
    if question["kind"] == "scale":
        unit = f"Mean answer from {answers[0]} to {answers[-1]}, model-labelled"
        return intervals(means, question["question"], unit, limits=(float(answers[0]), float(answers[-1])))[0]
    unit = "Share of turns with the answer yes, model-labelled"
    return intervals(means, question["question"], unit, is_share=True, limits=(0, 1))[0]
