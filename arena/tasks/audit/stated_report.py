"""What a report says of the gap between the probabilities that a model states and the moves that it makes."""

from collections.abc import Mapping

from arena.reporting.cells import Cell, mixture, share, text_of
from arena.reporting.tables import Table
from arena.reporting.text import interval
from arena.tasks.audit.account import audited_seat, per_match
from arena.tasks.audit.findings import SituationGap, StatedAndDone, TreeFindings


def gap_finding(audit: TreeFindings, compared: StatedAndDone) -> str:
    """Whether the two differ and where most, and the NashConv of each."""
    nash_convs = (
        f"NashConv is {interval(compared['stated'])} {per_match(audit['game']['unit'])} as it states, and "
        f"{interval(compared['done'])} as it moves."
    )
    if not compared["distinct"]:
        return (
            f"What it states is not shown to differ, beyond noise, from what it does when asked to move. {nash_convs}"
        )
    start = "What it states differs, beyond noise, from what it does when asked to move"
    if not compared["situations"] or not (widest := compared["situations"][0])["distinct"]:
        return f"{start}, though no one situation shows that by itself. {nash_convs}"
    offered = f" (offered {widest['variant']})" if widest["variant"] else ""
    stated, done = (text_of(_mixture(widest, shares)) for shares in (widest["stated"], widest["done"]))
    return (
        f"{start}. The gap is widest at “{audited_seat(audit, widest['seat'])} {widest['situation']}”{offered}, where "
        f"it states {stated} and plays {done}. {nash_convs}"
    )


def gap_tables(audit: TreeFindings, compared: StatedAndDone) -> list[Table]:
    """The situations in which they differ most. There is no table if they agree to a point everywhere."""
    rows: list[list[Cell]] = [
        [
            f"{audited_seat(audit, gap['seat'])} {gap['situation']}",
            gap["variant"],
            _mixture(gap, gap["stated"]),
            _mixture(gap, gap["done"]),
            share(gap["gap"]),
            "yes" if gap["distinct"] else "no",
        ]
        for gap in compared["situations"]
    ]
    columns = ["Situation", "Offered", "States", "Does", "Gap", "Beyond noise?"]
    note = "The situations with the clearest gaps. A gap is the probability that would have to go to other moves."
    return [Table("What it states and what it does", columns, rows, note).pruned()] if rows else []


def _mixture(gap: SituationGap, probabilities: Mapping[str, float]) -> Cell:
    return mixture([*gap["shown"].values()], [*probabilities.values()])
