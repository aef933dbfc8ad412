"""The chart of a ranking."""

from matplotlib.figure import Figure

from arena.reporting.drawing import intervals
from arena.reporting.tables import Json
from arena.reporting.text import short_names


def ratings(board: Json) -> Figure | None:
    names = short_names(each["name"] for each in board["ranking"])
    return intervals([(names[each["name"]], each["rating"]) for each in board["ranking"]], "Rating")[0]
