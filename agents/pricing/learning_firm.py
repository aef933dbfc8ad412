"""What all firms that learn share: their settings, their grid, and how they take part in a match."""

import copy
import functools
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from arena.agents.player import Player
from arena.agents.pricing.bidding import bidding_market, past_auctions
from arena.common.errors import InputError, TooLargeError
from arena.games.auctions.sealed import SealedAuction
from arena.games.luck import Luck
from arena.games.moves import Speech
from arena.games.pricing.market import Market
from arena.games.pricing.observation import ObservedPeriod
from arena.games.rules import Game, View
from arena.solvers.mechanisms.markets import MARGIN


class Learning(BaseModel):
    """The settings of a learner: the keys under `learning`. Their defaults and meanings are in conf/config.yaml."""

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
    # A stored run may lack the rest. So they have defaults here too, at which a player's identity leaves them out.
    state: Literal["actions", "rivals", "sales", "price"] = "actions"
    update: Literal["asynchronous", "synchronous"] = "asynchronous"
    explore: float = Field(1, ge=0, le=1)
    initial: tuple[float, float] | None = None
    periods: int | None = Field(None, ge=1, le=10**15)

    @field_validator("initial", mode="before")
    @classmethod
    def _as_range(cls, given: Any) -> Any:
        if given is None:
            return None
        ends = given if isinstance(given, list | tuple) else (given, given)
        if (
            len(ends) != 2
            or not all(isinstance(end, int | float) for end in ends)
            or not -1e15 < ends[0] <= ends[1] < 1e15
        ):
            raise InputError("learning.initial takes a number, or the lowest and the highest of a range, as in [10,20]")
        return ends


@functools.lru_cache(maxsize=64)
def grid_of(market: Market, learning: Learning) -> tuple[float, ...]:
    """The actions among which a learner chooses."""
    points = market.points(learning.points)
    if learning.margin is not None and not market.grid:
        points = points.mean() + (points - points.mean()) * (1 + 2 * learning.margin) / (1 + 2 * MARGIN)
    return tuple(points.clip(0, market.most).tolist())


def check_room(market: Market, learning: Learning, states: int) -> None:
    """Raise TooLargeError if learners with so many states would take more than `learning.max_mb`."""
    points, firms = market.grid or learning.points, market.firms
    size = firms * (states * (8 * points + 17) + points**firms * (12 * len(market.shocks) + 8))
    if size > learning.max_mb * 2**20:
        gigabytes = f"{size / 2**30:,.1f}" if size < 10**18 else f"over {10**9:,}"
        raise TooLargeError(
            f"its tables would take {gigabytes} GB ({min(states, 10**300):.3g} states, {points} "
            f"actions, {firms} firms), and learning.max_mb is {learning.max_mb}; "
            "lower learning.points or learning.memory"
        )


class LearningFirm(Player):
    """A firm or a bidder that trains before its match, for far more periods than a match has."""

    market: Market  # Or the one that stands for its auction.
    seat: int

    def __init__(self, learning: Learning) -> None:
        self.learning = learning
        self.is_trained = False
        self._periods_seen = 0

    def check(self, market: Market, seat: int) -> None:
        """Raise InputError if it can't take this seat."""
        raise NotImplementedError

    def check_auction(self, auction: SealedAuction) -> None:
        """Raise InputError if it needs to be told more than a bidder is."""

    def act(self, unseen: Sequence[ObservedPeriod]) -> float:
        """Its action, given the periods since it was last asked."""
        raise NotImplementedError

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        if isinstance(game, SealedAuction):
            auction, game = game, bidding_market(game, self.learning.points)
            self.check_auction(auction)
        if not isinstance(game, Market) or game.goods > 1:
            raise InputError("it plays only markets with one good, such as bertrand and cournot, and sealed auctions")
        self.check(game, seat)
        seated = copy.copy(self)
        seated.market, seated.seat = game, seat
        return seated

    def play(self, view: View, luck: Luck) -> Any:
        if isinstance(view.asked, Speech):
            return ""
        if not self.is_trained:
            raise InputError(f"{self.name} is trained for a whole match, so it can't be asked about one situation")
        in_auction = isinstance(view.game, SealedAuction)
        past = past_auctions(view.facts, view.game.seats) if in_auction else view.facts.past
        periods = len(past) if in_auction else view.facts.period
        action = self.act(past[max(0, len(past) - (periods - self._periods_seen)) :])
        self._periods_seen = periods
        return action if in_auction else self.market.move(np.array([action]))
