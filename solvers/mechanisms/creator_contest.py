"""Pure equilibria of the creators' contest, by share functions: each topic is one root in its total human output.

With total s, competition H(s) and its elasticity e, a creator who makes x is at its best when y = e x / s solves
1 - y = k y^(power - 1), where k depends on s and its cost alone. The shares y / e fall as s rises, so they add up to 1
at one s only. Profit is concave in a creator's own output, so that point is an equilibrium.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from arena.common.arrays import Array
from arena.games.mechanisms.creator_contest import CreatorContest, Flags, Profile

_FLOOR = -200.0  # The log of an output that counts as none.
_TOLERANCE = 1e-11  # A gain this small, beside the stakes, is rounding.
_MOST_SETS = 1024  # Of adopters, to try before saying that there is no equilibrium.


class Search(NamedTuple):
    """The result of a search for a pure equilibrium."""

    equilibrium: Profile | None
    complete: bool = True  # Whether finding none proves that there is none.

    @property
    def failure(self) -> str:
        if self.complete:
            return "no pure equilibrium exists: whoever uses the AI, some creator gains by changing its move"
        return (
            "no pure equilibrium exists in which the dearest creators are the ones who use the AI, and the other sets "
            f"of users, more than {_MOST_SETS:,}, were not tried"
        )


def _scaled_shares(log_k: Array, power: float) -> Array:
    """The y of 1 - y = k y^power. That is convex in log y, so Newton's steps from above never overshoot."""
    if not power:
        return np.asarray(-np.expm1(np.minimum(log_k, 0)))
    log_y = np.minimum(0, -log_k / power)
    for _ in range(100):
        y, cost = np.exp(log_y), np.exp(log_k + power * log_y)
        step = (y + cost - 1) / (y + power * cost)
        log_y -= step
        if step.max() < 1e-9:
            break
    return np.exp(log_y)


def _topic(game: CreatorContest, topic: int, costs: Array, copies: int) -> Array:
    """The outputs of creators with these costs, all of whom work by hand."""
    strength = copies * game.ai_strength
    power = game.cost_power - 1
    log_costs = np.log(game.cost_power * costs / game.audience[topic])

    def shares(log_total: float) -> Array:
        human, generated = math.exp(game.crowding * log_total), strength * math.exp(game.ai_learning * log_total)
        competition = human + generated
        elasticity = (game.crowding * human + game.ai_learning * generated) / competition
        log_k = log_costs + (power * (log_total - math.log(elasticity)) + math.log(competition))
        return _scaled_shares(log_k, power) / elasticity

    @functools.cache
    def excess(log_total: float) -> float:
        return float(shares(log_total).sum()) - 1

    high, step = max(_FLOOR, game.log_break_even[topic]) + math.log(2 * len(costs)), 2.0
    while excess(low := max(_FLOOR, high - step)) < 1e-12:
        if low == _FLOOR:
            return np.zeros_like(costs)
        step *= 2
    root = scipy.optimize.brentq(excess, low, high, xtol=1e-15, maxiter=500)
    at_root = shares(root)
    return np.asarray(at_root * (math.exp(root) / at_root.sum()))


def given_adopters(game: CreatorContest, adopted: Flags) -> Profile:
    """The one equilibrium among the others, if these creators use the AI. Without any, their outputs are 0."""
    outputs = np.zeros((game.size, len(game.audience)))
    if not adopted.all():
        for topic in range(len(game.audience)):
            outputs[~adopted, topic] = _topic(game, topic, game.unit_costs[~adopted], game.copies(adopted))
    return Profile(outputs, adopted)


def _best_by_hand(game: CreatorContest, others: Array, copies: Array) -> Array:
    """Each creator's best outputs against the others' totals, by bisection on the slope of its profit."""
    low, high = np.full(others.shape, _FLOOR), np.full(others.shape, math.log(game.most))
    strength, marginal = copies * game.ai_strength, game.cost_power * game.unit_costs[:, None]
    for _ in range(44):
        output = np.exp(middle := (low + high) / 2)
        total = others + output
        human, generated = total**game.crowding, strength * total**game.ai_learning
        competition = human + generated
        elasticity = (game.crowding * human + game.ai_learning * generated) / competition
        marginal_revenue = (1 - output / total * elasticity) / competition * game.audience
        rising = marginal_revenue > marginal * output ** (game.cost_power - 1)
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    return np.asarray(np.exp(low))


def _without_each(game: CreatorContest, profile: Profile) -> tuple[Array, Array]:
    """For each creator, the others' totals and their copies of the AI."""
    copies = np.asarray(game.copies(profile.adopted) - profile.adopted[:, None], np.float64)
    return profile.outputs.sum(axis=0) - profile.outputs, copies


def _gains_by_adopting(game: CreatorContest, profile: Profile) -> Array:
    others, copies = _without_each(game, profile)
    return game.earned_with_ai(others, copies + 1) - game.profits(profile)


def gains(game: CreatorContest, profile: Profile) -> Array:
    """What each creator would gain by its best reply, which may be to take up the AI or to drop it."""
    others, copies = _without_each(game, profile)
    best = _best_by_hand(game, others, copies)
    by_hand = np.maximum(game.earned(best, others + best, copies) - game.profits(profile), 0)
    return np.asarray(np.maximum(by_hand, _gains_by_adopting(game, profile)) if game.ai == "tool" else by_hand)


def _stable(game: CreatorContest, adopter_sets: Iterator[Flags]) -> Profile | None:
    for adopted in adopter_sets:
        profile = given_adopters(game, adopted)
        slack = _TOLERANCE * max(sum(game.audience), game.profits(profile).max())
        # The first test needs no search, and turns down most sets.
        if _gains_by_adopting(game, profile).max() <= slack and gains(game, profile).max() <= slack:
            return profile
    return None


def pure_equilibrium(game: CreatorContest) -> Search:
    """A pure equilibrium: the only one if the AI is a rival, or else that in which the fewest of the dearest adopt.

    Failing those, every set of adopters is tried, unless there are too many. Creators of one cost are alike.
    """
    if game.ai == "rival":
        return Search(given_adopters(game, np.zeros(game.size, bool)))
    rank = np.argsort(np.argsort(game.unit_costs, kind="stable"))
    if profile := _stable(game, (rank >= game.size - adopters for adopters in range(game.size + 1))):
        return Search(profile)
    _, kinds, counts = np.unique(game.unit_costs, return_inverse=True, return_counts=True)
    if len(counts) == 1:
        return Search(None)
    if math.prod((counts + 1).tolist()) > _MOST_SETS:
        return Search(None, complete=False)
    from_last = np.cumsum(counts)[kinds] - rank
    numbers = itertools.product(*(range(count + 1) for count in counts))
    return Search(_stable(game, (from_last <= np.array(adopters)[kinds] for adopters in numbers)))
