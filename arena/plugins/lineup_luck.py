"""How much of each measure of a lineup's matches is luck."""

from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.plugins.luck import LuckModel
from arena.record.design import Condition
from arena.record.history import StoredMatch
from arena.record.stored_formats import history_of
from arena.stats.control_variates import ControlVariates


class LineupLuck:
    """Takes a lineup's matches in the order of their deals, a batch at a time, and then each measure of that batch."""

    def __init__(self, model: LuckModel, condition: Condition) -> None:
        self._model, self._condition = model, condition
        self._deals = np.zeros(0, int)
        self._terms: dict[str, Array] = {}  # Of the last batch: by measure, match, seat and term.
        self._fits: dict[tuple[str, int], ControlVariates] = {}
        self.is_known = True  # Whether every match has had its terms.

    def take(self, matches: Sequence[StoredMatch]) -> None:
        self._deals, self._terms, by_match = np.array([match.deal for match in matches], int), {}, []
        for match in matches if self.is_known else ():
            terms = self._model.take(match.deal, history_of(match, self._condition))
            if terms is None:
                self.is_known = False
                return
            by_match.append(terms)
        if by_match:
            self._terms = {measure: np.array([terms[measure] for terms in by_match]) for measure in by_match[0]}

    def of(self, measure: str, seat: int, deals: Array, values: Array) -> Array | None:
        """The luck in a seat's values in some of the batch's matches, or None if it isn't known."""
        if measure not in self._terms:
            return None
        terms = self._terms[measure][np.searchsorted(self._deals, deals), seat]
        fit = self._fits.setdefault((measure, seat), ControlVariates(terms.shape[1], self._model.prior))
        return fit.luck(values, terms)
