"""A firm that learned its prices by Q-learning. It trains before a match, and plays the match with what it learned."""

import copy
import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from arena.agents.pricing.learning_firm import Learning, LearningFirm, check_room, grid_of
from arena.agents.pricing.strategy import Strategy, all_profiles, as_number, nearest
from arena.common.errors import InputError
from arena.games.auctions.sealed import SealedAuction
from arena.games.pricing.market import Market
from arena.games.pricing.observation import ObservedPeriod


class QLearning(LearningFirm):
    """Learns a price or a bid as in Calvano et al. (2020), with the keys under learning. q_learning:RUN loads one."""

    name = "q_learning"
    _strategy: Strategy
    _state: int

    def __init__(self, learning: Learning, saved: Sequence[Sequence[Strategy | None]] = ()) -> None:
        super().__init__(learning)
        self.saved = saved  # By trial and seat.

    def check(self, market: Market, seat: int) -> None:
        strategy = self._saved_for(market, seat) if self.saved else blank_strategy(market, seat, self.learning)
        if market.is_staggered and market.history < strategy.memory:
            raise InputError("under game.repricing it needs a game.history of at least its learning.memory")
        if self.saved or self.learning.update == "asynchronous":
            return
        needs = "learning.update=synchronous takes what every action would have earned in a period, so it needs"
        if market.schedules[seat].every > 1:
            raise InputError(f"{needs} a firm that decides in every period; check game.repricing")
        if not {*np.flatnonzero(market.rivals[seat]).tolist()} <= {*market.watched(seat)}:
            raise InputError(f"{needs} to see all rivals; check game.observe and game.sees")

    def check_auction(self, auction: SealedAuction) -> None:
        memories = [strategy.memory for strategy in self.saved[0] if strategy] if self.saved else [self.learning.memory]
        if any(memories) and (auction.feedback != "bids" or self.learning.state not in ("actions", "rivals")):
            raise InputError(
                "a bidder's state is the last bids, so it needs game.feedback=bids and a learning.state of actions or "
                "rivals; or else learning.memory=0"
            )
        if not self.saved and self.learning.update == "synchronous" and auction.feedback == "outcome":
            raise InputError("learning.update=synchronous needs the bid that would have won; set game.feedback=to_win")

    def _saved_for(self, market: Market, seat: int) -> Strategy:
        strategy = self.saved[0][seat] if len(self.saved[0]) == market.firms else None
        advice = "give the game the parameters that it was trained with"
        if strategy is None or strategy.firms not in (in_view(market, seat), tuple(market.watched(seat)), ()):
            raise InputError(f"it was not trained for seat {seat} of a market with these firms in view; {advice}")
        highest = strategy.points[-1]
        if highest > market.most or not market.points()[0] / 2 <= highest <= market.points()[-1] * 2:
            raise InputError(f"it was trained in another kind of market, or at another scale; {advice}")
        if strategy.results and market.noise:
            raise InputError(f"its state holds its own results, which it learned without game.noise; {advice}")
        return strategy

    def knowing(self, strategy: Strategy) -> Self:
        """A copy that plays a trained strategy."""
        trained = copy.copy(self)
        trained.is_trained, trained._strategy, trained._state = True, strategy, strategy.state
        return trained

    def act(self, unseen: Sequence[ObservedPeriod]) -> float:
        strategy = self._strategy
        # A firm that has yet to enter counts as the softest rival.
        absent = strategy.points[-1 if self.market.softer > 0 else 0]
        for period in unseen:
            digits = nearest(strategy.points, [action[0] if action else absent for action in period.actions]).tolist()
            self._state = strategy.following(self._state, digits, (period.results[self.seat] or (0.0,))[0])
        return strategy.points[strategy.greedy[self._state]]


def in_view(market: Market, seat: int) -> tuple[int, ...]:
    """The firms whose actions a seat sees, itself included."""
    return tuple(sorted([seat, *market.watched(seat)]))


@functools.lru_cache(maxsize=32)
def blank_strategy(market: Market, seat: int, learning: Learning) -> Strategy:
    """A strategy with the states that these settings give a seat. Raises InputError if they don't fit the market."""
    firms = {"rivals": tuple(market.watched(seat)), "price": ()}.get(learning.state, in_view(market, seat))
    blank = Strategy(grid_of(market, learning), firms, learning.memory, 0, b"")
    check_room(market, learning, blank.sights**blank.memory)
    if learning.memory and learning.state in ("sales", "price"):
        if learning.state == "price" and market.decides == "price":
            raise InputError("firms that set prices have no one market price; use learning.state=rivals or sales")
        if market.noise:
            raise InputError(
                "under game.noise its results take any value, so no state holds them; change learning.state"
            )
        blank = replace(blank, results=_possible_results(market, seat, blank))
        check_room(market, learning, blank.sights**blank.memory)
    return replace(blank, greedy=bytes(blank.sights**blank.memory))


def _possible_results(market: Market, seat: int, blank: Strategy) -> tuple[tuple[float, ...], ...]:
    """By the grid points in its state, each result that a seat can have. Short rows repeat their last."""
    digits = all_profiles(len(blank.points), market.firms)
    actions = np.array(blank.points)[digits][..., None]
    results = np.concatenate([market.results(actions, shock)[:, seat, 0] for shock in market.shocks])
    seen = np.tile(as_number(digits[:, list(blank.firms)], len(blank.points)), len(market.shocks))
    order = np.lexsort((results, seen))
    seen, results = seen[order], results[order]
    # A grid is rounded, so totals that are meant to be equal differ in their last digits.
    is_new = np.append(True, (np.diff(seen) > 0) | (np.diff(results) > 1e-6 * np.abs(results).max()))
    rows = np.split(results[is_new], np.flatnonzero(np.diff(seen[is_new])) + 1)
    width = max(map(len, rows))
    return tuple(tuple(np.pad(row, (0, width - len(row)), "edge").tolist()) for row in rows)
