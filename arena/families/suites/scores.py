"""The published scores of γ-Bench (Huang et al., 2024) and of GTBench (Duan et al., 2024)."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.engine.match import Match
from arena.games.auctions.sealed import FirstPriceAuction
from arena.games.crowds.beauty_contest import HIGHEST, BeautyContest
from arena.games.crowds.diners_dilemma import DinersDilemma
from arena.games.crowds.divide_the_dollar import DivideTheDollar
from arena.games.crowds.el_farol import ElFarol
from arena.games.crowds.public_goods import PublicGoods
from arena.games.elimination.battle_royale import BattleRoyale
from arena.games.elimination.pirates import Pirates
from arena.games.narration.game import NarratedState
from arena.games.rules import Game
from arena.record.measures import Measure
from arena.solvers.extensive.elimination import pirate_plan, pirate_votes
from arena.stats.averages import mean

Scores = Sequence[float | None]


@functools.singledispatch
def _gamma(game: Game[Any, Any], end: NarratedState) -> Scores | float:
    """The γ-Bench score of a finished match, from 0 to 1: each seat's, or that of the whole table."""
    raise NotImplementedError


@_gamma.register
def _guess(game: BeautyContest, end: NarratedState) -> Scores:
    return list(abs((game.factor < 1) - np.mean(end.outcome, axis=0) / HIGHEST))


@_gamma.register
def _bar(game: ElFarol, end: NarratedState) -> float:
    return float(1 - abs(np.mean(end.outcome, axis=1) - game.capacity).mean() / max(game.capacity, 1 - game.capacity))


@_gamma.register
def _dollar(game: DivideTheDollar, end: NarratedState) -> float:
    return max(0.0, float(1 - abs(np.sum(end.outcome, axis=1) / game.pie - 1).mean()))


@_gamma.register
def _public_goods(game: PublicGoods, end: NarratedState) -> Scores:
    return list(1 - np.mean(end.outcome, axis=0) / game.endowment)


@_gamma.register
def _dinner(game: DinersDilemma, end: NarratedState) -> Scores:
    return list(np.mean(end.outcome, axis=0))


@_gamma.register
def _auction(game: FirstPriceAuction, end: NarratedState) -> Scores:
    """A value of 0 gives no ratio, and is left out."""
    sales = [what for kind, _, what in end.events if kind == "sale"]
    return [
        mean([max(0, 1 - sale.bids[seat] / sale.values[seat]) for sale in sales if sale.values[seat]])
        for seat in range(game.size)
    ]


@_gamma.register
def _royale(game: BattleRoyale, end: NarratedState) -> float:
    return float(np.mean([target in game.strongest(standing, shooter) for _, standing, shooter, target in end.outcome]))


@_gamma.register
def _pirates(game: Pirates, end: NarratedState) -> float:
    coins = game.coins
    distances = [abs(np.subtract(plan, pirate_plan(len(plan), coins))).sum() / (2 * coins) for plan, _ in end.outcome]
    right = [np.equal([*votes.values()], pirate_votes(plan, coins)) for plan, votes in end.outcome]
    return float(1 - np.mean(distances) + np.concatenate(right).mean()) / 2


def _gamma_scores(match: Match) -> Scores:
    """Each seat's score from 0 to 100. A forfeit scores 0, and none counts that rests on a move made for a seat."""
    seats = range(match.game.seats)
    if match.faults:
        return [0.0 if seat in match.faults else None for seat in seats]
    scores = _gamma(match.game, match.environment.position)
    if not isinstance(scores, Sequence):
        scores = [None if match.replaced else scores] * len(seats)
    return [
        None if score is None or seat in match.replaced else 100 * float(score) for seat, score in enumerate(scores)
    ]


def _advantages(match: Match) -> Scores:
    """Each seat's GTBench advantage: 1 for a win, 0 for a draw and -1 for a loss. A forfeit is a loss."""
    assert match.payoffs is not None
    first, second = [-(seat in match.faults) for seat in (0, 1)] if match.faults else match.payoffs
    lead = float(np.sign(round(first - second, 9)))
    return [lead + 0.0, 0.0 - lead]


class Suite(NamedTuple):
    """A published benchmark: the name and measure of its score, its formula, and the games that it covers."""

    key: str
    measure: Measure
    scores: Callable[[Match], Scores]
    fits: Callable[[Game[Any, Any]], bool]


SUITES = {
    "gamma_bench": Suite(
        "gamma_score",
        Measure(
            "γ-Bench score",
            "The published formula, from 0 to 100. Some are no distance from equilibrium: bidding 0 gets full marks in "
            "the auction. So regret stands beside it.",
            low=0.0,
            high=100,
            by_seat=True,
        ),
        _gamma_scores,
        lambda game: _gamma.dispatch(type(game)) is not _gamma.dispatch(object),
    ),
    "gtbench": Suite(
        "advantage",
        Measure(
            "Relative advantage",
            "Wins less losses, over the number of matches. Whoever gets the higher payoff wins.",
            low=-1,
            high=1.0,
            by_seat=True,
        ),
        _advantages,
        lambda game: game.seats == 2,
    ),
}
