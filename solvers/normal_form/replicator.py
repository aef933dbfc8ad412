"""The replicator dynamics in discrete time: each generation, a strategy's share is multiplied by its fitness.

Without a `rate`, fitness is the mean payoff, which must not be negative (Maynard Smith, 1982). With one it is
exp(rate * payoff), which takes any payoffs (Cabrales and Sobel, 1992). The continuous form is in `evolution`.
"""

from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.solvers.normal_form.symmetric import SymmetricGames

_TINY = 1e-300  # Stands for a fitness of 0, so that nothing changes where all have that.
_DIGITS = 10  # Of growth. Else the rounding of a sum would pick a winner between equals on a tipping point.


def replicator(games: SymmetricGames, start: Array, times: Sequence[int], rate: float | None = None) -> Array:
    """The shares after each of some rising numbers of generations: by time, strategy and game."""
    logs = np.repeat(np.log(start)[:, None], len(games), axis=1)  # A share that is too small for a float can recover.
    course, wanted = [], set(times)
    for generation in range(times[-1] + 1):
        logs -= logs.max(axis=0)
        shares = np.exp(np.maximum(logs, np.log(_TINY)))
        shares /= shares.sum(axis=0)
        if generation in wanted:
            course.append(shares)
        logs += _growth(games, shares, rate)
    return np.array(course)


def fastest_growth(games: SymmetricGames, shares: Array, rate: float | None = None) -> Array:
    """By game: the logarithm of the factor by which the fittest strategy's share grows next. It is 0 at rest."""
    return np.asarray(-np.log((shares * np.exp(_growth(games, shares, rate))).sum(axis=0)))


def _growth(games: SymmetricGames, shares: Array, rate: float | None) -> Array:
    """The logarithm of each strategy's fitness, less that of the fittest."""
    payoffs = games.against(shares)
    logs = np.log(np.maximum(payoffs, _TINY)) if rate is None else rate * payoffs
    return np.asarray((logs - logs.max(axis=0)).round(_DIGITS))
