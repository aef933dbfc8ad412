"""Information sets, and the sequence form of strategies on them (von Stengel, 1996).

A *sequence* is one move in one situation, or a seat's empty sequence, which has the seat's number. A *policy* is an
array with the probability of each sequence's move, and 1 for the empty ones. A *plan* holds instead the product of a
seat's own probabilities down to each sequence. Both may have a second axis, to work on many at once.
"""

import functools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.games.moves import MoveKind
from arena.games.rules import Game


@dataclass(slots=True)
class InformationSet:
    """An information set: the histories that a seat can't tell apart when it has to move."""

    game: Game[Any, Any]
    seat: int
    facts: Any
    state: Any  # One in which it arises.
    asked: MoveKind
    moves: list[Any]
    first: int  # Its moves are the sequences from this one on.
    parent: int  # The seat's last sequence on the way here.
    nodes: list[int]

    @property
    def sequences(self) -> slice:
        return slice(self.first, self.first + len(self.moves))

    @property
    def labels(self) -> list[str]:
        return [str(self.asked.name(move)) for move in self.moves]

    @property
    def caption(self) -> str:
        return self.game.caption(self.facts)


class Level(NamedTuple):
    """The situations that come after equally many of a seat's own moves."""

    sequences: Array
    starts: Array  # Where each situation's moves begin among these.
    owners: Array  # For each sequence, its situation's place in the level.
    parents: Array


class Sequences:
    """Some information sets (`situations`) of a game, with their moves numbered as sequences."""

    def __init__(self, game: Game[Any, Any]) -> None:
        self.game = game
        self.seats = self.size = game.seats
        self.situations: list[InformationSet] = []
        self.index: dict[tuple[int, Any], int] = {}  # Of each situation, by seat and facts.

    def include(self, situation: InformationSet, source: "Sequences") -> None:
        """Take in a situation of another set, unless it is here already. The one before it must be."""
        if (situation.seat, situation.facts) in self.index:
            return
        parent = situation.parent
        if parent >= self.seats:
            before = source.situations[source.runs[parent] - self.seats]
            parent += self.situations[self.index[before.seat, before.facts]].first - before.first
        self.index[situation.seat, situation.facts] = len(self.situations)
        self.situations.append(replace(situation, first=self.size, parent=parent, nodes=[]))
        self.size += len(situation.moves)

    @functools.cached_property
    def starts(self) -> Array:
        """Where each run of sequences begins: the empty ones, each alone, and then the situations."""
        return np.array([*range(self.seats), *(situation.first for situation in self.situations)])

    @functools.cached_property
    def runs(self) -> Array:
        """For each sequence, the index of its run."""
        return np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=self.size))

    @functools.cached_property
    def parents(self) -> Array:
        """For each sequence, the one before it. An empty one is its own."""
        return np.array([*range(self.seats), *(situation.parent for situation in self.situations)])[self.runs]

    @functools.cached_property
    def owners(self) -> Array:
        """For each sequence, its seat."""
        return np.array([*range(self.seats), *(situation.seat for situation in self.situations)])[self.runs]

    @functools.cached_property
    def levels(self) -> list[Level]:
        depths = np.zeros(self.size, int)
        for situation in self.situations:
            depths[situation.sequences] = depths[situation.parent] + 1
        levels = []
        for depth in range(1, depths.max() + 1):
            sequences = np.flatnonzero(depths == depth)
            _, starts, owners = np.unique(self.runs[sequences], return_index=True, return_inverse=True)
            levels.append(Level(sequences, starts, owners, self.parents[sequences[starts]]))
        return levels

    def totals(self, weights: Array) -> Array:
        """For each sequence, the sum over the moves of its situation."""
        return np.asarray(np.add.reduceat(weights, self.starts)[self.runs])

    def by_situation(self, weights: Array) -> Array:
        """For each situation, the sum over its moves."""
        return np.asarray(np.add.reduceat(weights, self.starts)[self.seats :])

    def by_sequence(self, figures: Array) -> Array:
        """For each sequence, the figure of its situation. An empty one gets 0."""
        return np.asarray(np.concatenate([np.zeros(self.seats, figures.dtype), figures])[self.runs])

    def policy(self, weights: Array) -> Array:
        """The policy in proportion to some weights, such as a plan. It is uniform where a situation has none."""
        weights = np.where(self.totals(weights) > 0, weights, 1.0)
        return np.asarray(weights / self.totals(weights))

    @property
    def uniform(self) -> Array:
        return self.policy(np.ones(self.size))

    def plan(self, policy: Array) -> Array:
        """For each sequence, the product of its seat's own probabilities down to it."""
        plan = np.array(policy, float)
        for level in self.levels:
            plan[level.sequences] *= plan[level.parents[level.owners]]
        return plan
