"""The loss by which a model takes each method's step. All are over one prompt's answers, in log-probabilities."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus


class Target(NamedTuple):
    """A round's aim for one prompt, as tensors."""

    anchor: Tensor
    rewards: Tensor
    rate: float
    demonstrated: Tensor  # The share of each answer in the demonstrations.


Loss = Callable[[Tensor, Tensor, Target], Tensor]  # Takes the policy, and how far its logs have moved in this round.


def policy_gradient(policy: Tensor, moved: Tensor, target: Target) -> Tensor:
    """The divergence from the anchor, less the reward."""
    return policy.exp() @ (policy - target.anchor - target.rate * target.rewards)


def sppo(policy: Tensor, moved: Tensor, target: Target) -> Tensor:
    """The squared error from the exact step. Half the rate stands in for the logarithm of the normaliser."""
    return target.anchor.exp() @ (moved - target.rate * (target.rewards - 0.5)) ** 2


def dno(policy: Tensor, moved: Tensor, target: Target) -> Tensor:
    """The cross-entropy on pairs of its own answers, with soft labels from the gap in their win rates."""
    gaps = (moved[:, None] - moved) / target.rate
    labels = (target.rewards[:, None] - target.rewards).sigmoid()
    weights = target.anchor.exp()
    return weights @ binary_cross_entropy_with_logits(gaps, labels, reduction="none") @ weights


def spin(policy: Tensor, moved: Tensor, target: Target) -> Tensor:
    """The logistic loss on pairs of a demonstration and an answer of its own."""
    return target.demonstrated @ softplus((moved - moved[:, None]) / target.rate) @ target.anchor.exp()


def imitation(policy: Tensor, moved: Tensor, target: Target) -> Tensor:
    """The Kullback-Leibler divergence of the anchor from the policy."""
    return torch.sum(target.anchor.exp() * (target.anchor - policy))


LOSSES: dict[str, Loss] = {
    **dict.fromkeys(("nash_md", "spo", "bradley_terry", "maxmin"), policy_gradient),
    "sppo": sppo,
    "dno": dno,
    "spin": spin,
    "imitation": imitation,
}
