"""Play matches between finite-state strategies in compiled code, with the same draws as the plain path."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.games.luck import Deal
from arena.games.matrix.repeated import RepeatedGame
from arena.record.history import StoredMatch
from arena.record.stored_formats import packing


class CompiledMatches:
    """The matches of one lineup."""

    def __init__(self, game: RepeatedGame, seed: int, automata: Sequence[Any]) -> None:
        self.game, self._seed = game, seed
        self._tables = [
            (
                np.array(automaton.probabilities, float),
                np.array(automaton.successors, np.int64),
                np.array([share for _, share in trembles], float),
            )
            for automaton, trembles in zip(automata, game.trembles, strict=True)
        ]

    def play(self, deals: Sequence[int]) -> list[StoredMatch]:
        from arena.families.matrix import kernel

        game, keys = self.game, _keys(self._seed, tuple(deals))
        rounds = np.full(len(deals), game.longest)
        if game.continuation is not None:
            kernel.draw_lengths(keys[:, 4].copy(), game.continuation, rounds)
        codes = np.empty(rounds.sum(), packing(len(game.table.cells)))
        totals = np.zeros((len(deals), 2))
        first, second = self._tables
        kernel.play(keys, rounds, first, second, bool(game.noise), game.table.floats, codes, totals)
        history, payoffs = codes.tobytes(), totals.astype("<f8").tobytes()
        spans = itertools.pairwise([0, *(rounds.cumsum() * codes.itemsize).tolist()])
        return [
            StoredMatch(deal, "finished", None, payoffs[16 * at : 16 * at + 16], length, True, history[start:end])
            for at, (deal, length, (start, end)) in enumerate(zip(deals, rounds.tolist(), spans, strict=True))
        ]


@functools.lru_cache(maxsize=2)
def _keys(seed: int, deals: tuple[int, ...]) -> NDArray[np.uint64]:
    """For each deal, the keys of the two seats, of their noise, and of continuation."""
    purposes = [("seat", 0, ""), ("seat", 1, ""), ("chance", "noise 0"), ("chance", "noise 1"), ("chance", "continue")]
    return np.array([[Deal(seed, deal).key(*purpose) for purpose in purposes] for deal in deals], np.uint64)
