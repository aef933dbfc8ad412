"""Regimes: spells of high and of low prices, by a hidden Markov model with two states (Hamilton, 1989).

The model is fitted to the logarithm of the market's price by Viterbi training. Regimes describe a history, and test
nothing: a random walk has high and low spells too.
"""

import itertools
import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.families.screens.screen import MIN_PERIODS, MarketSeries, logarithm

Regime = TypedDict("Regime", {"from": int, "to": int, "mean": float})  # In periods from 1, ends included.

_ROUNDS = 12
_LEAST_GAP = 0.05  # Between the two states, in logarithms.
_SHORTEST = 3  # Periods. No single price, however far out, makes a regime.
_LEAST_MEAN_LENGTH = 8  # States that take turns faster are a cycle.


def high_spells(series: MarketSeries) -> Array | None:
    """Whether each period is in the high state. None if one state describes the history as well as two."""
    logs = logarithm(series.level)
    if series.seen < MIN_PERIODS or np.ptp(logs) < _LEAST_GAP:
        return None
    is_high, cost = logs > logs.mean(), math.log(len(logs))  # What a switch costs in log likelihood, at first.
    for _ in range(_ROUNDS):
        low, high = _densities(logs, is_high)
        most = 2 * cost / (_SHORTEST - 0.5)
        previous, is_high = is_high, _viterbi(np.clip(high - low, -most, most), cost)
        if not (switches := np.count_nonzero(np.diff(is_high))):
            return None
        cost = max(2.0, math.log(len(logs) / switches))
        if (is_high == previous).all():
            break
    one_state = -len(logs) * (math.log(logs.std()) + 0.5)
    gain = np.choose(is_high, _densities(logs, is_high)).sum() - one_state - switches * (cost + 1)
    is_apart = logs[is_high].mean() - logs[~is_high].mean() >= _LEAST_GAP
    is_lasting = len(logs) >= _LEAST_MEAN_LENGTH * (switches + 1)
    return is_high if is_apart and is_lasting and gain > 1.5 * math.log(len(logs)) else None  # Schwarz's criterion.


def _densities(logs: Array, is_high: Array) -> list[Array]:
    """Each period's log density in the low state and in the high one, less a constant."""
    states = [logs[~is_high], logs[is_high]]
    least = max(abs(states[1].mean() - states[0].mean()) / 10, 1e-9)  # A state in which the price stands still.
    spreads = [max(state.std(), least) for state in states]
    return [
        -0.5 * ((logs - state.mean()) / spread) ** 2 - math.log(spread)
        for state, spread in zip(states, spreads, strict=True)
    ]


def _viterbi(evidence: Array, cost: float) -> Array:
    """The likeliest states, given each period's log odds for the high one."""
    leads, lead = [], 0.0  # How far the best path that ends high is ahead of the best that ends low.
    for odds in evidence.tolist():
        lead = odds + (cost if lead > cost else -cost if lead < -cost else lead)
        leads.append(lead)
    ahead = np.array(leads)
    # A period whose lead is within the cost of a switch takes the state of the next one.
    last = len(ahead) - 1
    deciding = np.minimum.accumulate(np.where(np.abs(ahead) > cost, np.arange(len(ahead)), last)[::-1])[::-1]
    return np.asarray(ahead[deciding] > 0)


def regimes_of(series: MarketSeries, is_high: Array | None, breaks: Sequence[int]) -> list[Regime]:
    """The history, cut at each break, given as a period from 0, and wherever else its state switches."""
    switches = [] if is_high is None else (np.flatnonzero(np.diff(is_high)) + 1).tolist()
    apart = [switch for switch in switches if all(abs(switch - start) >= _SHORTEST for start in breaks)]
    regimes: list[Regime] = []
    for first, end in itertools.pairwise([0, *sorted([*breaks, *apart]), series.periods]):
        prices = series.history.prices[first:end]
        mean = np.nanmean(prices) if np.isfinite(prices).any() else series.level[first:end].mean()
        regimes.append({"from": first + 1, "to": end, "mean": float(f"{mean:.12g}")})
    return regimes
