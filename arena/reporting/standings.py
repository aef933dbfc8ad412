"""How a leaderboard's places are shown."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from arena.reporting.cells import Cell, Joined
from arena.reporting.text import interval, series
from arena.stats.standings import Standing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RANGE_TITLE, WORST_TITLE = "Could be", "If voids went badly"


def range_cell(standing: Standing) -> Cell:
    best, worst = standing["rank_range"]
    return Joined([("best", best), " to ", ("worst", worst)], str(best) if best == worst else None)


def places_note(ranking: Sequence[Standing]) -> str:
    note = f'"{RANGE_TITLE}" gives the places that a player may truly have; at 95% they all hold at once.'
    if any("worst_case" in standing for standing in ranking):
        note += (
            " Intervals and places hold however the void matches would have ended, and players are in the order of "
            "their worst case."
        )
    return note


def leader_finding(ranking: Sequence[Standing], names: Mapping[str, str], unit: str, is_share: bool = False) -> str:
    """Who comes first, and whether that is settled. `unit` is what the rating is called."""
    best, *others = ranking
    rating = f"({unit}: {interval(best['rating'], is_share)})"
    lead = f"{names[best['name']]} comes first {rating}"
    rivals = [standing for standing in others if standing["rank_range"][0] == 1]
    if not rivals:
        return f"{lead}, clearly ahead of the rest." if others else f"{lead}."
    named = series(names[standing["name"]] for standing in rivals)
    if all(standing["rank_range"] == [1, 1] for standing in [best, *rivals]):
        return f"{series(names[standing['name']] for standing in [best, *rivals])} tie for first place {rating}."
    if level := [names[standing["name"]] for standing in others if standing["rank"] == 1]:
        also = series(names[standing["name"]] for standing in rivals if standing["rank"] > 1)
        shared = (
            f"{series([names[best['name']], *level])} are level in first place {rating}, so there is no clear winner"
        )
        return f"{shared}, and {also} may be as good or better." if also else f"{shared}."
    return f"{lead}, but it is no clear winner: {named} may be as good or better."


def rating_chart(
    ranking: Sequence[Standing],
    names: Mapping[str, str],
    unit: str,
    marks: Mapping[str, float] | None = None,
    is_share: bool = False,
) -> "Figure | None":
    """Each player's rating, from the first place down. `unit` says what a rating is."""
    from arena.reporting.drawing import intervals  # Matplotlib is slow to import.

    rows = [(names[standing["name"]], standing["rating"]) for standing in ranking]
    return intervals(rows, "Leaderboard, the best first", unit, marks, is_share=is_share)[0]
