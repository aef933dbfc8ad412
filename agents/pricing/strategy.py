"""What a Q-learner has learned, and how such strategies play each other."""

import base64
import functools
import itertools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from arena.common.arrays import Array
from arena.games.pricing.market import Market


class StoredStrategy(TypedDict):
    points: Sequence[float]
    firms: Sequence[int]
    memory: int
    state: int
    greedy: str  # Compressed, in base 64.
    results: NotRequired[Sequence[Sequence[float]]]


@dataclass(frozen=True)
class Strategy:
    """An action for each state. A state is the last periods' *sights*, as digits.

    A sight is the grid points of some `firms`, and then the place of its own result among the `results`, if it has any.
    """

    points: tuple[float, ...]
    firms: tuple[int, ...]
    memory: int
    state: int  # The one in which training ended.
    greedy: bytes  # By state, the index of a point.
    # By those firms' grid points, the sales or prices that it tells apart. The identity of saved learners hashes their
    # `repr`, which therefore stays as it is.
    results: tuple[tuple[float, ...], ...] = field(default=(), repr=False)

    @property
    def sights(self) -> int:
        """How many it tells apart."""
        return int(len(self.points) ** len(self.firms)) * (len(self.results[0]) if self.results else 1)

    def following(self, state: int, digits: Sequence[int], result: float) -> int:
        """The state after a period in which each firm, by seat, was at these grid points, and it had this result."""
        for firm in self.firms:
            state = state * len(self.points) + digits[firm]
        if self.results:
            levels = self.results[state % len(self.results)]
            state = state * len(levels) + int(nearest(levels, result))
        return state % len(self.greedy)

    def sights_of(self, digits: Array, results: Array) -> Array:
        """Its sight of each of many periods, which have a row of `digits` and a result each."""
        seen = as_number(digits[:, list(self.firms)], len(self.points))
        if not self.results:
            return seen
        levels = np.array(self.results)
        parts = np.array_split(np.arange(len(seen)), len(seen) // 1024 + 1)  # To bound the memory.
        places = [np.abs(levels[seen[part]] - results[part, None]).argmin(axis=1) for part in parts]
        return np.asarray(seen * levels.shape[1] + np.concatenate(places))

    def stored(self) -> StoredStrategy:
        greedy = base64.b64encode(zlib.compress(self.greedy)).decode()
        stored = StoredStrategy(
            points=self.points, firms=self.firms, memory=self.memory, state=self.state, greedy=greedy
        )
        if self.results:
            stored["results"] = self.results
        return stored

    @classmethod
    def loaded(cls, stored: StoredStrategy) -> Self:
        """The inverse of `stored`. The file may be anyone's, so no more is unpacked than the grid needs."""
        points = tuple(map(float, stored["points"]))
        firms = tuple(map(int, stored["firms"]))
        results = tuple(tuple(map(float, levels)) for levels in stored.get("results", ()))
        memory, seen = int(stored["memory"]), len(points) ** min(len(firms), 64)
        if results and (len(results) != seen or {*map(len, results)} != {len(results[0]) or 1}):
            raise ValueError("a learner's results don't fit its grid")
        size = (seen * (len(results[0]) if results else 1)) ** min(memory, 64)
        greedy = zlib.decompressobj().decompress(base64.b64decode(stored["greedy"]), min(size, 2**30))
        if len(greedy) != size or max(greedy) >= len(points):
            raise ValueError("a learner's table doesn't fit its grid")
        return cls(points, firms, memory, int(stored["state"]) % size, greedy, results)


def nearest(points: Sequence[float], actions: Any) -> NDArray[np.intp]:
    """For each action, the index of the nearest grid point."""
    return np.asarray(np.abs(np.subtract.outer(actions, points)).argmin(axis=-1))


def as_number(digits: Array, base: int) -> Array:
    """The number that each row of digits spells."""
    return np.asarray(digits @ base ** np.arange(digits.shape[-1])[::-1])


def all_profiles(points: int, firms: int) -> Array:
    """Every firm's grid point, in a row for each profile. A row spells its own number."""
    return np.indices((points,) * firms, np.uint8).reshape(firms, -1).T


class PlayedPeriod(NamedTuple):
    """One period of play between strategies, by seat."""

    states: list[int]
    digits: list[int]


def next_states(
    market: Market,
    strategies: Sequence[Strategy],
    states: Sequence[int],
    digits: Sequence[int],
    actions: Sequence[float] = (),
) -> list[int]:
    """Each firm's state after a period at mean demand. `actions` are needed only if one lies off the grid."""
    if any(strategy.results for strategy in strategies):
        results = _results(market, tuple(actions or (strategies[0].points[digit] for digit in digits)))
    else:
        results = (0.0,) * len(strategies)
    return [
        strategy.following(state, digits, result)
        for strategy, state, result in zip(strategies, states, results, strict=True)
    ]


@functools.lru_cache(maxsize=4096)
def _results(market: Market, actions: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(market.results(np.array(actions)[:, None])[:, 0].tolist())


def frozen_play(market: Market, strategies: Sequence[Strategy]) -> Iterator[PlayedPeriod]:
    """The periods of a match at mean demand, from the states in which training ended. All firms take part."""
    states, digits = [strategy.state for strategy in strategies], list[int]()
    for period in itertools.count():
        chosen = [strategy.greedy[state] for strategy, state in zip(strategies, states, strict=True)]
        if period and market.is_staggered:
            movers = market.movers(period)
            chosen = [digit if seat in movers else digits[seat] for seat, digit in enumerate(chosen)]
        digits = chosen
        yield PlayedPeriod(states, digits)
        states = next_states(market, strategies, states, digits)


def limit_cycle(market: Market, strategies: Sequence[Strategy]) -> list[list[int]]:
    """The grid points that end up repeating in `frozen_play`."""
    if not any(strategy.memory for strategy in strategies):
        return [[strategy.greedy[0] for strategy in strategies]]
    seen: dict[tuple[int, ...], int] = {}
    path: list[list[int]] = []
    for period, (states, digits) in enumerate(frozen_play(market, strategies)):
        position = (*states, *digits, *(period % every for every, _ in market.schedules))
        if position in seen:
            break
        seen[position] = period
        path.append(digits)
    cycle = path[seen[position] :]
    # Firms that take turns go through several positions even at fixed prices.
    return next(cycle[:length] for length in range(1, len(cycle) + 1) if cycle[length:] + cycle[:length] == cycle)
