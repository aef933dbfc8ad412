"""One exact equilibrium of a two-player tree, by Lemke's (1965) algorithm on the sequence form.

Two plans are best responses to each other just when they solve a linear complementarity problem (Koller, Megiddo and
von Stengel, 1996): find z >= 0 such that w = q + M z >= 0, and z[i] or w[i] is 0 for each i.

Here that problem has one pair (z, w) for each sequence but the empty ones. In each situation one move is the
*default*, and gets the weight that the other moves leave. So the plans' equations hold by themselves:

- For any other move, z is its weight in the plan, and w is how much less it earns than the best move there.
- For a default it is the other way round: w is its weight, and z is how much less it earns.

Lemke's artificial variable is a *tax* on every move but the defaults. Under a high tax the defaults are an
equilibrium, and the algorithm follows equilibria from there until the tax is 0. Plans stay within bounds on the way,
so the path can't leave along a ray; and ties are broken lexicographically, so it can't cycle.

The defaults and the rates of tax come from best responses to a prior, after von Stengel, van den Elzen and Talman
(2002). On random games that takes about a tenth of the work of one rate for all.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from arena.common.errors import TooLargeError
from arena.solvers.extensive.exact import ExactPolicy, exact_ends, exact_plan, exact_policy
from arena.solvers.extensive.sequences import InformationSet
from arena.solvers.extensive.tree import Tree

MAX_SEQUENCES = 5_000  # Moves, added over the situations of both seats.
MAX_WORK = 50_000_000  # Entries computed, long ones counting for several: about half a minute.

# Variables are numbered: a sequence's w has the sequence's number, and its z that plus the number of sequences.
_CONSTANT, _TAX = -1, -2

Linear = dict[int, Fraction]  # A sum of terms: the coefficient of each variable, and of _CONSTANT.
Equation = dict[int, int]  # The terms of the variables add up to the entry for _CONSTANT. Zeros are left out.


def lemke(tree: Tree) -> ExactPolicy:
    """An equilibrium of a tree for two with perfect recall. Raises TooLargeError past either limit."""
    if (moves := tree.size - tree.seats) > MAX_SEQUENCES:
        raise TooLargeError(
            f"the game has {moves:,} moves over all its information sets, and the limit for an exact equilibrium "
            f"of a general-sum tree is {MAX_SEQUENCES:,}"
        )
    if (plan := _equilibrium_plan(tree)) is None:
        raise TooLargeError("the path of Lemke's algorithm to an exact equilibrium is too long in this game")
    return exact_policy(tree, plan)


@functools.lru_cache(maxsize=64)
def _equilibrium_plan(tree: Tree) -> list[Fraction] | None:
    """An equilibrium's plan, or None if the path is too long. Both are cached, so many audits wait only once."""
    rates = _tax_rates(tree)
    weights = _weights(tree, rates)
    tableau = _Tableau(_equations(tree, rates, weights))
    if not tableau.follow_path(tree.size):
        return None
    values = tableau.values() | {_CONSTANT: Fraction(1)}
    return [
        Fraction(sum(coefficient * values.get(variable, 0) for variable, coefficient in weight.items()))
        for weight in weights
    ]


def _tax_rates(tree: Tree) -> list[Fraction]:
    """For each sequence, how much less it earns than its situation's default against a seat that plays at random.

    The default is the first of the best moves, and alone has a rate of 0: those that tie with it get a small one.
    """
    uniform = exact_policy(tree, [Fraction(1)] * tree.size)
    prior = exact_plan(tree, uniform)
    earnings = [Fraction()] * tree.size
    for end in exact_ends(tree):
        for seat in (0, 1):
            earnings[end.sequences[seat]] += end.stakes[seat] * prior[end.sequences[1 - seat]]
    rates, tied = [Fraction()] * tree.size, []
    for situation in reversed(tree.situations):
        best = max(earnings[situation.sequences])
        earnings[situation.parent] += best
        rates[situation.sequences] = [best - earned for earned in earnings[situation.sequences]]
        tied += [sequence for sequence in _sequences(situation) if not rates[sequence]][1:]
    least = min(filter(None, rates), default=Fraction(1))
    for sequence in tied:
        rates[sequence] = least
    return rates


def _sequences(situation: InformationSet) -> range:
    return range(situation.first, situation.first + len(situation.moves))


def _weights(tree: Tree, rates: list[Fraction]) -> list[dict[int, int]]:
    """Each sequence's weight in its seat's plan, in terms of the z of the moves that aren't defaults."""
    weights = [{_CONSTANT: 1} for _ in range(tree.seats)]
    for situation in tree.situations:
        taxed = [sequence for sequence in _sequences(situation) if rates[sequence]]
        rest = weights[situation.parent] | {tree.size + sequence: -1 for sequence in taxed}
        weights += [{tree.size + sequence: 1} if rates[sequence] else rest for sequence in _sequences(situation)]
    return weights


def _equations(tree: Tree, rates: list[Fraction], weights: list[dict[int, int]]) -> dict[int, Equation]:
    """The equation w = q + M z + rate * tax for each sequence, in whole numbers."""
    # What a sequence earns is what the ends straight after it pay, and then the best move of each situation after it.
    earnings: list[Linear] = [defaultdict(Fraction) for _ in range(tree.size)]
    for end in exact_ends(tree):
        for seat in (0, 1):
            _add(earnings[end.sequences[seat]], weights[end.sequences[1 - seat]], end.stakes[seat])
    rows = {}
    for situation in reversed(tree.situations):
        default = next(sequence for sequence in _sequences(situation) if not rates[sequence])
        best = earnings[default] | {tree.size + default: Fraction(1)}
        _add(earnings[situation.parent], best, Fraction(1))
        rows[default] = _row(default, weights[default])
        for sequence in _sequences(situation):
            if sequence != default:
                shortfall: Linear = defaultdict(Fraction, best | {_TAX: rates[sequence]})
                _add(shortfall, earnings[sequence], Fraction(-1))
                rows[sequence] = _row(sequence, shortfall)
    return rows


def _add(total: Linear, terms: Mapping[int, Fraction | int], factor: Fraction) -> None:
    for variable, coefficient in terms.items():
        total[variable] += factor * coefficient


def _row(variable: int, terms: Mapping[int, Fraction | int]) -> Equation:
    """The equation that says that a variable equals a sum of terms."""
    scale = math.lcm(*(coefficient.denominator for coefficient in terms.values()))
    row = {other: int(-scale * coefficient) for other, coefficient in terms.items() if coefficient}
    if _CONSTANT in row:
        row[_CONSTANT] = -row[_CONSTANT]
    return row | {variable: scale}


class _Tableau:
    """A sparse tableau: an equation for each basic variable, in which that variable's coefficient is positive.

    Most of a tree's moves have no bearing on each other, so a pivot changes few rows. Each row is therefore kept in
    its own lowest terms; under one determinant, as in `normal_form/pivoting.py`, every pivot would rewrite them all.
    """

    def __init__(self, rows: dict[int, Equation]) -> None:
        self._rows = rows
        self._work = 0

    def values(self) -> dict[int, Fraction]:
        """The values of the basic variables. The others are 0."""
        return {basic: Fraction(row.get(_CONSTANT, 0), row[basic]) for basic, row in self._rows.items()}

    def follow_path(self, size: int) -> bool:
        """Pivot until the tax is 0, and say whether that took no more than MAX_WORK. `size` is the tree's."""
        infeasible = [basic for basic, row in self._rows.items() if row.get(_CONSTANT, 0) < 0]
        if not infeasible:
            return True
        # The tax comes in at the least level at which no w is negative.
        entering, leaving = _TAX, self._least_ratio(infeasible, _TAX, size)
        while self._work <= MAX_WORK:
            self._pivot(entering, leaving)
            if leaving == _TAX or _CONSTANT not in self._rows[_TAX]:
                return True
            entering = leaving + size if leaving < size else leaving - size
            blocking = [basic for basic, row in self._rows.items() if row.get(entering, 0) > 0]
            leaving = self._least_ratio(blocking, entering, size)
        return False

    def _least_ratio(self, candidates: list[int], entering: int, size: int) -> int:
        """The basic variable whose row, over the size of its entry for `entering`, is lexicographically least.

        Rows are compared by their constants and then by their entries for each w, as if q[i] were raised by e ** i
        for a tiny e. No two rows tie in that.
        """
        least, *others = candidates
        for basic in others:
            row, best = self._rows[basic], self._rows[least]
            row_entry, best_entry = abs(row[entering]), abs(best[entering])
            excess = row.get(_CONSTANT, 0) * best_entry - best.get(_CONSTANT, 0) * row_entry
            if not excess:
                columns = sorted(column for column in row.keys() | best.keys() if 0 <= column < size)
                excesses = (row.get(column, 0) * best_entry - best.get(column, 0) * row_entry for column in columns)
                excess = next(filter(None, excesses))
                self._work += len(columns)
            if excess < 0:
                least = basic
        return least

    def _pivot(self, entering: int, leaving: int) -> None:
        """Make one variable basic in place of another, by eliminating it from every other row."""
        source = self._rows.pop(leaving)
        if source[entering] < 0:
            source = {column: -entry for column, entry in source.items()}
        for basic, row in self._rows.items():
            if entering in row:
                common = math.gcd(source[entering], row[entering])
                keep, take = source[entering] // common, row[entering] // common
                combined = {column: keep * entry for column, entry in row.items()}
                for column, entry in source.items():
                    combined[column] = combined.get(column, 0) - take * entry
                divisor = math.gcd(*combined.values())
                self._rows[basic] = {column: entry // divisor for column, entry in combined.items() if entry}
                self._work += len(combined) * (1 + combined[basic].bit_length() // 256) ** 2
        self._rows[entering] = source
        self._work += len(self._rows) // 2  # For looking through the rows.
