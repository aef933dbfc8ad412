"""Bradley-Terry ratings on the Elo scale, for players or for teams, with a Bayesian bootstrap."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.formats.contests import FIRST, SECOND, TIE, Contests, Pairing, players
from arena.solvers.social_choice.bradley_terry import strengths, unbounded
from arena.stats.estimates import ALPHA, Estimate, critical

CENTRE = 1000
SCALE = 400 / math.log(10)
_WINS_AND_LOSSES = np.array([[1, 0], [0, 1], [0.5, 0.5]])  # Of the first side, by outcome. A tie is half of each.
SWAPPED = {FIRST: SECOND, SECOND: FIRST, TIE: TIE}  # An outcome as the other side has it.

Rated = TypeVar("Rated", bound=Hashable)
_DesignRow = tuple[tuple[int, float], ...]  # A pairing's row of the design matrix: columns, each with its value.
_RowOutcome = tuple[_DesignRow, int]


class Elo(Generic[Rated]):
    """A Bradley-Terry fit in which a side is as strong as the mean of its seats. `resample` gives it its ratings.

    `rated` takes a player and its role to whoever gets the rating. Where the likelihood has no maximum, each pairing
    that would become certain is padded with half a win and half a loss.
    """

    def __init__(self, contests: Contests, seat_effect: bool, rated: Callable[[str, str], Rated]) -> None:
        self._contests, self._rated = contests, rated
        pairings = {pairing for _, pairing, _ in contests.counts}
        self.games = sorted({pairing.game for pairing in pairings}) if seat_effect else []  # Each has a seat effect.
        self.names = sorted({rated(*seat) for pairing in pairings for seat in pairing.first + pairing.second}, key=repr)
        self._fit()
        # In the order of strength, so that nothing, not even the bootstrap's luck, depends on names or on rows' order.
        by_strength = np.argsort(-self._strengths[: len(self.names)].round(6), kind="stable")
        self.names = [self.names[column] for column in by_strength]
        self._fit()

    @staticmethod
    def of_players(contests: Contests, seat_effect: bool) -> "Elo[str]":
        """A fit with one rating for each player, whatever its role."""
        return Elo(contests, seat_effect, lambda name, role: name)

    def _design_row(self, pairing: Pairing) -> tuple[_DesignRow, bool]:
        """A pairing's row, and whether its sides are swapped there. Without a seat effect, both orders share a row."""
        entries: dict[int, float] = defaultdict(float)
        for sign, side in ((1, pairing.first), (-1, pairing.second)):
            for seat in side:
                entries[self._columns[self._rated(*seat)]] += sign / len(side)
        row = sorted((column, round(value, 12)) for column, value in entries.items() if abs(value) > 1e-12)
        if self.games:
            return (*row, (len(self.names) + self.games.index(pairing.game), 1.0)), False
        is_swapped = bool(row) and row[0][1] < 0
        return tuple((column, -value if is_swapped else value) for column, value in row), is_swapped

    def _units(self) -> list[tuple[list[tuple[_RowOutcome, float]], float]]:
        """The bootstrap's units in a fixed order: the outcomes in each, and how many equal units it stands for.

        Equal contests that are each their own unit are weighed at once, as a sum of exponentials is a gamma.
        """
        design_row = functools.cache(self._design_row)
        by_unit: dict[Hashable, dict[_RowOutcome, float]] = defaultdict(lambda: defaultdict(float))
        lone: dict[_RowOutcome, float] = defaultdict(float)
        for (unit, pairing, outcome), count in self._contests.counts.items():
            row, is_swapped = design_row(pairing)
            counts = lone if unit is None else by_unit[unit]
            counts[row, SWAPPED[outcome] if is_swapped else outcome] += count
        units = sorted((sorted(counts.items()), self._contests.copies.get(unit, 1)) for unit, counts in by_unit.items())
        return [*units, *(([(key, count)], count) for key, count in sorted(lone.items()))]

    def _fit(self) -> None:
        self._columns = {name: column for column, name in enumerate(self.names)}
        units = self._units()
        distinct_rows = sorted({row for counts, _ in units for (row, _), _ in counts})
        rows = {row: index for index, row in enumerate(distinct_rows)}
        entries = np.array([(index, *entry) for row, index in rows.items() for entry in row]).reshape(-1, 3).T
        shape = len(rows), len(self.names) + len(self.games)
        self._design = sparse.csr_array((entries[2], entries[:2].astype(int)), shape)
        self._unit_sizes = np.array([size for _, size in units], float)
        cells = [
            (3 * rows[row] + outcome, unit, count / size)
            for unit, (counts, size) in enumerate(units)
            for (row, outcome), count in counts
        ]
        entries = np.array(cells).T
        self._outcomes = sparse.csr_array((entries[2], entries[:2].astype(int)), (3 * len(rows), len(units)))
        totals = self._wins_and_losses(self._unit_sizes)
        self._padded = unbounded(self._design, *totals)
        self.is_padded = bool(self._padded.any())
        self._strengths = strengths(self._design, *(totals + 0.5 * self._padded))

    def _wins_and_losses(self, unit_weights: Array) -> Array:
        return np.asarray(((self._outcomes @ unit_weights).reshape(-1, 3) @ _WINS_AND_LOSSES).T)

    @functools.cached_property
    def groups(self) -> list[list[Rated]]:
        """The groups that contests link, the largest first. Each has a mean rating of its own."""
        players_only = abs(self._design[:, : len(self.names)])
        components = nx.connected_components(nx.from_scipy_sparse_array(players_only.T @ players_only))
        by_size = sorted(components, key=lambda columns: (-len(columns), min(columns)))
        return [[self.names[column] for column in sorted(columns)] for columns in by_size]

    def is_determined(self, free: int) -> bool:
        """Whether the contests fix all but so many of the parameters."""
        return bool(np.linalg.matrix_rank((self._design.T @ self._design).toarray()) + free >= self._design.shape[1])

    def resample(self, count: int, centred_by: Callable[[Rated], Hashable] | None = None) -> None:
        """Draw the bootstrap, and centre each group's ratings, or else those that are alike in `centred_by`.

        Beside the data, each resample has about one made-up contest a player, so that no interval has no width.
        """
        dice = np.random.default_rng(0)
        takes_part = (self._design[:, : len(self.names)] != 0).astype(float)
        rivals = np.maximum(takes_part @ takes_part.sum(axis=0) / np.maximum(takes_part.sum(axis=1), 1), 1)
        prior = np.where(self._padded, 0.5, 0.5 / rivals)
        fits = [self._strengths]
        for _ in range(count):
            wins, losses = self._wins_and_losses(dice.gamma(self._unit_sizes)) + dice.gamma([prior, prior])
            fits.append(strengths(self._design, wins, losses, self._strengths))
        ratings = np.array(fits) * SCALE
        centred_together: dict[Hashable, list[int]] = defaultdict(list)
        for number, group in enumerate(self.groups):
            for name in group:
                centred_together[centred_by(name) if centred_by else number].append(self._columns[name])
        for columns in centred_together.values():
            ratings[:, columns] += CENTRE - ratings[:, columns].mean(axis=1, keepdims=True)
        self._ratings, self._draws = ratings[0], ratings[1:]

    def _widening(self, alpha: float) -> float:
        """The factor from a normal's spread to that of Student's t, which few units call for."""
        units = max(2, round(self._unit_sizes.sum()))
        return critical(units, alpha) / float(ndtri(1 - alpha / 2)) * math.sqrt((units + 1) / (units - 1))

    def _estimate(self, column: int) -> Estimate:
        mean = float(self._ratings[column])
        errors = self._draws[:, column] - mean if len(self._draws) else np.zeros(1)
        low, high = mean + self._widening(ALPHA) * np.quantile(errors, [ALPHA / 2, 1 - ALPHA / 2])
        return Estimate(mean=mean, low=min(mean, float(low)), high=max(mean, float(high)))

    def rating(self, name: Rated) -> Estimate:
        return self._estimate(self._columns[name])

    def seat_effect(self, game: str) -> Estimate:
        return self._estimate(len(self.names) + self.games.index(game))

    def difference(self, first: Rated, second: Rated, alpha: float) -> Estimate:
        gap = float(self._ratings[self._columns[first]] - self._ratings[self._columns[second]])
        gaps = self._draws[:, self._columns[first]] - self._draws[:, self._columns[second]]
        half = self._widening(alpha) * float(ndtri(1 - alpha / 2)) * float(gaps.std()) if len(gaps) else math.inf
        return Estimate(mean=gap, low=gap - half, high=gap + half)


def has_teams(contests: Contests) -> bool:
    return any(len(pairing.second) > 1 for _, pairing, _ in contests.counts)


def has_both_orders(contests: Contests) -> bool:
    """Whether some pairs met in each order, without which a seat effect is mostly a guess."""
    pairings = {pairing for _, pairing, _ in contests.counts}
    met = {(game, frozenset(players(first)), frozenset(players(second))) for first, second, game in pairings}
    return any((game, second, first) in met for game, first, second in met)
