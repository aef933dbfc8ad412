"""A tree's numbers as fractions, for the solvers that round nothing.

An *exact policy* is a policy (see `tree`) as a list of fractions.
"""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from arena.games.rules import Chance
from arena.games.trees.nodes import CHANCE, END
from arena.solvers.extensive.tree import Tree

ExactPolicy = list[Fraction]


class End(NamedTuple):
    """A history at which the game is over."""

    sequences: Sequence[int]  # Each seat's last one on the way here.
    stakes: Sequence[Fraction]  # Each seat's payoff, times the probability that chance leads here.


@functools.lru_cache(maxsize=8)
def exact_ends(tree: Tree) -> list[End]:
    """The ends of a tree. It keeps only floats, so the rules are walked again, in the same order."""
    game, lasts = tree.game, tree.lasts.tolist()
    ends: list[End] = []
    stack: list[tuple[int, Any, dict[int, Any], Fraction]] = [(0, game.start(), {}, Fraction(1))]
    while stack:
        index, state, made, chance = stack.pop()
        node = tree.nodes[index]
        below: list[tuple[int, Any, dict[int, Any], Fraction]] = []
        if node.kind == END:
            ends.append(End(lasts[len(ends)], [chance * payoff for payoff in game.exact_payoffs(state)]))
        elif node.kind == CHANCE:
            for child, outcome, share in zip(node.children, node.moves, game.exact_odds(state), strict=True):
                below.append((child, game.after(state, outcome), {}, chance * share))
        else:
            situation, movers = tree.situations[node.kind], game.turn(state)
            assert not isinstance(movers, Chance)
            for child, move in zip(node.children, situation.moves, strict=True):
                moves = {**made, situation.seat: move}
                if len(moves) == len(movers):
                    below.append((child, game.after(state, moves), {}, chance))
                else:
                    below.append((child, state, moves, chance))
        stack += reversed(below)
    return ends


def exact_policy(tree: Tree, plan: Sequence[Fraction]) -> ExactPolicy:
    """The policy that has this plan. It is uniform in the situations that a seat's own moves rule out."""
    policy = [Fraction(1)] * tree.seats
    for situation in tree.situations:
        weights = plan[situation.sequences]
        total = sum(weights)
        policy += [weight / total if total else Fraction(1, len(weights)) for weight in weights]
    return policy


def exact_plan(tree: Tree, policy: ExactPolicy) -> list[Fraction]:
    """For each sequence, the product of its seat's own probabilities down to it."""
    plan = list(policy)
    for sequence, parent in enumerate(tree.parents.tolist()):
        plan[sequence] *= plan[parent]
    return plan


def exact_payoffs(tree: Tree, policy: ExactPolicy) -> list[Fraction]:
    """Each seat's expected payoff."""
    plan = exact_plan(tree, policy)
    payoffs = [Fraction()] * tree.seats
    for end in exact_ends(tree):
        if reach := math.prod(plan[sequence] for sequence in end.sequences):
            payoffs = [payoff + reach * stake for payoff, stake in zip(payoffs, end.stakes, strict=True)]
    return payoffs
