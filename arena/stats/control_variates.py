"""Take luck out of a measure with control variates: terms that go with its luck, and whose mean is known to be 0.

Whatever corrects a match is fitted on earlier deals alone. So the corrected values have the mean of the plain ones, and
their errors are uncorrelated, however good or bad the fit is.
"""

import math

import numpy as np

from arena.common.arrays import Array

_GROWTH = 1.25  # Of the number of matches, from one fit to the next.
_MATCHES_A_TERM = 5  # With fewer, a fit of several terms adds more noise than it takes out.


def next_fit(matches: int) -> int:
    """After how many matches a fit is renewed that rests on so many."""
    return max(matches + 1, math.floor(matches * _GROWTH))


class ControlVariates:
    """The ridge regression of one seat's measure on its terms. Each coefficient starts at `prior`."""

    def __init__(self, terms: int, prior: float) -> None:
        self._prior, self._coefficients = prior, np.full(terms, prior, float)
        self._moments = np.zeros((2 + terms, 2 + terms))  # Of 1, the value and the terms.
        self._taken, self._due = 0, next_fit(0)

    def luck(self, values: Array, terms: Array) -> Array:
        """How much of each of the next matches' values is luck. NaN marks a match without a value."""
        luck, start = np.zeros(len(values)), 0
        while start < len(values):
            block = slice(start, start + self._due - self._taken)
            luck[block] = terms[block] @ self._coefficients
            self._take(values[block], terms[block])
            start = block.stop
        return luck

    def _take(self, values: Array, terms: Array) -> None:
        """Later matches weigh more, since their terms rest on better fits."""
        weights = self._taken + 1 + np.arange(len(values))
        rows = np.column_stack([np.ones(len(values)), values, terms])[~np.isnan(values)]
        self._moments += (rows.T * weights[~np.isnan(values)]) @ rows
        self._taken += len(values)
        if self._taken == self._due:
            self._due = next_fit(self._taken)
            self._fit()

    def _fit(self) -> None:
        total, sums = self._moments[0, 0], self._moments[0, 1:]
        if not total or self._taken < _MATCHES_A_TERM * (len(self._coefficients) - 1):
            return
        covariances = self._moments[1:, 1:] - np.outer(sums, sums) / total
        # The prior weighs as much as a match for each term.
        ridge = np.diag(self._moments)[2:] * len(self._coefficients) / self._taken
        varies = ridge > 1e-18 * self._moments[1, 1] / self._taken
        system = (covariances[1:, 1:] + np.diag(ridge))[np.ix_(varies, varies)]
        self._coefficients[varies] = np.linalg.solve(system, (covariances[0, 1:] + self._prior * ridge)[varies])
