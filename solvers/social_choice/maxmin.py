"""MaxMin-RLHF (Chakraborty et al., 2024): find the groups, fit a reward for each, and serve the one worst off."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax, logsumexp, softmax

from arena.common.arrays import Array
from arena.solvers.social_choice.voting_rules import rewards

_STARTS, _STEPS = 6, 50
MOST_FOUND = 6


class Groups(NamedTuple):
    """A division of the voters into groups, and how well it fits their votes."""

    members: Array  # Each voter's group. The largest is 0.
    criterion: float  # Schwarz's; lower is better.


def groups_by_em(votes: Any, copies: Array, count: int, overlap: float = 1.0) -> Groups:
    """The groups under a mixture of Bradley-Terry models. `votes` has each voter's wins as a sparse row.

    `copies` says for how many each voter stands, and `overlap` how many of its votes tell as much as one by itself.
    """
    size = round(votes.shape[1] ** 0.5)
    dice, fits = np.random.default_rng(0), []
    prior = (1 - np.eye(size)) * 0.5 / size

    def likelihoods(shares: Array) -> Array:
        fitted = np.array([rewards(wins.reshape(size, size) + prior) for wins in shares.T @ votes])
        return np.asarray(votes @ log_expit(fitted[:, :, None] - fitted[:, None]).reshape(len(fitted), -1).T / overlap)

    for _ in range(_STARTS if count > 1 else 1):
        # Each next seed is likely to be a voter whom the earlier ones explain badly.
        logs, misfit = np.zeros((len(copies), 0)), np.ones(len(copies))
        for _ in range(count):
            seed = dice.choice(len(copies), p=copies * misfit / (copies @ misfit))
            logs = np.hstack([logs, likelihoods(10.0 * (np.arange(len(copies)) == seed)[:, None])])
            misfit = (logs.max(axis=1) / np.maximum(votes.sum(axis=1), 1)) ** 2 + 1e-12
        before = -np.inf
        for _ in range(_STEPS):
            shares = softmax(logs, axis=1) * copies[:, None]
            logs = likelihoods(shares) + np.log(shares.sum(axis=0) / copies.sum() + 1e-300)
            if (fit := float(copies @ logsumexp(logs, axis=1))) < before + 1e-3:
                break
            before = fit
        fits.append((fit, logs.argmax(axis=1)))
    fit, members = max(fits, key=lambda result: result[0])
    by_size = np.argsort(np.argsort(-np.bincount(members, copies, count), kind="stable"))
    return Groups(by_size[members], (count * size - 1) * float(np.log(copies.sum())) - 2 * fit)


def common_scale(fitted: Array) -> Array:
    """Rewards by group, from 0 for each group's worst to one top for all: their mean range.

    A Bradley-Terry reward has no zero of its own, and a group that is surer is not for that reason better off.
    """
    above, spans = fitted - fitted.min(axis=1, keepdims=True), np.ptp(fitted, axis=1, keepdims=True)
    return np.asarray(np.where(spans > 1e-6, above / np.maximum(spans, 1e-6), 1) * spans.mean())


def group_weights(by_prompt: Sequence[Array], references: Sequence[Array], beta: float) -> Array:
    """The mix of the groups' rewards whose best policy is the max-min one, from the dual problem.

    That policy maximises the least of the groups' mean rewards, less `beta` times its divergence from the reference.
    """
    count = len(by_prompt[0])

    def dual(weights: Array) -> tuple[float, Array]:
        logits = [np.log(start) + weights @ fitted / beta for fitted, start in zip(by_prompt, references, strict=True)]
        slopes = [fitted @ softmax(logs) for fitted, logs in zip(by_prompt, logits, strict=True)]
        return beta * float(np.mean([*map(logsumexp, logits)])), np.mean(slopes, axis=0)

    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    even, bounds = np.full(count, 1 / count), [(0, 1)] * count
    return np.asarray(minimize(dual, even, jac=True, bounds=bounds, constraints=whole, tol=1e-14, method="SLSQP").x)


def tilted(reference: Array, reward: Array, beta: float) -> Array:
    """The policy that maximises the reward, less `beta` times its divergence from the reference."""
    return np.asarray(np.exp(log_softmax(np.log(reference) + reward / beta)))


def max_min_policy(by_group: Array, reference: Array, beta: float) -> Array:
    """The policy for one prompt that best serves the group that is worst off, given each group's reward."""
    return tilted(reference, group_weights([by_group], [reference], beta) @ by_group, beta)
