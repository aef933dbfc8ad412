"""piKL on 1,000 questions of four candidates, for 5,000 iterations, beside a NumPy loop over the questions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from arena.solvers.learning.pikl import Policies, pikl
from scripts.benchmarks import Figure, timed

QUESTIONS, LOOPED, ITERATIONS = 1000, 40, 5000


def one_question(g: Any, d: Any, iterations: int = ITERATIONS, eta: float = 0.1, weight: float = 0.1) -> Any:
    """The formulas as they are written, by correct or incorrect and by candidate."""

    def scaled(values: Any, axis: int) -> Any:
        return values / values.sum(axis=axis, keepdims=True)

    generator, judge = scaled(scaled(g, 0), 1), scaled(scaled(d, 1), 0)
    pull_g, pull_d, total_g, total_d = weight * np.log(generator), weight * np.log(judge), 0, 0
    for t in range(1, iterations + 1):
        total_g, total_d, temperature = total_g + generator, total_d + judge, 1 / (eta * t) + weight
        generator = scaled(np.exp((total_d / (2 * t) + pull_g) / temperature), 1)
        judge = scaled(np.exp((total_g / (2 * t) + pull_d) / temperature), 0)
    return generator, judge


def measure(folder: Path) -> Iterator[Figure]:
    dice = np.random.default_rng(0)
    given = Policies(dice.dirichlet([1] * 4, (QUESTIONS, 2)), dice.dirichlet([1, 1], (QUESTIONS, 4)).swapaxes(1, 2))
    ours, found = timed(lambda: pikl(given, ITERATIONS))
    theirs, looped = timed(lambda: [one_question(g, d) for g, d, _ in zip(*given, range(LOOPED), strict=False)])
    theirs *= QUESTIONS / LOOPED
    yield Figure("Speed", f"{ours:.2f} s", f"the loop {theirs:.0f} s, from {LOOPED} questions", theirs / ours, 50)
    gap = float(np.abs(np.stack(found, axis=1)[:LOOPED] - looped).max())
    yield Figure("The largest difference in a probability", f"{gap:.1e}", "the same loop", gap, 1e-6, "", at_most=True)
