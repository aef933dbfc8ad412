"""Shapley and Banzhaf values of a user's own coalitional game."""

import itertools
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError, unknown
from arena.games.luck import address
from arena.solvers.social_choice.shapley import Index, Values, values_of
from arena.stats.estimates import Estimate

Member = TypeVar("Member", bound=Hashable)


def shapley(
    value: Callable[[frozenset[Member]], float],
    players: Iterable[Member],
    /,
    *,
    evaluations: int | None = None,
    method: Index = "shapley",
    seed: int = 0,
) -> dict[Member, Estimate]:
    """Each player's Shapley or Banzhaf value. It is exact unless `evaluations` is fewer than there are coalitions.

    `value` is called once at most for each coalition.
    """
    if method not in ("shapley", "banzhaf"):
        raise unknown("method", method, ["shapley", "banzhaf"])
    names = [*dict.fromkeys(players)]

    def game(rows: Array) -> Array:
        values = np.array([value(frozenset(itertools.compress(names, row))) for row in rows.tolist()], float)
        if not np.isfinite(values).all():
            raise InputError("the value of each coalition must be a finite number, but the function gave another")
        return values

    return dict(
        zip(names, with_intervals(values_of(game, len(names), evaluations, method, address(seed))), strict=True)
    )


def with_intervals(result: Values) -> list[Estimate]:
    """Each player's value as an estimate. Exact values are certain."""
    pairs = zip(result.values.tolist(), result.margins.tolist(), strict=True)
    return [Estimate(mean=value, low=value - margin, high=value + margin) for value, margin in pairs]
