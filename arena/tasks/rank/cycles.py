"""The shortest cycles of wins: how many there are, and the most telling ones."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array

_MAX_LISTED = 20
_MAX_LENGTH = 6
_MAX_LONG_CYCLES = 100_000  # Those of more than three players are counted one by one, and only up to so many.

# From a table that marks some wins, by winner and loser, to one that marks those of them that are beyond noise.
ClearWins = Callable[[Array], Array]


class Cycle(NamedTuple):
    """Players of whom each beats the next, from the lowest number. Cycles sort with the most telling first."""

    is_doubtful: bool  # Whether any of its wins may be noise.
    slack: float  # The margin of its narrowest win, negated.
    players: list[int]


class ShortestCycles(NamedTuple):
    total: int
    beyond_noise: int
    listed: list[Cycle]


def is_acyclic(beats: Array) -> bool:
    """Whether the players have an order in which nobody beats an earlier one (Kahn, 1962)."""
    while len(beats) and (is_beaten := beats.any(axis=0)).sum() < len(beats):
        beats = beats[is_beaten][:, is_beaten]
    return not len(beats)


def shortest_cycles(beats: Array, margins: Array, clear_among: ClearWins) -> ShortestCycles:
    """The cycles of the least length that has any. `beats` and `margins` are by winner and loser."""
    closed = _triples_by_win(beats)
    if not closed.any():
        return _long_cycles(beats, margins, clear_among)
    is_clear = clear_among(closed > 0)
    listed = sorted(cycle for first in range(len(beats)) for cycle in _best_triples(first, beats, margins, is_clear))
    return ShortestCycles(round(closed.sum() / 3), round(_triples_by_win(is_clear).sum() / 3), listed[:_MAX_LISTED])


def _triples_by_win(beats: Array) -> Array:
    """In how many cycles of three each win is: as many as there are paths of two wins from its loser to its winner."""
    wins = beats.astype(float)
    return np.asarray(wins * (wins @ wins).T)


def _best_triples(first: int, beats: Array, margins: Array, is_clear: Array) -> list[Cycle]:
    """The most telling cycles of three in which this player has the lowest number."""
    later = np.arange(len(beats)) > first
    losers, winners = np.flatnonzero(beats[first] & later), np.flatnonzero(beats[:, first] & later)
    rows, columns = np.nonzero(beats[np.ix_(losers, winners)])
    second, third = losers[rows], winners[columns]
    is_doubtful = ~(is_clear[first, second] & is_clear[second, third] & is_clear[third, first])
    slack = -np.min([margins[first, second], margins[second, third], margins[third, first]], axis=0)
    return [
        Cycle(bool(is_doubtful[place]), float(slack[place]), [first, int(second[place]), int(third[place])])
        for place in np.lexsort([slack, is_doubtful])[:_MAX_LISTED]
    ]


def _long_cycles(beats: Array, margins: Array, clear_among: ClearWins) -> ShortestCycles:
    if is_acyclic(beats):
        return ShortestCycles(0, 0, [])
    import networkx as nx  # Slow to import, and seldom needed.

    graph = nx.DiGraph(np.argwhere(beats).tolist())
    by_length = (
        [*itertools.islice(nx.simple_cycles(graph, length), _MAX_LONG_CYCLES)] for length in range(4, _MAX_LENGTH + 1)
    )
    if not (found := next(filter(None, by_length), None)):
        return ShortestCycles(0, 0, [])
    winners = np.array([np.roll(cycle, -cycle.index(min(cycle))) for cycle in found])
    wins = winners, np.roll(winners, -1, axis=1)
    in_cycle = np.zeros_like(beats)
    in_cycle[wins] = True
    is_doubtful = ~clear_among(in_cycle)[wins].all(axis=1)
    cycles = sorted(map(Cycle, is_doubtful.tolist(), (-margins[wins].min(axis=1)).tolist(), winners.tolist()))
    return ShortestCycles(len(cycles), int((~is_doubtful).sum()), cycles[:_MAX_LISTED])
