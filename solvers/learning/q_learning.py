"""Tabular Q-learning by several firms at once, as in Calvano, Calzolari, Denicolò and Pastorello (2020).

Each value carries its action in its last byte, at the cost of one part in 10^13. A row's maximum then names the greedy
action too, and is found without the branches that would cost half of the time.
"""

from typing import Any

import numpy as np

from arena.solvers.compiling import compiled, inlined, splitmix

_PRICE_BITS = 24  # Of a draw; the rest decide whether to explore.
_TAG = np.uint64(255)


@inlined
def _tagged(value: float, move: Any) -> Any:
    """A value with its action in its last byte. The action is inverted, so of equal positive values the lowest wins."""
    return np.uint64((np.float64(value).view(np.uint64) | _TAG) ^ np.uint64(move)).view(np.float64)


@inlined
def _move(value: Any) -> Any:
    return ~np.float64(value).view(np.uint64) & _TAG


@compiled
def learn(
    keys: Any,
    shock_key: Any,
    rates: Any,
    profits: Any,
    sights: Any,
    sizes: Any,
    rules: Any,
    values: Any,
    greedy: Any,
    states: Any,
    patience: int,
    most: int,
) -> tuple[int, bool]:
    """Update `values` and `states` until no greedy action has changed for `patience` periods, and fill in `greedy`.

    Returns the number of periods, and whether that happened within the `most`. By firm:

    - `keys` and `rates` are tuples, so that the compiler knows the number of firms;
    - `rates` holds alpha, beta and delta, with an alpha of 0 for a firm that follows `rules[state, draw]` instead;
    - `profits[shock, profile]` is what it earns, and `sights[profile]` what it sees;
    - `sizes` holds how many sights there are, and how many combinations of older ones a state keeps.

    `shock_key`, `sizes` and `rules` are None where they aren't needed, which compiles their code away.
    """
    firms, points = len(keys), values.shape[2]
    explore, decay = np.full(firms, 2.0 ** (64 - _PRICE_BITS)), np.exp(-np.array([beta for _, beta, _ in rates]))
    moves = np.zeros(firms, np.uint64)
    # With the best value of each row, and a bound on the rest, a row seldom has to be searched.
    best, rest = np.empty(greedy.shape), np.full(greedy.shape, np.inf)
    for firm in range(firms):
        for row in range(greedy.shape[1]):
            for point in range(points):
                values[firm, row, point] = _tagged(values[firm, row, point], point)
            best[firm, row] = values[firm, row].max()
    changed, periods = -1, most
    for period in range(most):
        profile = np.uint64(0)
        for firm in range(firms):
            bits, state = splitmix(keys[firm], period), states[firm]
            draw = bits & np.uint64(2**_PRICE_BITS - 1)
            if rules is not None and rates[firm][0] == 0:
                move = np.uint64(rules[firm, state, draw * np.uint64(rules.shape[2]) >> np.uint64(_PRICE_BITS)])
            else:
                exploring = np.int64(bits >> np.uint64(_PRICE_BITS)) < explore[firm]
                move = draw * np.uint64(points) >> np.uint64(_PRICE_BITS) if exploring else _move(best[firm, state])
                explore[firm] = explore[firm] * decay[firm] if explore[firm] > 1e-3 else 0.0
            moves[firm], profile = move, profile * np.uint64(points) + move
        shock = splitmix(shock_key, period) % np.uint64(len(profits)) if shock_key is not None else np.uint64(0)
        for firm in range(firms):
            state, move, following = states[firm], moves[firm], np.uint64(sights[profile, firm])
            if sizes is not None:
                following += state % sizes[firm, 1] * sizes[firm, 0]
            states[firm] = following
            if rules is not None and rates[firm][0] == 0:
                continue
            value = values[firm, state, move]
            value += rates[firm][0] * (profits[shock, profile, firm] + rates[firm][2] * best[firm, following] - value)
            values[firm, state, move] = value = _tagged(value, move)
            was = _move(best[firm, state])
            if move == was and value > rest[firm, state]:
                best[firm, state] = value
            elif move != was and value < best[firm, state]:
                rest[firm, state] = max(rest[firm, state], value)
            else:
                top, other = values[firm, state, 0], -np.inf
                for point in range(1, points):
                    value = values[firm, state, point]
                    other, top = max(other, min(value, top)), max(top, value)
                changed = max(changed, (period + 1) * (_move(top) != was) - 1)
                best[firm, state], rest[firm, state] = top, other
        if period - changed >= patience:
            periods = period + 1
            break
    for firm, row in np.ndindex(greedy.shape):
        greedy[firm, row] = _move(best[firm, row])
    return periods, periods - 1 - changed >= patience
