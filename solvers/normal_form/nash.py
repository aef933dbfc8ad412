"""The Nash equilibria of a table: finding them by a named method, and choosing one among them."""

import functools
import itertools
import warnings
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.common.errors import InputError, TooLargeError, unknown
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import many_players
from arena.solvers.normal_form.best_response import nash_conv
from arena.solvers.normal_form.lemke_howson import lemke_howson
from arena.solvers.normal_form.pure import pure_equilibria
from arena.solvers.normal_form.vertex_enumeration import Equilibrium, Mixed, extreme_equilibria

METHODS = ("exact", "pure", "support_enumeration", "vertex_enumeration", "lemke_howson", "linear_program")
_NASHPY_MOVES = 20  # For both seats together.

Vector = NDArray[np.float64]


class TableSolution(NamedTuple):
    """The equilibria of a table that a method found."""

    equilibria: tuple[Equilibrium, ...]
    complete: bool  # Whether every extreme equilibrium is certain to be listed.


@functools.lru_cache(maxsize=256)
def solve(table: PayoffTable, method: str = "exact") -> TableSolution:
    """The Nash equilibria by one of the `METHODS`. For two players, `exact` lists every extreme one."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method == "pure":
        return TableSolution(tuple(pure_equilibria(table)), complete=False)
    if table.seats != 2:
        if method != "exact":
            raise InputError(f"method={method} is for two players, and this game has {table.seats}; leave it out")
        return TableSolution(*many_players.equilibria(table))
    if method == "exact":
        try:
            return TableSolution(tuple(extreme_equilibria(table)), complete=True)
        except TooLargeError as error:
            raise TooLargeError(f"{error}; method={_for_one(table)} finds one") from None
    equilibria = set(_by_nashpy(table, method))
    if not equilibria and method == "lemke_howson":
        equilibria = set(lemke_howson(table))
    return TableSolution(tuple(sorted(equilibria, reverse=True)), complete=False)


def _for_one(table: PayoffTable) -> str:
    return "lemke_howson" if table.constant_sum is None else "linear_program"


@functools.lru_cache(maxsize=256)
def all_or_one(table: PayoffTable) -> TableSolution:
    """Every equilibrium, or one where the game is too large for that."""
    try:
        return solve(table)
    except TooLargeError:
        if table.seats != 2:
            raise
    return solve(table, _for_one(table))


def _by_nashpy(table: PayoffTable, method: str) -> Iterator[Equilibrium]:
    """Nashpy's answers as fractions. It can miss equilibria, and what is not an equilibrium is dropped."""
    import nashpy

    if method == "linear_program" and table.constant_sum is None:
        raise InputError("method=linear_program needs a zero-sum or constant-sum game; leave the method out")
    if sum(table.shape) > _NASHPY_MOVES and method != "linear_program":
        if method == "lemke_howson":
            return
        raise TooLargeError(f"method={method} takes at most {_NASHPY_MOVES} moves in all; try method=lemke_howson")
    row, column = table.floats[..., 0], table.floats[..., 1]
    game = nashpy.Game(row, -row if method == "linear_program" else column)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            if method == "linear_program":
                profiles = [game.linear_program()]
            elif method == "lemke_howson":
                with np.errstate(all="raise", divide="ignore", invalid="ignore"):
                    profiles = list(game.lemke_howson_enumeration())
            else:
                profiles = list(getattr(game, method)())
        except FloatingPointError:  # Its numbers square with each pivot, and once infinite, it would go on for ever.
            return
        except (ValueError, RuntimeError, IndexError) as error:
            cause = str(error).strip().split("\n")[0]
            raise InputError(f"Nashpy's {method} fails on this game ({cause}); leave the method out") from None
    for profile in profiles:
        if tuple(map(len, profile)) == table.shape and np.isfinite(np.concatenate(profile)).all():
            mixes = tuple(map(_fractions, profile))
            if nash_conv(table.exact, mixes) <= 1e-6 * np.ptp(table.floats):
                yield mixes


def _fractions(mix: Vector) -> Mixed:
    shares = np.maximum(mix, 0) / np.maximum(mix, 0).sum()
    near = tuple(Fraction(float(share)).limit_denominator(10**6) for share in shares)
    return near if sum(near) == 1 else tuple(Fraction(f"{share:.12f}") for share in shares)


@functools.lru_cache(maxsize=256)
def highest_entropy(table: PayoffTable) -> tuple[Vector, ...]:
    """The equilibrium of highest entropy, which in a degenerate game need not be an extreme one."""

    def entropy(_: int, mix: Vector) -> float:
        return -float(mix @ np.log(mix + 1e-300))

    return _best(table, entropy)


def most_likely(table: PayoffTable, counts: Sequence[Vector]) -> tuple[Vector, ...]:
    """The equilibrium that best explains how often each seat made each move."""

    def likelihood(seat: int, mix: Vector) -> float:
        return float(counts[seat] @ np.log(mix + 1e-9) / counts[seat].sum())

    return _best(table, likelihood)


def nearest(table: PayoffTable, mixes: Sequence[Vector]) -> tuple[Vector, ...]:
    """The equilibrium at the least Euclidean distance from these strategies."""
    return _best(table, lambda seat, mix: -float(((mix - mixes[seat]) ** 2).sum()))


def _best(table: PayoffTable, score: Callable[[int, Vector], float]) -> tuple[Vector, ...]:
    """The equilibrium with the highest sum of a concave score of each seat's strategy; the first of equals."""
    candidates = (
        tuple(_best_mixture(corners, functools.partial(score, seat)) for seat, corners in enumerate(subset))
        for subset in _nash_subsets(table)
    )
    return max(candidates, key=lambda profile: round(sum(itertools.starmap(score, enumerate(profile))), 9))


@functools.lru_cache(maxsize=256)
def _nash_subsets(table: PayoffTable) -> list[tuple[Vector, ...]]:
    """Pairs of sets of strategies, any mixtures of which are in equilibrium (Jansen, 1981)."""
    equilibria = all_or_one(table).equilibria
    if table.seats != 2:
        return [tuple(np.array([mix], float) for mix in profile) for profile in equilibria]
    partners: dict[Mixed, frozenset[Mixed]] = {}
    for x, y in equilibria:
        partners[x] = partners.get(x, frozenset()) | {y}
    closed: set[frozenset[Mixed]] = set()
    for replies in partners.values():  # The maximal subsets are the intersections of these sets.
        closed |= {replies & other for other in closed if replies & other} | {replies}
    subsets = [([x for x, replies in partners.items() if ys <= replies], sorted(ys, reverse=True)) for ys in closed]
    return [(np.array(xs, float), np.array(ys, float)) for xs, ys in sorted(subsets, reverse=True)]


def _best_mixture(corners: Vector, score: Callable[[Vector], float]) -> Vector:
    if len(corners) == 1:
        return np.array(corners[0])
    from scipy.optimize import minimize

    weights = minimize(
        lambda weights: -score(np.maximum(weights, 0) @ corners),
        np.full(len(corners), 1 / len(corners)),
        method="SLSQP",
        bounds=[(0, 1)] * len(corners),
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-12,
    ).x.clip(0)
    return np.array(weights / weights.sum() @ corners)
