"""Rounds of learning from preferences. In each, a method leans from an anchor towards some rewards.

Policies are log-probabilities, with an array for each prompt. A table of `wins` has the groups on its first axis.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from arena.common.arrays import Array
from arena.solvers.social_choice.maxmin import common_scale, group_weights
from arena.solvers.social_choice.voting_rules import preferences, rewards

METHODS = ("nash_md", "spo", "sppo", "dno", "spin", "bradley_terry", "maxmin")
AVERAGED = ("spo", "sppo", "dno")  # Their guarantee is for the mean of the rounds' policies; the last may circle.

Policies = Sequence[Array]
Tables = Callable[[Policies], Sequence[Array]]  # In a game, who is preferred depends on how the others play.


def normalised(logs: Array) -> Array:
    shifted = logs - logs.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


class Aim(NamedTuple):
    anchor: Array
    rewards: Array
    rate: float

    def reached(self) -> Array:
        """The exact step."""
        return normalised(self.anchor + self.rate * self.rewards)


def self_play(tables: Tables, policies: Policies, rate: float) -> list[Aim]:
    """Towards the win rate against itself: SPO (Swamy et al., 2024), SPPO (Wu et al.) and DNO (Rosset et al.).

    They differ in the loss by which a model takes this step.
    """
    return [
        Aim(own, preferences(wins.sum(axis=0)) @ np.exp(own), rate)
        for own, wins in zip(policies, tables(policies), strict=True)
    ]


def nash_md(tables: Tables, policies: Policies, references: Policies, rate: float, tau: float) -> list[Aim]:
    """The same, from a geometric mixture with the reference (Munos et al., 2024)."""
    mixes = [
        normalised((1 - rate * tau) * own + rate * tau * start) for own, start in zip(policies, references, strict=True)
    ]
    return self_play(tables, mixes, rate)


def spin(policies: Policies, demonstrated: Sequence[Array], strength: float) -> list[Aim]:
    """Towards the demonstrations, and away from its own replies (Chen et al., 2024)."""
    return [
        Aim(own, np.log(data + 1e-300) - np.maximum(own, -700), 1 / strength)
        for own, data in zip(policies, demonstrated, strict=True)
    ]


def bradley_terry(tables: Tables, references: Policies, beta: float) -> list[Aim]:
    """RLHF: one reward for everyone, held near the reference."""
    return [
        Aim(start, rewards(wins.sum(axis=0)), 1 / beta)
        for start, wins in zip(references, tables(references), strict=True)
    ]


def maxmin(tables: Tables, references: Policies, beta: float) -> list[Aim]:
    fitted = [common_scale(np.array([*map(rewards, wins)])) for wins in tables(references)]
    weights = group_weights(fitted, [np.exp(start) + 1e-300 for start in references], beta)
    return [Aim(start, weights @ own, 1 / beta) for start, own in zip(references, fitted, strict=True)]


def exploitability(wins: Array, policy: Array) -> float:
    """How much more than half of the time the best reply is preferred to the policy."""
    return max(0.0, float((preferences(wins.sum(axis=0)) @ np.exp(policy)).max() - 0.5))
