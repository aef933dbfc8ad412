"""From ratings to places, each with the range of places that the evidence leaves open."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from arena.stats.estimates import ALPHA, Estimate, is_certain

RatingGap = Callable[[str, str, float], Estimate | None]  # One player's rating less another's, at a level alpha.
_DIGITS = 6  # Ratings that agree in so many decimals are tied.


class PlayerCost(TypedDict):
    calls: int
    usd: float | None  # None if the price of any call is unknown.


class Standing(TypedDict):
    """A player's row of a leaderboard."""

    name: str
    rating: Estimate
    rank: int  # Its place in the order. Equal ratings share one.
    rank_range: list[int]  # The best and the worst place that it may truly have. All the ranges hold at once.
    matches: int
    more_matches: int | None  # About how many more would tell it from the next player.
    worst_case: NotRequired[float]  # If any match is void: the rating by which it is ordered.
    group: NotRequired[int]  # If the players form groups that never met.
    unbeaten: NotRequired[bool]
    winless: NotRequired[bool]
    roles: NotRequired[dict[str, Estimate]]  # Its rating in each role of a game of teams.
    weight: NotRequired[float]  # Under nash_average, its part in the mix that no player beats.
    margin: NotRequired[float]  # Under maximal_lottery, how it fares against that mix.
    cost: NotRequired[PlayerCost]


@dataclass(frozen=True)
class Ratings:
    """What a method makes of some players. Among equal ratings, the order of `estimates` is kept."""

    estimates: Mapping[str, Estimate]
    gap: RatingGap
    worst_cases: Mapping[str, float] | None = None  # If given, these order the players.
    narrows: bool = True  # Whether a gap's interval shrinks with the root of the number of matches.


def standings(
    ratings: Ratings, played: Mapping[str, float], strictest: Callable[[float], float] = float
) -> list[Standing]:
    """The players from the best. `strictest` lowers a level so that it holds wherever play was stopped.

    Bonferroni's rule makes the gaps of all pairs hold at once, and the ranges of places follow from those.
    """
    values = ratings.worst_cases or {name: estimate["mean"] for name, estimate in ratings.estimates.items()}
    keys = {name: round(values[name], _DIGITS) for name in ratings.estimates}
    order = sorted(keys, key=lambda name: -keys[name])
    alpha = strictest(ALPHA / max(1, math.comb(len(order), 2)))
    best, worst = dict.fromkeys(order, 1), dict.fromkeys(order, 1)
    leads: dict[str, Estimate | None] = {}  # Over the next player.
    for above, below in itertools.combinations(order, 2):
        gap = ratings.gap(above, below, alpha)
        leads.setdefault(above, gap)
        if gap and is_certain(gap) and keys[above] == keys[below]:
            continue
        is_clear = gap is not None and gap["low"] > 0 and keys[above] > keys[below]
        best[below] += is_clear
        worst[below] += 1
        worst[above] += not is_clear
    rows = []
    for name in order:
        lead = leads.get(name) if ratings.narrows else None
        standing = Standing(
            name=name,
            rating=ratings.estimates[name],
            rank=1 + sum(key > keys[name] for key in keys.values()),
            rank_range=[best[name], worst[name]],
            matches=round(played[name]),
            more_matches=_matches_to_clear(lead, played[name]) if lead and played[name] else None,
        )
        if ratings.worst_cases:
            standing["worst_case"] = values[name]
        rows.append(standing)
    return rows


def _matches_to_clear(lead: Estimate, played: float) -> int | None:
    """How many more matches would make a lead clear, were it to stay as it is while its interval shrinks."""
    if -math.inf < lead["low"] <= 0 and lead["mean"] > max(10**-_DIGITS, 1e-4 * (lead["high"] - lead["low"])):
        return math.ceil(played * ((1 - lead["low"] / lead["mean"]) ** 2 - 1))
    return None
