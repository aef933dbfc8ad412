"""A market's benchmarks: the one-period Nash equilibrium, and the play that maximises the firms' joint profit."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.pricing.bertrand import Bertrand
from arena.games.pricing.cournot import Cournot
from arena.games.pricing.market import Market

MARGIN = 0.1  # How far the grid reaches past the benchmarks, as a share of the gap between them.
_TICK = 0.01  # What it takes to undercut where the cheapest gets all, in units of the scale.


class Benchmarks(NamedTuple):
    """The actions at Nash and under monopoly, by firm and good. They take no notice of a grid."""

    nash: Array
    monopoly: Array


def usual_span(market: Market) -> list[float]:
    """The ends of the grid, as in Calvano et al."""
    both = np.array(benchmarks(market))
    ends = both[both < market.most * (1 - 1e-9)] if isinstance(market, Bertrand) else both  # Not a firm that stays out.
    low, high = (ends.min(), ends.max()) if ends.size else (both.min(), both.max())
    reach = MARGIN * (high - low if high - low > 1e-6 * high else high)
    return [float(f"{end:.7g}") for end in (max(0, low - reach), min(market.most, high + reach))]


@functools.lru_cache(maxsize=256)
def benchmarks(market: Market) -> Benchmarks:
    if isinstance(market, Bertrand) and market.demand == "homogeneous":
        return _homogeneous(market)
    nash = _settled(market, market.unit_costs * (market.decides == "price"), joint=False)
    # Moving half-way and all at once keeps alike firms alike, where the cartel doesn't care who produces.
    start = _settled(market, nash, joint=True, share=1 / market.firms) if isinstance(market, Cournot) else nash
    return Benchmarks(nash, _settled(market, start, joint=True))


def _settled(market: Market, start: Array, joint: bool, share: float = 1.0) -> Array:
    """The actions at which best replies come to rest, to each firm's own profit or to the joint one."""
    actions = np.array(start, float)
    for _ in range(3000):
        before = actions.copy()
        for seat in range(market.firms):
            reply = _free_reply(market, before if share < 1 else actions, seat, joint)
            actions[seat] += share * (reply - actions[seat])
        if np.abs(actions - before).max() < (3e-8 if isinstance(market, Bertrand) else 1e-12) * actions.max():
            break
    return actions


def _homogeneous(market: Bertrand) -> Benchmarks:
    if not (market.rivals.sum(axis=1) == market.firms - 1).all():
        raise InputError("with homogeneous goods all firms must compete with all, or there may be no pure equilibrium")
    costs = market.unit_costs
    cheapest, alone = costs == costs.min(), (costs.min() + market.quality * market.scale) / 2
    rival = np.sort(costs, axis=None)[1] if market.firms > 1 else np.inf
    limit = rival if rival == costs.min() else max(costs.min(), rival - _TICK * market.scale)
    return Benchmarks(np.where(cheapest, min(limit, alone), costs), np.where(cheapest, alone, market.choke))


def best_reply(market: Market, actions: Array, seat: int) -> Array:
    """The legal action that earns a firm most this period, against the others' actions."""
    if market.grid:
        return _best_of(market.points(), lambda points: _profits_of(market, actions, seat, points)[:, seat])[None]
    if isinstance(market, Bertrand) and market.demand == "homogeneous":
        lowest, cost = np.nanmin(np.delete(actions, seat, axis=0), initial=np.inf), market.unit_costs[seat, 0]
        return np.array([max(cost, min(lowest - _TICK * market.scale, (cost + market.quality * market.scale) / 2))])
    return _free_reply(market, actions, seat, joint=False)


def _free_reply(market: Market, actions: Array, seat: int, joint: bool) -> Array:
    if isinstance(market, Cournot):
        others = market.rivals[seat] @ np.nan_to_num(actions) * (1 + joint)
        wanted = ((market.intercept - market.unit_costs[seat] / market.scale) / market.slope - others) / 2
        # Where capacity binds, every good that is still made gives up the same amount.
        cut = ((np.cumsum(-np.sort(-wanted)) - market.capacity) / np.arange(1, len(wanted) + 1)).max()
        return np.asarray(np.maximum(wanted - max(cut, 0), 0))
    assert isinstance(market, Bertrand)

    def profit(prices: Array) -> Array:
        profits = _profits_of(market, actions, seat, prices)
        return profits.sum(axis=1) if joint else profits[:, seat]

    low, high = min(float(market.unit_costs[seat, 0]), market.most), min(market.choke, market.most)
    for _ in range(5):
        best, step = _best_of(np.linspace(low, high, 101), profit), (high - low) / 100
        low, high = max(low, float(best) - step), min(high, float(best) + step)
    return np.array([market.most if best >= market.choke else best])  # A firm that the cartel shuts down.


def _profits_of(market: Market, actions: Array, seat: int, candidates: Array) -> Array:
    tried = np.repeat(actions[None], len(candidates), axis=0)
    tried[:, seat, 0] = candidates
    return market.profits(tried)


def _best_of(candidates: Array, profit: Callable[[Array], Array]) -> Array:
    return np.asarray(candidates[profit(candidates).argmax()])


def undercut(market: Market, actions: Array, seat: int) -> Array:
    """The best reply, if that is harsher than what the firm does; and else one step of the grid harsher."""
    best, points = best_reply(market, actions, seat), market.points()
    step = (points[1] - points[0]) * market.softer
    harsher = (actions[seat] - best).sum() * market.softer > 0.01 * abs(step) or market.goods > 1
    return np.array(market.action(market.move(best if harsher else actions[seat] - step)))


def profit_gain(market: Market, profits: Array) -> Array:
    """Total profit on a scale on which Nash is 0 and monopoly 1. NaN where the two are the same."""
    nash, monopoly = (market.profits(actions).sum() for actions in benchmarks(market))
    gap = monopoly - nash if monopoly - nash > 1e-9 * abs(monopoly) else np.nan
    return np.asarray((profits.sum(axis=-1) - nash) / gap)
