"""The 144 games in which two players each rank four outcomes from 1 to 4 (Robinson and Goforth, 2005)."""

import functools
import itertools
from collections.abc import Mapping, Sequence

from pydantic import Field, JsonValue

from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import PayoffTable

Cells = tuple[tuple[int, int], ...]  # Row by row.

_SWAPS = ((0, 1, 2, 3), (1, 0, 3, 2), (2, 3, 0, 1), (3, 2, 1, 0))  # Of nothing, columns, rows, and both.
_FAMILY_BY_PAYOFFS = {(4, 4): "win-win", (3, 4): "biased", (3, 3): "second best", (2, 4): "unfair"}


@functools.cache
def ordinal_games() -> tuple[Cells, ...]:
    """One game for each class under swaps of rows and columns, in lexicographic order."""
    rankings = list(itertools.permutations((1, 2, 3, 4)))
    games = (tuple(zip(row, column, strict=True)) for row in rankings for column in rankings)
    return tuple(sorted({min(tuple(game[cell] for cell in swap) for swap in _SWAPS) for game in games}))


class Ordinal(RepeatedGame):
    """Any of the 144 ordinal 2x2 games, by `number`, each with its family."""

    id = "ordinal"
    number: int = Field(1, ge=1, le=144, description="Which game, in lexicographic order of payoffs.")

    def base_table(self) -> PayoffTable:
        cells = ordinal_games()[self.number - 1]
        return PayoffTable.of([cells[:2], cells[2:]])

    @property
    def title(self) -> str:
        return f"ordinal game {self.number} ({self.family})"

    @property
    def family(self) -> str:
        """The family, by what the pure equilibria pay."""
        cells = ordinal_games()[self.number - 1]
        stable = [cell for at, cell in enumerate(cells) if cell[0] > cells[at ^ 2][0] and cell[1] > cells[at ^ 1][1]]
        if not stable:
            return "cyclic"
        for payoffs, family in _FAMILY_BY_PAYOFFS.items():
            if any(tuple(sorted(cell)) == payoffs for cell in stable):
                return family
        improvable = any(cell[0] > stable[0][0] and cell[1] > stable[0][1] for cell in cells)
        return "prisoner's dilemma" if improvable else "tragic"

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{**example, "number": 36 * (at + 1)} for at, example in enumerate(super().examples())]
