"""Finite Markov decision problems, solved exactly by policy iteration (Howard, 1960)."""

from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array

_NEARLY_ONE = 1 - 1e-9


class DecisionProblem(NamedTuple):
    """A policy for it is an option for each state."""

    rewards: Array  # By state and option.
    following: Array  # The next state, by state, option and draw. All draws are equally likely.

    def values(self, policy: Array, discount: float) -> Array:
        """By state, the discounted rewards of following a policy for ever."""
        states = np.arange(len(policy))
        return _solved(self.following[states, policy], discount, self.rewards[states, policy])

    def best_values(self, policy: Array, discount: float) -> Array:
        """By state, the most that any policy earns. The search begins with the given one."""
        states = np.arange(len(policy))
        while True:
            values = self.values(policy, discount)
            by_option = self.rewards + discount * values[self.following].mean(axis=-1)
            is_better = by_option.max(axis=1) > by_option[states, policy] + 1e-10 * np.abs(values).max()
            if not is_better.any():
                return values
            policy = np.where(is_better, by_option.argmax(axis=1), policy)


def long_run(following: Array, first: Array) -> Array:
    """The share of all time that a Markov chain spends in each state, if it begins in one of the `first`.

    `following` is the next state, by state and draw.
    """
    start = np.bincount(first, minlength=len(following)) / len(first)
    shares = _solved(following, _NEARLY_ONE, start, backwards=True) * (1 - _NEARLY_ONE)
    shares[shares < 1e-7] = 0  # States that it only passes through.
    return np.asarray(shares / shares.sum())


def _solved(following: Array, discount: float, rewards: Array, backwards: bool = False) -> Array:
    """The x with x = rewards + discount P x, where P is the chain's matrix, or else its transpose."""
    from scipy.sparse import csr_array  # Slow to import.
    from scipy.sparse.linalg import spsolve

    count, draws = following.shape
    columns = np.column_stack([np.arange(count), following]).ravel()
    entries = np.tile([1, *[-discount / draws] * draws], count)
    matrix = csr_array((entries, columns, np.arange(count + 1) * (draws + 1)), shape=(count, count))
    return np.asarray(spsolve(matrix.T if backwards else matrix, rewards))
