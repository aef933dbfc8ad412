"""Bradley-Terry ratings on the Elo scale, for players or for teams, with a Bayesian bootstrap."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.formats.contests import Contests, Pairing, players
from arena.solvers.social_choice.bradley_terry import strengths, unbounded
from arena.stats.estimates import ALPHA, Estimate, critical

CENTRE, SCALE = 1000, 400 / math.log(10)
_WORTH = np.array([[1, 0], [0, 1], [0.5, 0.5]])  # Of each outcome, in wins and losses. A tie is half of each.


class Elo:
    """A side is as strong as the mean of its seats. `rated` takes a player and its role to whoever gets the rating.

    Where the likelihood has no maximum, each pairing that would become certain gets half a win and half a loss.
    """

    def __init__(
        self, contests: Contests, seat_effect: bool, rated: Callable[[str, str], Hashable] = lambda name, role: name
    ) -> None:
        self._contests, self._rated, self._seated = contests, rated, seat_effect
        pairings = {pairing for _, pairing, _ in contests.counts}
        self.games = sorted({pairing.game for pairing in pairings}) if seat_effect else []
        self.names: list[Any] = sorted(
            {rated(*seat) for each in pairings for seat in each.first + each.second}, key=repr
        )
        self._arrange()
        # In the order of strength, so that nothing, not even the bootstrap's luck, depends on names or on rows' order.
        self.names = [self.names[at] for at in np.argsort(-self._point[: len(self.names)].round(6), kind="stable")]
        self._arrange()

    def _row(self, pairing: Pairing) -> tuple[tuple[tuple[int, float], ...], bool]:
        """Its entries in the design, and whether its sides are swapped there."""
        entries: dict[int, float] = defaultdict(float)
        for sign, side in ((1, pairing.first), (-1, pairing.second)):
            for seat in side:
                entries[self._index[self._rated(*seat)]] += sign / len(side)
        row = sorted((at, round(value, 12)) for at, value in entries.items() if abs(value) > 1e-12)
        if self._seated:
            return (*row, (len(self.names) + self.games.index(pairing.game), 1.0)), False
        swapped = bool(row) and row[0][1] < 0
        return tuple((at, -value if swapped else value) for at, value in row), swapped

    def _arrange(self) -> None:
        self._index = {name: at for at, name in enumerate(self.names)}
        row_of, units = functools.cache(self._row), defaultdict[Any, dict[Any, float]](lambda: defaultdict(float))
        for (unit, pairing, outcome), count in self._contests.counts.items():
            row, swapped = row_of(pairing)
            key = row, (1, 0, 2)[outcome] if swapped else outcome
            units[unit is None, key if unit is None else unit][key] += count
        rows = {row: at for at, row in enumerate(sorted({row for own in units.values() for row, _ in own}))}
        entries = np.array([(at, column, value) for row, at in rows.items() for column, value in row]).reshape(-1, 3).T
        shape = len(rows), len(self.names) + len(self.games)
        self._design = sparse.csr_array((entries[2], entries[:2].astype(int)), shape)
        copies = self._contests.copies
        listed = sorted(
            (lone, sorted(own.items()), sum(own.values()) if lone else copies.get(unit, 1))
            for (lone, unit), own in units.items()
        )
        # Equal contests that are each their own unit are weighed at once: a sum of exponentials is a gamma.
        self._sizes = np.array([size for _, _, size in listed], float)
        cells = np.array(
            [
                (unit, 3 * rows[row] + outcome, count)
                for unit, (_, own, _) in enumerate(listed)
                for (row, outcome), count in own
            ]
        ).T
        units_at = cells[0].astype(int)
        self._units = sparse.csr_array(
            (cells[2] / self._sizes[units_at], (cells[1].astype(int), units_at)), (3 * len(rows), len(listed))
        )
        totals = self._totals(self._sizes)
        self._padded = unbounded(self._design, *totals)
        self._point = strengths(self._design, *(totals + 0.5 * self._padded))

    def _totals(self, weights: Array) -> Array:
        return np.asarray(((self._units @ weights).reshape(-1, 3) @ _WORTH).T)

    @property
    def is_padded(self) -> bool:
        return bool(self._padded.any())

    @functools.cached_property
    def groups(self) -> list[list[Any]]:
        """Those who are linked by contests, the largest group first. Each has a mean rating of its own."""
        players_only = abs(self._design[:, : len(self.names)])
        linked = nx.connected_components(nx.from_scipy_sparse_array(players_only.T @ players_only))
        return [[self.names[at] for at in sorted(own)] for own in sorted(linked, key=lambda own: (-len(own), min(own)))]

    def is_determined(self, free: int) -> bool:
        """Whether the contests fix all but so many of the parameters."""
        return bool(np.linalg.matrix_rank((self._design.T @ self._design).toarray()) + free >= self._design.shape[1])

    def resample(self, count: int, sets: Callable[[Any], Hashable] | None = None) -> None:
        """Beside the data, each resample has about one made-up contest a player, so that no interval has no width."""
        dice, degrees = np.random.default_rng(0), (self._design[:, : len(self.names)] != 0).astype(float)
        rivals = np.maximum(degrees @ degrees.sum(axis=0) / np.maximum(degrees.sum(axis=1), 1), 1)
        prior = np.where(self._padded, 0.5, 0.5 / rivals)
        resampled = (self._totals(dice.gamma(self._sizes)) + dice.gamma([prior, prior]) for _ in range(count))
        draws = [strengths(self._design, wins, losses, self._point) for wins, losses in resampled]
        values = np.array([self._point, *draws]) * SCALE
        centred: dict[Hashable, list[int]] = defaultdict(list)
        for number, group in enumerate(self.groups):
            for name in group:
                centred[sets(name) if sets else number].append(self._index[name])
        for own in centred.values():
            values[:, own] += CENTRE - values[:, own].mean(axis=1, keepdims=True)
        self._values, self._draws = values[0], values[1:]

    def _stretch(self, alpha: float) -> float:
        """From a normal's spread to that of Student's t, as few units call for."""
        units = max(2, round(self._sizes.sum()))
        return critical(units, alpha) / float(ndtri(1 - alpha / 2)) * math.sqrt((units + 1) / (units - 1))

    def _estimate(self, at: int) -> Estimate:
        mean = float(self._values[at])
        low, high = mean + self._stretch(ALPHA) * np.quantile(
            [*(self._draws[:, at] - mean)] or [0], [ALPHA / 2, 1 - ALPHA / 2]
        )
        return Estimate(mean=mean, low=min(mean, float(low)), high=max(mean, float(high)))

    def rating(self, name: Any) -> Estimate:
        return self._estimate(self._index[name])

    def seat_effect(self, game: str) -> Estimate:
        return self._estimate(len(self.names) + self.games.index(game))

    def difference(self, first: Any, second: Any, alpha: float) -> Estimate:
        a, b = self._index[first], self._index[second]
        gap, draws = float(self._values[a] - self._values[b]), self._draws[:, a] - self._draws[:, b]
        half = self._stretch(alpha) * float(ndtri(1 - alpha / 2)) * float(draws.std()) if len(draws) else math.inf
        return Estimate(mean=gap, low=gap - half, high=gap + half)


def has_both_orders(contests: Contests) -> bool:
    """Whether some pairs met in each order, without which a seat effect is mostly a guess."""
    met = {(pairing.game, *map(frozenset, map(players, pairing[:2]))) for _, pairing, _ in contests.counts}
    return any((game, second, first) in met for game, first, second in met)
