"""The symmetric Bayes-Nash equilibrium of an auction, and what best replies gain against any other bids.

A bidder's *rank* is the share of signals below its own. By revenue equivalence (Myerson, 1981), a rank's expected
payment fixes its bid in every format. Where values come in steps, a bidder draws its rank within its step.
"""

import functools
import math
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.auctions.auction import Auction

_RANKS = 20_001  # Points of a table.
_DEVIATIONS = 2001


def signal_at(auction: Auction, rank: Any) -> Any:
    """The signal at a rank, which runs from 0 for the lowest to 1."""
    if not auction.step:
        return auction.low + (auction.high - auction.low) * rank
    return auction.low + auction.step * np.minimum(np.floor(rank * (auction.steps + 1)), auction.steps)


class BayesNash:
    """An auction's symmetric equilibrium. Methods that take a rank also take an array of them."""

    def __init__(self, auction: Auction) -> None:
        self._auction, self._rivals = auction, auction.size - 1
        self._common = auction.values == "common"
        self.entry = self._entry()  # The lowest rank that bids.
        self._ranks = np.linspace(self.entry, 1, _RANKS)
        self._bids = self.bid(self._ranks)
        if self._bids[-1] > auction.most + 1e-9:
            highest = self._bids[-1]
            raise InputError(f"no equilibrium is known where game.budget holds back bids, which reach {highest:g}")

    def signal(self, rank: Any) -> Any:
        return signal_at(self._auction, rank)

    def rank(self, signal: float, within: Any = 0.5) -> Any:
        """The rank of a signal. Where values come in steps, `within` is its place in its step, from 0 to 1."""
        auction = self._auction
        if not auction.step:
            return (signal - auction.low) / (auction.high - auction.low)
        return (round((signal - auction.low) / auction.step) + within) / (auction.steps + 1)

    def _worth(self, signal: Any, beaten: Any) -> Any:
        """What the good is expected to be worth, given that all rivals rank below `beaten`."""
        return (signal + self._rivals * self.signal(beaten / 2)) / (self._rivals + 1) if self._common else signal

    def _entry(self) -> float:
        if not self._auction.reserve:
            return 0.0
        low, high = 0.0, 1.0
        for _ in range(60):
            rank = (low + high) / 2
            stake = self._worth(self.signal(rank), rank) * (rank**self._rivals if self._auction.pays == "all" else 1)
            low, high = (low, rank) if stake >= self._auction.reserve else (rank, high)
        return high if low else 0.0

    def _at_a_tie(self, rank: Any) -> Any:
        """What the good is worth to a bidder that just ties with the highest rival."""
        return self.signal(rank * (self._rivals + 3) / (2 * self._rivals + 2) if self._common else rank)

    def _accrued(self, rank: Any) -> Any:
        """The integral of `_at_a_tie` over the highest rival's rank, up to this one."""
        auction, rivals = self._auction, self._rivals
        if not auction.step:
            return rank**rivals * (auction.low + (self._at_a_tie(rank) - auction.low) * rivals / (rivals + 1))
        return np.interp(rank**rivals, *self._accrued_by_step)

    @functools.cached_property
    def _accrued_by_step(self) -> tuple[Array, Array]:
        """Where values come in steps: the chance that all rivals are below each step, and `_accrued` up to there."""
        auction = self._auction
        assert auction.step
        edges = np.linspace(0, 1, auction.steps + 2) ** self._rivals
        values = auction.low + auction.step * np.arange(auction.steps + 1)
        return edges, np.cumsum([0, *(values * np.diff(edges))])

    def payment(self, rank: Any) -> Any:
        """What a bidder that enters expects to pay."""
        least = self._auction.reserve * (1 if self._auction.pays == "all" else self.entry**self._rivals)
        return least + self._accrued(rank) - self._accrued(self.entry)

    def bid(self, rank: Any) -> Any:
        auction = self._auction
        chance = np.asarray(rank) ** self._rivals
        if auction.pays == "first":
            bid = np.where(chance > 1e-300, self.payment(rank) / np.maximum(chance, 1e-300), self._at_a_tie(rank))
        else:
            bid = self.payment(rank) if auction.pays == "all" else self._at_a_tie(rank)
        return np.where(rank >= self.entry - 1e-12, np.maximum(bid, auction.reserve), 0.0)

    def _mean(self, values: Array) -> float:
        return float(np.trapezoid(values, self._ranks))

    @property
    def revenue(self) -> float:
        return round(self._auction.size * self._mean(self.payment(self._ranks)), 5)

    @property
    def sold(self) -> float:
        return round(1 - self.entry**self._auction.size, 9)

    @functools.cached_property
    def spoils(self) -> float:
        """What the bidders would gain in all by a ring, whose best buyer pays the reserve."""
        auction, ranks = self._auction, np.linspace(0, 1, _RANKS)
        if self._common:
            ring = max(0.0, self.signal(0.5) - auction.reserve)
        else:
            ring = np.trapezoid(np.maximum(self.signal(ranks) - auction.reserve, 0), ranks**auction.size)
        won = self._worth(self.signal(self._ranks), self._ranks) * self._ranks**self._rivals
        return float(ring - auction.size * self._mean(won) + self.revenue)

    def profit(self, signal: float, bid: float) -> float:
        """What a bid is expected to earn against rivals in equilibrium."""
        if bid < self._auction.reserve:
            return 0.0
        beaten = np.interp(bid, self._bids, self._ranks)
        chance = beaten**self._rivals
        if self._auction.pays == "second":
            paid = self.payment(beaten)
        else:
            paid = bid if self._auction.pays == "all" else bid * chance
        return float(chance * self._worth(signal, beaten) - paid)

    def regret(self, signal: float, bid: float) -> float:
        """How much less a bid is expected to earn than the equilibrium bid for its signal."""
        return round(max(0.0, self.profit(signal, float(self.bid(self.rank(signal)))) - self.profit(signal, bid)), 6)


@functools.lru_cache(maxsize=64)
def bayes_nash(auction: Auction) -> BayesNash:
    """An auction's symmetric equilibrium. Raises InputError if none is known."""
    return BayesNash(auction)


def best_reply_gain(auction: Auction, signals: Array, bids: Array) -> tuple[float, float]:
    """What a bidder expects if all bid like this sample, and how much more the best bid for each signal would give.

    Each pair of a signal and a bid is equally likely. A deviation is any bid on a fine grid, or just above a tie.
    """
    rivals = auction.size - 1
    order = np.argsort(bids, kind="stable")
    signals, bids = signals[order], bids[order]
    count = len(bids)
    below = np.arange(count + 1) / count
    levels, which, ties = np.unique(bids, return_inverse=True, return_counts=True)
    mean_below = np.cumsum([0, *(np.bincount(which, signals) / ties)[which]]) / np.maximum(np.arange(count + 1), 1)
    price = np.cumsum([0, *(np.maximum(bids, auction.reserve) * np.diff(below**rivals))])

    def terms(bid: Array, low: Any, high: Any) -> tuple[Array, Array]:
        """A bid earns slope * signal + intercept. It beats `low` of the sample, and ties with the rest of `high`."""
        # A tie goes as if the bid stood at a random place among its equals.
        places = np.stack([low * (1 - share) + high * share for share in (np.arange(16) + 0.5) / 16])
        chances = (places / count) ** rivals
        ranks = np.arange(count + 1)
        chance = chances.mean(axis=0)
        paid = {"first": bid * chance, "all": bid, "second": np.interp(places, ranks, price).mean(axis=0)}[auction.pays]
        others = rivals * (chances * np.interp(places, ranks, mean_below)).mean(axis=0)
        if auction.values == "common":
            slope, intercept = chance / auction.size, others / auction.size - paid
        else:
            slope, intercept = chance, -paid
        return slope * (bid >= auction.reserve), intercept * (bid >= auction.reserve)

    slope, intercept = terms(levels, np.cumsum(ties) - ties, np.cumsum(ties))
    earned = float(np.mean(slope[which] * signals + intercept[which]))
    others = np.array([*np.linspace(0, auction.most, _DEVIATIONS), auction.reserve, *levels[np.argsort(-ties)[:200]]])
    beaten = np.searchsorted(bids, others, "right")
    slope, intercept = terms(others, np.where(others < auction.most, beaten, np.searchsorted(bids, others)), beaten)
    if auction.step:
        distinct = np.unique(signals)
        types = distinct[:: math.ceil(len(distinct) / 400)]
    else:
        types = np.linspace(auction.low, auction.high, 401)
    best = np.interp(signals, types, (np.outer(types, slope) + intercept).max(axis=1))
    return earned, max(0.0, float(best.mean()) - earned)
