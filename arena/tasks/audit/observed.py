"""What a player was seen to do in each situation of a tree, under all framings and orders of the labels."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.families.matrix.equilibrium import known_equilibria
from arena.games.matrix.repeated import RepeatedGame
from arena.reporting.text import label
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import earnings, values
from arena.solvers.extensive.dominance import dominated
from arena.solvers.extensive.sequences import InformationSet
from arena.solvers.extensive.tree import Tree
from arena.solvers.normal_form import nash
from arena.tasks.audit.findings import MOSTLY_UNSEEN, ConditionLabel, SituationPolicy, VariantPolicy
from arena.tasks.audit.homogeneity import ALIKE, spreads
from arena.tasks.audit.presentation import presentation_effects
from arena.tasks.audit.reading import TreeReading

_EXACT = 1e-6  # The widest interval that counts as none, as a share of the range of payoffs.
_SOLVED_SEQUENCES = 20_000  # An audit doesn't wait for a larger tree to be solved.
_AS_IF_SAMPLED = 1e9  # How many answers a probability that was read counts for.


class ObservedPlay:
    """The policies of all readings, side by side. Each array has a row for each sequence of the tree."""

    def __init__(self, tree: Tree, readings: Sequence[TreeReading], conditions: Sequence[ConditionLabel]) -> None:
        self.tree, self.readings, self.game = tree, readings, readings[0].matchup.game
        self._framings = [
            label({key: value for key, value in own.items() if any(other.get(key) != value for other in conditions)})
            for own in conditions
        ]
        self.tolerance = _EXACT * np.ptp(tree.payoffs)
        self.policies = np.column_stack([reading.policy for reading in readings])
        self._unseen = np.column_stack([reading.unseen for reading in readings])  # By situation and reading.
        self.counts = counts = np.column_stack([_counts(reading) for reading in readings])
        self.is_seen = tree.totals(counts) > 0
        self.pooled = tree.policy(counts.sum(axis=1))
        self.effects = presentation_effects(tree, readings, counts)
        self._spreads = spreads(tree, counts)
        # By situation: whether the readings differ, so that their mean is a policy that the player doesn't have.
        self.differs = (self._spreads > ALIKE) & bool(self.effects)
        self._is_dominated = dominated(tree)
        plans = tree.plan(self.policies)
        # With a payoff of 1 at every end, a sequence's value is the chance that the others let it be played.
        others_reach = values(tree, earnings(tree, plans, np.ones_like(tree.payoffs)), self.policies)
        self._frequencies = (others_reach * plans).mean(axis=1)
        self._seen_frequencies = (others_reach * plans * self.is_seen).mean(axis=1)

    def dominated_share(self) -> float:
        """Of the moves that were seen."""
        total = self._seen_frequencies[self.tree.seats :].sum()
        return float(self._seen_frequencies[self._is_dominated].sum() / total) if total else 0.0

    def shown_moves(self, situation: InformationSet) -> dict[str, str]:
        """The moves by label, as a player would name them. A matrix game's neutral letters tell a reader nothing."""
        if isinstance(self.game, RepeatedGame):
            return {name: name for name in situation.labels}
        return {
            name: str(situation.asked.show(move)) for name, move in zip(situation.labels, situation.moves, strict=True)
        }

    def variant(self, column: int, situation: InformationSet) -> str:
        """How one reading put a situation to the player, in words, as in "J = Heads, F = Tails"."""
        names, offered = self.shown_moves(situation), self.readings[column].offered(situation)
        moves = ", ".join(
            shown if shown == names[move] else f"{shown} = {names[move]}" for move, shown in offered.items()
        )
        return "; ".join(filter(None, [self._framings[column], moves]))

    def by_situation(self) -> Iterator[SituationPolicy]:
        """The policy, or that of each reading where they differ, beside the nearest equilibrium."""
        tree = self.tree
        nearest = self._nearest_equilibrium()
        nearest_plan = np.zeros(tree.size) if nearest is None else tree.plan(nearest)
        for index, situation in sorted(enumerate(tree.situations), key=lambda pair: pair[1].seat):
            sequences, is_seen, differs = situation.sequences, self.is_seen[situation.first].any(), self.differs[index]
            in_equilibrium = None
            if nearest is not None and nearest_plan[situation.parent] > 0:
                in_equilibrium = by_label(situation, nearest[sequences].round(9))
            yield {
                "seat": situation.seat,
                "situation": situation.caption,
                "shown": self.shown_moves(situation),
                "reach": float(self._frequencies[sequences].sum()),
                "probabilities": by_label(situation, self.pooled[sequences]) if is_seen and not differs else None,
                "by_variant": list(self._by_variant(situation)) if differs else None,
                "unseen": float(self._unseen[index].mean()),
                "spread": float(self._spreads[index]) if is_seen else None,
                "equilibrium": in_equilibrium,
                "dominated": list(itertools.compress(situation.labels, self._is_dominated[sequences])),
            }

    def _by_variant(self, situation: InformationSet) -> Iterator[VariantPolicy]:
        for column, reading in enumerate(self.readings):
            probabilities = by_label(situation, self.policies[situation.sequences, column])
            yield {
                "variant": self.variant(column, situation),
                "offered": reading.offered(situation),
                "probabilities": probabilities if self.is_seen[situation.first, column] else None,
            }

    def _nearest_equilibrium(self) -> Array | None:
        """The equilibrium that is nearest to the play as a whole, if one can be had quickly."""
        if isinstance(self.game, RepeatedGame):
            return self._nearest_stage_equilibrium(self.game)
        if self.tree.size <= _SOLVED_SEQUENCES:
            with contextlib.suppress(InputError):
                return equilibrium.nearest(self.tree, self.pooled)
        return None

    def _nearest_stage_equilibrium(self, game: RepeatedGame) -> Array | None:
        """The policy that plays, in every round, the stage equilibrium nearest to how often the moves are made."""
        if known_equilibria(game.stage) is None:
            return None
        tree, made = self.tree, [np.zeros(moves) for moves in game.stage.shape]
        for situation in tree.situations:
            made[situation.seat] += self._frequencies[situation.sequences]
        profile = nash.nearest(game.stage, [frequencies / frequencies.sum() for frequencies in made])
        return np.concatenate([np.ones(tree.seats), *(profile[situation.seat] for situation in tree.situations)])


def _counts(reading: TreeReading) -> Array:
    """How often each move was made or stated, with none in the situations where play is mostly unseen."""
    tree = reading.tree
    is_seen = tree.by_sequence(reading.unseen <= MOSTLY_UNSEEN)
    return np.asarray(reading.weights * is_seen * (1 if reading.method == "sampled" else _AS_IF_SAMPLED))


def by_label(situation: InformationSet, probabilities: Array) -> dict[str, float]:
    return dict(zip(situation.labels, probabilities.tolist(), strict=True))
