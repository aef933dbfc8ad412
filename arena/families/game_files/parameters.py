"""What the readers of game files give."""

from collections.abc import Sequence
from typing import TypedDict

from arena.games.trees.nodes import Node


class GameParameters(TypedDict, total=False):
    """The parameters that a file sets: `actions` and `payoffs` for a matrix game, or else a `tree`."""

    name: str | None
    players: tuple[str, ...]
    actions: Sequence[Sequence[str]] | None
    payoffs: Sequence[Sequence[object]]  # Fractions, nested by each seat's move and then by seat.
    tree: list[Node]
