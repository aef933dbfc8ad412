"""TokenSHAP's own score (Goldshmidt and Horovicz, 2024). Despite its name, it is not the Shapley value."""

import itertools

import numpy as np
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.solvers.social_choice.shapley import margins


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


def score_limits(asked: Array, values: Array, alpha: float = 0.05) -> tuple[Array, Array]:
    """The least and the most that each score could be, were all coalitions evaluated. They hold at once.

    Over all coalitions, the differences are the slopes of a regression, but for a scale and a shift that the scores
    don't depend on. So the limits follow from those of the slopes. Resampling would miss the bias of the least one.
    """
    count, players = asked.shape
    drawn = count - players  # The first rows each leave out one player, and stand for themselves alone.
    share = drawn / (2.0**players - 2 - players)
    weights = np.r_[np.full(players, share), np.ones(drawn)]
    design = np.column_stack([np.ones(count), asked])
    effects = np.linalg.pinv(design.T * weights @ design) @ (design.T * weights)
    slopes = effects @ values
    held_out = (values - design @ slopes) / np.maximum(1 - np.einsum("ij,ji->i", design, effects), 0.01)
    errors = np.sqrt((1 - share) * ((effects * held_out)[1:, players:] ** 2).sum(axis=1))
    margin = margins(errors, (1 - share) / drawn, values, float(ndtri(1 - alpha / 2 / players)))
    low, high = slopes[1:] - margin, slopes[1:] + margin
    least, most = np.maximum(low - high.min(), 0), high - low.min()  # How far each is above the least of all.
    return least / (least + most.sum() - most), most / (most + least.sum() - least)
