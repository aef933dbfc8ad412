import io
import re

import pytest

from arena.reporting import charts
from arena.reporting.drawing import panel, stacked
from arena.reporting.svg import as_svg

NUMBER = r"-?\d+(?:\.\d+)?"


def with_line():
    figure, axes = panel("A title", "Round", "Payoff")
    figure.explain("A name", *axes.plot([1, 2, 3], [5, 1, 2], "o-"))
    return figure


@pytest.mark.parametrize(
    "chart", [with_line, lambda: stacked(["a", "A long name"], "xy", [[0.2, 0.8], [1, 0]], "Shares")]
)
def test_a_figure_is_what_matplotlib_saves(chart):
    undated = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    with charts._drawn([chart]) as (figure,):
        figure.savefig(file := io.StringIO(), format="svg", metadata=undated)
        ours, theirs = (re.sub(r"[pmC][0-9a-f_]{10,}", "", svg) for svg in (as_svg(figure), file.getvalue()))
    assert re.sub(NUMBER, "", ours) == re.sub(NUMBER, "", theirs)
    assert [*map(float, re.findall(NUMBER, ours))] == pytest.approx([*map(float, re.findall(NUMBER, theirs))], abs=1e-4)
