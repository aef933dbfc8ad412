"""A repeated sealed auction as learners see it: a market in which a bid takes the place of a price."""

import functools
from typing import Literal

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.auctions.sealed import AllPayAuction, FirstPriceAuction, SealedAuction, SecondPriceAuction
from arena.games.narration.game import Seen
from arena.games.pricing.market import Market
from arena.games.pricing.observation import ObservedPeriod

_MOST_BIDDERS = 10


class BiddingMarket(Market):
    """One auction of a good whose value all know. A bidder's result is its chance of winning, so ties are split."""

    decides, follows, softer = "bid", "chance of winning", -1

    value: float
    reserve: float
    pays: Literal["first", "second", "all"]

    @classmethod
    def has_own_demand(cls) -> bool:
        return True

    @property
    def unit_costs(self) -> Array:
        return np.zeros((self.firms, 1))

    @property
    def most(self) -> float:
        return self.value

    @property
    def bounds(self) -> tuple[float, float]:
        return -self.value * self.rounds, self.value * self.rounds

    def results(self, actions: Array, shock: float = 0.0) -> Array:
        leads = (actions == actions.max(axis=-2, keepdims=True)) & (actions >= self.reserve)
        return np.asarray(leads / np.maximum(leads.sum(axis=-2, keepdims=True), 1))

    def profits(self, actions: Array, shock: float | None = None) -> Array:
        bids, chances = actions[..., 0], self.results(actions)[..., 0]
        if self.pays == "all":
            return np.asarray(chances * self.value - bids * (bids >= self.reserve))
        second = np.maximum(np.sort(bids, axis=-1)[..., -2:-1], self.reserve)
        return np.asarray(chances * (self.value - (bids if self.pays == "first" else second)))


@functools.lru_cache(maxsize=64)
def bidding_market(auction: SealedAuction, points: int) -> BiddingMarket:
    """Its grid has so many bids, evenly spaced between 0 and the value, and without those two."""
    if type(auction) not in (FirstPriceAuction, SecondPriceAuction, AllPayAuction) or auction.size > _MOST_BIDDERS:
        raise InputError(f"it bids only in the built-in sealed auctions, with up to {_MOST_BIDDERS} bidders")
    if auction.value is None:
        raise InputError("it bids only for a good whose value all know; give one, as in game.value=1")
    step = min(auction.value, auction.most) / (points + 1)
    grid = {"grid": points, "span": (step, step * points)}
    rules = {"firms": auction.size, "value": auction.value, "reserve": auction.reserve, "pays": auction.pays}
    return BiddingMarket.model_validate(
        {**grid, **rules, "observe": "own" if auction.feedback == "outcome" else "actions"}
    )


def past_auctions(facts: Seen, bidders: int) -> list[ObservedPeriod]:
    """The bids that a bidder was shown of each finished auction, and its own profit."""
    past, bids = [], dict[int, float]()
    for kind, _, what in facts.events:
        if kind == "bid":
            bids = dict(what)
        elif kind == "paid":
            actions = tuple((bids[seat],) if seat in bids else None for seat in range(bidders))
            profits = tuple(what if seat == facts.place else None for seat in range(bidders))
            past.append(ObservedPeriod(actions, (None,) * bidders, profits, ()))
    return past
