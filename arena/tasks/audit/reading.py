"""A player's policy on a game's whole tree, with how far its NashConv may be off."""

import numpy as np

from arena.common.arrays import Array
from arena.games.luck import address
from arena.runner.reading import Reading
from arena.solvers.extensive.tree import Tree
from arena.stats.policies import Costs, Errors, bound_errors, bounded_costs, influence, sampled_costs, sampling_errors


class TreeReading(Reading[Tree]):
    """A reading in which the player fills every seat."""

    def errors(self, in_a_mean: bool = False, reducible: bool = False) -> Errors:
        """How far its figures may be off. `in_a_mean` says that they will be averaged with those of other readings.

        With `reducible`, it is only as far as more samples would mend: they don't lower the share that gives no move.
        """
        tree, policy, least = self.tree, self.policy, self.least
        if self.method != "sampled":
            return bound_errors(tree, policy, least)
        bounds = bound_errors(tree, policy, policy * (tree.totals(least) > 0) if reducible else least)
        drawn = sampling_errors(tree, self.counts, self._seed, in_a_mean)
        return Errors(bounds.over + drawn.over, bounds.under + drawn.under)

    def costs(self) -> Costs:
        if self.method == "sampled":
            return sampled_costs(self.tree, self.counts, self.least, self._seed)
        return bounded_costs(self.tree, self.policy, self.least)

    def influence(self) -> Array:
        """For each situation, how much one more answer there would move NashConv."""
        return np.asarray(influence(self.tree, self.counts, self._seed) / np.sqrt(self.worth_of_an_answer))

    @property
    def _seed(self) -> int:
        return address(self.matchup.lineup.key, self.order)
