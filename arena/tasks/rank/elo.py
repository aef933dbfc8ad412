"""Bradley-Terry ratings on the Elo scale, for players or for teams, with a Bayesian bootstrap."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Generic

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from arena.formats.contests import FIRST, SECOND, TIE, Contests, players
from arena.solvers.social_choice.bradley_terry import refitted, strengths, unbounded
from arena.stats.estimates import ALPHA, Estimate, critical
from arena.tasks.rank.design import ContestTable, FitDesign, Rated

CENTRE = 1000
SCALE = 400 / math.log(10)
SWAPPED = {FIRST: SECOND, SECOND: FIRST, TIE: TIE}  # An outcome as the other side has it.


class Elo(Generic[Rated]):
    """A Bradley-Terry fit in which a side is as strong as the mean of its seats. `resample` gives it its ratings.

    `rated` takes a player and its role to whoever gets the rating. Where the likelihood has no maximum, each pairing
    that would become certain is padded with half a win and half a loss.
    """

    def __init__(self, contests: Contests, seat_effect: bool, rated: Callable[[str, str], Rated]) -> None:
        table = ContestTable(contests, seat_effect, rated)
        self.games = table.games  # Each has a seat effect.
        self._fit(table.design(np.arange(len(table.names))))
        # In the order of strength, so that nothing, not even the bootstrap's luck, depends on names or on rows' order.
        by_strength = np.argsort(-self._strengths[: len(table.names)].round(6), kind="stable")
        self.names = [table.names[column] for column in by_strength]
        self._columns = {name: column for column, name in enumerate(self.names)}
        self._fit(table.design(by_strength))

    @staticmethod
    def of_players(contests: Contests, seat_effect: bool) -> "Elo[str]":
        """A fit with one rating for each player, whatever its role."""
        return Elo(contests, seat_effect, lambda name, role: name)

    def _fit(self, design: FitDesign) -> None:
        self._design, self._matrix = design, design.matrix
        self._unit_count = max(2, round(design.unit_count))
        self._padded = unbounded(self._matrix, *design.totals)
        self.is_padded = bool(self._padded.any())
        self._strengths = strengths(self._matrix, *(design.totals + 0.5 * self._padded))

    @functools.cached_property
    def groups(self) -> list[list[Rated]]:
        """The groups that contests link, the largest first. Each has a mean rating of its own."""
        players_only = abs(self._matrix[:, : len(self.names)])
        count, labels = connected_components(players_only.T @ players_only, directed=False)
        components = [np.flatnonzero(labels == label).tolist() for label in range(count)]
        by_size = sorted(components, key=lambda columns: (-len(columns), min(columns)))
        return [[self.names[column] for column in columns] for columns in by_size]

    def is_determined(self, free: int) -> bool:
        """Whether the contests fix all but so many of the parameters."""
        return bool(np.linalg.matrix_rank((self._matrix.T @ self._matrix).toarray()) + free >= self._matrix.shape[1])

    def resample(self, count: int, centred_by: Callable[[Rated], Hashable] | None = None) -> None:
        """Draw the bootstrap, and centre each group's ratings, or else those that are alike in `centred_by`.

        Beside the data, each resample has about one made-up contest a player, so that no interval has no width.
        """
        dice = np.random.default_rng(0)
        takes_part = (self._matrix[:, : len(self.names)] != 0).astype(float)
        rivals = np.maximum(takes_part @ takes_part.sum(axis=0) / np.maximum(takes_part.sum(axis=1), 1), 1)
        prior = np.where(self._padded, 0.5, 0.5 / rivals)
        resamples = (self._design.resampled(dice, prior) for _ in range(count))
        games = (self._design.totals + prior).sum(axis=0)
        ratings = np.array([self._strengths, *refitted(self._matrix, self._strengths, games, resamples)]) * SCALE
        centred_together: dict[Hashable, list[int]] = defaultdict(list)
        for number, group in enumerate(self.groups):
            for name in group:
                centred_together[centred_by(name) if centred_by else number].append(self._columns[name])
        for columns in centred_together.values():
            ratings[:, columns] += CENTRE - ratings[:, columns].mean(axis=1, keepdims=True)
        self._ratings, self._draws = ratings[0], np.asfortranarray(ratings[1:])

    def _estimate(self, column: int) -> Estimate:
        mean = float(self._ratings[column])
        errors = self._draws[:, column] - mean if len(self._draws) else np.zeros(1)
        low, high = mean + _widening(self._unit_count, ALPHA) * np.quantile(errors, [ALPHA / 2, 1 - ALPHA / 2])
        return Estimate(mean=mean, low=min(mean, float(low)), high=max(mean, float(high)))

    def rating(self, name: Rated) -> Estimate:
        return self._estimate(self._columns[name])

    def seat_effect(self, game: str) -> Estimate:
        return self._estimate(len(self.names) + self.games.index(game))

    def difference(self, first: Rated, second: Rated, alpha: float) -> Estimate:
        gap = float(self._ratings[self._columns[first]] - self._ratings[self._columns[second]])
        if len(self._draws):
            gaps = self._draws[:, self._columns[first]] - self._draws[:, self._columns[second]]
            gaps -= gaps.sum() / len(gaps)
            half = _widening(self._unit_count, alpha) * float(ndtri(1 - alpha / 2)) * math.sqrt(gaps @ gaps / len(gaps))
        else:
            half = math.inf
        return Estimate(mean=gap, low=gap - half, high=gap + half)


@functools.lru_cache
def _widening(units: int, alpha: float) -> float:
    """The factor from a normal's spread to that of Student's t, which few units call for."""
    return critical(units, alpha) / float(ndtri(1 - alpha / 2)) * math.sqrt((units + 1) / (units - 1))


def has_teams(contests: Contests) -> bool:
    return any(len(pairing.second) > 1 for _, pairing, _ in contests.counts)


def has_both_orders(contests: Contests) -> bool:
    """Whether some pairs met in each order, without which a seat effect is mostly a guess."""
    met = set()
    for first, second, game in contests.pairings:
        sides = frozenset(players(first)), frozenset(players(second))
        met.add((game, *sides))
        if (game, *sides[::-1]) in met:
            return True
    return False
