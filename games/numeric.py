"""An environment of numbers alone, for learners that take neither text nor dictionaries of actions."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from arena.common.errors import IllegalMoveError, brief
from arena.games.environment import Environment, ObservationDict, Spaces, kind_name
from arena.games.moves import Choice, MoveKind, Number, Speech
from arena.games.parts import Amounts, Bundle, Division, Subset
from arena.games.rules import View


class NumericEnvironment(Environment):
    """A game as an AEC environment whose observations hold only arrays, and whose actions are flat.

    If a seat's moves can all be listed, its action is an index, and `action_mask` marks the legal ones. Otherwise it is
    a vector from -1 to 1, and every such vector stands for a legal move. A seat that is asked to speak says nothing,
    whatever its action. With several kinds of move, `asked` is the kind that is wanted, one-hot.
    """

    def observe(self, agent: str) -> ObservationDict:
        return self.encode(self.view(self._seat[agent]))

    def step(self, action: Any) -> None:
        if self.agents and self.asked:
            action = self.decode(self.view(self._seat[self.agent_selection]), action)
        super().step(action)

    def encode(self, view: View) -> ObservationDict:
        """The observation for a view. With `decode`, it lets a trained policy enter a run as a player."""
        kinds = view.game.kinds(view.seat)
        name = kind_name(view.game, view.facts, view.seat, view.asked)
        observation: ObservationDict = {"observation": view.tensor}
        if len(kinds) > 1:
            observation["asked"] = np.array([other == name for other in kinds], np.int8)
        space = self.action_space(self.possible_agents[view.seat])
        if isinstance(space, spaces.Discrete):
            observation["action_mask"] = mask = np.zeros(int(space.n), np.int8)
            if view.asked:
                mask[list(_moves_by_index(kinds[name], view.asked, len(mask)))] = 1
        return observation

    def decode(self, view: View, action: Any) -> Any:
        """The move that an action stands for in a view. Raises IllegalMoveError."""
        if view.asked is None:
            raise IllegalMoveError("it is not this seat's turn")
        widest = view.game.kinds(view.seat)[kind_name(view.game, view.facts, view.seat, view.asked)]
        space = self.action_space(self.possible_agents[view.seat])
        values = np.asarray(action)
        if isinstance(space, spaces.Discrete):
            moves = _moves_by_index(widest, view.asked, int(space.n))
            if values.size != 1 or values.dtype.kind not in "iu" or values.item() not in moves:
                raise IllegalMoveError(f"{brief(action)} is not one of the legal actions {brief(sorted(moves))}")
            return moves[values.item()]
        if values.shape != space.shape or values.dtype.kind not in "iuf" or np.isnan(values).any():
            raise IllegalMoveError(f"{brief(action)} is not an array of numbers with the shape {space.shape}")
        return _move_at((values.astype(float).clip(-1, 1) + 1) / 2, widest, view.asked)

    def _new_spaces(self, seat: int, tensor: spaces.Box) -> Spaces:
        kinds = self.game.kinds(seat).values()
        entries: dict[str, spaces.Space[Any]] = {"observation": tensor}
        if len(kinds) > 1:
            entries["asked"] = spaces.MultiBinary(len(kinds))
        if all(isinstance(kind, Choice | Speech) or (isinstance(kind, Number) and kind.options) for kind in kinds):
            indices = max(max(_dimensions(kind), len(kind.options or ())) for kind in kinds)
            return spaces.Dict(entries | {"action_mask": spaces.MultiBinary(indices)}), spaces.Discrete(indices)
        return spaces.Dict(entries), spaces.Box(-1, 1, (max(map(_dimensions, kinds)),), np.float32)


def _moves_by_index(widest: MoveKind, asked: MoveKind, count: int) -> dict[int, Any]:
    if isinstance(asked, Speech):
        return dict.fromkeys(range(count), "")
    if isinstance(asked, Choice):
        return {move: move for move in asked.legal}
    return {index: move for index, move in enumerate(widest.options or ()) if _is_legal(asked, move)}


def _dimensions(kind: MoveKind) -> int:
    if isinstance(kind, Choice | Subset):
        return len(kind.labels)
    return len(kind.parts) if isinstance(kind, Amounts | Bundle | Division) else 1


def _move_at(point: NDArray[np.float64], widest: MoveKind, asked: MoveKind) -> Any:
    """The legal move that a point of the unit cube stands for."""
    point = point[: _dimensions(asked)]
    match asked:
        case Speech():
            return ""
        case Choice():
            return max(sorted(asked.legal), key=lambda move: point[move])
        case Number() if isinstance(widest, Number):
            # On the widest scale, so that an action means the same amount in every turn.
            wanted = widest.low + point[0] * (widest.high - widest.low)
            nearby = (round(wanted) if asked.whole else wanted, asked.low, asked.high, widest.low)
            return min((move for move in nearby if _is_legal(asked, move)), key=lambda move: abs(move - wanted))
        case Subset():
            chosen = np.argsort(-point, kind="stable")[: asked.size]
            return tuple(int(index in chosen) for index in range(len(point)))
        case Division():
            weights = np.cumsum(point if point.any() else point + 1)
            return tuple(np.diff(np.rint(asked.total * weights / weights[-1]).astype(int), prepend=0).tolist())
        case Amounts():
            return tuple((asked.limit * (point / max(1, point.sum()))).tolist())
        case Bundle():
            return tuple(np.rint(point * asked.most).astype(int).tolist())
    moves = asked.candidates()
    return moves[round(point[0] * (len(moves) - 1))]


def _is_legal(kind: MoveKind, move: Any) -> bool:
    try:
        kind.check(move)
    except IllegalMoveError:
        return False
    return True
