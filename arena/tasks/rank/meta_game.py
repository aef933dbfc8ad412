"""α-Rank, maximal lotteries and Nash averaging: methods that solve the game whose strategies are the players."""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np

from arena.common.arrays import Array
from arena.solvers.normal_form.alpha_rank import alpha_rank
from arena.solvers.social_choice.maximal_lottery import maximal_lottery
from arena.tasks.rank.head_to_head import HeadToHead, margins_of
from arena.tasks.rank.places import bootstrap, standings_of_draws
from arena.tasks.rank.results import LeaderboardDraft, Standing

_INTENSITY = 10  # Of selection in α-Rank, over the range of payoffs.


def add_cycles(
    head_to_head: HeadToHead, key: Literal["maximal_lottery", "nash_average"], draft: LeaderboardDraft
) -> None:
    """Add the cycles to the draft. If there are any, the mix of players that none beats goes under `key`."""
    cycles = draft.details["cycles"] = head_to_head.cycles()
    if not cycles["transitive"]:
        weights = maximal_lottery(margins_of(head_to_head.means()))
        support = [index for index in np.argsort(-weights.round(9), kind="stable") if weights[index] > 1e-9]
        draft.details[key] = {head_to_head.names[index]: float(weights[index]) for index in support}


def rank_by_meta_game(head_to_head: HeadToHead, played: Mapping[str, float], draft: LeaderboardDraft) -> list[Standing]:
    """The standings by alpha_rank, maximal_lottery or nash_average. Each of the last two settles ties in the other."""
    means, names = head_to_head.means(), head_to_head.names
    if unmet := int(np.isnan(means[np.triu_indices(len(means), 1)]).sum()):
        draft.notes.append(f"{unmet:,} pairs never met, and count as even.")
    solvers = {"alpha_rank": alpha_ranker(head_to_head), "maximal_lottery": _weights, "nash_average": _margins_over_mix}
    draws = bootstrap(lambda dice: solvers[draft.method](head_to_head.means(dice)), draft.settings.resamples)
    if draft.method == "alpha_rank":
        return standings_of_draws(names, draws, played, draft.sequential_tests)
    by_weight = draft.method == "maximal_lottery"
    tie_breaks = _margins_over_mix(means) if by_weight else _weights(means)
    order = np.argsort(-tie_breaks, kind="stable")
    ranking = standings_of_draws([names[index] for index in order], draws[:, order], played, draft.sequential_tests)
    for standing in ranking:
        standing["margin" if by_weight else "weight"] = float(tie_breaks[names.index(standing["name"])])
    return ranking


def alpha_ranker(head_to_head: HeadToHead) -> Callable[[Array], Array]:
    """α-Rank as a function of a table of means, at the intensity that suits the observed table."""
    observed = head_to_head.means()
    span = float(np.nanmax(observed) - np.nanmin(observed))
    return lambda means: alpha_rank(means, _INTENSITY / span if span else _INTENSITY)


def _weights(means: Array) -> Array:
    return maximal_lottery(margins_of(means)).round(9) + 0.0  # Adding 0 turns -0.0 into 0.0.


def _margins_over_mix(means: Array) -> Array:
    return np.asarray((margins_of(means) @ maximal_lottery(margins_of(means))).round(9) + 0.0)
