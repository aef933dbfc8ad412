"""Sampled Shapley values of 20-player games beside plain permutation sampling, on as many evaluations."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from arena.solvers.social_choice.shapley import values_of
from scripts.benchmarks import Figure

PLAYERS, EVALUATIONS, REPEATS = 20, 2000, 30

Game = Callable[[np.ndarray], np.ndarray]


def _games() -> dict[str, Game]:
    dice = np.random.default_rng(0)
    votes, costs = dice.integers(1, 30, PLAYERS), dice.uniform(1, 10, PLAYERS)
    teams = np.array([dice.permutation(PLAYERS) < dice.integers(1, 6) for _ in range(30)], float)
    prizes, evidence = dice.normal(size=30), dice.normal(size=PLAYERS)
    return {
        "Weighted voting": lambda rows: 1.0 * (rows @ votes > votes.sum() / 2),
        "Airport": lambda rows: (rows * costs).max(axis=1),
        "Sum of unanimity games": lambda rows: (rows @ teams.T == teams.sum(axis=1)) @ prizes,
        "Gloves": lambda rows: 1.0 * np.minimum(rows[:, :8].sum(axis=1), rows[:, 8:].sum(axis=1)),
        "Logistic": lambda rows: 1 / (1 + np.exp(-(rows @ evidence))),
    }


def _by_definition(game: Game) -> np.ndarray:
    masks = np.arange(2**PLAYERS)
    rows = (masks[:, None] >> np.arange(PLAYERS) & 1).astype(bool)
    values = np.concatenate([game(part) for part in np.split(rows, 16)])
    weights = np.array([1 / PLAYERS / math.comb(PLAYERS - 1, size) for size in range(PLAYERS)])
    without = [masks[~rows[:, at]] for at in range(PLAYERS)]
    return np.array(
        [weights[np.bitwise_count(own)] @ (values[own + 2**at] - values[own]) for at, own in enumerate(without)]
    )


def _by_permutations(game: Game, seed: int) -> np.ndarray:
    """The empty and the full coalition are paid for once."""
    dice, gains = np.random.default_rng(seed), []
    for _ in range((EVALUATIONS - 2) // (PLAYERS - 1)):
        places = dice.permutation(PLAYERS)
        gains.append(np.diff(game(places < np.arange(PLAYERS + 1)[:, None]))[places])
    return np.mean(gains, axis=0)


def measure(folder: Path) -> Iterator[Figure]:
    for name, game in _games().items():
        true = _by_definition(game)
        found = [values_of(game, PLAYERS, EVALUATIONS, seed=seed) for seed in range(REPEATS)]
        plain = [_by_permutations(game, seed) for seed in range(REPEATS)]
        ours, theirs = (np.sqrt(np.mean((own - true) ** 2)) for own in ([each.values for each in found], plain))
        covered = np.mean([np.abs(each.values - true) <= each.margins + 1e-9 for each in found])
        shown = f"{ours:.2g}, with {covered:.0%} of the true values in their intervals"
        yield Figure(
            f"{name}, root mean square error", shown, f"permutations {theirs:.2g}", ours / theirs, 0.5, "x", True
        )
