"""A fork beside its twin."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypedDict

from arena.reporting.cells import Cell
from arena.reporting.tables import Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import count, figure


class ForkedMove(TypedDict):
    round: int
    step: int
    seat: int
    move: object
    source: str
    notes: Mapping[str, str | None] | None


class Continuation(TypedDict):
    """How a match went on from the fork."""

    status: str
    payoffs: list[float] | None
    moves: list[ForkedMove]


class ForkOutcome(TypedDict):
    match: str
    players: list[str]
    round: int
    seat: int
    branch: int  # Under which the fork's calls are stored.
    twin: Continuation
    fork: Continuation
    difference: list[float] | None  # By seat: its payoff in the fork less that in the twin.


class ReportedFork(ForkOutcome):
    run: str
    calls: dict[str, int]


def _by_turn(continuation: Continuation) -> dict[tuple[int, int], str]:
    """The moves of each step and round, as a line of text."""
    turns = defaultdict(list)
    for move in continuation["moves"]:
        shown = f"{move['move']:.4g}" if isinstance(move["move"], float) else move["move"]
        mark = " (forced)" if move["source"] == "forced" else ""
        turns[move["step"], move["round"]].append(f"{move['seat']}: {shown}{mark}")
    return {turn: "; ".join(moves) for turn, moves in turns.items()}


def print_fork(fork: ReportedFork) -> None:
    twin, forked = _by_turn(fork["twin"]), _by_turn(fork["fork"])
    rows: list[list[Cell]] = [[turn[1], twin.get(turn, ""), forked.get(turn, "")] for turn in sorted({*twin, *forked})]
    unforced, forced = (
        ", ".join(map(figure, payoffs)) if payoffs else "void"
        for payoffs in (fork["twin"]["payoffs"], fork["fork"]["payoffs"])
    )
    note = (
        f"Payoffs by seat: {unforced} unforced, and {forced} in the fork. {count(fork['calls']['made'], 'new call')}."
    )
    title = f"{' v '.join(fork['players'])}, match {fork['match']}, forked in round {fork['round']}"
    Terminal().table(Table(title, ["Round", "Unforced, by seat", "Fork"], rows, note), 40, "in the JSON")
