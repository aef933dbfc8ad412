"""A firm that treats its prices as the arms of a bandit, as in Hansen, Misra and Pai (2021)."""

import copy
from collections.abc import Sequence
from typing import Self

from arena.agents.pricing.learning_firm import LearningFirm, check_room, grid_of
from arena.agents.pricing.strategy import nearest
from arena.common.arrays import Array
from arena.games.pricing.market import Market
from arena.games.pricing.observation import ObservedPeriod

PERIODS = 2_000_000  # Of training with a bandit, which never converges, unless `learning.periods` is given.


class Bandit(LearningFirm):
    """Sees only its own profit, tries each price once, and then follows UCB-tuned. It learns on during its match."""

    name = "ucb_tuned"
    _arms: Array  # By grid point: how often it was tried, and the sums of its profits and of their squares.

    def check(self, market: Market, seat: int) -> None:
        check_room(market, self.learning, 1)

    def knowing(self, arms: Array) -> Self:
        """A copy that goes on from what it has seen in training."""
        trained = copy.copy(self)
        trained.is_trained, trained._arms = True, arms.copy()
        return trained

    def act(self, unseen: Sequence[ObservedPeriod]) -> float:
        from arena.solvers.learning.ucb import best_arm

        points = grid_of(self.market, self.learning)
        if unseen and (charged := unseen[-1].actions[self.seat]):  # In a fork, that may not be what it chose.
            profit = sum(period.profits[self.seat] or 0.0 for period in unseen) / len(unseen)
            self._arms[nearest(points, charged[0])] += 1, profit, profit**2
        return points[best_arm(self._arms)]
