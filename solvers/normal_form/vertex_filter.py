"""A floating-point filter for vertex enumeration: it rules out the vertices that are certainly in no equilibrium.

It walks the polytope {x >= 0 : x B <= bounds}, whose bounds are 1 nudged apart so that no two facets tie. Each basis
is solved afresh and proved feasible by a bound on its rounding error. A feasible basis one pivot away is the other end
of that edge, so the walk misses nothing. Whatever can't be decided with certainty is left to exact arithmetic.
"""

import numpy as np

from arena.common.arrays import Array
from arena.solvers.compiling import compiled

UNCERTAIN, TOO_MANY = -1, -2
_ROUNDING = 2.0**-51  # Twice the machine's epsilon.


@compiled
def _invert(matrix: Array, size: int, inverse: Array, work: Array) -> float:
    """Gauss-Jordan elimination. Returns a bound on the true inverse's norm, or infinity if there is none."""
    for row in range(size):
        for column in range(size):
            work[row, column], inverse[row, column] = matrix[row, column], row == column
    for step in range(size):
        best = step
        for row in range(step + 1, size):
            best = row if abs(work[row, step]) > abs(work[best, step]) else best
        if work[best, step] == 0:
            return np.inf
        scale = 1 / work[best, step]
        for column in range(size):
            work[best, column], work[step, column] = work[step, column], work[best, column] * scale
            inverse[best, column], inverse[step, column] = inverse[step, column], inverse[best, column] * scale
        for row in range(size):
            factor = work[row, step]
            if row != step:
                for column in range(size):
                    work[row, column] -= factor * work[step, column]
                    inverse[row, column] -= factor * inverse[step, column]
    norm = defect = 0.0
    for row in range(size):
        length = off = 0.0
        for column in range(size):
            product = 0.0
            for inner in range(size):
                product += inverse[row, inner] * matrix[inner, column]
            length, off = length + abs(inverse[row, column]), off + abs(product - (row == column))
        norm, defect = max(norm, length), defect + off
    return 2 * norm if defect < 0.25 and norm < 1e11 else np.inf


@compiled
def _margin(
    payoffs: Array, basic: Array, tight: Array, size: int, inverse: Array, norm: float, bounds: Array, values: Array
) -> int:
    """1 if a basis is certainly strictly feasible, -1 if it is certainly infeasible, and else 0.

    `basic` lists the positive variables, and `tight` all constraints, the tight ones first. `values` is filled in.
    """
    total = 1.0
    for row in range(size):
        values[row] = 0.0
        for column in range(size):
            values[row] += inverse[row, column] * bounds[tight[column]]
        total += abs(values[row])
    residual = 0.0
    for index in range(len(tight)):
        slack = bounds[tight[index]]
        for row in range(size):
            slack -= payoffs[basic[row], tight[index]] * values[row]
        if index < size:
            residual = max(residual, abs(slack))
        else:
            values[index] = slack
    rounding = (size + 2) * _ROUNDING * total
    error = size * norm * (residual + rounding) + rounding
    least = values[: len(tight)].min()
    return 1 if least > error else -1 if least < -error else 0


@compiled
def _sorted_out(basis: int, offset: int, order: Array) -> int:
    """List the indices whose bit is set, then the others, and count the former."""
    inside, outside = 0, len(order)
    for index in range(len(order)):
        if basis >> (offset + index) & 1:
            order[inside], inside = index, inside + 1
        else:
            outside -= 1
            order[outside] = index
    return inside


@compiled
def candidates(theirs: Array, ours: Array, bounds: Array, most: int) -> Array:
    """The bases that need a closer look, as bits for the rows played and then for the tight columns.

    `theirs` is B, and `ours` the transpose of A, with entries in (0, 1]. A failure gives only its negative code.
    """
    m, n = theirs.shape
    rows, columns, ones = np.empty(m, np.int64), np.empty(n, np.int64), np.ones(m + n)
    square, inverse, work, coupling = np.empty((n, n)), np.empty((n, n)), np.empty((n, n)), np.empty((n, n))
    values, scratch = np.empty(n), np.empty(m + n)
    stack, seen, kept = [0], {0}, [0][:0]
    while stack:
        basis = stack.pop()
        size = _sorted_out(basis, 0, rows)
        _sorted_out(basis, m, columns)
        for a in range(size):
            for b in range(size):
                square[a, b] = theirs[rows[b], columns[a]]
        norm = _invert(square, size, inverse, work)
        if _margin(theirs, rows, columns, size, inverse, norm, bounds, values) < 1:
            return np.array([UNCERTAIN])
        plain = _margin(theirs, rows, columns, size, inverse, norm, ones, scratch) == 1

        # How fast each basic variable falls, for its size, as a tight constraint is loosened.
        for basic in range(n):
            for a in range(size):
                rate = inverse[basic, a] if basic < size else 0.0
                for b in range(size * (basic >= size)):
                    rate -= theirs[rows[b], columns[basic]] * inverse[b, a]
                coupling[basic, a] = rate / values[basic]
        for edge in range(m):
            fastest, leaving = 0.0, -1
            for basic in range(n):
                if edge < size:
                    rate = coupling[basic, edge]
                else:
                    rate = theirs[rows[edge], columns[basic]] / values[basic] if basic >= size else 0.0
                    for a in range(size):
                        rate += coupling[basic, a] * theirs[rows[edge], columns[a]]
                if rate > fastest:
                    fastest, leaving = rate, basic
            if leaving < 0:
                return np.array([UNCERTAIN])
            neighbour = basis ^ 1 << (m + columns[edge] if edge < size else rows[edge])
            neighbour ^= 1 << (rows[leaving] if leaving < size else m + columns[leaving])
            if neighbour not in seen:
                seen.add(neighbour)
                stack.append(neighbour)
        if len(seen) > most:
            return np.array([TOO_MANY])

        # A vertex without ties has at most one partner: the mix of its best replies that makes its rows equal.
        for a in range(size):
            for b in range(size):
                square[a, b] = ours[columns[b], rows[a]]
        norm = _invert(square, size, inverse, work)
        if size and not (plain and _margin(ours, columns, rows, size, inverse, norm, ones, scratch) == -1):
            kept.append(basis)
    return np.array(kept)
