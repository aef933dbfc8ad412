"""How cooperation changes in the course of a match."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix.stored_moves import rounds_of
from arena.games.matrix.repeated import RepeatedGame
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.stats.estimates import Clusters, Estimate, Tally

_POINTS = 20  # Longer matches are cut into this many stretches.
_MATCHES, _DEALS = 1000, 8  # It reads about so many matches, and at least so many deals.


class Stretch(TypedDict):
    rounds: list[int]  # The first and the last.
    deals: int
    cooperation: Estimate


class CooperationByRound:
    def __init__(self, condition: Condition, game: RepeatedGame) -> None:
        self._game = game
        self._deals = min(
            condition.matches, max(_DEALS, _MATCHES // (len(condition.lineups) if condition.paired else 1))
        )
        usual = game.longest if game.continuation is None else min(game.longest, math.ceil(2 / (1 - game.continuation)))
        self._width = math.ceil(usual / _POINTS)
        self._rounds, self._points = usual, math.ceil(usual / self._width)
        # By player: cooperative moves and all moves, by deal and stretch.
        self._counts: dict[str, Array] = defaultdict(lambda: np.zeros((2, self._deals, self._points)))

    def take(self, lineup: Lineup, results: Sequence[StoredMatch]) -> None:
        for result in (each for each in results if each.deal < self._deals):
            chosen = rounds_of(result, self._game)[0][: self._rounds]
            stretch = np.arange(len(chosen)) // self._width
            for name, own, moves in zip(lineup.players, chosen.T, self._game.table.cooperation or (), strict=True):
                for at, counted in enumerate((own == moves[0], own >= 0)):
                    self._counts[name][at, result.deal] += np.bincount(stretch, counted, self._points)

    def of(self, name: str) -> list[Stretch]:
        points, clusters = list[Stretch](), Clusters(self._deals)
        for at, (kind, made) in enumerate(self._counts[name].transpose(2, 0, 1)):
            tally = Tally(clusters)
            tally.sums, tally.weights = kind, made
            if estimate := tally.estimate((0, 1)):
                rounds = [at * self._width + 1, min(self._rounds, (at + 1) * self._width)]
                points.append({"rounds": rounds, "deals": int((made > 0).sum()), "cooperation": estimate})
        return points
