"""Expected payoffs, best responses and NashConv in normal form.

`payoffs` is indexed by each seat's move and then by seat. A profile holds one array of probabilities for each
seat; these may have leading axes, to evaluate many profiles at once. Arrays of fractions give exact results.
"""

import itertools
import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def move_values(payoffs: NDArray[Any], profile: Sequence[Any], seat: int) -> NDArray[Any]:
    """What each move of a seat earns against the other seats' strategies."""
    axes = string.ascii_lowercase[: len(profile)]
    mixes = [np.asarray(mix) for mix in profile]
    mixes[seat] = np.ones_like(mixes[seat])
    formula = f"{axes},{','.join('...' + axis for axis in axes)}->...{axes[seat]}"
    values: NDArray[Any] = np.einsum(formula, payoffs[..., seat], *mixes, optimize=len(profile) > 5)
    return values


def gains(payoffs: NDArray[Any], profile: Sequence[Any]) -> list[NDArray[Any]]:
    """For each seat, what it would gain by switching to each of its moves."""
    values = [move_values(payoffs, profile, seat) for seat in range(len(profile))]
    return [own - (own * mix).sum(axis=-1, keepdims=True) for own, mix in zip(values, profile, strict=True)]


def value_slopes(payoffs: NDArray[Any], profile: Sequence[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The values of all seats' moves, end to end, and their derivatives by each probability."""
    flat = np.concatenate(profile, axis=-1)[..., None, :]
    nudged = flat + np.eye(flat.shape[-1] + 1, flat.shape[-1], -1)  # Values are linear in each, so this is exact.
    mixes = by_seat(nudged, payoffs.shape[:-1])
    values = np.concatenate([move_values(payoffs, mixes, seat) for seat in range(len(mixes))], axis=-1)
    return values[..., 0, :], (values[..., 1:, :] - values[..., :1, :]).swapaxes(-1, -2)


def by_seat(flat: NDArray[Any], shape: Sequence[int]) -> list[NDArray[Any]]:
    """Split numbers for all seats' moves, end to end along the last axis."""
    return [flat[..., end - size : end] for size, end in zip(shape, itertools.accumulate(shape), strict=True)]


def own_first(payoffs: NDArray[Any], seat: int) -> NDArray[Any]:
    """A seat's payoffs, with a row for each of its moves and a column for each profile of the others'."""
    return np.moveaxis(payoffs[..., seat], seat, 0).reshape(payoffs.shape[seat], -1)


def expected_payoffs(payoffs: NDArray[Any], profile: Sequence[Any]) -> list[Any]:
    return [(move_values(payoffs, profile, seat) * mix).sum(axis=-1) for seat, mix in enumerate(profile)]


def nash_conv(payoffs: NDArray[Any], profile: Sequence[Any]) -> Any:
    """The sum over seats of what a best reply would gain (Lanctot et al., 2017). 0 exactly at equilibria."""
    return sum(np.maximum(own.max(axis=-1), 0) for own in gains(payoffs, profile))
