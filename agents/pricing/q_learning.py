"""A firm that learned its prices by Q-learning. It trains before a match, and plays the match with what it learned."""

import base64
import copy
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypedDict

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from arena.agents.player import Player
from arena.common.errors import InputError, TooLargeError
from arena.games.luck import Luck
from arena.games.moves import Speech
from arena.games.pricing.market import Market
from arena.games.rules import Game, View


class Learning(BaseModel):
    """The settings of a Q-learner: the keys under `learning`. Their defaults and meanings are in conf/config.yaml."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    alpha: float = Field(gt=0, le=1)
    beta: float = Field(ge=0)
    delta: float = Field(ge=0, lt=1)
    memory: int = Field(ge=0, le=20)
    points: int = Field(ge=2, le=255)
    margin: float | None = Field(ge=0)
    patience: int = Field(ge=1, le=10**15)
    max_periods: int = Field(ge=1, le=10**15)
    max_mb: int = Field(ge=1)


class StoredStrategy(TypedDict):
    points: Sequence[float]
    firms: Sequence[int]
    memory: int
    state: int
    greedy: str  # Compressed, in base 64.


@dataclass(frozen=True)
class Strategy:
    """An action for each state. A state is the last periods' grid points of the firms in view, as digits."""

    points: tuple[float, ...]
    firms: tuple[int, ...]
    memory: int
    state: int  # The one in which training ended.
    greedy: bytes  # By state, the index of a point.

    def following(self, state: int, digits: Sequence[int]) -> int:
        """The state after a period in which each firm, by seat, was at these grid points."""
        for firm in self.firms:
            state = state * len(self.points) + digits[firm]
        return state % len(self.greedy)

    def stored(self) -> StoredStrategy:
        greedy = base64.b64encode(zlib.compress(self.greedy)).decode()
        return StoredStrategy(points=self.points, firms=self.firms, memory=self.memory, state=self.state, greedy=greedy)

    @classmethod
    def loaded(cls, stored: StoredStrategy) -> Self:
        """The inverse of `stored`. The file may be anyone's, so no more is unpacked than the grid needs."""
        points = tuple(map(float, stored["points"]))
        firms = tuple(map(int, stored["firms"]))
        memory = int(stored["memory"])
        size = len(points) ** min(len(firms) * memory, 64)
        greedy = zlib.decompressobj().decompress(base64.b64decode(stored["greedy"]), min(size, 2**30))
        if len(greedy) != size or max(greedy) >= len(points):
            raise ValueError("a learner's table doesn't fit its grid")
        return cls(points, firms, memory, int(stored["state"]) % size, greedy)


def in_view(market: Market, seat: int) -> tuple[int, ...]:
    """The firms whose actions a seat sees, itself included."""
    return tuple(sorted([seat, *market.watched(seat)]))


def nearest(points: Sequence[float], actions: Any) -> NDArray[np.intp]:
    """For each action, the index of the nearest grid point."""
    return np.asarray(np.abs(np.subtract.outer(actions, points)).argmin(axis=-1))


class QLearning(Player):
    """In a market, learns as in Calvano et al. (2020), with the keys under learning. q_learning:RUN loads one."""

    name = "q_learning"
    _state: int

    def __init__(self, learning: Learning, saved: Sequence[Sequence[Strategy | None]] = ()) -> None:
        self.learning = learning
        self.saved = saved  # By trial and seat.
        self.strategy: Strategy | None = None

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        if not isinstance(game, Market) or game.goods > 1:
            raise InputError("it plays markets with one good only, such as bertrand and cournot with their defaults")
        if not self.saved:
            check_room(game, self.learning)
            return copy.copy(self)
        strategy = self.saved[0][seat] if len(self.saved[0]) == game.firms else None
        advice = "give the game the parameters that it was trained with"
        if strategy is None or strategy.firms != in_view(game, seat):
            raise InputError(f"it was not trained for seat {seat} of a market with these firms in view; {advice}")
        highest = strategy.points[-1]
        if highest > game.most or not game.points()[0] / 2 <= highest <= game.points()[-1] * 2:
            raise InputError(f"it was trained in another kind of market, or at another scale; {advice}")
        return copy.copy(self)

    def knowing(self, strategy: Strategy) -> Self:
        """A copy that plays a trained strategy."""
        trained = copy.copy(self)
        trained.strategy, trained._state = strategy, strategy.state
        return trained

    def play(self, view: View, luck: Luck) -> Any:
        market, strategy = view.game, self.strategy
        if isinstance(view.asked, Speech):
            return ""
        if strategy is None or not isinstance(market, Market):
            raise InputError("q_learning is trained for a whole match, so it can't be asked about one situation")
        if view.facts.past:
            # A firm that has yet to enter counts as the softest rival.
            absent = strategy.points[-1 if market.softer > 0 else 0]
            seen = [action[0] if action else absent for action in view.facts.past[-1].actions]
            self._state = strategy.following(self._state, nearest(strategy.points, seen).tolist())
        return market.move([strategy.points[strategy.greedy[self._state]]])


def check_room(market: Market, learning: Learning) -> None:
    """Raise TooLargeError if the learners' tables would take more than `learning.max_mb`."""
    points, firms = market.grid or learning.points, market.firms
    states = max(points ** (len(in_view(market, seat)) * learning.memory) for seat in range(firms))
    size = firms * (states * (8 * points + 17) + points**firms * (8 * len(market.shocks) + 12))
    if size > learning.max_mb * 2**20:
        gigabytes = f"{size / 2**30:,.1f}" if size < 10**18 else f"over {10**9:,}"
        raise TooLargeError(
            f"its tables would take {gigabytes} GB ({min(states, 10**300):.3g} states, {points} "
            f"actions, {firms} firms), and learning.max_mb is {learning.max_mb}; "
            "lower learning.points or learning.memory"
        )
