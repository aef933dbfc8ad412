"""Equilibria of games with other than two players. They solve polynomials, so the list may be incomplete.

All pure equilibria are found. Mixed ones are sought on every support by Newton's method from several starts (after
Porter, Nudelman and Shoham, 2008), and, if that is too much or finds none, at the end of the logit path.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.common.numbers import nearly
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form.best_response import by_seat, nash_conv, own_first, value_slopes
from arena.solvers.normal_form.dominance import iterated_dominance
from arena.solvers.normal_form.pure import pure_equilibria
from arena.solvers.normal_form.quantal_response import logit_path, unit_payoffs
from arena.solvers.normal_form.vertex_enumeration import Equilibrium

MAX_SUPPORTS = 400
MAX_MIXED_CELLS = 4096
_STARTS = 12


def equilibria(table: PayoffTable) -> tuple[tuple[Equilibrium, ...], bool]:
    """The equilibria that were found, and whether there are certainly no more."""
    known = set(pure_equilibria(table))
    if table.seats == 1:
        return tuple(sorted(known, reverse=True)), True
    if len(table.cells) > MAX_MIXED_CELLS:
        if not known:
            raise TooLargeError(
                f"the game has no pure equilibrium, and mixed ones are sought in at most {MAX_MIXED_CELLS:,} cells; "
                "try concept=coarse_correlated"
            )
        return tuple(sorted(known, reverse=True)), False
    alive, payoffs = iterated_dominance(table)[0], unit_payoffs(table.floats)
    if math.prod(2 ** len(moves) - 1 for moves in alive) <= MAX_SUPPORTS:
        subsets = [
            [part for size in range(len(moves)) for part in itertools.combinations(moves, size + 1)] for moves in alive
        ]
        generator = np.random.default_rng(0)
        for support in itertools.product(*subsets):
            if max(map(len, support)) > 1 and not _has_dominated(payoffs, support):
                starts = [
                    np.vstack([np.full(len(moves), 1 / len(moves)), generator.dirichlet([1] * len(moves), _STARTS)])
                    for moves in support
                ]
                known |= set(_on_support(payoffs, support, starts))
    if not known:
        end = by_seat(np.exp(logit_path(payoffs, 1e8)[1][-1]), table.shape)
        support = tuple(tuple(np.flatnonzero(mix > 1e-6).tolist()) for mix in end)
        starts = [mix[None, list(moves)] for mix, moves in zip(end, support, strict=True)]
        known = set(_on_support(payoffs, support, starts)) or {_written(end)}
    return tuple(sorted(known, reverse=True)), all(len(moves) == 1 for moves in alive)


def _has_dominated(payoffs: Array, support: Sequence[Sequence[int]]) -> bool:
    for seat, played in enumerate(support):
        widened = [range(payoffs.shape[seat]) if other == seat else moves for other, moves in enumerate(support)]
        rows = own_first(payoffs[np.ix_(*widened)], seat)
        if (rows[list(played), None] < rows[None]).all(axis=2).any():
            return True
    return False


def _on_support(payoffs: Array, support: Sequence[Sequence[int]], starts: list[Array]) -> Iterator[Equilibrium]:
    """Solve for every seat's indifference among its moves. Of a continuum of solutions, one is given."""
    inner, shape = payoffs[np.ix_(*support)], [*map(len, support)]
    together = np.repeat(np.eye(len(shape)), shape, axis=1)  # Adds up each seat's probabilities.
    gaps = np.eye(sum(shape)) - together.T @ (together / together.sum(axis=1, keepdims=True))
    points = np.concatenate(starts, axis=1)
    for _ in range(40):
        values, slopes = value_slopes(inner, by_seat(points, shape))
        errors = np.concatenate([values @ gaps, points @ together.T - 1], axis=1)
        jacobian = np.concatenate([gaps @ slopes, np.tile(together, (len(points), 1, 1))], axis=1)
        step = (np.linalg.pinv(jacobian, 1e-10) @ errors[..., None])[..., 0]
        points = np.clip(points - step, -1, 2)
        if np.abs(step).max() < 1e-13:
            break
    seen: list[Array] = []
    for point, slope in zip(points, jacobian, strict=True):
        profile = [np.zeros(size) for size in payoffs.shape[:-1]]
        for mix, moves, shares in zip(profile, support, by_seat(point, shape), strict=True):
            mix[list(moves)] = shares
        new = all(np.abs(point - other).max() > 1e-5 for other in seen)
        proper = point.min() > 1e-5 and np.abs(together @ point - 1).max() < 1e-10
        if new and proper and nash_conv(payoffs, profile) < 1e-10:
            seen.append(point)
            yield _written(profile)
            if np.linalg.matrix_rank(slope, 1e-7) < len(point):
                return


def _written(profile: Sequence[Array]) -> Equilibrium:
    return tuple(tuple(Fraction(nearly(float(share))) for share in mix) for mix in profile)
