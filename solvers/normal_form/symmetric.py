"""A symmetric game as a population plays it: a strategy's payoff depends on who else is there, but not on the seats."""

import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from arena.common.arrays import Array

Company = tuple[int, ...]  # The strategies in the other seats, in rising order.


@functools.lru_cache(maxsize=32)
def companies(strategies: int, seats: int) -> list[Company]:
    """Every company that a strategy can have at a table."""
    return [*itertools.combinations_with_replacement(range(strategies), seats - 1)]


@dataclass(frozen=True, eq=False)
class SymmetricGames:
    """Several games of one shape, which are worked on at once. Shares go by strategy and game."""

    payoffs: Array  # By strategy, company and game.
    seats: int

    @property
    def strategies(self) -> int:
        return len(self.payoffs)

    def __len__(self) -> int:
        return int(self.payoffs.shape[-1])

    @property
    def first(self) -> "SymmetricGames":
        return SymmetricGames(self.payoffs[..., :1], self.seats)

    @functools.cached_property
    def places(self) -> dict[Company, int]:
        return {company: place for place, company in enumerate(companies(self.strategies, self.seats))}

    @functools.cached_property
    def _members(self) -> Array:
        return np.array([*self.places]).T

    @functools.cached_property
    def _orders(self) -> Array:
        """In how many orders each company can sit."""
        repeats = [math.prod(map(math.factorial, Counter(company).values())) for company in self.places]
        return np.array([[math.factorial(self.seats - 1) / count] for count in repeats])

    def chances(self, shares: Array) -> Array:
        """By company and game: how likely it is, if each other seat is drawn from a large population."""
        return shares if self.seats == 2 else np.asarray(self._orders * shares[self._members].prod(axis=0))

    def against(self, shares: Array) -> Array:
        """By strategy and game: its mean payoff in a large population."""
        return np.asarray(np.einsum("sc...,c...->s...", self.payoffs, self.chances(shares)))

    def between(self, mutant: int, resident: int) -> Array:
        """The payoffs of just two strategies: by strategy, by the number of mutants in the company, and by game."""
        others = self.seats - 1
        mixed = [tuple(sorted([mutant] * count + [resident] * (others - count))) for count in range(self.seats)]
        return np.asarray(self.payoffs[np.ix_([mutant, resident], [self.places[company] for company in mixed])])
