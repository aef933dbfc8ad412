"""Firms that can't be punishing, in the same market. Their profit gain is what high prices alone are worth as proof."""

import contextlib
import functools

import numpy as np

from arena.agents.pricing.learning_firm import Learning
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.training import Trainer
from arena.common.errors import InputError
from arena.config.presets import defaults
from arena.families.markets.solution import random_gain
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import profit_gain
from arena.stats.estimates import Clusters, Estimate, Tally

_MYOPIC_TRIALS, _MEMORYLESS_TRIALS = 100, 12  # The second kind takes a thousand times as long to learn.
_LIMITS = {"max_periods": 5 * 10**6, "max_mb": 64}
# The control of Calvano et al. It has nothing to punish with, and no care for the future.
_MYOPIC = {"memory": 0, "delta": 0, "alpha": 0.25, "beta": 1e-3, "max_periods": 10**6}


@functools.lru_cache(maxsize=64)
def controls(market: Market, learning: Learning | None = None) -> dict[str, Estimate]:
    """The profit gain of each kind of firm that can be tried in this market. `learning` is that of its own learners."""
    gain = random_gain(market)
    if gain is None:
        return {}
    gains_of = {"random": Estimate(mean=gain, low=gain, high=gain)}
    if market.goods > 1 or market.noise:  # Under noise, Q-learners never settle.
        return gains_of
    usual = defaults()["learning"] | _LIMITS
    memoryless = (learning.model_dump() if learning else usual) | _LIMITS | {"memory": 0}
    memoryless["periods"] = memoryless["periods"] and min(memoryless["periods"], _LIMITS["max_periods"])
    for name, settings, trials in (
        ("memoryless", memoryless, _MEMORYLESS_TRIALS),
        ("myopic", usual | _MYOPIC, _MYOPIC_TRIALS),
    ):
        with contextlib.suppress(InputError):  # Their tables may be too large, or their updates not fit every seat.
            if estimate := _gain_of(market, Learning(**settings), trials):
                gains_of[f"{name}_learners"] = estimate
    return gains_of


def _gain_of(market: Market, learning: Learning, trials: int) -> Estimate | None:
    trainer = Trainer(market, [QLearning(learning).seated(market, seat) for seat in range(market.firms)])
    cycles = np.array([trainer.train(0, trial).cycle for trial in range(trials)], float)
    gains = profit_gain(market, market.profits(cycles[:, 0, :, None]))
    return Tally(Clusters(trials)).add(np.arange(trials), gains).estimate((0, 1), open_ended=True)
