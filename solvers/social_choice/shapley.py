"""Shapley (1953) and Banzhaf (1965) values: exact where every coalition can be afforded, and else sampled.

Both are sums, over the sizes of coalitions, of a mean of v(S) - v(not S). So coalitions are drawn in complementary
pairs, by size, without replacement, and most where the values spread most. A ridge regression, whose own values are
known, takes out what it can predict; its leave-one-out residuals give the rest, and the standard errors.

A rare interaction shows in few of the sampled coalitions, or in none, and the standard error is then smallest just when
the estimate is furthest out. So intervals are widened as Wilson's is for a count, in units of one coalition's weight.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError, TooLargeError

Index = Literal["shapley", "banzhaf"]

MAX_EXACT, MAX_PLAYERS = 20, 500
_PILOT = 0.4  # The share of the budget that is spread before any value is known.
_LEAST_A_PLAYER = 4  # Evaluations. With fewer, some sizes have too few coalitions for an interval.
_ALLOWANCE = 0.75  # Wilson's is 0.5. But sizes that show nothing at first are drawn less, which hides more.
_Z = 1.959964  # For 95%.
_RIDGES = 10.0 ** np.arange(-9, 3.1, 0.5)


class Values(NamedTuple):
    """Each player's value, and whether every coalition went into it."""

    values: Array
    errors: Array  # Standard errors.
    margins: Array  # Half the widths of 95% intervals.
    exact: bool


def least_budget(players: int) -> int:
    """The fewest evaluations from which values can be estimated, with intervals that cover."""
    return int(min(2**players, _LEAST_A_PLAYER * players))


def margins(errors: Array, weight: float, values: Array, z: float = _Z) -> Array:
    """Half the widths of intervals, if one more unusual coalition would move an estimate by `weight` times its gap.

    That gap is taken to be the range of the coalitions' `values`; if they are all alike, their size, or else 1.
    """
    allowance = _ALLOWANCE * z * z * weight * (np.ptp(values) or abs(values[0]) or 1.0)
    return np.asarray(allowance + np.hypot(allowance, z * errors))


class Coalitions:
    """Chooses the coalitions to evaluate, in batches of rows of flags, and none twice. Without a budget, all."""

    def __init__(self, players: int, budget: int | None = None, index: Index = "shapley", seed: int = 0) -> None:
        if not 1 <= players <= MAX_PLAYERS:
            raise TooLargeError(f"values are found for 1 to {MAX_PLAYERS} parts, and there are {players:,}")
        if budget is None and players > MAX_EXACT:
            raise TooLargeError(
                f"exact values of {players} parts take 2^{players} evaluations, and the limit is {MAX_EXACT} parts; "
                "sample them instead, with evaluations=2000 and without exact=true"
            )
        if budget is not None and budget < least_budget(players):
            raise InputError(
                f"{budget:,} evaluations are too few to put intervals on the values of {players} parts; use at least "
                f"evaluations={least_budget(players)}"
            )
        self._n = players
        self._dice = np.random.default_rng(seed)
        self._pairs = int(min(budget or math.inf, 2**players)) // 2
        self._sizes = sizes = np.arange(players // 2 + 1)
        halved = np.where(2 * sizes == players, 2, 1)  # There, S and not S are of one size.
        self._room = np.array([math.comb(players, size) for size in sizes], float) / halved
        # What a pair weighs for a player in its smaller coalition, and against one outside that.
        evenly = self._room / 2.0 ** (players - 1)
        self._for: Array = 1 / np.maximum(sizes, 1) / halved if index == "shapley" else evenly
        self._against: Array = 1 / (players - sizes) / halved if index == "shapley" else evenly
        self._smaller = np.zeros((0, players), bool)

    @property
    def asked(self) -> Array:
        """All the coalitions so far. Each is followed by its complement, and the empty one comes first."""
        return np.stack([self._smaller, ~self._smaller], axis=1).reshape(-1, self._n)

    def more(self, values: Sequence[float] | Array) -> Array:
        """The next batch, given the values of all that have been asked. It is empty at the end."""
        taken, before = np.bincount(self._smaller.sum(axis=1), minlength=len(self._sizes)), len(self._smaller)
        share = self._sizes / self._n
        spread = np.sqrt(share * self._for**2 + (1 - share) * self._against**2)
        if not before:
            whole = self._pairs == self._room.sum()
            least = np.where(self._sizes < 2, self._room, np.minimum(self._room, 2))
            wanted = self._room if whole else self._shared(least, spread, int(_PILOT * self._pairs))
        elif before < self._pairs:
            squares = np.bincount(self._smaller.sum(axis=1), self._fitted(np.asarray(values))[1] ** 2) / taken
            wanted = self._shared(taken, spread * np.sqrt(squares + squares.mean() / 4 + 1e-300), self._pairs)
        else:
            wanted = taken
        new = [self._drawn(size, int(count)) for size, count in enumerate(wanted - taken)]
        self._smaller = np.vstack([self._smaller, *new])
        return self.asked[2 * before :]

    def _shared(self, counts: Array, needs: Array, total: int) -> Array:
        """Neyman's allocation: each further pair goes where it takes most from the variance."""
        counts = counts.astype(float)
        for _ in range(total - int(counts.sum())):
            counts[np.argmax(np.where(counts < self._room, needs / np.sqrt(counts * (counts + 1)), -1))] += 1
        return counts

    def _drawn(self, size: int, count: int) -> Array:
        n, middle = self._n, 2 * size == self._n
        seen = {row.tobytes() for row in self._smaller[self._smaller.sum(axis=1) == size]}
        if count and 2 * (count + len(seen)) > self._room[size]:
            members = np.array([*itertools.combinations(range(n), size)][: int(self._room[size])], int)
            rows = np.zeros((len(members), n), bool)
            np.put_along_axis(rows, members.reshape(len(rows), size), True, axis=1)
            rows = rows[[row.tobytes() not in seen for row in rows]] if seen else rows
            return self._dice.permutation(rows)[:count]
        drawn: list[Array] = []
        while len(drawn) < count:
            row = self._dice.permutation(n) < size
            row = ~row if middle and not row[0] else row
            if row.tobytes() not in seen:
                seen.add(row.tobytes())
                drawn.append(row)
        return np.array(drawn, bool).reshape(-1, n)

    def _fitted(self, values: Array) -> tuple[Array, Array, Array, Array]:
        """Each pair's residual, also when it is left out; and by size, the fit's level and each player's slope."""
        n, sizes = self._n, self._smaller.sum(axis=1)
        gaps = values[::2] - values[1::2]
        share = self._sizes / n
        # A slope may differ between small coalitions and those of half the players.
        shapes = np.column_stack([np.ones(len(share)), (2 * share) ** 4 / 2, np.exp(-self._sizes / 2)])
        levels = np.column_stack([n * (share - 0.5), np.eye(len(share)) * (share < 0.5)])
        centred = self._smaller - share[sizes, None]
        design = np.hstack([levels[sizes], *(centred * shape[sizes, None] for shape in shapes.T)])
        left, singular, right = np.linalg.svd(design, full_matrices=False)
        kept = singular[:, None] ** 2 / (singular[:, None] ** 2 + _RIDGES)
        residuals = gaps[:, None] - left @ (kept * (left.T @ gaps)[:, None])
        held_out = residuals / np.maximum(1 - left**2 @ kept, 1e-12)
        best = int(np.argmin((held_out[sizes > 1] ** 2).sum(axis=0)))
        weights = right.T @ (singular / (singular**2 + _RIDGES[best]) * (left.T @ gaps))
        level, slopes = np.split(weights, [levels.shape[1]])
        return residuals[:, best], held_out[:, best], levels @ level, shapes @ slopes.reshape(-1, n)

    def estimate(self, values: Sequence[float] | Array) -> Values:
        """The players' values, from those of all the coalitions that have been asked."""
        n, values, sizes = self._n, np.asarray(values, float), self._smaller.sum(axis=1)
        exact = len(sizes) == self._room.sum()
        total, variance = np.zeros(n), np.zeros(n)
        sampled_weight = pair_weight = 0.0  # Of the sizes that are sampled; and of one pair, summed by those weights.
        if exact:
            residuals = values[::2] - values[1::2]
            held_out = levels = slopes = np.zeros((n + 1, n))
        else:
            residuals, held_out, levels, slopes = self._fitted(values)
        for size, plus, minus, room in zip(self._sizes, self._for, self._against, self._room, strict=True):
            of_size, share = sizes == size, size / n
            unseen = 1 - of_size.sum() / room
            rest = residuals[of_size]
            if unseen:
                rest = rest + unseen * (held_out[of_size] - rest)
            terms = np.where(self._smaller[of_size], plus, -minus) * rest[:, None]
            covariance = size * (n - size) / n / max(1, n - 1) * (slopes[size] - slopes[size].mean())
            total += terms.mean(axis=0) + levels[size] * (plus * share - minus * (1 - share))
            total += (plus + minus) * covariance
            if unseen:
                # A player's own few terms may miss a rare large one, so what all players' terms show counts as well.
                squares = (terms**2).mean(axis=0)
                variance += unseen * (squares + squares.mean()) / 2 / of_size.sum()
                weight = share * plus + (1 - share) * minus
                sampled_weight += weight
                pair_weight += weight * unseen * weight / of_size.sum()
        errors = np.sqrt(variance)
        if exact:
            return Values(total + 0.0, errors, errors, True)
        return Values(total + 0.0, errors, margins(errors, pair_weight / sampled_weight, values), False)


def values_of(
    game: Callable[[Array], Array], players: int, budget: int | None = None, index: Index = "shapley", seed: int = 0
) -> Values:
    """The players' Shapley or Banzhaf values. `game` takes coalitions, as rows of flags, to their values."""
    coalitions, values = Coalitions(players, budget, index, seed), np.zeros(0)
    while len(batch := coalitions.more(values)):
        values = np.append(values, game(batch))
    return coalitions.estimate(values)
