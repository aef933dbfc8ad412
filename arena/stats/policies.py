"""How far the NashConv of a policy and its parts may be off, when moves were sampled or some probability is unseen.

Errors have a row for each *figure*: NashConv, then each seat's gain, then each seat's best response.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from arena.common.arrays import Array
from arena.solvers.extensive.best_response import best_moves, earnings, evaluate, gather, values
from arena.solvers.extensive.tree import Tree
from arena.stats.estimates import ALPHA, Estimate, within
from arena.stats.unseen import unseen_bounds

_DRAWS, _INFLUENCE_DRAWS = 400, 16
_MOST_SKEW = 1.64  # That of a normal error that counts only when it is positive.
_MAGNIFIED, _MAGNIFIED_IN_A_MEAN = 4.0, 64.0


class Errors(NamedTuple):
    """Draws of how much each figure may overstate the truth, and of how much understate it."""

    over: Array
    under: Array


class Costs(NamedTuple):
    """What each sequence's move adds to NashConv: how often it is made, times what the best move would earn more."""

    observed: Array
    assured: Array  # With all that is unseen in the move's favour, and less what noise adds on average.
    variance: Array  # Of that, by sampling.
    third_moment: Array  # About the mean.

    @classmethod
    def mean_of(cls, parts: Sequence["Costs"]) -> "Costs":
        """The mean over policies that were sampled apart."""
        observed, assured, variance, third_moment = np.mean(parts, axis=0)
        return cls(observed, assured, variance / len(parts), third_moment / len(parts) ** 2)

    def least(self, alpha: float) -> Array:
        """The low ends of their intervals. Noise mostly adds to a cost, so they allow for skew (Cornish and Fisher)."""
        critical, error = ndtri(1 - alpha / 2), np.sqrt(self.variance)
        skew = np.clip(-self.third_moment / np.maximum(error**3, 1e-300), 0, _MOST_SKEW)
        return np.asarray(self.assured - (critical + (critical**2 - 1) * skew / 6) * error)


def figures(tree: Tree, policy: Array) -> Array:
    return _rows(*evaluate(tree, policy))


def _rows(payoffs: Array, best: Array) -> Array:
    return np.concatenate([(best - payoffs).sum(axis=0, keepdims=True), best - payoffs, best])


def _posterior(tree: Tree, counts: Array, draws: int, seed: int) -> Array:
    """Policies that may be the true one, under Jeffreys's prior."""
    return tree.policy(np.random.default_rng(seed).gamma(counts[:, None] + 0.5, size=(tree.size, draws)))


def _in_parts(tree: Tree, counts: Array, seed: int) -> Iterator[Array]:
    """Draws from the posterior, in parts that fit in memory."""
    yield from np.array_split(_posterior(tree, counts, _DRAWS, seed), -(-tree.lasts.size * _DRAWS // 10**7), axis=1)


def _discounted(tree: Tree, counts: Array) -> Array:
    """Counts whose posterior is as wide as few answers vary."""
    return np.asarray(counts * tree.totals(counts) / (tree.totals(counts) + 5))


def sampling_errors(tree: Tree, counts: Array, seed: int, in_a_mean: bool) -> Errors:
    """The errors of the figures of observed frequencies.

    A best response feeds on noise, so a figure overstates by the largest error among the responses that might be best.
    Magnifying each drawn error, and scaling its effect back, finds those (after Hong and Li, 2018).

    That leaves a little of the overstatement out. `in_a_mean` of several policies it adds up while the noise cancels,
    so there the errors are magnified further, and drawn as widely as few answers vary, which a posterior isn't.
    """
    policy, seats = tree.policy(counts), tree.seats
    magnified = _MAGNIFIED_IN_A_MEAN if in_a_mean else _MAGNIFIED
    if in_a_mean:
        counts = _discounted(tree, counts)
    earned = earnings(tree, tree.plan(policy))[:, None]
    payoffs, best = (by_seat[:, None] for by_seat in evaluate(tree, policy))
    parts = []
    for truths in _in_parts(tree, counts, seed):
        true = earnings(tree, tree.plan(truths))
        paid = values(tree, true, truths)[:seats] - payoffs
        over = (values(tree, earned + magnified * (earned - true))[:seats] - best) / magnified
        parts.append((_rows(-paid, over), _rows(paid, values(tree, true)[:seats] - best)))
    over, under = (np.hstack(part) for part in zip(*parts, strict=True))
    if in_a_mean:  # The prior's pull towards random play would add up too.
        over, under = (side - np.minimum(0, side.mean(axis=1, keepdims=True)) for side in (over, under))
    return Errors(over, under)


def bound_errors(tree: Tree, policy: Array, least: Array) -> Errors:
    """The most that the figures can be off, if each probability is only known to be at least `least`."""
    if _is_all_seen(tree, least):
        return Errors(*np.zeros((2, 1 + 2 * tree.seats, _DRAWS)))
    payoffs, best, _ = unseen_bounds(tree, policy, least)

    def rows(paid: Array, best: Array) -> Array:
        return np.concatenate([[best.sum() - paid[-1]], best - paid[:-1], best])

    low, centre, high = rows(payoffs.high, best.low), figures(tree, policy), rows(payoffs.low, best.high)
    low[: 1 + tree.seats] = np.maximum(low[: 1 + tree.seats], 0)  # No gain is negative, so none cancels another.
    low[0] = max(low[0], low[1 : 1 + tree.seats].sum())
    return Errors(*(np.tile(gap[:, None], _DRAWS) for gap in (centre - low, high - centre)))


def _is_all_seen(tree: Tree, least: Array) -> bool:
    return bool(tree.totals(least).min() > 1 - 1e-12)


def _best_in_situation(tree: Tree, worth: Array) -> Array:
    return np.asarray(np.maximum.reduceat(worth, tree.starts)[tree.runs])


def losses(tree: Tree, policy: Array) -> Array:
    """For each sequence, what the best move there earns more against the policy, with perfect play from then on."""
    worth = values(tree, earnings(tree, tree.plan(policy)))
    return np.asarray(_best_in_situation(tree, worth) - worth)


def bounded_costs(tree: Tree, policy: Array, least: Array) -> Costs:
    """The costs of a policy whose probabilities are known to be at least `least`. The observed add up to NashConv."""
    observed = tree.plan(policy) * losses(tree, policy)
    assured = tree.plan(least) * np.maximum(0, _least_losses(tree, policy, least))
    return Costs(observed, assured, np.zeros(tree.size), np.zeros(tree.size))


def _least_losses(tree: Tree, policy: Array, least: Array) -> Array:
    return losses(tree, policy) if _is_all_seen(tree, least) else unseen_bounds(tree, policy, least).least_losses


def sampled_costs(tree: Tree, counts: Array, least: Array, seed: int) -> Costs:
    """The costs of observed frequencies.

    Among moves that are truly as good as each other, one always looks best. So a loss is reduced by the largest error
    of the moves that might be best, which is found as in `sampling_errors`.
    """
    policy = tree.policy(counts)
    earned = earnings(tree, tree.plan(policy))[:, None]
    worth = values(tree, earned)
    least_losses = _least_losses(tree, policy, least)[:, None]
    seen = tree.plan(tree.totals(least))[:, None]
    sums = np.zeros((3, tree.size))
    for truths in _in_parts(tree, _discounted(tree, counts), seed):
        plans = tree.plan(truths)
        true = earnings(tree, plans)
        magnified = values(tree, earned + _MAGNIFIED_IN_A_MEAN * (earned - true))
        best_overstated = (_best_in_situation(tree, magnified) - _best_in_situation(tree, worth)) / _MAGNIFIED_IN_A_MEAN
        costs = seen * plans * (least_losses - best_overstated - (values(tree, true) - worth))
        sums += [(costs**power).sum(axis=1) for power in (1, 2, 3)]
    observed = tree.plan(policy) * losses(tree, policy)
    mean, square, cube = sums / _DRAWS
    return Costs(
        observed, np.minimum(mean, observed), np.maximum(0, square - mean**2), cube - 3 * mean * square + 2 * mean**3
    )


def estimates(tree: Tree, policies: Sequence[Array], errors: Sequence[Errors]) -> list[Estimate]:
    """Each figure's mean over several policies, given the errors of each."""
    means = np.mean([figures(tree, policy) for policy in policies], axis=0)
    ranges, noise = np.ptp(tree.payoffs, axis=0), 1e-12 * np.abs(tree.payoffs).max()
    below, above = (np.quantile(np.mean(side, axis=0), 1 - ALPHA / 2, axis=1) for side in zip(*errors, strict=True))
    bounds = [(0.0, float(most)) for most in [ranges.sum(), *ranges]]
    bounds += zip(tree.payoffs.min(axis=0), tree.payoffs.max(axis=0), strict=True)
    means, below, above = (np.where(np.abs(figure) > noise, figure, 0.0) for figure in (means, below, above))
    return [*map(within, bounds, means, means - below, means + above)]


def influence(tree: Tree, counts: Array, seed: int) -> Array:
    """For each situation, how much one answer there moves NashConv, as a standard deviation.

    Sampling in proportion to this gives the narrowest interval (Neyman, 1934). It is averaged over policies that may
    be the true one, so that a response that is nearly best counts too.
    """
    policies = _posterior(tree, counts, _INFLUENCE_DRAWS, seed)
    plans, payoffs = tree.plan(policies), tree.payoffs[..., None]
    reach = plans[tree.lasts]  # By end, seat and policy.
    replies = tree.plan(best_moves(tree, values(tree, earnings(tree, plans))))[tree.lasts]
    slopes = np.zeros(policies.shape)
    for seat in range(tree.seats):
        weights = -payoffs.sum(axis=1) * np.delete(reach, seat, axis=1).prod(axis=1)
        for other in set(range(tree.seats)) - {seat}:
            rest = np.delete(reach, [seat, other], axis=1).prod(axis=1)
            weights += payoffs[:, other] * replies[:, other] * rest
        slopes += gather(tree, seat, tree.chances[:, None] * weights)
    effects = values(tree, slopes, policies) * plans[tree.parents]
    variances = tree.totals(policies * effects**2) - tree.totals(policies * effects) ** 2
    return np.asarray(np.sqrt(np.maximum(variances.mean(axis=1), 0))[tree.starts[tree.seats :]])


def allocation(influences: Array, asked: Array, more: int) -> Array:
    """How many of so many more samples each question should get."""
    wanting = np.maximum(influences / influences.sum() * (asked.sum() + more) - asked, 0)
    return np.asarray(np.diff(np.floor(np.cumsum(wanting) / wanting.sum() * more + 0.5), prepend=0), int)
