"""TokenSHAP's own score (Goldshmidt and Horovicz, 2024). Despite its name, it is not the Shapley value."""

import itertools

import numpy as np

from arena.common.arrays import Array


def coalitions(players: int, budget: int, seed: int = 0) -> Array:
    """The coalitions to evaluate: each that leaves out one player, then others at random. None is empty or full."""
    dice = np.random.default_rng(seed)
    chosen = {row.tobytes(): row for row in ~np.eye(players, dtype=bool)}
    if 2**players <= 2 * budget:
        others = iter(dice.permutation(np.array([*itertools.product([False, True], repeat=players)])))
    else:
        others = (dice.random(players) < 0.5 for _ in itertools.count())
    while len(chosen) < min(budget, 2**players - 2):
        if 0 < (row := next(others)).sum() < players:
            chosen.setdefault(row.tobytes(), row)
    return np.array([*chosen.values()])


def differences(asked: Array, values: Array) -> Array:
    """The mean value with each player, less that without."""
    return np.asarray(values @ asked / asked.sum(axis=0) - values @ ~asked / (~asked).sum(axis=0))


def scores(asked: Array, values: Array) -> Array:
    """The differences, rescaled so that the least is 0 and they add up to 1."""
    gaps = differences(asked, values)
    above = gaps - gaps.min()
    return np.asarray(above / above.sum() if above.sum() > 1e-12 else np.full(len(gaps), 1 / len(gaps)))
