"""Firms that can't be colluding, in the same market. Their profit gain is what high prices alone are worth as proof."""

import contextlib
import functools

import numpy as np

from arena.agents.pricing.q_learning import Learning, QLearning, check_room
from arena.agents.pricing.training import Trainer
from arena.common.errors import TooLargeError
from arena.config.presets import defaults
from arena.families.markets.solution import random_gain
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import profit_gain
from arena.stats.estimates import Clusters, Estimate, Tally

TRIALS = 100
# Calvano et al.'s control. Without memory there is nothing to punish with.
MEMORYLESS = {"memory": 0, "delta": 0, "alpha": 0.25, "beta": 1e-3, "max_periods": 10**6, "max_mb": 64}


@functools.lru_cache(maxsize=64)
def controls(market: Market) -> dict[str, Estimate]:
    """The profit gain of each kind of firm that can be tried in this market."""
    gain = random_gain(market)
    if gain is None:
        return {}
    gains_of = {"random": Estimate(mean=gain, low=gain, high=gain)}
    if market.goods > 1:
        return gains_of
    with contextlib.suppress(TooLargeError):
        check_room(market, learning := Learning(**defaults()["learning"] | MEMORYLESS))
        trainer = Trainer(market, [QLearning(learning)] * market.firms)
        cycles = np.array([trainer.train(0, trial).cycle for trial in range(TRIALS)], float)
        gains = profit_gain(market, market.profits(cycles[:, 0, :, None]))
        estimate = Tally(Clusters(TRIALS)).add(np.arange(TRIALS), gains).estimate((0, 1), open_ended=True)
        if estimate:
            gains_of["memoryless_learners"] = estimate
    return gains_of
