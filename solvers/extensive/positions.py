"""Value iteration on the positions of a zero-sum game for two, of perfect information.

Many histories lead to one position, so this solves games whose trees are far too large to list, or endless.
"""

import functools
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.games.rules import Chance, Game
from arena.games.trees.nodes import CHANCE, END

MAX_POSITIONS = 200_000
_SWEEPS = 100_000
_TIED = 1e-9


class Positions:
    """The graph of a game's positions, in which an end has one edge, to itself.

    A *policy* has a probability for each edge. Values are the first seat's.
    """

    def __init__(self, game: Game[Any, Any]) -> None:
        self.game, self.states = game, [game.start()]
        self.index: dict[Hashable, int] = {game.position(self.states[0]): 0}
        self.moves: list[list[Any]] = []
        movers, payoffs, targets, chances = [], [], [], list[float]()
        for state in self.states:  # It grows on the way.
            turn = game.turn(state)
            mover = CHANCE if isinstance(turn, Chance) else next(iter(turn), END)
            if isinstance(turn, Chance):
                assert not callable(turn.outcomes)
                odds = dict(turn.outcomes)
            else:
                moves = sorted(turn[mover].options or ()) if turn else [None]
                odds = dict.fromkeys(moves, 1 / len(moves))
            for move in odds:
                after = state if mover == END else game.after(state, move if mover == CHANCE else {mover: move})
                targets.append(self.index.setdefault(game.position(after), len(self.states)))
                if targets[-1] == len(self.states):
                    self.states.append(after)
            if len(self.states) > MAX_POSITIONS:
                raise TooLargeError(f"{game.title} has more than {MAX_POSITIONS:,} positions, which is the limit")
            self.moves.append([*odds])
            movers.append(mover)
            payoffs.append(game.payoffs(state)[0] if mover == END else 0.0)
            chances += odds.values()
        self.movers, self.uniform = np.array(movers), np.array(chances)
        self._payoffs, self._targets = np.array(payoffs, float), np.array(targets)
        self._starts = np.cumsum([0, *map(len, self.moves)])[:-1]

    def values(self, policy: Array, best: tuple[int, ...] = ()) -> Array:
        """Each position's value, if the seats in `best` make best replies and the others follow the policy."""
        values = self._payoffs
        for _ in range(_SWEEPS):
            ahead = values[self._targets]
            values, before = np.add.reduceat(policy * ahead, self._starts), values
            for seat in best:
                extreme = np.maximum if seat == 0 else np.minimum
                values = np.where(self.movers == seat, extreme.reduceat(ahead, self._starts), values)
            if np.abs(values - before).max() < 1e-14:
                break
        return values

    @functools.cached_property
    def solved(self) -> Array:
        return self.values(self.uniform, (0, 1))

    def losses(self, state: Any) -> dict[Any, float]:
        """What each move here gives away, against perfect play."""
        position = self.index[self.game.position(state)]
        ahead = self.solved[self._targets[self._starts[position] :][: len(self.moves[position])]]
        losses = np.abs(ahead - self.solved[position])
        return dict(zip(self.moves[position], losses * (losses > _TIED), strict=True))

    def perfect(self, state: Any) -> dict[Any, float]:
        """All the best moves, equally likely."""
        best = [move for move, loss in self.losses(state).items() if not loss]
        return dict.fromkeys(best, 1 / len(best))

    def policy(self, mix: Callable[[Any, int], Mapping[Any, float]]) -> Array:
        """The policy that plays by `mix`, which takes a state and the seat that moves in it."""
        policy = self.uniform.copy()
        for position in np.flatnonzero(self.movers >= 0):
            shares = mix(self.states[position], int(self.movers[position]))
            moves = self.moves[position]
            policy[self._starts[position] :][: len(moves)] = [shares.get(move, 0) for move in moves]
        return policy

    def evaluate(self, policy: Array) -> tuple[float, list[float]]:
        """The first seat's value, and what a best reply earns in each seat."""
        first, second = (float(self.values(policy, (seat,))[0]) for seat in (0, 1))
        return float(self.values(policy)[0]), [first + 0.0, 0.0 - second]  # Neither is ever -0.0.

    def histories(self) -> tuple[int, int] | None:
        """How many histories the tree has, and how many of them are ends. None if a position can come round again."""
        ends = self.movers == END
        sources = np.repeat(np.arange(len(self.moves)), [*map(len, self.moves)])
        paths, totals = np.eye(1, len(ends))[0], np.zeros(len(ends))
        for _ in range(min(len(ends), 200)):
            totals += paths
            paths = np.bincount(self._targets, (paths * ~ends)[sources], len(ends))
            if not paths.any():
                return int(totals.sum()), int(totals[ends].sum())
        return None


@functools.lru_cache(maxsize=8)
def positions_of(game: Game[Any, Any]) -> Positions | None:
    """A game's graph of positions. None unless the game names its positions."""
    return None if game.position(game.start()) is None else Positions(game)
