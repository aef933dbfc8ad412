"""The game among a condition's players, with the other games that its matches leave possible."""

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError, TooLargeError
from arena.config.settings import SelectionSettings
from arena.families.selection.meetings import Meetings
from arena.runner.sequential import SequentialTest
from arena.solvers.normal_form.symmetric import SymmetricGames
from arena.stats.estimates import ALPHA, Estimate
from arena.stats.joint import Drawn, JointDraws, over_fillings
from arena.stats.samples import Sample

_DRAWS, _LEAST_DRAWS, _DRAWS_A_FILLING = 1000, 200, 40
_USUAL_ENTRIES, _MAX_ENTRIES = 2_000_000, 10_000_000  # Of all the games together.
_RANDOM_FILLINGS = 8
_MEASURES = ("payoff", "payoff_per_round", "cooperation")


class FieldGame:
    """`games` has the game of the mean payoffs first. If any is in doubt, draws of what they may be follow."""

    def __init__(self, meetings: Meetings, settings: SelectionSettings) -> None:
        self.meetings, self.names, condition = meetings, meetings.names, meetings.tallies.condition
        self.samples = {measure: samples for measure in _MEASURES if (samples := meetings.samples(measure))}
        self.fitness = settings.fitness if settings.fitness in self.samples else "payoff"
        self.alpha = SequentialTest(None, condition).strictest(ALPHA) if "precision" in condition.game else ALPHA
        self._owners = np.array([player for player, _ in meetings.cells])
        everything = [sample for samples in self.samples.values() for sample in samples]
        fillings = self._fillings() if any(sample.is_bracketed for sample in self.samples[self.fitness]) else None
        self._filling_count = 1 if fillings is None else fillings.shape[1]
        draws = 0 if all(map(_is_fixed, everything)) else self._draws_a_filling()
        joint = JointDraws(draws * self._filling_count, meetings.tallies.clusters.count, self.alpha)
        self.drawn = {measure: self._within_range(measure, joint) for measure in self.samples}
        payoffs, upper = self.drawn[self.fitness]
        if fillings is not None:
            payoffs = np.where(np.column_stack([fillings[:, 0], fillings.repeat(draws, axis=1)]), upper, payoffs)
        self.rate = self._rate(settings, float(payoffs[:, 0].min()))
        payoffs = payoffs.clip(0) if self.rate is None else payoffs
        self.games = SymmetricGames(payoffs.reshape(len(self.names), -1, payoffs.shape[1]), meetings.seats)

    def estimate(self, values: Array, upper: Array | None = None) -> Estimate:
        """A figure from its value in each of the `games`; or from the least and the most that it can be in each."""
        return over_fillings(values, values if upper is None else upper, self._filling_count)

    def weighted(self, measure: str, weights: Array) -> Estimate:
        """A sum of a measure's means, with weights by cell and game."""
        ends = [weights * drawn for drawn in self.drawn[measure]]
        return self.estimate(np.minimum(*ends).sum(axis=0).round(9) + 0.0, np.maximum(*ends).sum(axis=0).round(9) + 0.0)

    def _fillings(self) -> Array:
        """By cell and filling: whether its voids end at their best. Each player is favoured once, and wronged once."""
        favoured = self._owners[:, None] == np.arange(len(self.names))
        by_lot = np.random.default_rng(0).random((len(self._owners), _RANDOM_FILLINGS)) < 0.5
        return np.hstack([favoured, ~favoured, by_lot])

    def _draws_a_filling(self) -> int:
        cells = len(self._owners)
        total = max(_LEAST_DRAWS, min(_DRAWS, _USUAL_ENTRIES // cells))
        draws = max(_DRAWS_A_FILLING, total // self._filling_count)
        if cells * draws * self._filling_count > _MAX_ENTRIES:
            raise TooLargeError(
                f"{len(self.names)} players are too many to allow for every way in which void matches might have "
                "ended; name fewer with players=[...]"
            )
        return draws

    def _within_range(self, measure: str, joint: JointDraws) -> Drawn:
        """Taking luck out can push a mean past what is possible, and a user's game may pay more than it says."""
        tallies = self.meetings.tallies
        low, high = tallies.scales[measure].bounds
        if measure == "payoff":
            plain = [tallies.sample(measure, [seat]).seen for seat in tallies.all_seats]
            paid = [tally.mean for tally in plain if tally.weights.any()]
            low, high = min(low, *paid), max(high, *paid)
        return Drawn(*(means.clip(low, high) for means in joint.of(self.samples[measure], self._owners.tolist())))

    def _rate(self, settings: SelectionSettings, least_mean: float) -> float | None:
        """That of the exponential form, or None for the linear one. By default luck has no part in the choice."""
        tallies = self.meetings.tallies
        low, high = tallies.scales[self.fitness].bounds
        if settings.form == "linear" and least_mean < 0:
            raise InputError(
                f"form=linear multiplies shares by payoffs, and a mean payoff is {least_mean:.4g}; use form=exponential"
            )
        if settings.form == "linear" or not (settings.form or settings.rate or min(low, least_mean) < 0):
            return None
        if (
            self.fitness == "payoff"
        ):  # The bounds of a match that ends by chance are those of one that hardly ever does.
            known = [tallies.condition.known(lineup)[seat] for lineup, seat in tallies.all_seats]
            ends = [end for seat in known for end in seat.get("range", (low, high))]
            low, high = min(ends), max(ends)
        return settings.rate or 1 / (high - low or 1)


def _is_fixed(sample: Sample) -> bool:
    return not sample.is_bracketed and bool(np.isclose(*sample.scale.bounds, rtol=1e-12, atol=0))
