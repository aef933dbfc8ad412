"""The players' policies on a pairing's tree, with what is in doubt about them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.games.luck import address
from arena.record.design import Lineup
from arena.record.exact import DRAWS
from arena.solvers.extensive.tree import Tree
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.questions import FieldReading

CERTAIN = 1e12  # The count of samples that stands for a probability that is known.
_PSEUDO_MOVES = 4  # Added to a question's samples for its error (Agresti and Coull, 1998).


class TreePolicies(NamedTuple):
    """All by sequence."""

    shares: Array
    least: Array  # What the probability is known to be at least, apart from sampling.
    counts: Array  # How often each move was sampled, or would have had to be.
    smoothed: Array  # The shares, drawn towards even ones where samples are few.
    is_read: Array  # False where a player was never asked. It is then taken to play at random.


class PolicyBook:
    """The policies of a field's players as they stand. `readings` has those that were asked, by player and order."""

    def __init__(self, field: Field, readings: Mapping[str, Sequence[FieldReading]]) -> None:
        self._field, self.readings = field, readings
        self._places: dict[tuple[Tree, str, int], tuple[Array, Array]] = {}
        self._told: dict[tuple[Tree, str, int, int], Array] = {}
        self._taken: dict[FieldReading, TreePolicies] = {}
        self._errors: dict[FieldReading, Array] = {}

    def refresh(self) -> None:
        """Forget what followed from the readings, after more samples."""
        self._taken.clear()
        self._errors.clear()

    def reading(self, name: str, order: int) -> FieldReading:
        return self.readings[name][order % len(self.readings[name])]

    def sampled_seats(self, lineup: Lineup) -> list[int]:
        return [
            seat
            for seat, name in enumerate(lineup.players)
            if any(reading.method == "sampled" for reading in self.readings.get(name, ()))
        ]

    def places(self, lineup: Lineup, seat: int) -> tuple[Array, Array]:
        """The sequences in which a seat's player was read: as the tree numbers them, and as its readings do."""
        tree, name = self._field.trees[lineup], lineup.players[seat]
        if (tree, name, seat) not in self._places:
            asked = self._field.questions[name].sequences
            pairs = [
                (situation.first + move, asked.situations[asked.index[seat, situation.facts]].first + move)
                for situation in tree.situations
                if situation.seat == seat and (seat, situation.facts) in asked.index
                for move in range(len(situation.moves))
            ]
            in_tree, in_reading = np.array(pairs, int).reshape(-1, 2).T
            self._places[tree, name, seat] = in_tree, in_reading
        return self._places[tree, name, seat]

    def policies(self, lineup: Lineup, order: int) -> TreePolicies:
        tree = self._field.trees[lineup]
        uniform = tree.uniform
        policies = TreePolicies(
            uniform.copy(), uniform.copy(), CERTAIN * uniform, uniform, np.arange(tree.size) < tree.seats
        )
        for seat, name in enumerate(lineup.players):
            if name in self.readings:
                in_tree, in_reading = self.places(lineup, seat)
                for part, known in zip(policies, self._of_reading(self.reading(name, order)), strict=True):
                    part[in_tree] = known[in_reading]
            elif name in self._field.scripts and self._field.scripts[name].is_told:
                own, shares = tree.owners == seat, self._of_script(tree, name, seat, order)
                for part, known in zip(policies, _known(shares), strict=True):
                    part[own] = known[own]
        return policies

    def errors(self, lineup: Lineup, order: int) -> Array:
        """By sequence, draws of how far sampling has put its share off. A player's are the same in all its pairings."""
        errors = np.zeros((self._field.trees[lineup].size, DRAWS))
        for seat in self.sampled_seats(lineup):
            in_tree, in_reading = self.places(lineup, seat)
            errors[in_tree] = self._errors_of(self.reading(lineup.players[seat], order))[in_reading]
        return errors

    def _of_script(self, tree: Tree, name: str, seat: int, order: int) -> Array:
        script = self._field.scripts[name]
        key = tree, name, seat, order % script.orders
        if key not in self._told:
            policy = self._told[key] = np.ones(tree.size)
            for situation in tree.situations:
                if situation.seat == seat:
                    shares = script.at(situation.state, seat, order) or {}
                    policy[situation.sequences] = [shares.get(move, 0.0) for move in situation.moves]
        return self._told[key]

    def _of_reading(self, reading: FieldReading) -> TreePolicies:
        if reading not in self._taken:
            policies, sequences = _known(reading.policy)._replace(least=reading.least), reading.tree
            if reading.method == "sampled":
                smoothed = sequences.policy(reading.counts + _PSEUDO_MOVES * sequences.uniform)
                policies = policies._replace(counts=reading.counts, smoothed=smoothed)
            self._taken[reading] = policies
        return self._taken[reading]

    def _errors_of(self, reading: FieldReading) -> Array:
        """Normal draws with the covariance of the shares of so many moves."""
        if reading not in self._errors:
            policies, sequences = self._of_reading(reading), reading.tree
            generator = np.random.default_rng(address(reading.matchup.lineup.key, reading.order))
            noise = np.sqrt(policies.smoothed)[:, None] * generator.standard_normal((sequences.size, DRAWS))
            errors = noise - policies.smoothed[:, None] * sequences.totals(noise)
            self._errors[reading] = errors * np.sqrt(variance_factor(sequences.totals(policies.counts)))[:, None]
        return self._errors[reading]


def variance_factor(samples: Array) -> Array:
    """The variance of a mean of so many samples, over that of one. It is more than 1 / n, as few show too little."""
    return np.asarray(np.divide(samples + 1, samples**2, out=np.zeros(len(samples)), where=samples > 0))


def _known(shares: Array) -> TreePolicies:
    return TreePolicies(shares, shares, CERTAIN * shares, shares, np.ones(len(shares), bool))
