"""How far the NashConv of a policy may be off, when its moves were sampled or its probabilities are only bounded.

Every function here gives a row for each *figure*: NashConv, then each seat's gain, then each seat's best response.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.solvers.extensive.best_response import best_moves, earnings, evaluate, gather, values
from arena.solvers.extensive.tree import Tree
from arena.stats.estimates import ALPHA, Estimate, within

_DRAWS = 400
_MAGNIFIED, _MAGNIFIED_IN_A_MEAN = 4.0, 64.0


class Errors(NamedTuple):
    """Draws of how much each figure may overstate the truth, and of how much understate it."""

    over: Array
    under: Array


def figures(tree: Tree, policy: Array) -> Array:
    return _rows(*evaluate(tree, policy))


def _rows(payoffs: Array, best: Array) -> Array:
    return np.concatenate([(best - payoffs).sum(axis=0, keepdims=True), best - payoffs, best])


def _posterior(tree: Tree, counts: Array, draws: int, seed: int) -> Array:
    """Policies that may be the true one, under Jeffreys's prior."""
    return tree.policy(np.random.default_rng(seed).gamma(counts[:, None] + 0.5, size=(tree.size, draws)))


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
        counts = counts * tree.totals(counts) / (tree.totals(counts) + 5)
    earned = earnings(tree, tree.plan(policy))[:, None]
    payoffs, best = (by_seat[:, None] for by_seat in evaluate(tree, policy))
    parts = []
    for truths in np.array_split(_posterior(tree, counts, _DRAWS, seed), -(-tree.lasts.size * _DRAWS // 10**7), axis=1):
        true = earnings(tree, tree.plan(truths))
        paid = values(tree, true, truths)[:seats] - payoffs
        over = (values(tree, earned + magnified * (earned - true))[:seats] - best) / magnified
        parts.append((_rows(-paid, over), _rows(paid, values(tree, true)[:seats] - best)))
    over, under = (np.hstack(part) for part in zip(*parts, strict=True))
    if in_a_mean:  # The prior's pull towards random play would add up too.
        over, under = (side - np.minimum(0, side.mean(axis=1, keepdims=True)) for side in (over, under))
    return Errors(over, under)


def bound_errors(tree: Tree, policy: Array, least: Array) -> Errors:
    """The most that the figures can be off, if each probability is only known to be at least `least`.

    Whatever play the bounds don't account for is sent to the game's lowest payoff, or to its highest.
    """
    plan, seats = tree.plan(least), tree.seats
    total = np.tile(tree.payoffs.sum(axis=1, keepdims=True), seats)

    def bounded(payoffs: Array, limit: Array, followed: Array | None) -> Array:
        return np.asarray(values(tree, earnings(tree, plan, payoffs - limit), followed)[:seats] + limit)

    def rows(high: bool) -> Array:
        towards, away = (np.max, np.min) if high else (np.min, np.max)
        best = bounded(tree.payoffs, towards(tree.payoffs, axis=0), None)
        extremes = _rows(bounded(tree.payoffs, away(tree.payoffs, axis=0), least), best)
        extremes[0] = best.sum() - bounded(total, away(total, axis=0), least)[0]
        return extremes

    centre = figures(tree, policy)
    return Errors(*(np.tile(gap[:, None], _DRAWS) for gap in (centre - rows(False), rows(True) - centre)))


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
    variance = np.zeros(tree.size)
    for policy in _posterior(tree, counts, 16, seed).T:
        plan = tree.plan(policy)
        reach = plan[tree.lasts]
        replies = tree.plan(best_moves(tree, values(tree, earnings(tree, plan))))[tree.lasts]
        slope = np.zeros(tree.size)
        for seat in range(tree.seats):
            weights = -tree.payoffs.sum(axis=1) * np.delete(reach, seat, axis=1).prod(axis=1)
            for other in set(range(tree.seats)) - {seat}:
                rest = np.delete(reach, [seat, other], axis=1).prod(axis=1)
                weights += tree.payoffs[:, other] * replies[:, other] * rest
            slope += gather(tree, seat, tree.chances * weights)
        effect = values(tree, slope, policy) * plan[tree.parents]
        variance += tree.totals(policy * effect**2) - tree.totals(policy * effect) ** 2
    return np.asarray(np.sqrt(np.maximum(variance, 0) / 16)[tree.starts[tree.seats :]])


def allocation(influences: Array, asked: Array, more: int) -> Array:
    """How many of so many more samples each question should get."""
    wanting = np.maximum(influences / influences.sum() * (asked.sum() + more) - asked, 0)
    return np.asarray(np.diff(np.floor(np.cumsum(wanting) / wanting.sum() * more + 0.5), prepend=0), int)
