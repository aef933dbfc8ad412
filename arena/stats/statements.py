"""Mixtures that a model stated. Each is a sample of its policy, since the next call may state another."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from arena.common.arrays import Array
from arena.solvers.extensive.sequences import Sequences

# The squared distance that is allowed for statements that weren't seen. One that comes too rarely to be seen in n calls
# moves the mean by up to about 3 / n, and an interval of two standard errors then reaches that far.
_UNSEEN = 2.3
_PRIOR_SPREAD, _PRIOR_WEIGHT = 0.5, 2.3  # Until they are repeated, statements are taken to vary as a fair coin does.


class StatementTally:
    """The statements in each situation, as sums. These are exact, so the order in which replies come changes nothing.

    In a situation that isn't `listed` the model gives a plain move, which counts as a statement that is certain of it.
    """

    def __init__(self, tree: Sequences, listed: Sequence[bool]) -> None:
        self._tree, self._is_listed = tree, np.array(listed)
        self.made = np.zeros(len(tree.situations))  # By situation: how many statements there are.
        self.sums = np.zeros(tree.size)  # By sequence: of its probability.
        self.scatter = np.zeros(tree.size)  # By sequence: of the squared gaps between that and its mean.
        self._exact = [(Fraction(), Fraction())] * tree.size  # The sums of the probability, and of its square.

    def add(self, index: int, probabilities: Sequence[float]) -> None:
        """Take in a statement, with a probability for each move of the situation with this index."""
        self.made[index] += 1
        for sequence, share in enumerate(map(Fraction, probabilities), self._tree.situations[index].first):
            total, squares = self._exact[sequence]
            total, squares = self._exact[sequence] = total + share, squares + share**2
            self.sums[sequence], self.scatter[sequence] = total, squares - total**2 / int(self.made[index])

    def effective_counts(self, in_each: bool = False) -> Array:
        """For each sequence, how often its move is made among as many sampled moves as would pin the policy as well.

        The variance of a situation's mean has three parts: the scatter that was seen there; that of one more statement
        that varies as those of all situations do; and an allowance for a rare, very different one. A figure of the
        whole policy adds up the situations' variances, so they share one allowance. A claim about a single situation
        needs it `in_each`.
        """
        tree, made = self._tree, np.maximum(self.made, 1)
        scatter, listed = tree.by_situation(self.scatter), self._is_listed
        repeats = made - 1
        pooled = (scatter[listed].sum() + _PRIOR_SPREAD * _PRIOR_WEIGHT) / (repeats[listed].sum() + _PRIOR_WEIGHT)
        # Where statements have varied less than elsewhere, that may be luck, which would also bring fewer calls there.
        usual = repeats * scatter[listed].sum() / max(1, repeats[listed].sum())
        scatter = np.maximum(scatter, (scatter + usual) / 2)
        variance = (scatter + pooled + _UNSEEN / (2 if in_each else 2 * listed.sum())) / made**2
        # That of m sampled moves is diversity / m, and 1 / m² for the moves that never came up.
        diversity = 1 - tree.by_situation(tree.policy(self.sums) ** 2)
        moves = (diversity + np.sqrt(diversity**2 + 4 * variance)) / (2 * variance)
        worth = np.where(listed, np.maximum(moves / made, 1), 1)
        return np.asarray(self.sums * tree.by_sequence(worth))
