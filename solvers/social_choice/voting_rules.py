"""Rules that score alternatives, higher being better, from how often each was preferred to each other.

`wins[i, j]` counts the preferences for i over j, with a tie as half of one each way.
"""

import functools

import numpy as np
from scipy import sparse

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.solvers.social_choice.bradley_terry import strengths, unbounded
from arena.solvers.social_choice.maximal_lottery import maximal_lottery

MAX_KEMENY = 16


def preferences(wins: Array) -> Array:
    """The chance that i is preferred to j. Pairs that were never compared are even."""
    met = wins + np.swapaxes(wins, -1, -2)
    return np.asarray(np.divide(wins, met, out=np.full(wins.shape, 0.5), where=met > 0))


def borda(wins: Array) -> Array:
    """Borda scores: the chance of being preferred to an alternative that is drawn at random, itself included."""
    return np.asarray(preferences(wins).mean(axis=-1))


def copeland(wins: Array) -> Array:
    """Copeland scores: how many others an alternative beats by majority, with a draw as half."""
    return np.asarray((np.sign((wins - wins.T).round(9)).sum(axis=1) + len(wins) - 1) / 2)


def lottery(wins: Array) -> Array:
    return maximal_lottery(preferences(wins) - 0.5)


def egalitarian(wins: Array) -> Array:
    """Each alternative's Borda score in the group that likes it least. The first axis is of groups."""
    return np.asarray(borda(wins).min(axis=0))


def rewards(wins: Array) -> Array:
    """Bradley-Terry strengths, with a mean of 0. A pair that they would make certain gets half a win each way."""
    first, second = np.nonzero(np.triu(wins + wins.T, 1))
    rows = np.arange(len(first))
    places = np.r_[rows, rows], np.r_[first, second]
    design = sparse.csr_array((np.repeat([1.0, -1.0], len(rows)), places), (len(rows), len(wins)))
    totals = np.array([wins[first, second], wins[second, first]])
    return strengths(design, *(totals + 0.5 * unbounded(design, *totals))) if len(rows) else np.zeros(len(wins))


def kemeny(wins: Array) -> Array:
    """How many come after each alternative in the order that contradicts the fewest preferences (Kemeny, 1959).

    Where several orders do, the mean over them. It is found by dynamic programming over the sets that come last.
    """
    count = len(wins)
    if count > MAX_KEMENY:
        raise TooLargeError(
            f"Kemeny's rule is exact for up to {MAX_KEMENY} players, and there are {count:,}; use "
            "method=kemeny_approximate"
        )
    members, steps = _subsets(count)
    gains = members @ (wins / (wins.max() or 1)).T  # Of putting one just above a set.
    best, ways = np.zeros(2**count), np.ones(2**count)
    through = []
    for sets, tops, rests in steps:
        totals = best[rests] + gains[rests, tops]
        best[sets] = totals.max(axis=1)
        through.append(ways[rests] * (totals >= best[sets, None] - 1e-9))
        ways[sets] = through[-1].sum(axis=1)
    reached, below = np.zeros(2**count), np.zeros(count)
    reached[-1] = 1
    for size, ((sets, tops, rests), orders) in reversed([*enumerate(zip(steps, through, strict=True))]):
        chances = (orders * (reached[sets] / ways[sets])[:, None]).ravel()
        reached += np.bincount(rests.ravel(), chances, 2**count)
        below += size * np.bincount(tops.ravel(), chances, count)
    return below


@functools.lru_cache(4)
def _subsets(count: int) -> tuple[Array, list[tuple[Array, Array, Array]]]:
    """Each set's members; and by size, the sets, who is in each, and each set without that one."""
    members, steps = np.arange(2**count)[:, None] >> np.arange(count) & 1, []
    for size in range(1, count + 1):
        sets = np.flatnonzero(members.sum(axis=1) == size)
        tops = np.nonzero(members[sets])[1].reshape(-1, size)
        steps.append((sets, tops, sets[:, None] - 2**tops))
    return members.astype(float), steps


def kemeny_approximate(wins: Array) -> Array:
    """Kemeny's scores by local search: from Borda's order, move one at a time to its best place while that helps."""
    order, margins = np.argsort(-borda(wins), kind="stable").tolist(), wins - wins.T
    moved = True
    while moved:
        moved = False
        for alternative in [*order]:
            current = order.index(alternative)
            del order[current]
            losses = np.r_[0, np.cumsum(margins[alternative, order])]
            place = int(losses.argmin()) if losses.min() < losses[current] - 1e-9 else current
            order.insert(place, alternative)
            moved |= place != current
    return np.asarray(len(order) - 1.0 - np.argsort(order))
