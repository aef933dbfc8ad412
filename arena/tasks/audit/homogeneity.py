"""Tests of whether several readings show one policy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from arena.common.arrays import Array
from arena.solvers.extensive.tree import Tree

ALIKE = 0.01  # Probabilities that differ by less are taken to be the same.


class ChiSquared(NamedTuple):
    """For each situation, a statistic and its degrees of freedom. It has none where nothing can be compared."""

    statistic: Array
    freedom: Array

    @property
    def p_values(self) -> Array:
        """Of each situation, corrected for their number (Bonferroni)."""
        is_tested = self.freedom > 0
        by_itself = chdtrc(np.maximum(self.freedom, 1), np.maximum(self.statistic, 0))
        return np.asarray(np.where(is_tested, np.minimum(1, is_tested.sum() * by_itself), 1))


def p_value(tests: Sequence[ChiSquared]) -> float:
    """Of the hypothesis that nothing differs: in all situations together, and in each by itself."""
    joined = ChiSquared(*map(np.concatenate, zip(*tests, strict=True)))
    if not (is_tested := joined.freedom > 0).any():
        return 1.0
    together = chdtrc(joined.freedom[is_tested].sum(), np.maximum(joined.statistic[is_tested], 0).sum())
    return min(1.0, float(2 * min(together, joined.p_values.min())))


def spreads(tree: Tree, counts: Array) -> Array:
    """For each situation, the most that a move's share differs between the readings that have moves there."""
    shares, has_moves = tree.policy(counts), tree.totals(counts) > 0
    gaps = shares.max(axis=1, where=has_moves, initial=0) - shares.min(axis=1, where=has_moves, initial=1)
    return np.asarray(np.maximum.reduceat(np.maximum(gaps, 0), tree.starts)[tree.seats :])


def of_moves(tree: Tree, counts: Array) -> ChiSquared:
    """Test that moves, which are counted by sequence and reading, come from one policy.

    With few answers, Pearson's statistic and the likelihood ratio are each too large at times, so the lesser is used.
    """
    answers, of_move = tree.totals(counts), counts.sum(axis=1, keepdims=True)
    total = np.maximum(answers.sum(axis=1, keepdims=True), 1)
    expected = np.maximum(answers * of_move / total, 1e-300)
    pearson = tree.by_situation(((counts - expected) ** 2 / expected * (total - 1) / total).sum(axis=1))
    ratio = tree.by_situation(2 * xlogy(counts, counts / expected).sum(axis=1))
    moves_made = tree.by_situation(1.0 * (of_move[:, 0] > 0))
    statistic = np.minimum(pearson, ratio) * (spreads(tree, counts) > ALIKE)
    return ChiSquared(statistic, _further_readings(tree, counts) * (moves_made - 1))


def of_statements(tree: Tree, sums: Array, scatter: Array) -> ChiSquared:
    """Test that statements, which have these sums and scatter by sequence and reading, come from one distribution.

    The statistic is the share of their scatter that lies between the readings, times their number less 1. Shuffling
    them among the readings gives it the mean of a chi-squared, however they are distributed. So a few statements that
    happen to agree within each reading prove little.
    """
    made = tree.totals(sums)
    gaps = tree.policy(sums) - tree.policy(sums.sum(axis=1, keepdims=True))
    between = tree.by_situation((made * gaps**2).sum(axis=1))
    total = between + tree.by_situation((scatter * (made > 0)).sum(axis=1))
    statistic = (tree.by_situation(sums.sum(axis=1)) - 1) * between / np.maximum(total, 1e-300)
    freedom = _further_readings(tree, sums) * (total > 1e-12)
    return ChiSquared(statistic * (spreads(tree, sums) > ALIKE), freedom)


def _further_readings(tree: Tree, counts: Array) -> Array:
    """For each situation, how many readings beside the first have moves there."""
    return np.asarray(np.maximum((tree.by_situation(counts) > 0).sum(axis=1) - 1, 0))
