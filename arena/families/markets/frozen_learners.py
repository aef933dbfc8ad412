"""What follows from trained learners' tables: the exact best reply to them, and their play with strangers."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.agents.pricing.strategy import Strategy, all_profiles, as_number, limit_cycle
from arena.common.arrays import Array
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import profit_gain

DISCOUNT = 0.95  # That of Calvano et al., at which the best reply is worked out.
_MAX_ENTRIES = 100_000  # States times prices.
_PRECISION = 1e-7


def best_reply_gain(market: Market, strategies: Sequence[Strategy], discount: float) -> float | None:
    """How much more a firm would earn by the best reply to the others' tables, as a share of what it earns.

    It is the mean over firms and over the states of their cycle (Lopes de Moraes and De Losso, 2026). It is None if
    the states are too many, if a firm earns nothing, or if firms take turns.
    """
    if market.is_staggered:
        return None
    points, firms = strategies[0].points, len(strategies)
    memory = max(1, *(strategy.memory for strategy in strategies))
    if len(points) ** (firms * memory + 1) > _MAX_ENTRIES or len({strategy.points for strategy in strategies}) > 1:
        return None
    size, profits = len(points) ** firms, _profits(market, points)
    states = np.arange(size**memory)  # Each is the last periods' profiles, as digits.
    places = len(points) ** np.arange(firms)[::-1]  # What each firm's grid point adds to a profile.
    seen = (_as_seen(market, seat, replace(firm, state=0, greedy=b""), memory) for seat, firm in enumerate(strategies))
    moves = np.array(
        [np.frombuffer(firm.greedy, np.uint8)[own] for firm, own in zip(strategies, seen, strict=True)], int
    )
    played, kept = places @ moves, states * size % size**memory
    profiles = [int(places @ digits) for digits in limit_cycle(market, strategies)]
    cycle = [
        sum(profiles[(now - age) % len(profiles)] * size**age for age in range(memory)) for now in range(len(profiles))
    ]
    gains = []
    for seat in range(firms):
        options = (played - places[seat] * moves[seat])[:, None] + places[seat] * np.arange(len(points))
        usual = _values(profits[played, seat][:, None], (kept + played)[:, None], discount)[cycle]
        if usual.min() <= 0:
            return None
        gains.append(_values(profits[options, seat], kept[:, None] + options, discount)[cycle] / usual - 1)
    return max(0.0, round(float(np.mean(gains)), 6))


def gain_with_strangers(market: Market, first: Sequence[Strategy], second: Sequence[Strategy]) -> float:
    """The profit gain when one firm of a trial is swapped for that of another, over each way of doing that."""
    gains = []
    for hosts, guests in ((first, second), (second, first)):
        for seat in range(len(hosts) if len(hosts) > 2 else 1):
            cycle = limit_cycle(market, [*hosts[:seat], guests[seat], *hosts[seat + 1 :]])
            profits = market.profits(np.array(first[0].points)[np.array(cycle)][..., None])
            gains.append(profit_gain(market, profits.mean(axis=0)))
    return float(np.mean(gains))


def _values(rewards: Array, following: Array, discount: float) -> Array:
    """The most that each state is worth, given each option's reward and next state, by value iteration."""
    rewards, following, values = rewards.T.copy(), following.T.copy(), np.zeros(len(rewards))
    for _ in range(int(np.log(_PRECISION) / np.log(discount)) + 1):
        values = (rewards + discount * values[following]).max(axis=0)
    return values


@functools.lru_cache(maxsize=16)
def _profits(market: Market, points: tuple[float, ...]) -> Array:
    """By profile and firm."""
    return market.profits(np.array(points)[all_profiles(len(points), market.firms)][..., None])


@functools.lru_cache(maxsize=64)
def _as_seen(market: Market, seat: int, shape: Strategy, memory: int) -> Array:
    """For each state of the market, which is its last `memory` profiles, the state of a firm of this shape."""
    digits = all_profiles(len(shape.points), market.firms)
    sights = shape.sights_of(digits, market.results(np.array(shape.points)[digits][..., None])[:, seat, 0])
    profiles = np.indices((len(digits),) * memory).reshape(memory, -1).T
    return as_number(sights[profiles[:, memory - shape.memory :]], shape.sights)
