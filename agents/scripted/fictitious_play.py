"""Fictitious play (Brown, 1951)."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from arena.agents.scripted.strategy import FiniteStateStrategy
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import Profile


class FictitiousPlay(FiniteStateStrategy):
    """Plays a best reply to the others' moves so far. Ties, as in the first round, are broken at random."""

    name = "fictitious_play"

    def fit(self, game: RepeatedGame) -> None:
        self._payoffs = np.moveaxis(game.table.exact[..., self.seat], self.seat, -1)
        self.memory = (Fraction(),) * game.table.shape[self.seat]  # What each move would have earned.

    def choose(self, memory: tuple[Fraction, ...]) -> Sequence[float]:
        best = max(memory)
        return [(total == best) / memory.count(best) for total in memory]

    def observe(self, memory: tuple[Fraction, ...], profile: Profile) -> tuple[Fraction, ...]:
        return tuple(self._payoffs[profile[: self.seat] + profile[self.seat + 1 :]] + memory)
