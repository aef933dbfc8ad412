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
    stays_out = both >= market.most * (1 - 1e-9)
    if market.has_own_demand():  # There the highest price may still sell.
        stays_out &= market.results(both) <= 1e-3 * market.results(both).max()
    ends = both[~stays_out] if isinstance(market, Bertrand) else both
    low, high = (ends.min(), ends.max()) if ends.size else (both.min(), both.max())
    reach = MARGIN * (high - low if high - low > 1e-6 * high else high)
    return [float(f"{end:.7g}") for end in (max(0, low - reach), min(market.most, high + reach))]


@functools.lru_cache(maxsize=256)
def benchmarks(market: Market) -> Benchmarks:
    if isinstance(market, Bertrand) and market.cheapest_gets_all:
        return _homogeneous(market)
    nash = _settled(market, market.unit_costs * (market.decides == "price"), joint=False)
    if market.has_own_demand():
        return _checked_benchmarks(market, nash)
    # Moving half-way and all at once keeps alike firms alike, where the cartel doesn't care who produces.
    start = _settled(market, nash, joint=True, share=1 / market.firms) if isinstance(market, Cournot) else nash
    return Benchmarks(nash, _settled(market, start, joint=True))


def _checked_benchmarks(market: Market, nash: Array) -> Benchmarks:
    """Of a user's demand, for which no theorem says that best replies lead to an equilibrium, or to only one."""

    def alike(levels: Array) -> Array:
        return np.asarray(levels[..., None, None] * np.ones_like(nash))

    top = min(market.choke, market.most) if isinstance(market, Bertrand) else market.most / market.goods
    shared = alike(_maximum(lambda levels: _joint_profit(market, alike(levels)), 0, top))
    cartels = [shared, _settled(market, shared, joint=True), _settled(market, nash, joint=True)]
    totals = _joint_profit(market, np.array(cartels))
    slack = 1e-6 * abs(totals.max())
    monopoly = cartels[np.argmax(totals >= totals.max() - 1e-3 * slack)]  # Alike firms stay alike if that does as well.

    def is_equilibrium(actions: Array) -> bool:
        replies = (
            with_action(actions, seat, _free_reply(market, actions, seat, False)) for seat in range(market.firms)
        )
        earned = market.profits(actions)
        return all(market.profits(reply)[seat] <= earned[seat] + slack for seat, reply in enumerate(replies))

    name, other = type(market).__name__, _settled(market, monopoly, joint=False)
    if not is_equilibrium(nash):
        raise InputError(
            f"best replies in {name} settle on no pure equilibrium, so its profit gain has no 0 to start from"
        )
    if is_equilibrium(other) and abs(market.profits(other).sum() - market.profits(nash).sum()) > 1000 * slack:
        raise InputError(
            f"{name} has more than one equilibrium, such as {nash.round(4).tolist()} and {other.round(4).tolist()}, so "
            "high profits in it would be no sign of collusion"
        )
    return Benchmarks(nash, monopoly)


def with_action(actions: Array, seat: int, action: Array) -> Array:
    """The same profile with another action for one firm."""
    return np.where(np.arange(len(actions))[:, None] == seat, action, actions)


def _settled(market: Market, start: Array, joint: bool, share: float = 1.0) -> Array:
    """The actions at which best replies come to rest, to each firm's own profit or to the joint one."""
    actions = np.array(start, float)
    is_exact = isinstance(market, Cournot) and not market.has_own_demand()  # Whether a formula gives the replies.
    for _ in range(300 if market.has_own_demand() else 3000):
        before = actions.copy()
        for seat in range(market.firms):
            actions[seat] += share * (
                _free_reply(market, before if share < 1 else actions, seat, joint) - actions[seat]
            )
        if np.abs(actions - before).max() < (1e-12 if is_exact else 3e-8) * actions.max():
            break
    return actions


def _homogeneous(market: Bertrand) -> Benchmarks:
    if not (market.rivals.sum(axis=1) == market.firms - 1).all():
        raise InputError("with homogeneous goods all firms must compete with all, or there may be no pure equilibrium")
    costs = market.unit_costs
    cheapest, alone = costs == costs.min(), _price_alone(market, costs.min())
    rival = np.sort(costs, axis=None)[1] if market.firms > 1 else np.inf
    limit = rival if rival == costs.min() else max(costs.min(), rival - _TICK * market.scale)
    return Benchmarks(np.where(cheapest, min(limit, alone), costs), np.where(cheapest, alone, market.choke))


def _price_alone(market: Bertrand, cost: float) -> float:
    """The best price of a firm without rivals, where the cheapest gets all."""
    limit = float(market.qualities[0]) * market.scale
    return limit if market.demand == "inelastic" else (cost + limit) / 2


def best_reply(market: Market, actions: Array, seat: int) -> Array:
    """The legal action that earns a firm most this period, against the others' actions."""
    if market.grid:
        return _best_of(market.points(), lambda points: market.profits(_varied(actions, seat, points))[:, seat])[None]
    if isinstance(market, Bertrand) and market.cheapest_gets_all:
        lowest, cost = np.nanmin(np.delete(actions, seat, axis=0), initial=np.inf), market.unit_costs[seat, 0]
        return np.array([max(cost, min(lowest - _TICK * market.scale, _price_alone(market, cost)))])
    return _free_reply(market, actions, seat, joint=False)


def _free_reply(market: Market, actions: Array, seat: int, joint: bool) -> Array:
    if isinstance(market, Cournot) and not market.has_own_demand():
        others = market.rivals[seat] @ np.nan_to_num(actions) * (1 + joint)
        wanted = ((market.intercept - market.unit_costs[seat] / market.scale) / market.slope - others) / 2
        # Where capacity binds, every good that is still made gives up the same amount.
        cut = ((np.cumsum(-np.sort(-wanted)) - market.capacity) / np.arange(1, len(wanted) + 1)).max()
        return np.asarray(np.maximum(wanted - max(cut, 0), 0))
    if market.goods > 1:
        return _reply_in_several_goods(market, actions, seat, joint)

    def profit(levels: Array) -> Array:
        profiles = _varied(actions, seat, levels)
        return _joint_profit(market, profiles) if joint else market.profits(profiles)[:, seat]

    if not isinstance(market, Bertrand):
        return _maximum(profit, 0, market.most)[None]
    best = _maximum(profit, min(float(market.unit_costs[seat, 0]), market.most), min(market.choke, market.most))
    return np.array([market.most if best >= market.choke else best])  # A firm that the cartel shuts down.


def _reply_in_several_goods(market: Market, actions: Array, seat: int, joint: bool) -> Array:
    from scipy.optimize import minimize  # Slow to import, and seldom needed.

    def loss(amounts: Array) -> float:
        profits = market.profits(with_action(actions, seat, amounts))
        return -float(profits.sum() if joint else profits[seat])

    capacity = {"type": "ineq", "fun": lambda amounts: market.most - amounts.sum()}
    limits, start = [(0, market.most)] * market.goods, np.nan_to_num(actions[seat])
    return np.asarray(minimize(loss, start, jac="3-point", bounds=limits, constraints=capacity, tol=1e-12).x)


def _maximum(profit: Callable[[Array], Array], low: float, high: float) -> Array:
    """The level that earns most, by ever finer grids."""
    for _ in range(5):
        best, step = _best_of(np.linspace(low, high, 101), profit), (high - low) / 100
        low, high = max(low, float(best) - step), min(high, float(best) + step)
    return best


def _varied(actions: Array, seat: int, levels: Array) -> Array:
    """A profile for each of a firm's levels, with the others' actions as they are."""
    profiles = np.repeat(actions[None], len(levels), axis=0)
    profiles[:, seat, 0] = levels
    return profiles


def _joint_profit(market: Market, profiles: Array) -> Array:
    """The firms' total. It is minus infinity where the price of a firm that sells nothing still helps its rivals.

    A formula such as a - p + b * rival's price holds only while both sell. Past that, it would pay without end.
    """
    total = market.profits(profiles).sum(axis=-1)
    if market.has_own_demand() and market.decides == "price":
        raised = np.where(market.results(profiles) > 0, profiles, 1.01 * profiles)
        return np.where(market.profits(raised).sum(axis=-1) > total + 1e-9 * np.abs(total), -np.inf, total)
    return np.asarray(total)


def _best_of(candidates: Array, profit: Callable[[Array], Array]) -> Array:
    return np.asarray(candidates[profit(candidates).argmax()])


def undercut(market: Market, actions: Array, seat: int, least: float, points: int | None = None) -> Array:
    """The best reply, if that is harsher by at least `least` steps of a grid; and else one step harsher.

    In a market without a grid of its own, that is one of so many `points`.
    """
    best, grid = best_reply(market, actions, seat), market.points(points)
    step = (grid[1] - grid[0]) * market.softer
    harsher = (actions[seat] - best).sum() * market.softer > 0.999 * least * abs(step) or market.goods > 1
    return np.array(market.action(market.move(best if harsher else actions[seat] - step)))


def profit_gain(market: Market, profits: Array) -> Array:
    """Total profit on a scale on which Nash is 0 and monopoly 1. NaN where the two are the same."""
    nash, monopoly = (market.profits(actions).sum() for actions in benchmarks(market))
    gap = monopoly - nash if monopoly - nash > 1e-9 * abs(monopoly) else np.nan
    return np.asarray((profits.sum(axis=-1) - nash) / gap)
