"""The hot loop of compiled play. It repeats `Luck` and `RepeatedGame` in the form that Numba takes."""

from typing import Any

import numpy as np

from arena.solvers.compiling import compiled, inlined, splitmix


@inlined
def _random(key: Any, index: int) -> Any:
    return np.int64(splitmix(splitmix(key, index), 0) >> np.uint64(11)) * 2.0**-53


@inlined
def _choice(draw: float, probabilities: Any, row: int) -> int:
    total, passed = 0.0, 0
    for option in range(probabilities.shape[1]):
        total += probabilities[row, option]
        passed += draw >= total
    return passed if passed < probabilities.shape[1] else int(probabilities[row].argmax())


@compiled
def draw_lengths(keys: Any, continuation: float, rounds: Any) -> None:
    """Shorten each match, from the longest, to where chance ends it."""
    for match in range(len(keys)):
        for played in range(1, rounds[match]):
            if _random(keys[match], played - 1) >= continuation:
                rounds[match] = played
                break


@compiled
def play(keys: Any, rounds: Any, first: Any, second: Any, noisy: bool, payoffs: Any, codes: Any, totals: Any) -> None:
    """Fill in each round's code and each match's totals. A seat is (probabilities, successors, trembles)."""
    rows, columns = payoffs.shape[:2]
    (mixes_a, next_a, trembles_a), (mixes_b, next_b, trembles_b) = first, second
    slips_a, slips_b = trembles_a.reshape(1, -1), trembles_b.reshape(1, -1)
    at = 0
    for match in range(len(keys)):
        state_a = state_b = 0
        total_a = total_b = 0.0
        for index in range(rounds[match]):
            a = _choice(_random(keys[match, 0], index), mixes_a, state_a)
            b = _choice(_random(keys[match, 1], index), mixes_b, state_b)
            chosen = a * columns + b
            if noisy:
                a += _choice(_random(keys[match, 2], index), slips_a, 0)
                b += _choice(_random(keys[match, 3], index), slips_b, 0)
                a, b = a - rows * (a >= rows), b - columns * (b >= columns)
            codes[at] = chosen * rows * columns + a * columns + b
            total_a, total_b = total_a + payoffs[a, b, 0], total_b + payoffs[a, b, 1]
            state_a, state_b = next_a[state_a, a * columns + b], next_b[state_b, a * columns + b]
            at += 1
        totals[match, 0], totals[match, 1] = total_a, total_b
