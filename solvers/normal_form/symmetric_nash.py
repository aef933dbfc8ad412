"""Symmetric Nash equilibria: the mixes of a population in which no strategy earns more than those that are there."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import nash
from arena.solvers.normal_form.symmetric import SymmetricGames

MAX_EXACT = 12  # Strategies of a game for two, once the dominated are gone. Ties make more take minutes.
MAX_SUPPORTS = 300  # That are searched otherwise, from the smallest.
TOLERANCE = 1e-8  # As a share of the largest payoff.
_STARTS, _STEPS, _NUDGE = 8, 30, 1e-6


class SymmetricSolution(NamedTuple):
    mixes: list[Array]
    complete: bool  # Whether every extreme one is certain to be listed.


def symmetric_equilibria(game: SymmetricGames) -> SymmetricSolution:
    """Those of one game. All pure ones are always found."""
    if game.seats == 2 and len(alive := _undominated(game.payoffs[..., 0])) <= MAX_EXACT:
        payoffs = _scaled(game).payoffs[np.ix_(alive, alive)][..., 0]
        exact = [[Fraction(payoff).limit_denominator(10**9) for payoff in row] for row in payoffs.tolist()]
        pairs = [
            [[exact[row][column], exact[column][row]] for column in range(len(alive))] for row in range(len(alive))
        ]
        table = PayoffTable((tuple(map(str, alive)),) * 2, tuple(tuple(cell) for row in pairs for cell in row))
        with contextlib.suppress(TooLargeError):
            found = [np.array(x, float) for x, y in nash.solve(table).equilibria if x == y]
            return SymmetricSolution([mix @ np.eye(game.strategies)[alive] for mix in found], complete=True)
    return SymmetricSolution([*_by_supports(_scaled(game))], complete=False)


def followed(games: SymmetricGames, mix: Array) -> tuple[Array, Array]:
    """An equilibrium of the first game, as it moves in each of them: its shares, and whether it still is one."""
    games = _scaled(games)
    payoffs = games.first.against(mix[:, None])[:, 0]
    best = np.flatnonzero(payoffs >= payoffs.max() - TOLERANCE)
    shares = _indifferent(games, np.repeat(mix[:, None], len(games), axis=1), np.flatnonzero(mix).tolist(), best)
    holds = _is_equilibrium(games, shares)
    shares = shares.clip(0)
    return shares / shares.sum(axis=0), holds


def _scaled(games: SymmetricGames) -> SymmetricGames:
    return SymmetricGames(games.payoffs / (np.abs(games.first.payoffs).max() or 1), games.seats)


def _undominated(payoffs: Array) -> list[int]:
    """What is left when strategies that always earn less than some other are taken out, again and again."""
    alive, slack = [*range(len(payoffs))], TOLERANCE * np.abs(payoffs).max()
    while True:
        rows = payoffs[np.ix_(alive, alive)]
        is_beaten = (rows[:, None] < rows[None] - slack).all(axis=2).any(axis=1)
        if not is_beaten.any():
            return alive
        alive = [strategy for strategy, beaten in zip(alive, is_beaten, strict=True) if not beaten]


def _by_supports(game: SymmetricGames) -> Iterator[Array]:
    """Solves for indifference on each support, from several starts. Of a continuum of solutions, several may come."""
    count, dice = game.strategies, np.random.default_rng(0)
    supports = itertools.chain.from_iterable(itertools.combinations(range(count), size + 1) for size in range(count))
    for support in itertools.islice(supports, max(count, MAX_SUPPORTS)):
        starts = np.zeros((count, _STARTS))
        starts[[*support]] = dice.dirichlet(np.ones(len(support)), _STARTS).T
        shares = _indifferent(game, starts, support, np.array(support))
        is_found = _is_equilibrium(game, shares) & (shares[[*support]].min(axis=0) > 1e-4)
        roots = shares.T[is_found]
        distinct = roots[np.unique(roots.round(4), axis=0, return_index=True)[1]]
        yield from distinct[:1] if len(distinct) == _STARTS else distinct  # Then no start moved to any other's root.


def _indifferent(games: SymmetricGames, shares: Array, support: Sequence[int], equals: Array) -> Array:
    """Newton's method: moves shares within a support until the `equals` earn alike, or as nearly as they can."""
    shifts = np.eye(games.strategies)[[*support[1:]]] - np.eye(games.strategies)[support[0]]

    def gaps(at: Array) -> Array:
        payoffs = games.against(at)[equals]
        return np.asarray(payoffs[1:] - payoffs[0])

    for _ in range(_STEPS if len(shifts) else 0):
        slopes = [(gaps(shares + nudge) - gaps(shares - nudge)) / (2 * _NUDGE) for nudge in _NUDGE * shifts[..., None]]
        step = np.einsum("gde,eg->dg", np.linalg.pinv(np.round(slopes, 9).T, 1e-7), gaps(shares))
        shares = shares - shifts.T @ (step / np.maximum(1, np.abs(step).max(axis=0)))
        if np.abs(step).max() < 1e-11:
            break
    return shares


def _is_equilibrium(games: SymmetricGames, shares: Array) -> Array:
    payoffs = games.against(shares)
    gain = payoffs.max(axis=0) - (shares * payoffs).sum(axis=0)
    return np.asarray((shares.min(axis=0) > -TOLERANCE) & (gain < TOLERANCE))
