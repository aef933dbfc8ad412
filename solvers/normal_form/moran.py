"""The Moran process between two strategies (Nowak, Sasaki, Taylor and Fudenberg, 2004), solved exactly.

In each step one individual is born, in proportion to its fitness among the others, and replaces one at random. For more
than two seats its company is drawn from the others without replacement (Gokhale and Traulsen, 2010).
"""

import functools
import math

import numpy as np

from arena.common.arrays import Array
from arena.solvers.normal_form.symmetric import SymmetricGames


def fixation_chance(
    games: SymmetricGames, mutant: int, resident: int, population: int, rate: float | None = None
) -> Array:
    """By game: the probability that the line of one mutant replaces all the residents.

    Without a `rate`, fitness is the mean payoff, which must not be negative; where all earn 0, all are equally fit.
    With one it is exp(rate * payoff).
    """
    of_mutant, of_resident = games.between(mutant, resident)
    chances = _company_chances(population, games.seats)
    mutants, residents = chances[:-1] @ of_mutant, chances[1:] @ of_resident  # By the number of mutants, from 1.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if rate is None:
            odds = np.where(residents == mutants, 0.0, np.log(residents) - np.log(mutants))  # Of a step down.
        else:
            odds = rate * (residents - mutants)
        chance = 1 / (1 + np.exp(odds.cumsum(axis=0)).sum(axis=0))
    return np.where(np.isposinf(odds).any(axis=0), 0.0, chance)  # They can't pass a number at which none is born.


@functools.lru_cache(maxsize=8)
def _company_chances(population: int, seats: int) -> Array:
    """By the number of mutants among all others, the hypergeometric chance of each number in a company."""
    others, size = population - 1, seats - 1
    return np.array(
        [
            [
                math.comb(mutants, met) * math.comb(others - mutants, size - met) / math.comb(others, size)
                for met in range(seats)
            ]
            for mutants in range(population)
        ]
    )
