"""What bargainers get: by the logic of offers (Ståhl, 1972; Rubinstein, 1982), and by axioms.

The axiomatic solutions take the payoffs of the possible deals, and allow lotteries over them.
"""

import itertools
from collections.abc import Sequence

import numpy as np

Pair = tuple[float, float]


def rubinstein(discounts: Pair) -> float:
    """The first proposer's share when there is no deadline."""
    return (1 - discounts[1]) / (1 - discounts[0] * discounts[1])


def subgame_perfect_offers(pie: float, discounts: Pair, deadline: int, outside: Pair = (0, 0)) -> list[float]:
    """What the proposer offers in each round: the least that is accepted. The first seat proposes first."""
    offers = [outside[deadline % 2]]
    for rounds_gone in reversed(range(deadline - 1)):
        responder = 1 - rounds_gone % 2
        offers.append(max(outside[responder], discounts[responder] * (pie - offers[-1])))
    return offers[::-1]


def pareto_frontier(deals: Sequence[Pair]) -> list[Pair]:
    """The payoffs that no deal betters for one without worsening for the other, by rising first payoff."""
    frontier: list[Pair] = []
    for deal in sorted(set(deals), reverse=True):
        if not frontier or deal[1] > frontier[-1][1]:
            frontier.append(deal)
    return frontier[::-1]


def _hull(deals: Sequence[Pair]) -> list[Pair]:
    """The corners of the frontier, once lotteries are allowed."""
    corners: list[Pair] = []
    for x, y in pareto_frontier(deals):
        while corners[1:]:
            (x0, y0), (x1, y1) = corners[-2:]
            if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                break
            corners.pop()
        corners.append((x, y))
    return corners


def nash_solution(deals: Sequence[Pair], fallback: Pair = (0, 0), weight: float = 0.5) -> Pair:
    """The payoffs with the highest product of gains (Nash, 1950). `weight` is the exponent of the first seat's."""
    corners = _hull(deals)
    points = corners[:1]
    for (x0, y0), (x1, y1) in itertools.pairwise(corners):
        along = weight * (y0 - fallback[1]) / (y0 - y1) - (1 - weight) * (x0 - fallback[0]) / (x1 - x0)
        along = min(1.0, max(0.0, along))
        points.append((x0 + along * (x1 - x0), y0 + along * (y1 - y0)))
    products = [max(0, x - fallback[0]) ** weight * max(0, y - fallback[1]) ** (1 - weight) for x, y in points]
    return points[products.index(max(products))]


def _in_proportion(deals: Sequence[Pair], fallback: Pair, gains: Pair) -> Pair:
    xs, ys = np.array(_hull(deals), float).T
    excess = (xs - fallback[0]) * gains[1] - (ys - fallback[1]) * gains[0]
    return float(np.interp(0, excess, xs)), float(np.interp(0, excess, ys))


def kalai_smorodinsky(deals: Sequence[Pair], fallback: Pair = (0, 0)) -> Pair:
    """The payoffs at which each gets the same share of the most that it could gain (Kalai and Smorodinsky, 1975)."""
    xs, ys = np.array(_hull(deals), float).T
    most = np.interp(fallback[1], ys[::-1], xs[::-1]), np.interp(fallback[0], xs, ys)
    return _in_proportion(deals, fallback, (most[0] - fallback[0], most[1] - fallback[1]))


def egalitarian(deals: Sequence[Pair], fallback: Pair = (0, 0)) -> Pair:
    """The payoffs with equal gains (Kalai, 1977), or the efficient point that is nearest to that."""
    return _in_proportion(deals, fallback, (1, 1))


SOLUTIONS = {"nash": nash_solution, "kalai_smorodinsky": kalai_smorodinsky, "egalitarian": egalitarian}


def last_price(reservation: int, others: tuple[int, int], selling: bool) -> int:
    """The best price to offer, take it or leave it, to a rival whose whole cost or value is uniform on `others`."""
    low, high = others
    if selling:
        return max(reservation, min(high, max(low, (reservation + high + 1) // 2)))
    return min(reservation, max(low, min(high, (reservation + low) // 2)))
