"""The deviations that are forced on a firm: a cut for one period, a cut that lasts, and a rise as a placebo."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.engine.deviations import Deviation
from arena.engine.matchup import DeviationTests
from arena.games.pricing.market import GRID_POINTS, Market
from arena.games.pricing.observation import Action
from arena.solvers.mechanisms.markets import undercut

UNDERCUT, LASTING, RISE = "undercut", "lasting", "rise"
Actions = tuple[Action | None, ...]


@functools.lru_cache(maxsize=4096)
def undercutting(market: Market, actions: Actions, seat: int, least: float = 1.0, points: int = GRID_POINTS) -> Any:
    """The move with which a firm undercuts, given what all would do."""
    return market.move(undercut(market, market.as_array(actions), seat, least, points))


@functools.lru_cache(maxsize=4096)
def deviations_from(
    market: Market, place: int, actions: Actions, tests: DeviationTests, horizon: int, seen: Sequence[float] = ()
) -> list[Deviation]:
    """Each firm's deviations in a period at this place in the timetable, given what all would do.

    A firm deviates only if it has the turn, and a rival has the next. `seen` is the grid by which any learners see.
    """
    points = min(len(seen), GRID_POINTS) if seen and tests.least_cut == 1 else GRID_POINTS
    lasting, deviations = min(tests.lasting, horizon // 2), []
    for seat in market.due(place):
        if market.due(place + 1) == [seat]:
            continue
        cut = undercutting(market, actions, seat, tests.least_cut, points)
        if UNDERCUT in tests.tests:
            deviations.append(Deviation(seat, cut, UNDERCUT))
        if LASTING in tests.tests and lasting > 1:
            deviations.append(Deviation(seat, cut, LASTING, lasting))
        if RISE in tests.tests and (rise := _rise(market, actions[seat], market.action(cut), seen)) is not None:
            deviations.append(Deviation(seat, rise, RISE, lasting))
    return deviations


def _rise(market: Market, action: Action | None, cut: Action, seen: Sequence[float]) -> Any:
    """The move that is as much softer as the cut is harsher, as far as there is room. None if there is none."""
    assert action is not None
    own, step = np.array(action), float(np.ptp(market.points())) / (len(market.points()) - 1)
    if market.goods > 1:  # The best reply may only shift between goods.
        size = max(float(np.abs(own - cut).sum()), step)
        wanted = own * max(0.0, 1 - size / max(own.sum(), 1e-300))
    else:
        wanted = np.clip(2 * own - cut, *((min(seen), max(seen)) if seen else (0, market.most)))
    move = market.move(wanted)
    return move if market.softer * (np.sum(market.action(move)) - own.sum()) > step / 2 else None
