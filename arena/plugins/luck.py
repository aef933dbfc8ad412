"""The luck in a lineup's matches, as terms whose mean is 0. `stats.control_variates` takes it out of their measures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.record.history import History, Move, draws_of
from arena.stats.control_variates import next_fit

Terms = Mapping[str, Array]  # By measure, and then by seat and term.
_MOST_BINS = 200


class LuckModel(ABC):
    """Gives the terms of one lineup's matches. A match that is void has those of its play so far."""

    prior = 1.0  # What share of a term is taken for luck before any match has been seen.
    _taken, _due = 0, next_fit(0)

    @abstractmethod
    def terms(self, deal: int, history: History) -> Terms | None:
        """The terms of a match, or None if they can't be had. It also notes how the players played."""

    def fit(self) -> None:  # noqa: B027
        """Make use of what has been noted."""

    def take(self, deal: int, history: History) -> Terms | None:
        """The terms of the next match, from a fit to earlier ones. Matches must come in the order of their deals."""
        if self._taken == self._due:
            self._due = next_fit(self._taken)
            self.fit()
        self._taken += 1
        return self.terms(deal, history)


class StoredLuck(LuckModel):
    """The terms that were stored with each match, since only a user's code knows the game."""

    def terms(self, deal: int, history: History) -> Terms | None:
        stored = history.get("luck_terms")
        return None if stored is None else {measure: np.array(terms) for measure, terms in stored.items()}


class DrawnValues(LuckModel):
    """The luck of private values, as features of each draw less their known means.

    `features` gives them by seat for one outcome of chance, or None for an outcome of another kind.
    """

    prior = 0.0

    def __init__(self, features: Callable[[Any], Array | None], means: Array) -> None:
        self._features, self._means = features, means

    def terms(self, deal: int, history: History) -> Terms:
        drawn = [features for features in map(self._features, draws_of(history)) if features is not None]
        return {"payoff": sum((features - self._means for features in drawn), np.zeros_like(self._means))}


class Bins:
    """So many equally likely numbers from 0 on, in at most 200 bins, over which a mean can be taken exactly."""

    def __init__(self, count: int) -> None:
        edges = np.linspace(0, count, min(count, _MOST_BINS) + 1).round()
        self._edges, self.chances, self.middles = edges, np.diff(edges) / count, (edges[:-1] + edges[1:] - 1) / 2

    def of(self, numbers: Array) -> Array:
        """The bin of each number."""
        return np.asarray(np.searchsorted(self._edges, numbers, "right") - 1)


def recorded_shares(move: Move, labels: list[str]) -> Array | None:
    """The probabilities that a move was drawn from, if the record has them, in the order of these labels."""
    shares = move.get("probabilities")
    return np.array([shares.get(label, 0.0) for label in labels]) if shares else None


def shrunk(counts: Array, totals: Array, prior: Array) -> Array:
    """Shares from counts, to which a prior adds as much as one move."""
    return np.asarray((counts + prior) / (totals + 1))
