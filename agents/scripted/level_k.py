"""Level-k reasoning (Stahl and Wilson, 1995; Nagel, 1995)."""

import functools
from collections.abc import Sequence
from typing import Any

from arena.agents.scripted.solved import Solved
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.matrix.table import PayoffTable
from arena.solvers.extensive.best_response import best_response
from arena.solvers.extensive.tree import Tree
from arena.solvers.normal_form.level_k import levels

_HIGHEST = 100


class LevelK(Solved):
    """level_k:0 plays at random, and level_k:K makes the best reply to level K - 1."""

    name = "level_k"

    def __init__(self, level: str | int = 1) -> None:
        if str(level) not in map(str, range(_HIGHEST + 1)):
            raise InputError(f"the level must be a whole number from 0 to {_HIGHEST}, not {level!r}")
        self.level = int(level)

    def stage_profile(self, stage: PayoffTable) -> Sequence[Any]:
        return levels(stage.floats, self.level)[-1]

    def tree_policy(self, tree: Tree) -> Array:
        tree.require_recall("a best reply")
        return _policy(tree, self.level)


@functools.lru_cache(maxsize=256)
def _policy(tree: Tree, level: int) -> Array:
    return best_response(tree, _policy(tree, level - 1)) if level else tree.uniform
