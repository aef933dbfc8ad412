"""Expected payoffs, best responses and NashConv in normal form.

`payoffs` is indexed by each seat's move and then by seat. A profile holds one array of probabilities for each
seat; these may have leading axes, to evaluate many profiles at once. Arrays of fractions give exact results.
"""

import itertools
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array


def move_values(payoffs: Array, profile: Sequence[Any], seat: int) -> Array:
    """What each move of a seat earns against the other seats' strategies."""
    axes = string.ascii_lowercase[: len(profile)]
    mixes = [np.asarray(mix) for mix in profile]
    mixes[seat] = np.ones_like(mixes[seat])
    formula = f"{axes},{','.join('...' + axis for axis in axes)}->...{axes[seat]}"
    values: Array = np.einsum(formula, payoffs[..., seat], *mixes, optimize=len(profile) > 5)
    return values


def gains(payoffs: Array, profile: Sequence[Any]) -> list[Array]:
    """For each seat, what it would gain by switching to each of its moves."""
    values = [move_values(payoffs, profile, seat) for seat in range(len(profile))]
    return [by_move - (by_move * mix).sum(axis=-1, keepdims=True) for by_move, mix in zip(values, profile, strict=True)]


def value_slopes(payoffs: Array, profile: Sequence[Any]) -> tuple[Array, Array]:
    """The values of all seats' moves, end to end, and their derivatives by each probability."""
    flat = np.concatenate(profile, axis=-1)[..., None, :]
    nudged = flat + np.eye(flat.shape[-1] + 1, flat.shape[-1], -1)  # Values are linear in each, so this is exact.
    mixes = by_seat(nudged, payoffs.shape[:-1])
    values = np.concatenate([move_values(payoffs, mixes, seat) for seat in range(len(mixes))], axis=-1)
    return values[..., 0, :], (values[..., 1:, :] - values[..., :1, :]).swapaxes(-1, -2)


def by_seat(flat: Array, shape: Sequence[int]) -> list[Array]:
    """Split numbers for all seats' moves, end to end along the last axis."""
    return [flat[..., end - size : end] for size, end in zip(shape, itertools.accumulate(shape), strict=True)]


def own_first(payoffs: Array, seat: int) -> Array:
    """A seat's payoffs, with a row for each of its moves and a column for each profile of the others'."""
    return np.moveaxis(payoffs[..., seat], seat, 0).reshape(payoffs.shape[seat], -1)


def expected_payoffs(payoffs: Array, profile: Sequence[Any]) -> list[Any]:
    """Each seat's expected payoff under a profile."""
    return [(move_values(payoffs, profile, seat) * mix).sum(axis=-1) for seat, mix in enumerate(profile)]


def nash_conv(payoffs: Array, profile: Sequence[Any]) -> Any:
    """The sum over seats of what a best reply would gain (Lanctot et al., 2017). 0 exactly at equilibria."""
    return sum(np.maximum(by_move.max(axis=-1), 0) for by_move in gains(payoffs, profile))
