"""Contests as the arrays that a Bradley-Terry fit and its bootstrap need."""

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from arena.common.arrays import Array
from arena.formats.contests import FIRST, SECOND, TIE, Contests

Rated = TypeVar("Rated", bound=Hashable)

_WINS_AND_LOSSES = np.array([[1, 0], [0, 1], [0.5, 0.5]])  # Of the first side, by outcome. A tie is half of each.
_FEW = 4  # Up to so many exponentials are quicker to draw than their sum, a gamma.
_NOTHING = 37  # A weight of exp(-37) is lost in rounding beside that of one contest.


class FitDesign(NamedTuple):
    """A design matrix with the results of its rows, in an order that depends only on that of its columns."""

    matrix: Any  # Sparse. A row times the strengths is the log-odds that its first side wins.
    by_unit: Any  # Sparse, with a column for each unit: its wins in every row, and then its losses.
    unit_sizes: Array  # How many equal units each of the first columns stands for.
    singles: int  # How many columns follow, each for one contest.

    @property
    def unit_count(self) -> float:
        return float(self.unit_sizes.sum() + self.singles)

    @property
    def totals(self) -> Array:
        """Two rows: all the wins, and all the losses."""
        return self._weighed(self.unit_sizes, np.ones(self.singles))

    def resampled(self, dice: np.random.Generator, prior: Array) -> Array:
        """The totals in a Bayesian bootstrap, with `prior` made-up wins and losses in each row.

        Every unit has an exponential weight. A sum of those is a gamma, so equal units are weighed at once.
        """
        totals = self._weighed(dice.standard_gamma(self.unit_sizes), dice.standard_exponential(self.singles))
        for side in totals:
            add_gammas(dice, prior, side)
        return totals

    def _weighed(self, *weights: Array) -> Array:
        return np.asarray(self.by_unit @ np.concatenate(weights)).reshape(2, -1)


class ContestTable(Generic[Rated]):
    """Contests in which every player, pairing and unit has a number. A side is as strong as the mean of its seats.

    `rated` takes a player and its role to whoever gets the rating.
    """

    def __init__(self, contests: Contests, seat_effect: bool, rated: Callable[[str, str], Rated]) -> None:
        units, pairings, outcomes = zip(*contests.counts, strict=True)
        self._outcomes, self._counts = np.array(outcomes), np.array([*contests.counts.values()], float)
        self._units, distinct_units = _numbered([None, *units])  # So None is number 0.
        self._units = self._units[1:]
        self._copies = [contests.copies.get(unit, 1) for unit in distinct_units[1:]]
        self._pairings, distinct_pairings = _numbered(pairings)
        firsts, seconds, games = zip(*distinct_pairings, strict=True)
        side_numbers, sides = _numbered(firsts + seconds)
        self.games: list[str] = sorted(set(games)) if seat_effect else []  # Each has a seat effect.
        self.names = sorted({rated(*seat) for side in sides for seat in side}, key=repr)
        columns = {name: column for column, name in enumerate(self.names)}
        seats = [(row, columns[rated(*seat)], 1 / len(side)) for row, side in enumerate(sides) for seat in side]
        places = np.array(seats).T
        by_side = sparse.csr_array((places[2], places[:2].astype(int)), (len(sides), len(columns)))
        self._leads = by_side[side_numbers[: len(firsts)]] - by_side[side_numbers[len(firsts) :]]
        self._leads.data = self._leads.data.round(12)
        self._leads.eliminate_zeros()
        if seat_effect:
            in_game = np.arange(len(games)), np.searchsorted(self.games, games)
            self._leads = sparse.hstack([self._leads, sparse.csr_array((np.ones(len(games)), in_game))], format="csr")

    def design(self, order: Array) -> FitDesign:
        """The design whose first columns are the `names` at these places. The seat effects follow."""
        leads = self._leads[:, np.concatenate([order, np.arange(len(order), self._leads.shape[1])])]
        leads.sort_indices()
        outcomes = self._outcomes
        if not self.games:  # Without a seat effect, both orders of a pairing share a row.
            lengths = np.diff(leads.indptr)
            is_swapped = (lengths > 0) & (np.append(leads.data, 0)[leads.indptr[:-1]] < 0)
            leads.data *= np.repeat(np.where(is_swapped, -1, 1), lengths)
            outcomes = np.where(is_swapped[self._pairings], np.array([SECOND, FIRST, TIE])[outcomes], outcomes)
        matrix, rows = _distinct_rows(leads)
        cells = 3 * rows[self._pairings] + outcomes
        counts = sparse.csr_array((self._counts, (self._units, cells)), (1 + len(self._copies), 3 * matrix.shape[0]))
        return self._with_results(matrix, counts)

    def _with_results(self, matrix: Any, counts: Any) -> FitDesign:
        """`counts` has a row for the unit None and then for each other, and a column for each outcome of each row."""
        lone, shared = counts[[0]], counts[1:]
        entries = [*zip(shared.indices.tolist(), shared.data.tolist(), strict=True)]
        results = [entries[start:end] for start, end in itertools.pairwise(shared.indptr.tolist())]
        order = sorted(range(len(results)), key=lambda unit: (results[unit], self._copies[unit]))
        copies, is_few = np.array(self._copies, float)[order], np.isin(lone.data, range(1, _FEW + 1))
        singles = lone.indices[is_few].repeat(lone.data[is_few].astype(int))
        cells = np.concatenate([lone.indices[~is_few], singles])
        ones = sparse.csr_array((np.ones(len(cells)), cells, np.arange(len(cells) + 1)), (len(cells), counts.shape[1]))
        by_outcome = sparse.vstack([shared[order] * (1 / copies[:, None]), ones], format="csr").T
        halves = [sparse.kron(sparse.eye_array(matrix.shape[0]), shares[None], "csr") for shares in _WINS_AND_LOSSES.T]
        by_unit = (sparse.vstack(halves, format="csr") @ by_outcome).tocsc()
        return FitDesign(matrix, by_unit, np.concatenate([copies, lone.data[~is_few]]), len(singles))


def add_gammas(dice: np.random.Generator, shapes: Array, totals: Array) -> None:
    """Add a gamma draw of its shape to each total. That is quick where the shapes are tiny.

    A draw of shape a is one of shape a + 1 times U ** (1 / a), for a uniform U. That factor is then mostly nothing.
    """
    if (least := np.exp(-_NOTHING * shapes.max())) < 0.5:
        totals += dice.standard_gamma(shapes)
        return
    uniforms = dice.random(len(shapes))
    kept = np.flatnonzero(uniforms > least)
    totals[kept] += dice.standard_gamma(shapes[kept] + 1) * uniforms[kept] ** (1 / shapes[kept])


def _numbered(values: Sequence[Any]) -> tuple[Array, list[Any]]:
    """The place of each value among the distinct ones, and those in the order in which they first come."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values]), [*numbers]


def _distinct_rows(matrix: Any) -> tuple[Any, Array]:
    """The distinct rows of a sparse matrix, sorted by their entries, and the place of each row among those."""
    lengths = np.diff(matrix.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    keys = np.full((len(lengths), max(1, lengths.max()), 2), -1.0)
    keys[rows, np.arange(matrix.nnz) - matrix.indptr[rows]] = np.column_stack([matrix.indices, matrix.data])
    keys = keys.reshape(len(lengths), -1)
    order = np.lexsort(keys.T[::-1])
    is_new = np.append(True, np.diff(keys[order], axis=0).any(axis=1))
    return matrix[order[is_new]], (np.cumsum(is_new) - 1)[np.argsort(order)]
