"""What follows from trained learners' tables: the exact best reply to them, and their play with strangers."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from arena.agents.pricing.strategy import Strategy, all_profiles, as_number, frozen_play, limit_cycle
from arena.common.arrays import Array
from arena.families.markets.best_replies import FirmProblem, best_reply_gain
from arena.games.pricing.market import Market
from arena.solvers.learning.policy_iteration import DecisionProblem, long_run
from arena.solvers.mechanisms.markets import profit_gain

_MAX_ENTRIES = 100_000  # States times prices.


class _Chain:
    """Play between tables, as a Markov chain.

    A state is the period's place in the firms' timetable, and then the last periods' outcomes, as digits. An outcome is
    a profile of grid points, with the shock if a firm sees what that did.
    """

    def __init__(self, market: Market, strategies: Sequence[Strategy]) -> None:
        self._market, self._strategies, self._points = market, strategies, strategies[0].points
        self._shocks = market.shocks if _sees_shocks(market, strategies) else (0.0,)
        self._memory = max(1, *(strategy.memory for strategy in strategies))
        self._outcomes = len(self._points) ** market.firms * len(self._shocks)
        self._pasts = self._outcomes**self._memory
        self._places = len(self._points) ** np.arange(market.firms)[::-1]  # What a firm's grid point adds to a profile.
        self.is_small = market.timetable * self._pasts * len(self._points) <= _MAX_ENTRIES

    @functools.cached_property
    def _states(self) -> Array:
        return np.arange(self._market.timetable * self._pasts)

    @functools.cached_property
    def _is_moving(self) -> Array:
        """By firm and state."""
        market = self._market
        by_period = [market.due(period) for period in range(market.timetable)]
        seats = range(market.firms)
        return np.array([[seat in movers for movers in by_period] for seat in seats]).repeat(self._pasts, axis=1)

    @functools.cached_property
    def _digits(self) -> Array:
        """The grid point of each firm in each state."""
        last_profiles = self._states % self._outcomes // len(self._shocks)
        standing = last_profiles // self._places[:, None] % len(self._points)
        chosen = []
        for seat, strategy in enumerate(self._strategies):
            seen = _as_seen(self._market, seat, replace(strategy, state=0, greedy=b""), self._memory, self._shocks)
            chosen.append(np.frombuffer(strategy.greedy, np.uint8)[seen[self._states % self._pasts]])
        return np.where(self._is_moving, chosen, standing)

    def _following(self, profiles: Array) -> Array:
        """The next state for each shock, after each of a row of profiles in each state."""
        next_periods = (self._states // self._pasts + 1) % self._market.timetable
        kept = next_periods * self._pasts + self._states * self._outcomes % self._pasts
        return np.asarray(kept[:, None, None] + profiles[..., None] * len(self._shocks) + np.arange(len(self._shocks)))

    @functools.cached_property
    def _shares(self) -> Array:
        """By state, its share of the time in the long run, from where training ended."""
        past = 0
        for step in itertools.islice(frozen_play(self._market, self._strategies), self._memory):
            past = past * self._outcomes + int(self._places @ step.digits) * len(self._shocks)
        first = self._memory % self._market.timetable * self._pasts + past + np.arange(len(self._shocks))
        return long_run(self._following((self._places @ self._digits)[:, None])[:, 0], first)

    def mean_profits(self) -> Array:
        """By firm, in the long run."""
        return np.asarray(self._shares @ _profits(self._market, self._points)[self._places @ self._digits])

    def problems(self, discount: float) -> Iterator[FirmProblem]:
        """What each firm faces."""
        for seat, own in enumerate(self._digits):
            options = np.where(self._is_moving[seat][:, None], np.arange(len(self._points)), own[:, None])
            profiles = (self._places @ self._digits)[:, None] + self._places[seat] * (options - own[:, None])
            problem = DecisionProblem(_profits(self._market, self._points)[profiles, seat], self._following(profiles))
            yield FirmProblem(problem, own, self._shares, problem.values(own, discount)[self._shares > 0])


def gain_against_tables(market: Market, strategies: Sequence[Strategy], discount: float) -> float | None:
    """The gain of the best reply among firms that are all tables on one grid. None if their states are too many."""
    chain = _Chain(market, strategies)
    return best_reply_gain(chain.problems(discount), discount) if chain.is_small else None


def gain_with_strangers(market: Market, first: Sequence[Strategy], second: Sequence[Strategy]) -> float:
    """The profit gain when one firm of a trial is swapped for that of another, over each way of doing that."""
    gains = []
    for hosts, guests in ((first, second), (second, first)):
        for seat in range(len(hosts) if len(hosts) > 2 else 1):
            gains.append(profit_gain(market, _mean_profits(market, [*hosts[:seat], guests[seat], *hosts[seat + 1 :]])))
    return float(np.mean(gains))


def _mean_profits(market: Market, strategies: Sequence[Strategy]) -> Array:
    """By firm, in the long run. They are NaN if shocks move the firms, and their states are too many."""
    if _sees_shocks(market, strategies):
        chain = _Chain(market, strategies)
        return chain.mean_profits() if chain.is_small else np.full(market.firms, np.nan)
    cycle = np.array(strategies[0].points)[np.array(limit_cycle(market, strategies))]
    return np.asarray(market.profits(cycle[..., None]).mean(axis=0))


def _sees_shocks(market: Market, strategies: Sequence[Strategy]) -> bool:
    return bool(market.shock) and any(strategy.results for strategy in strategies)


@functools.lru_cache(maxsize=16)
def _profits(market: Market, points: tuple[float, ...]) -> Array:
    """By profile and firm."""
    return market.profits(np.array(points)[all_profiles(len(points), market.firms)][..., None])


@functools.lru_cache(maxsize=64)
def _as_seen(market: Market, seat: int, shape: Strategy, memory: int, shocks: tuple[float, ...]) -> Array:
    """For each past of the market, which is its last `memory` outcomes, the state of a firm of this shape."""
    digits = all_profiles(len(shape.points), market.firms)
    actions = np.array(shape.points)[digits][..., None]
    sights = np.column_stack([shape.sights_of(digits, market.results(actions, shock)[:, seat, 0]) for shock in shocks])
    outcomes = np.indices((sights.size,) * memory).reshape(memory, -1).T
    return as_number(sights.ravel()[outcomes[:, memory - shape.memory :]], shape.sights)
