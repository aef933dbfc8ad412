"""The symmetric equilibria of the games of a crowd, for one round."""

import functools
import math
from collections.abc import Mapping

import scipy

from arena.games.crowds.beauty_contest import HIGHEST, BeautyContest
from arena.games.crowds.crowd import Crowd
from arena.games.crowds.diners_dilemma import CHEAP, DEAR, DinersDilemma
from arena.games.crowds.divide_the_dollar import DivideTheDollar
from arena.games.crowds.el_farol import GO, STAY, ElFarol
from arena.games.crowds.money_request import BONUS, REQUESTS, MoneyRequest
from arena.games.crowds.public_goods import PublicGoods

Mix = Mapping[int, float]


def binomial(trials: int, chance: float) -> list[float]:
    """The probability of each number of hits, from 0 to `trials`."""
    return [math.comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)]


@functools.singledispatch
def crowd_equilibrium(game: Crowd, seat: int = 0) -> Mix:
    """A seat's probability of each move, in the game's symmetric equilibrium."""
    raise NotImplementedError


@crowd_equilibrium.register
def _public_goods(game: PublicGoods, seat: int = 0) -> Mix:
    return {game.endowment if game.multiplier > game.size else 0: 1}


@crowd_equilibrium.register
def _beauty_contest(game: BeautyContest, seat: int = 0) -> Mix:
    return {HIGHEST if game.factor > 1 else 0: 1}


@crowd_equilibrium.register
def _money_request(game: MoneyRequest, seat: int = 0) -> Mix:
    """Each request is made just so often that the one below it earns as much as the highest."""
    weights: dict[int, int] = {}
    for request in reversed(REQUESTS):
        weights[request] = min(REQUESTS[-1] + 1 - request, BONUS - sum(weights.values()))
    return {request: weight / BONUS for request, weight in sorted(weights.items()) if weight}


@crowd_equilibrium.register
def _el_farol(game: ElFarol, seat: int = 0) -> Mix:
    """Each goes so often that going is worth as much as staying."""
    needed = (game.home - game.crowded) / (game.fun - game.crowded)
    going = scipy.optimize.brentq(
        lambda chance: sum(binomial(game.size - 1, chance)[: game.room]) - needed, 0, 1, xtol=1e-14
    )
    return {STAY: 1 - going, GO: going}


@crowd_equilibrium.register
def _divide_the_dollar(game: DivideTheDollar, seat: int = 0) -> Mix:
    """Equal parts. What is left over goes to the first seats."""
    part, left_over = divmod(game.pie, game.size)
    return {part + 1 if seat < left_over else part: 1}


@crowd_equilibrium.register
def _diners_dilemma(game: DinersDilemma, seat: int = 0) -> Mix:
    dearer = (game.costs[DEAR] - game.costs[CHEAP]) / game.size
    return {DEAR if game.utilities[DEAR] - game.utilities[CHEAP] >= dearer else CHEAP: 1}
