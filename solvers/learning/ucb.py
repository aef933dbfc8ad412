"""The bandit algorithm UCB-tuned (Auer, Cesa-Bianchi and Fischer, 2002). Of equal indices, the lowest arm wins.

An arm is a row of three numbers: how often it was pulled, the sum of its rewards, and the sum of their squares.

Training picks the very arms that `best_arm` would, and seldom works out an index:

- An index only rises while its arm rests. So each arm has a *ceiling*, the index that it will have at the end of the
  current stretch of pulls, and the arms are kept in the order of those.
- An index is a mean plus a bonus, and the bonus times the arm's pulls never falls. So the leader has a *lead*: its
  pulls times the least by which it passes the next ceiling. Each reward less that ceiling adds to it.
"""

from typing import Any

import numpy as np

from arena.solvers.compiling import compiled, inlined

_STRETCH = 1024  # A stretch is so many times shorter than all the pulls before it.
# A firm's progress: its pulls, the last one of the stretch, the last arm's place, its lead, and the next ceiling.
PULLS, END, PLACE, LEAD, NEXT = range(5)
_LOG_END, _FLOOR = 5, 6  # The logarithm at the stretch's end, and the least share of a ceiling's bonus within it.
FIELDS = 7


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
def next_arm(arms: Any, order: Any, ceilings: Any, progress: Any, firm: int) -> Any:
    """The arm to pull, for a firm whose lead or stretch has run out. It first pulls each once, in its first `order`."""
    pulls, count = progress[firm, PULLS], order.shape[1]
    progress[firm, LEAD] = -np.inf
    if pulls < count:
        return order[firm, int(pulls)]
    if pulls > progress[firm, END]:
        progress[firm, END] = pulls + pulls // _STRETCH
        progress[firm, _LOG_END] = np.log(progress[firm, END])
        # A bonus grows more slowly than the logarithm. The rest is room for rounding.
        progress[firm, _FLOOR] = np.log(pulls) / progress[firm, _LOG_END] * (1 - 1e-8)
        for place in range(count):
            _put_in_order(arms, order, ceilings, firm, place, place + 1, progress[firm, _LOG_END])
    else:
        _put_in_order(arms, order, ceilings, firm, int(progress[firm, PLACE]), count, progress[firm, _LOG_END])
    place, own, total = 0, arms[firm, order[firm, 0], 0], arms[firm, order[firm, 0], 1]
    lead = total + (ceilings[firm, 0] * own - total) * progress[firm, _FLOOR] - ceilings[firm, 1] * own
    if lead > 0:
        progress[firm, LEAD], progress[firm, NEXT] = lead, ceilings[firm, 1]
    else:
        log_time, highest, other = np.log(pulls), -np.inf, 0
        while other < count and ceilings[firm, other] >= highest:
            arm = order[firm, other]
            index = _index(arms[firm, arm, 0], arms[firm, arm, 1], arms[firm, arm, 2], log_time)
            if index > highest or (index == highest and arm < order[firm, place]):
                place, highest = other, index
            other += 1
    progress[firm, PLACE] = place
    return order[firm, place]


@inlined
def _put_in_order(arms: Any, order: Any, ceilings: Any, firm: int, place: int, among: int, log_end: float) -> None:
    """Renew the ceiling of the arm at a place, and move it to where it belongs among the first so many."""
    arm = order[firm, place]
    ceiling = _index(arms[firm, arm, 0], arms[firm, arm, 1], arms[firm, arm, 2], log_end)
    while place + 1 < among and ceilings[firm, place + 1] > ceiling:
        order[firm, place], ceilings[firm, place] = order[firm, place + 1], ceilings[firm, place + 1]
        place += 1
    while place > 0 and ceilings[firm, place - 1] < ceiling:
        order[firm, place], ceilings[firm, place] = order[firm, place - 1], ceilings[firm, place - 1]
        place -= 1
    order[firm, place], ceilings[firm, place] = arm, ceiling
