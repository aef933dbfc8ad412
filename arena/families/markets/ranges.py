"""The least and the most that a firm can earn in a period, given what each firm may do."""

import functools
from collections.abc import Sequence

import numpy as np

from arena.agents.player import Player
from arena.agents.pricing.bandit import Bandit
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.rules import GrimTrigger, Monopoly, PriceMatcher, Undercutter
from arena.agents.scripted.baselines import Random
from arena.agents.scripted.nash import Nash
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import benchmarks
from arena.stats.estimates import Bounds

_LEVELS, _RIVALS_LEVELS = 2001, 5  # How many actions are tried, of a firm and of its rivals.
_WITHIN_THE_SPAN = (Nash, Monopoly, GrimTrigger, Random, QLearning, Bandit)
_FOLLOWERS = (PriceMatcher, Undercutter)  # These leave the span only after a rival has.


def profit_ranges(market: Market, players: Sequence[Player] = ()) -> Sequence[Bounds]:
    """By seat. Without the players, any firm may take any legal action."""
    if market.goods > 1 or market.overrides(Market, "turn", "after", "payoffs"):
        low, high = market.bounds
        return [(low / market.rounds, high / market.rounds)] * market.firms
    kinds = [type(player) for player in players]
    confined = _WITHIN_THE_SPAN + _FOLLOWERS if {*kinds} <= {*_WITHIN_THE_SPAN, *_FOLLOWERS} else _WITHIN_THE_SPAN
    return _ranges(market, tuple(kind in confined for kind in kinds) or (False,) * market.firms)


@functools.lru_cache(maxsize=256)
def _ranges(market: Market, is_confined: tuple[bool, ...]) -> Sequence[Bounds]:
    """A profit moves one way with its rivals' actions, as a rule, so those all move together."""
    points = market.points()
    usual = points if market.grid else np.append(points, benchmarks(market))
    ends = np.array(
        [(usual.min(), usual.max()) if confined or market.grid else (0, market.most) for confined in is_confined]
    )
    rivals = np.linspace(ends[:, 0], ends[:, 1], _RIVALS_LEVELS)
    if market.entry:
        rivals = np.vstack([rivals, np.column_stack([rivals[:, :-1], np.full(len(rivals), np.nan)])])
    ranges = []
    for seat in range(market.firms):
        levels = points if market.grid else np.linspace(ends[seat, 0], ends[seat, 1], _LEVELS)
        profiles = np.repeat(rivals[None], len(levels), axis=0)
        profiles[..., seat] = levels[:, None]
        with np.errstate(all="ignore"):
            profits = np.array([market.profits(profiles[..., None], shock)[..., seat] for shock in market.shocks])
        if market.noise:
            noise = market.profit_noise(profiles[..., None])[..., seat]
            profits = np.array([profits - noise, profits + noise])
        profits = np.clip(profits[np.isfinite(profits)], *np.divide(market.bounds, market.rounds))
        if market.entry and seat == market.firms - 1:
            profits = np.append(profits, 0)
        ranges.append((float(profits.min()), float(profits.max())))
    return ranges
