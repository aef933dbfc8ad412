"""α-Rank, maximal lotteries and Nash averaging: methods that solve the game whose strategies are the players."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from arena.common.arrays import Array
from arena.solvers.normal_form.alpha_rank import alpha_rank
from arena.solvers.social_choice.maximal_lottery import maximal_lottery
from arena.stats.standings import Ratings, Standing
from arena.tasks.rank.head_to_head import HeadToHead, margins_of
from arena.tasks.rank.ratings import bootstrapped
from arena.tasks.rank.results import LeaderboardDraft

_INTENSITY = 10  # Of selection in α-Rank, over the range of payoffs.


def add_cycles(
    head_to_head: HeadToHead,
    fillings: Sequence[HeadToHead],
    key: Literal["maximal_lottery", "nash_average"],
    draft: LeaderboardDraft,
) -> None:
    """Add the cycles to the draft. If there are any, the mix of players that none beats goes under `key`."""
    cycles = draft.details["cycles"] = head_to_head.cycles(fillings)
    if not cycles["transitive"]:
        weights = maximal_lottery(margins_of(head_to_head.means()))
        support = [index for index in np.argsort(-weights.round(9), kind="stable") if weights[index] > 1e-9]
        draft.details[key] = {head_to_head.names[index]: float(weights[index]) for index in support}


def meta_game_ratings(head_to_head: HeadToHead, method: str, resamples: int) -> Ratings:
    """The ratings by alpha_rank, maximal_lottery or nash_average."""
    solvers = {"alpha_rank": alpha_ranker(head_to_head), "maximal_lottery": _weights, "nash_average": _margins_over_mix}
    return bootstrapped(head_to_head.names, lambda dice: solvers[method](head_to_head.means(dice)), resamples)


def add_tie_breaks(ranking: list[Standing], head_to_head: HeadToHead, method: str) -> list[Standing]:
    """Give a maximal lottery's standings their margins, or Nash averaging's their weights, which order equal ranks."""
    if method == "alpha_rank":
        return ranking
    by_weight = method == "maximal_lottery"
    values = (_margins_over_mix if by_weight else _weights)(head_to_head.means())
    tie_breaks = dict(zip(head_to_head.names, values.tolist(), strict=True))
    for standing in ranking:
        standing["margin" if by_weight else "weight"] = tie_breaks[standing["name"]]
    return sorted(ranking, key=lambda standing: (standing["rank"], -tie_breaks[standing["name"]]))


def alpha_ranker(head_to_head: HeadToHead) -> Callable[[Array], Array]:
    """α-Rank as a function of a table of means, at the intensity that suits the observed table."""
    observed = head_to_head.means()
    span = float(np.nanmax(observed) - np.nanmin(observed))
    return lambda means: alpha_rank(means, _INTENSITY / span if span else _INTENSITY)


def _weights(means: Array) -> Array:
    return maximal_lottery(margins_of(means)).round(9) + 0.0  # Adding 0 turns -0.0 into 0.0.


def _margins_over_mix(means: Array) -> Array:
    return np.asarray((margins_of(means) @ maximal_lottery(margins_of(means))).round(9) + 0.0)
