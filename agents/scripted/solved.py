"""Players whose strategy a solver gives: for the stage of a matrix game, or for the whole tree of any other."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

from arena.agents.scripted.strategy import FiniteStateStrategy
from arena.common.arrays import Array
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import PayoffTable
from arena.games.rules import Game, View
from arena.solvers.extensive.tree import Tree, tree_of


class Solved(FiniteStateStrategy):
    """A player that follows a solver's strategy. A subclass gives that for a stage game and for a tree."""

    _tree: Tree
    _policy: Array

    def stage_profile(self, stage: PayoffTable) -> Sequence[Any]:
        """Each seat's mixed strategy in one round."""
        raise NotImplementedError

    def tree_policy(self, tree: Tree) -> Array:
        raise NotImplementedError

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        if isinstance(game, RepeatedGame):
            return super().seated(game, seat)
        seated = copy.copy(self)
        seated._tree = tree_of(game)
        seated._policy = self.tree_policy(seated._tree)
        return seated

    def fit(self, game: RepeatedGame) -> None:
        self._mix = [float(share) for share in self.stage_profile(game.stage)[self.seat]]

    def choose(self, memory: None) -> Sequence[float]:
        return self._mix

    def policy(self, view: View) -> Mapping[Any, float]:
        if isinstance(view.game, RepeatedGame):
            return super().policy(view)
        situation = self._tree.situations[self._tree.index[view.seat, view.facts]]
        return dict(zip(situation.moves, self._policy[situation.sequences].tolist(), strict=True))
