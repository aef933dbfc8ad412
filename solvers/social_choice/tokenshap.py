"""TokenSHAP's own score (Goldshmidt and Horovicz, 2024). Despite its name, it is not the Shapley value."""

import itertools

import numpy as np

from arena.common.arrays import Array


def coalitions(players: int, budget: int, seed: int = 0) -> Array:
    """Each that leaves out one player, and then others at random. None is empty or full."""
    dice, found = np.random.default_rng(seed), {row.tobytes(): row for row in ~np.eye(players, dtype=bool)}
    listed = 2**players <= 2 * budget
    others = (
        iter(dice.permutation(np.array([*itertools.product([False, True], repeat=players)])))
        if listed
        else (dice.random(players) < 0.5 for _ in itertools.count())
    )
    while len(found) < min(budget, 2**players - 2):
        if 0 < (row := next(others)).sum() < players:
            found.setdefault(row.tobytes(), row)
    return np.array([*found.values()])


def differences(asked: Array, values: Array) -> Array:
    """The mean value with each player, less that without."""
    return np.asarray(values @ asked / asked.sum(axis=0) - values @ ~asked / (~asked).sum(axis=0))


def scores(asked: Array, values: Array) -> Array:
    """The least is 0, and they add up to 1."""
    above = (found := differences(asked, values)) - found.min()
    return np.asarray(above / above.sum() if above.sum() > 1e-12 else np.full(len(found), 1 / len(found)))
