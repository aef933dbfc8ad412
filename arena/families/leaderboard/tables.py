"""The tables of scores by game."""

from collections.abc import Mapping, Sequence

from arena.families.leaderboard.board import GameAnchors, Profiles
from arena.families.leaderboard.scale import LIMITS
from arena.reporting.cells import Cell, Joined, estimated
from arena.reporting.tables import Table
from arena.stats.estimates import Estimate, is_certain

SCORE = (
    "The mean over games, in each of which the first anchor scores 0 and the second 1. "
    f"No game counts for less than {LIMITS[0]:g} or more than {LIMITS[1]:g}."
)
ANCHOR_MARKS = {"First anchor (0)": 0, "Second anchor (1)": 1}  # For a chart of scores.


def game_table(
    order: Sequence[str], profiles: Profiles, anchors: Mapping[str, GameAnchors], names: Mapping[str, str]
) -> Table:
    """A row for each game that counts, and a column for each player in `order` who isn't just an anchor."""
    shown = [name for name in order if any(name not in game["players"] for game in anchors.values())]
    rows: list[list[Cell]] = [
        [
            title,
            *(estimated(profiles[name][title]["score"]) for name in shown),
            *map(_anchor_cell, game["players"], game["payoffs"]),
        ]
        for title, game in anchors.items()
    ]
    columns = ["Game", *(names[name] for name in shown), "0 is the payoff of", "1 is the payoff of"]
    return Table("Scores by game", columns, rows)


def _anchor_cell(name: str, payoff: Estimate) -> Cell:
    return Joined([("player", name), ": ", ("payoff", payoff["mean"] if is_certain(payoff) else estimated(payoff))])
