"""All extreme Nash equilibria of a two-player game, exactly, degenerate games included.

An extreme equilibrium is a pair of vertices of the two best-response polytopes that between them carry every
label (Avis, Rosenberg, Savani and von Stengel, 2010). The vertices are found by a search over bases with
integer pivoting; the lexicographic ratio test keeps the search connected where a vertex has several bases.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from arena.games.errors import InputError
from arena.games.matrix.table import Table

MAX_PIVOTING = 40_000_000  # Entries computed for one polytope: about ten seconds.

Mixed = tuple[Fraction, ...]
Equilibrium = tuple[Mixed, ...]
Rows = list[list[int]]


class TooLargeError(InputError):
    """The game is past the size that a method can solve."""


def extreme_equilibria(table: Table) -> list[Equilibrium]:
    """In descending order of the first seat's probabilities, then the second's."""
    rows, columns = _undominated(table)
    payoffs = table.exact[np.ix_(rows, columns)]
    m, n = len(rows), len(columns)
    # Labels below m are the first seat's moves, and the rest are the second's.
    xs = _vertices(_positive(payoffs[:, :, 1].T.tolist()), range(m), range(m, m + n))
    ys = list(_vertices(_positive(payoffs[:, :, 0].tolist()), range(m, m + n), range(m)).items())
    carriers = [int("0" + "".join(str(labels >> label & 1) for labels, _ in reversed(ys)), 2) for label in range(m + n)]
    found = []
    for labels, x in xs.items():
        partners = (1 << len(ys)) - 1
        for label in range(m + n):
            if not labels >> label & 1:
                partners &= carriers[label]
        for index in _bits(partners):
            found.append((_mixed(x, rows, table.shape[0]), _mixed(ys[index][1], columns, table.shape[1])))
    return sorted(found, reverse=True)


def _undominated(table: Table) -> list[list[int]]:
    """The moves that survive iterated strict dominance by pure moves. No equilibrium uses any other."""
    ranks = np.unique(table.exact, return_inverse=True)[1].reshape(table.exact.shape)
    alive = [list(range(size)) for size in table.shape]
    while True:
        left = ranks[np.ix_(*alive)]
        beaten = [np.any(np.all(own[:, None] < own[None], axis=2), axis=1) for own in (left[..., 0], left[..., 1].T)]
        if not any(flags.any() for flags in beaten):
            return alive
        alive = [np.array(moves)[~flags].tolist() for moves, flags in zip(alive, beaten, strict=True)]


def _positive(payoffs: list[list[Fraction]]) -> Rows:
    """The same preferences in positive whole numbers, which makes the polytope bounded."""
    scale = math.lcm(*(value.denominator for row in payoffs for value in row))
    least = min(map(min, payoffs))
    return [[int((value - least) * scale) + 1 for value in row] for row in payoffs]


def _vertices(matrix: Rows, variables: Sequence[int], slacks: Sequence[int]) -> dict[int, list[int]]:
    """The vertices of {z >= 0 : matrix z <= 1} but the origin, unnormalised, by the set of their labels."""
    everything = sum(1 << label for label in [*variables, *slacks])
    start = sum(1 << label for label in slacks)
    # A row says: determinant * basic variable + entries . nonbasic variables = last entry.
    stack = [([[*row, 1] for row in matrix], list(slacks), list(variables), 1, start)]
    seen, vertices = {start}, {}
    while stack:
        tableau, basic, nonbasic, determinant, basis = stack.pop()
        values = {label: row[-1] for label, row in zip(basic, tableau, strict=True) if row[-1]}
        point = [values.get(label, 0) for label in variables]
        if any(point):
            vertices[everything - sum(1 << label for label in values)] = point
        for column, entering in enumerate(nonbasic):
            row = _leaving(tableau, column, basic, nonbasic, slacks)
            neighbour = basis ^ (1 << entering) ^ (1 << basic[row])
            if neighbour not in seen:
                seen.add(neighbour)
                inside, outside = basic.copy(), nonbasic.copy()
                inside[row], outside[column] = entering, basic[row]
                pivoted = _pivot(tableau, row, column, determinant)
                stack.append((pivoted, inside, outside, tableau[row][column], neighbour))
        if len(seen) * len(slacks) * (len(variables) + 1) > MAX_PIVOTING:
            raise TooLargeError(
                f"a game of {len(variables)} by {len(slacks)} undominated moves is too large to list all its "
                "equilibria; method=lemke_howson finds some"
            )
    return vertices


def _leaving(tableau: Rows, column: int, basic: list[int], nonbasic: list[int], slacks: Sequence[int]) -> int:
    """The row of the least ratio. Ties are broken as if the bounds were 1 + e, 1 + e^2, ... for a tiny e."""
    rows = _least_ratios(tableau, column, -1, [at for at, row in enumerate(tableau) if row[column] > 0])
    for slack in slacks:
        if len(rows) == 1:
            break
        if slack in nonbasic:
            rows = _least_ratios(tableau, column, nonbasic.index(slack), rows)
        else:
            rows = [row for row in rows if basic[row] != slack]
    return rows[0]


def _least_ratios(tableau: Rows, column: int, over: int, rows: list[int]) -> list[int]:
    least = rows[:1]
    for at in rows[1:]:
        best, row = tableau[least[0]], tableau[at]
        excess = row[over] * best[column] - best[over] * row[column]
        if excess < 0:
            least = [at]
        elif excess == 0:
            least.append(at)
    return least


def _pivot(tableau: Rows, at: int, column: int, determinant: int) -> Rows:
    """Integer pivoting: every division is exact, so the entries stay whole and small."""
    source, pivot = tableau[at], tableau[at][column]
    result = []
    for row in tableau:
        factor = row[column]
        if row is source:
            new = row.copy()
            new[column] = determinant
        else:
            new = [(a * pivot - factor * b) // determinant for a, b in zip(row, source, strict=True)]
            new[column] = -factor
        result.append(new)
    return result


def _bits(number: int) -> Iterator[int]:
    while number:
        yield (number & -number).bit_length() - 1
        number &= number - 1


def _mixed(weights: list[int], moves: list[int], size: int) -> Mixed:
    by_move = dict(zip(moves, weights, strict=True))
    return tuple(Fraction(by_move.get(move, 0), sum(weights)) for move in range(size))
