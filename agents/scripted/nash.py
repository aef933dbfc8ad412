"""The equilibrium player."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from arena.agents.player import Automaton, Player
from arena.agents.scripted.solved import Solved
from arena.common.arrays import Array
from arena.common.errors import InputError, TooLargeError
from arena.games.matrix.table import PayoffTable
from arena.games.rules import Game
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.tree import Tree
from arena.solvers.normal_form import nash

T = TypeVar("T")
Theory = Callable[[Game[Any, Any]], Player | None]  # Gives the player of a game's known equilibrium, if it has one.


class Nash(Solved):
    """Plays the equilibrium of highest entropy. nash:K plays the Kth that solve lists, from 1.

    In a repeated game that is the stage game's. In a tree it is the one of highest entropy among those listed.
    Where theory gives a formula, it follows that.
    """

    name = "nash"

    def __init__(self, theory: Theory, which: str = "") -> None:
        self._theory, self.which = theory, which

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        if not self.which and (player := self._theory(game)):
            return player.seated(game, seat)
        return super().seated(game, seat)

    def automaton(self, game: Game[Any, Any], seat: int) -> Automaton | None:
        if not self.which and (player := self._theory(game)):
            return player.automaton(game, seat)
        return super().automaton(game, seat)

    def stage_profile(self, stage: PayoffTable) -> Sequence[Any]:
        return self._pick(nash.solve(stage).equilibria) if self.which else nash.highest_entropy(stage)

    def tree_policy(self, tree: Tree) -> Array:
        try:
            return self._pick(equilibrium.solve(tree).policies) if self.which else equilibrium.highest_entropy(tree)
        except TooLargeError:
            raise InputError("no exact equilibrium of so large a game is known; mcts plays it") from None

    def _pick(self, equilibria: Sequence[T]) -> T:
        listed = {str(number): entry for number, entry in enumerate(equilibria, start=1)}
        if self.which not in listed:
            raise InputError(f"the game's equilibria are numbered from 1 to {len(listed)}; arena solve lists them")
        return listed[self.which]
