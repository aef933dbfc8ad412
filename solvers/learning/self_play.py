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
    """Log-probabilities in proportion to the exponentials of these numbers."""
    shifted = logs - logs.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


class Aim(NamedTuple):
    """Where a round should take a policy: from the anchor towards the rewards, at a rate."""

    anchor: Array
    rewards: Array
    rate: float

    def reached(self) -> Array:
        """The policy after the exact step."""
        return normalised(self.anchor + self.rate * self.rewards)


def self_play(tables: Tables, policies: Policies, rate: float) -> list[Aim]:
    """A step towards the win rate against itself: SPO (Swamy et al., 2024), SPPO (Wu et al.), DNO (Rosset et al.).

    They differ in the loss by which a model takes this step.
    """
    by_prompt = zip(policies, tables(policies), strict=True)
    return [Aim(policy, preferences(wins.sum(axis=0)) @ np.exp(policy), rate) for policy, wins in by_prompt]


def nash_md(tables: Tables, policies: Policies, references: Policies, rate: float, tau: float) -> list[Aim]:
    """Nash-MD: the step of `self_play`, from a geometric mixture with the reference (Munos et al., 2024)."""
    by_prompt = zip(policies, references, strict=True)
    mixes = [normalised((1 - rate * tau) * policy + rate * tau * start) for policy, start in by_prompt]
    return self_play(tables, mixes, rate)


def spin(policies: Policies, demonstrated: Sequence[Array], strength: float) -> list[Aim]:
    """SPIN: a step towards the demonstrations, and away from the policy's own replies (Chen et al., 2024)."""
    by_prompt = zip(policies, demonstrated, strict=True)
    return [Aim(policy, np.log(data + 1e-300) - np.maximum(policy, -700), 1 / strength) for policy, data in by_prompt]


def bradley_terry(tables: Tables, references: Policies, beta: float) -> list[Aim]:
    """RLHF: one reward for everyone, held near the reference."""
    by_prompt = zip(references, tables(references), strict=True)
    return [Aim(start, rewards(wins.sum(axis=0)), 1 / beta) for start, wins in by_prompt]


def maxmin(tables: Tables, references: Policies, beta: float) -> list[Aim]:
    """MaxMin-RLHF: a reward for each group, mixed so as to serve the group that is worst off."""
    fitted = [common_scale(np.array([*map(rewards, wins)])) for wins in tables(references)]
    weights = group_weights(fitted, [np.exp(start) + 1e-300 for start in references], beta)
    return [Aim(start, weights @ by_group, 1 / beta) for start, by_group in zip(references, fitted, strict=True)]


def exploitability(wins: Array, policy: Array) -> float:
    """How much more than half of the time the best reply is preferred to the policy."""
    return max(0.0, float((preferences(wins.sum(axis=0)) @ np.exp(policy)).max() - 0.5))
