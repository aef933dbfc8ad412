"""Expected payoffs, best responses and NashConv in normal form.

`payoffs` is indexed by each seat's move and then by seat. A profile holds one array of probabilities for each
seat; these may have leading axes, to evaluate many profiles at once. Arrays of fractions give exact results.
"""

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
    values: NDArray[Any] = np.einsum(formula, payoffs[..., seat], *mixes, optimize=len(profile) > 2)
    return values


def gains(payoffs: NDArray[Any], profile: Sequence[Any]) -> list[NDArray[Any]]:
    """For each seat, what it would gain by switching to each of its moves."""
    values = [move_values(payoffs, profile, seat) for seat in range(len(profile))]
    return [own - (own * mix).sum(axis=-1, keepdims=True) for own, mix in zip(values, profile, strict=True)]


def expected_payoffs(payoffs: NDArray[Any], profile: Sequence[Any]) -> list[Any]:
    return [(move_values(payoffs, profile, seat) * mix).sum(axis=-1) for seat, mix in enumerate(profile)]


def nash_conv(payoffs: NDArray[Any], profile: Sequence[Any]) -> Any:
    """The sum over seats of what a best reply would gain (Lanctot et al., 2017). 0 exactly at equilibria."""
    return sum(np.maximum(own.max(axis=-1), 0) for own in gains(payoffs, profile))
