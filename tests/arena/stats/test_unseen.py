"""Bounds over unseen probability, against policies that put it somewhere."""

import numpy as np
import pytest

import arena
from arena.solvers.extensive.best_response import evaluate
from arena.solvers.extensive.tree import tree_of
from arena.stats.policies import losses
from arena.stats.unseen import unseen_bounds

GAMES = [
    ("kuhn_poker", {}),
    ("leduc_poker", {}),
    ("battle_of_sexes", {"rounds": 2}),
    ("diners_dilemma", {"rounds": 1}),
]


@pytest.mark.parametrize(("game", "parameters"), GAMES)
@pytest.mark.parametrize("most_unseen", [0, 0.1, 1])
def test_the_bounds_hold_wherever_the_unseen_probability_falls(game, parameters, most_unseen):
    tree, generator = tree_of(arena.make(game, **parameters).game), np.random.default_rng(0)
    policy = tree.policy(generator.gamma(0.5, size=tree.size))
    unseen = most_unseen * generator.random(len(tree.starts))[tree.runs]
    unseen[: tree.seats] = 0
    payoffs, best_responses, least_losses = unseen_bounds(tree, policy, (1 - unseen) * policy)
    for _ in range(40):
        truth = (1 - unseen) * policy + unseen * tree.policy(generator.random(tree.size) ** 40)
        paid, best = evaluate(tree, truth)
        for figures, (low, high) in ([*paid, paid.sum()], payoffs), (best, best_responses):
            assert np.all((low - 1e-9 <= figures) & (figures <= high + 1e-9))
            assert most_unseen or low == pytest.approx(high, abs=1e-6)
        assert np.all(least_losses <= losses(tree, truth) + 1e-9)


def test_the_bounds_are_reached_in_matching_pennies():
    """With 45% known on each side, a coin is at worst 55 to 45, from which a best response wins 0.1."""
    tree = tree_of(arena.make("matching_pennies", rounds=1).game)
    least = np.where(np.arange(tree.size) < tree.seats, 1, 0.45)
    assert unseen_bounds(tree, tree.uniform, least).best_responses.high == pytest.approx([0.1, 0.1])
