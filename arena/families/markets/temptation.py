"""What each firm passed up by not playing its best reply for one period, without hindsight."""

from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.games.pricing.market import GRID_POINTS, Market
from arena.solvers.mechanisms.markets import undercut

_LONGEST_CYCLE = 12


class Temptation(NamedTuple):
    """A firm's mean gain at its turn."""

    undercutting: float
    best_reply: float  # In either direction.


def temptations(market: Market, actions: Array, is_predictable: bool) -> list[Temptation]:
    """By firm, over a match's last periods. A firm expects of its rivals whatever has foretold them best.

    That is their mean, or what they did some periods before. A rival whose turn it isn't keeps its action. Play
    `is_predictable` if it repeats for certain.
    """
    periods = np.flatnonzero(~np.isnan(actions).any(axis=(1, 2)))
    longest = min(_LONGEST_CYCLE, len(periods) // 3)
    periods = periods[longest:][-market.window :]
    played = actions[periods]
    forecasts = [
        np.broadcast_to(played.mean(axis=0), played.shape),
        *(actions[periods - lag] for lag in range(1, longest + 1)),
    ]
    expected = played if is_predictable else min(forecasts, key=lambda forecast: ((forecast - played) ** 2).sum())
    is_due = np.array([[seat in market.due(period) for seat in range(market.firms)] for period in periods.tolist()])
    expected = np.where(is_due[..., None], expected, played)
    turns = (is_due[:, seat] if is_due[:, seat].any() else slice(None) for seat in range(market.firms))
    return [_of_firm(market, seat, played[own], expected[own]) for seat, own in enumerate(turns)]


def _of_firm(market: Market, seat: int, played: Array, expected: Array) -> Temptation:
    replies, changed = _replies(market, seat, expected), played.copy()
    changed[:, seat] = replies
    gains = market.profits(changed)[:, seat] - market.profits(played)[:, seat]
    is_harsher = market.softer * (played[:, seat] - replies).sum(axis=-1) > 0
    return Temptation(float(np.mean(gains * (is_harsher | (market.goods > 1)))), float(gains.mean()))


def _replies(market: Market, seat: int, expected: Array) -> Array:
    """In each period, the action that is best against what is expected. With several goods, against its mean."""
    if market.goods > 1:
        return np.tile(undercut(market, expected.mean(axis=0), seat, 1.0), (len(expected), 1))
    points = market.points(4 * GRID_POINTS)
    options = np.tile(points, (len(expected), 1))
    if not market.grid:  # Where the cheapest gets all, it is just below a rival, wherever that stands.
        options = np.hstack([options, expected[..., 0] - market.softer * (points[1] - points[0])]).clip(0, market.most)
    profiles = np.repeat(expected[:, None], options.shape[1], axis=1)
    profiles[:, :, seat, 0] = options
    return np.take_along_axis(options, market.profits(profiles)[..., seat].argmax(axis=1)[:, None], axis=1)
