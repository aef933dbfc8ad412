"""Equilibrium ranking (Jacob, Shen, Farina and Andreas, 2024): no-regret play that is held near the first policies.

Arrays are by question, by whether a correct or an incorrect answer is meant, and by candidate. NaN pads a question
that has fewer candidates than the others.
"""

from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array

RULES = ("g", "mi", "sc", "d", "er_g", "er_d")
_FLOOR = 1e-9  # For a probability of 0, unless a smaller one is given.
_BLOCK = 1000  # Questions at a time, which stay in the processor's cache.


class Policies(NamedTuple):
    generator: Array  # Adds up to 1 over the candidates.
    judge: Array  # Adds up to 1 over correct and incorrect.


def _logs(probabilities: Array) -> Array:
    least = np.where(probabilities > 0, probabilities, 1).min(axis=(1, 2), keepdims=True)
    return np.log(np.where(np.isnan(probabilities), 1, np.maximum(probabilities, np.minimum(least, _FLOOR))))


def _normalised(logs: Array, axis: int) -> Array:
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=axis, keepdims=True))


def _anchors(given: Policies) -> tuple[Array, Array]:
    """The logarithms of the initial policies. Each is normalised in the other's direction first."""
    padding = np.where(np.isnan(given.generator), -np.inf, 0)
    generator, judge = map(_logs, given)
    judge = judge - np.logaddexp.reduce(judge + padding, axis=2, keepdims=True)
    return _normalised(_normalised(generator, 1) + padding, 2), _normalised(judge, 1)


def _softmax(logits: Array, axis: int) -> Array:
    logits -= logits.max(axis=axis, keepdims=True)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=axis, keepdims=True)
    return logits


def pikl(given: Policies, iterations: int = 5000, rate: float = 0.1, weight: float = 0.1) -> Policies:
    """The policies after piKL's last iteration, or with none the initial ones. `rate` is eta, and `weight` lambda."""
    anchors = _anchors(given)
    blocks = []
    for start in range(0, len(given.generator), _BLOCK):
        # Questions go last, so that every operation runs along them.
        pull_g, pull_d = (np.ascontiguousarray(np.moveaxis(logs[start : start + _BLOCK], 0, 2)) for logs in anchors)
        generator, judge = np.exp(pull_g), np.exp(pull_d)
        total_g, total_d = np.zeros_like(generator), np.zeros_like(judge)
        for t in range(1, iterations + 1):
            total_g += generator
            total_d += judge
            temperature = 1 / (rate * t) + weight
            of_values, of_anchor = 1 / (2 * t * temperature), weight / temperature
            generator = _softmax(of_values * total_d + of_anchor * pull_g, 1)
            judge = _softmax(of_values * total_g + of_anchor * pull_d, 0)
        blocks.append(np.moveaxis(np.stack([generator, judge]), 3, 1))
    return Policies(*np.where(np.isnan(given.generator), np.nan, np.concatenate(blocks, axis=1)))


def scores(given: Policies, iterations: int = 5000, rate: float = 0.1, weight: float = 0.1) -> dict[str, Array]:
    """Each rule's score, by question and candidate. The highest is its answer."""
    g, d = (policy[:, 0] for policy in given)
    sc, first_d = (policy[:, 0] for policy in pikl(given, 0, rate, weight))
    er_g, er_d = (policy[:, 0] for policy in pikl(given, iterations, rate, weight))
    return dict(zip(RULES, (g, g * d, sc, first_d, er_g, er_d), strict=True))
