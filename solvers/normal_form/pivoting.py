"""Exact pivoting on the polytope {z >= 0 : matrix z <= 1}.

A row of a tableau says: determinant * basic variable + entries . nonbasic variables = last entry.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

Rows = list[list[int]]


def positive(payoffs: list[list[Fraction]]) -> Rows:
    """The same preferences in positive whole numbers, which makes the polytope bounded."""
    scale = math.lcm(*(value.denominator for row in payoffs for value in row))
    whole = [[value.numerator * (scale // value.denominator) for value in row] for row in payoffs]
    least = min(map(min, whole))
    return [[value - least + 1 for value in row] for row in whole]


def leaving(tableau: Rows, column: int, basic: list[int], nonbasic: list[int], slacks: Sequence[int]) -> int:
    """The row of the least ratio. Ties are broken as if the bounds were 1 + e, 1 + e^2, ... for a tiny e."""
    rows = _least_ratios(tableau, column, -1, [index for index, row in enumerate(tableau) if row[column] > 0])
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
    for index in rows[1:]:
        best, row = tableau[least[0]], tableau[index]
        excess = row[over] * best[column] - best[over] * row[column]
        if excess < 0:
            least = [index]
        elif excess == 0:
            least.append(index)
    return least


def pivot(tableau: Rows, pivot_row: int, column: int, determinant: int) -> Rows:
    """The tableau after an integer pivot. Every division is exact, so the entries stay whole and small."""
    source, entry = tableau[pivot_row], tableau[pivot_row][column]
    result = []
    for row in tableau:
        factor = row[column]
        if row is source:
            new = row.copy()
            new[column] = determinant
        else:
            new = [(a * entry - factor * b) // determinant for a, b in zip(row, source, strict=True)]
            new[column] = -factor
        result.append(new)
    return result
