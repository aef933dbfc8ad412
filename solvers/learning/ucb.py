"""The bandit algorithm UCB-tuned (Auer, Cesa-Bianchi and Fischer, 2002). Of equal indices, the lowest arm wins.

An arm is a row of three numbers: how often it was pulled, the sum of its rewards, and the sum of their squares.

An index changes slowly while its arm rests, and only upwards. So in training an arm has a *ceiling*, the index that it
will have at the end of the current stretch of pulls, and the arms are kept in the order of those. Most pulls then need
no index but one, and pick the very arm that `best_arm` would.
"""

from typing import Any

import numpy as np

from arena.solvers.compiling import compiled, inlined

_STRETCH = 1024  # A stretch is so many times shorter than all the pulls before it.
_PULLS, _END, _LOG_END, _FLOOR = range(4)  # A clock's fields. The last is the least share of a ceiling's bonus.
CLOCK_FIELDS = 4


@inlined
def _index(pulls: float, total: float, squares: float, log_time: float) -> Any:
    share = 1 / pulls
    mean, spread = total * share, log_time * share
    return mean + np.sqrt(spread * min(0.25, max(0.0, squares * share - mean * mean) + np.sqrt(2 * spread)))


@compiled
def best_arm(arms: Any) -> int:
    """The first arm that was never pulled, or else the one with the highest index."""
    log_time, best, highest = np.log(arms[:, 0].sum()), 0, -np.inf
    for arm in range(len(arms)):
        index = _index(arms[arm, 0], arms[arm, 1], arms[arm, 2], log_time) if arms[arm, 0] else np.inf
        if index > highest:
            best, highest = arm, index
    return best


@compiled
def next_place(arms: Any, order: Any, ceilings: Any, clocks: Any, firm: int) -> Any:
    """The place in a firm's `order` of the arm to pull. It first pulls each once, in the order that it was given."""
    pulls, count = clocks[firm, _PULLS], order.shape[1]
    place = int(pulls)
    if pulls >= count:
        if pulls > clocks[firm, _END]:
            _begin_stretch(arms, order, ceilings, clocks, firm)
        place, leader = 0, order[firm, 0]
        mean = arms[firm, leader, 1] / arms[firm, leader, 0]
        if mean + (ceilings[firm, 0] - mean) * clocks[firm, _FLOOR] <= ceilings[firm, 1]:
            log_time, highest, other = np.log(pulls), -np.inf, 0
            while other < count and ceilings[firm, other] >= highest:
                arm = order[firm, other]
                index = _index(arms[firm, arm, 0], arms[firm, arm, 1], arms[firm, arm, 2], log_time)
                if index > highest or (index == highest and arm < order[firm, place]):
                    place, highest = other, index
                other += 1
    return place


@compiled
def record(arms: Any, order: Any, ceilings: Any, clocks: Any, firm: int, place: int, reward: float) -> None:
    """Take down the reward of the arm at this place of the order."""
    arm, count = order[firm, place], order.shape[1]
    arms[firm, arm, 0] += 1
    arms[firm, arm, 1] += reward
    arms[firm, arm, 2] += reward * reward
    clocks[firm, _PULLS] += 1
    if clocks[firm, _PULLS] > count:
        ceiling = _index(arms[firm, arm, 0], arms[firm, arm, 1], arms[firm, arm, 2], clocks[firm, _LOG_END])
        while place + 1 < count and ceilings[firm, place + 1] > ceiling:
            order[firm, place], ceilings[firm, place] = order[firm, place + 1], ceilings[firm, place + 1]
            place += 1
        _lift(order, ceilings, firm, place, arm, ceiling)


@inlined
def _begin_stretch(arms: Any, order: Any, ceilings: Any, clocks: Any, firm: int) -> None:
    pulls = clocks[firm, _PULLS]
    clocks[firm, _END] = pulls + pulls // _STRETCH
    clocks[firm, _LOG_END] = log_end = np.log(clocks[firm, _END])
    clocks[firm, _FLOOR] = np.log(pulls) / log_end * (1 - 1e-9)  # A bonus grows more slowly than the logarithm.
    for place in range(order.shape[1]):
        arm = order[firm, place]
        _lift(
            order,
            ceilings,
            firm,
            place,
            arm,
            _index(arms[firm, arm, 0], arms[firm, arm, 1], arms[firm, arm, 2], log_end),
        )


@inlined
def _lift(order: Any, ceilings: Any, firm: int, place: int, arm: int, ceiling: float) -> None:
    """Put an arm at this place of the order, or as much earlier as its ceiling warrants."""
    while place > 0 and ceilings[firm, place - 1] < ceiling:
        order[firm, place], ceilings[firm, place] = order[firm, place - 1], ceilings[firm, place - 1]
        place -= 1
    order[firm, place], ceilings[firm, place] = arm, ceiling
