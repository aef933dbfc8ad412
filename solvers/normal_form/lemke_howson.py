"""One equilibrium by Lemke and Howson's (1964) path, in exact arithmetic. Nashpy's overflows in large games."""

import itertools
from collections.abc import Iterator
from fractions import Fraction

from arena.common.errors import TooLargeError
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form.pivoting import Rows, leaving, pivot, positive
from arena.solvers.normal_form.pure import pure_equilibria
from arena.solvers.normal_form.vertex_enumeration import Equilibrium, Mixed

MAX_PIVOTING = 100_000_000  # Entries computed: about a minute.


class _Polytope:
    def __init__(self, matrix: Rows, variables: range, slacks: range) -> None:
        self._variables, self._slacks = variables, slacks
        self._tableau, self._determinant = [[*row, 1] for row in matrix], 1
        self._basic, self._nonbasic = list(slacks), list(variables)

    def enter(self, label: int) -> int:
        """Move along the edge that drops a label, and return the label that is picked up."""
        column = self._nonbasic.index(label)
        row = leaving(self._tableau, column, self._basic, self._nonbasic, self._slacks)
        entry = self._tableau[row][column]
        self._tableau = pivot(self._tableau, row, column, self._determinant)
        self._determinant = entry
        self._basic[row], self._nonbasic[column] = label, self._basic[row]
        return self._nonbasic[column]

    def mix(self) -> Mixed:
        values = {label: row[-1] for label, row in zip(self._basic, self._tableau, strict=True)}
        weights = [values.get(label, 0) for label in self._variables]
        return tuple(Fraction(weight, sum(weights)) for weight in weights)


def lemke_howson(table: PayoffTable) -> Iterator[Equilibrium]:
    """One equilibrium. Paths differ greatly in length, so each is cut short at first (Codenotti et al., 2008)."""
    if pure := pure_equilibria(table):
        yield pure[0]
        return
    m, n = table.shape
    work = 0
    a, b = positive(table.exact[..., 0].tolist()), positive(table.exact[..., 1].T.tolist())
    for attempt in itertools.count():
        dropped = label = attempt % (m + n)
        sides = _Polytope(b, range(m), range(m, m + n)), _Polytope(a, range(m, m + n), range(m))
        for step in range(16 << 2 * (attempt // (m + n))):
            label = sides[(step + (dropped >= m)) % 2].enter(label)
            work += m * n
            if label == dropped:
                yield tuple(side.mix() for side in sides)
                return
            if work > MAX_PIVOTING:
                advice = "method=linear_program" if table.constant_sum is not None else "concept=coarse_correlated"
                raise TooLargeError(f"Lemke and Howson's paths are too long in this game; try {advice}")
