"""All extreme Nash equilibria of a two-player game, exactly, degenerate games included.

An extreme equilibrium is a pair of vertices of the two best-response polytopes that between them carry every
label (Avis, Rosenberg, Savani and von Stengel, 2010). The vertices are found by a search over bases with
integer pivoting; the lexicographic ratio test keeps the search connected where a vertex has several bases.
In larger games `vertex_filter` does that search, and only the few vertices that it can't rule out are solved exactly.
"""

import math
import operator
import sys
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form.pivoting import Rows, leaving, pivot, positive

# Entries computed for one polytope, exactly and in the filter. Each limit is reached in a few seconds.
MAX_PIVOTING = 20_000_000
MAX_FILTERED = 300_000_000
MAX_SIDE = 24  # With more undominated moves for both seats, those limits aren't even tried.
_MAX_CANDIDATES = 5000  # With more, the game has so many ties that the filter is no help.

Mixed = tuple[Fraction, ...]
Equilibrium = tuple[Mixed, ...]
Pair = tuple[list[int], list[int]]  # Each seat's weights on its moves.


def extreme_equilibria(table: PayoffTable) -> list[Equilibrium]:
    """Every extreme equilibrium, in descending order of the first seat's probabilities, then the second's."""
    whole = [np.array(positive(table.exact[..., seat].tolist()), object) for seat in (0, 1)]
    rows, columns = _undominated(whole)
    if min(len(rows), len(columns)) > MAX_SIDE:
        raise _too_large(len(rows), len(columns))
    a, b = (payoffs[np.ix_(rows, columns)].tolist() for payoffs in whole)
    pairs = _filtered(a, b) if _worth_filtering(len(rows), len(columns)) else None
    mixes = {(_mixed(x, rows, table.shape[0]), _mixed(y, columns, table.shape[1])) for x, y in pairs or _matched(a, b)}
    return sorted(mixes, reverse=True)


def _worth_filtering(m: int, n: int) -> bool:
    """Whether the filter saves time. Loading it takes as long as solving a 12 by 12 game without it."""
    bases = math.comb(m + n, m)
    return m + n < 64 and bases > (200 if "arena.solvers.normal_form.vertex_filter" in sys.modules else 200_000)


def _matched(a: Rows, b: Rows) -> Iterator[Pair]:
    """List both polytopes' vertices, and pair those that carry every label."""
    m, n = len(a), len(a[0])
    # Labels below m are the first seat's moves, and the rest are the second's.
    xs = _vertices([*map(list, zip(*b, strict=True))], range(m), range(m, m + n))
    ys = list(_vertices(a, range(m, m + n), range(m)).items())
    carriers = [int("0" + "".join(str(labels >> label & 1) for labels, _ in reversed(ys)), 2) for label in range(m + n)]
    for labels, x in xs.items():
        partners = (1 << len(ys)) - 1
        for label in range(m + n):
            if not labels >> label & 1:
                partners &= carriers[label]
        yield from ((x, ys[index][1]) for index in _bits(partners))


def _filtered(a: Rows, b: Rows) -> list[Pair] | None:
    """The same pairs, from the vertices that the filter lets through. None if it can't vouch for the rest."""
    from arena.solvers.normal_form import vertex_filter

    def scaled(matrix: Rows) -> Array:
        """A matrix within (0, 1], and away from 0, where the polytope would be far too long for its width."""
        top = max(map(max, matrix))
        return np.array([[(8 * value + top) / (9 * top) for value in row] for row in matrix])

    m, n = len(a), len(a[0])
    bounds = 1 + 1e-9 * np.random.default_rng(0).random(n)
    bases = vertex_filter.candidates(scaled(b), scaled(a).T.copy(), bounds, MAX_FILTERED // (m * n)).tolist()
    if bases == [vertex_filter.TOO_MANY]:
        raise _too_large(m, n)
    if bases == [vertex_filter.UNCERTAIN] or len(bases) > _MAX_CANDIDATES:
        return None
    pairs, seen = [], set()
    for basis in bases:
        rows, columns = list(_bits(basis % 2**m)), list(_bits(basis >> m))
        x = _equalising([[b[row][column] for row in rows] for column in columns], rows, m)
        replies = _best_replies(zip(*b, strict=True), x or [])
        if x is None or min(x) < 0 or not set(columns) <= set(replies):
            return None  # The nudged polytope is shaped unlike the true one.
        played = [row for row in rows if x[row]]
        if (key := (*played, -1, *replies)) not in seen:
            seen.add(key)
            pairs += [(x, y) for y in _partners(a, played, replies)]
    return pairs


def _partners(a: Rows, played: list[int], replies: list[int]) -> Iterator[list[int]]:
    """The extreme mixes of these columns to which all these rows are best replies."""
    m, n = len(a), len(a[0])
    square = len(played) == len(replies)
    if square and (y := _equalising([[a[row][column] for column in replies] for row in played], replies, n)):
        if min(y) >= 0 and set(played) <= set(_best_replies(a, y)):
            yield y
        return
    face = _vertices([[row[column] for column in replies] for row in a], range(m, m + len(replies)), range(m))
    for labels, weights in face.items():
        if all(labels >> row & 1 for row in played):
            yield _spread(weights, replies, n)


def _equalising(matrix: Rows, moves: list[int], size: int) -> list[int] | None:
    """Weights on the moves that give each row of a square matrix the same positive sum, if only one mix does."""
    tableau, determinant = [[*row, 1] for row in matrix], 1
    pivots = []
    for column in range(len(matrix)):
        row = next((row for row in range(len(matrix)) if row not in pivots and tableau[row][column]), None)
        if row is None:
            return None
        pivots.append(row)
        tableau, determinant = pivot(tableau, row, column, determinant), tableau[row][column]
    return _spread([tableau[row][-1] * (1 if determinant > 0 else -1) for row in pivots], moves, size)


def _best_replies(rows: Iterable[Sequence[int]], weights: list[int]) -> list[int]:
    values = [sum(map(operator.mul, row, weights)) for row in rows]
    best = max(values)
    return [move for move, value in enumerate(values) if value == best]


def _too_large(m: int, n: int) -> TooLargeError:
    return TooLargeError(f"a game of {m} by {n} undominated moves is too large to list all its equilibria")


def _undominated(payoffs: Sequence[Array]) -> list[list[int]]:
    """The moves that survive iterated strict dominance by pure moves. No equilibrium uses any other."""
    ranks = np.stack([np.unique(matrix, return_inverse=True)[1].reshape(matrix.shape) for matrix in payoffs], axis=-1)
    alive = [list(range(size)) for size in ranks.shape[:2]]
    while True:
        left = ranks[np.ix_(*alive)]
        sides = left[..., 0], left[..., 1].T
        beaten = [np.any(np.all(matrix[:, None] < matrix[None], axis=2), axis=1) for matrix in sides]
        if not any(flags.any() for flags in beaten):
            return alive
        alive = [np.array(moves)[~flags].tolist() for moves, flags in zip(alive, beaten, strict=True)]


def _vertices(matrix: Rows, variables: Sequence[int], slacks: Sequence[int]) -> dict[int, list[int]]:
    """The vertices of {z >= 0 : matrix z <= 1} but the origin, unnormalised, by the set of their labels."""
    everything = sum(1 << label for label in [*variables, *slacks])
    start = sum(1 << label for label in slacks)
    stack = [([[*row, 1] for row in matrix], list(slacks), list(variables), 1, start)]
    seen, vertices = {start}, {}
    while stack:
        tableau, basic, nonbasic, determinant, basis = stack.pop()
        values = {label: row[-1] for label, row in zip(basic, tableau, strict=True) if row[-1]}
        point = [values.get(label, 0) for label in variables]
        if any(point):
            vertices[everything - sum(1 << label for label in values)] = point
        for column, entering in enumerate(nonbasic):
            row = leaving(tableau, column, basic, nonbasic, slacks)
            neighbour = basis ^ (1 << entering) ^ (1 << basic[row])
            if neighbour not in seen:
                seen.add(neighbour)
                inside, outside = basic.copy(), nonbasic.copy()
                inside[row], outside[column] = entering, basic[row]
                pivoted = pivot(tableau, row, column, determinant)
                stack.append((pivoted, inside, outside, tableau[row][column], neighbour))
        if len(seen) * len(slacks) * (len(variables) + 1) > MAX_PIVOTING:
            raise _too_large(len(variables), len(slacks))
    return vertices


def _bits(number: int) -> Iterator[int]:
    while number:
        yield (number & -number).bit_length() - 1
        number &= number - 1


def _mixed(weights: list[int], moves: list[int], size: int) -> Mixed:
    total = sum(weights)
    return tuple(Fraction(weight, total) for weight in _spread(weights, moves, size))


def _spread(weights: list[int], moves: list[int], size: int) -> list[int]:
    by_move = dict(zip(moves, weights, strict=True))
    return [by_move.get(move, 0) for move in range(size)]
