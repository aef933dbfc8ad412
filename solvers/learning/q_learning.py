"""Tabular Q-learning by several firms at once, as in Calvano, Calzolari, Denicolò and Pastorello (2020).

Each value carries its action in its last byte, at the cost of one part in 10^13. A row's maximum then names the greedy
action too, and is found without the branches that would cost half of the time.
"""

from typing import Any

import numpy as np

from arena.solvers.compiling import compiled, inlined, splitmix
from arena.solvers.learning import ucb

_PRICE_BITS = 24  # Of a draw; the rest decide whether to explore.
_TAG = np.uint64(255)
_TINY = 1e-200  # A value that decays is held here, since arithmetic on subnormal numbers is a hundred times slower.


@inlined
def _tagged(value: float, move: Any) -> Any:
    """A value with its action in its last byte. The action is inverted, so of equal positive values the lowest wins."""
    return np.uint64((np.float64(value).view(np.uint64) | _TAG) ^ np.uint64(move)).view(np.float64)


@inlined
def _move(value: Any) -> Any:
    return ~np.float64(value).view(np.uint64) & _TAG


@inlined
def _two_best(values: Any, firm: int, state: Any) -> tuple[float, float]:
    top, other = values[firm, state, 0], -np.inf
    for point in range(1, values.shape[2]):
        value = values[firm, state, point]
        other, top = max(other, min(value, top)), max(top, value)
    return top, other


@compiled
def learn(
    keys: Any,
    rates: Any,
    profits: Any,
    sights: Any,
    values: Any,
    greedy: Any,
    states: Any,
    patience: int,
    most: int,
    shock_key: Any,
    sizes: Any,
    rules: Any,
    schedules: Any,
    noise: Any,
    synchronous: Any,
    bandits: Any,
) -> tuple[int, bool]:
    """Update `values` and `states` until no greedy action has changed for `patience` periods, and fill in `greedy`.

    Returns the number of periods, and whether that happened within the `most`. By firm:

    - `keys` and `rates` are tuples, so that the compiler knows the number of firms;
    - `rates` holds alpha, beta, delta and the first chance of exploring;
    - `profits[shock, profile]` is what it earns, and `sights[shock, profile]` what it sees.

    The rest are None where they aren't needed, which compiles their code away:

    - `sizes` holds how many sights there are, and how many combinations of older ones a state keeps;
    - a firm with an alpha of 0 follows `rules[state, draw]`;
    - `schedules` holds `every` and `offset`, as a market has them. A firm learns from all that it earned between two of
      its turns, as in Klein (2021);
    - `noise` is a pair: the keys of its draws, and by grid point what the highest of them adds to a profit;
    - `synchronous` says whether all of a row's values move, as in Asker, Fershtman and Pakes (2021);
    - `bandits` is a triple: whether it follows UCB-tuned, its arms, and the order in which it first tries them.
    """
    firms, points = len(keys), values.shape[2]
    explore = np.array([chance * 2.0 ** (64 - _PRICE_BITS) for _, _, _, chance in rates])
    decay, moves = np.exp(-np.array([beta for _, beta, _, _ in rates])), np.zeros(firms, np.uint64)
    if schedules is not None:
        # Of each firm's last turn: its period and state, the discounted profits since, and the next one's discount.
        turn, origin, earned, weight = np.zeros(firms, np.int64), states.copy(), np.zeros(firms), np.ones(firms)
        due = np.zeros(firms, np.int64)
    if noise is not None:
        noise_keys, amplitudes = noise
    if bandits is not None:
        is_bandit, arms, order = bandits
        ceilings, progress = np.zeros(order.shape), np.zeros((firms, ucb.FIELDS))
    # With the best value of each row, and a bound on the rest, a row seldom has to be searched.
    best, rest = np.empty(greedy.shape), np.full(greedy.shape, np.inf)
    for firm in range(firms):
        for row in range(greedy.shape[1]):
            for point in range(points):
                values[firm, row, point] = _tagged(values[firm, row, point] or _TINY, point)
            best[firm, row] = values[firm, row].max()
    changed, periods = -1, most
    for period in range(most):
        profile = np.uint64(0)
        for firm in range(firms):
            bits, state = splitmix(keys[firm], period), states[firm]
            draw = bits & np.uint64(2**_PRICE_BITS - 1)
            if schedules is not None and due[firm] != period:
                move = moves[firm]
            elif rules is not None and rates[firm][0] == 0:
                move = np.uint64(rules[firm, state, draw * np.uint64(rules.shape[2]) >> np.uint64(_PRICE_BITS)])
            elif bandits is not None and is_bandit[firm]:
                move = moves[firm]
                if progress[firm, ucb.LEAD] <= 0 or progress[firm, ucb.PULLS] > progress[firm, ucb.END]:
                    move = np.uint64(ucb.next_arm(arms, order, ceilings, progress, firm))
            else:
                exploring = np.int64(bits >> np.uint64(_PRICE_BITS)) < explore[firm]
                move = draw * np.uint64(points) >> np.uint64(_PRICE_BITS) if exploring else _move(best[firm, state])
            explore[firm] = explore[firm] * decay[firm] if explore[firm] > 1e-3 else 0.0
            if schedules is not None and due[firm] == period:
                turn[firm], origin[firm], earned[firm], weight[firm] = period, state, 0.0, 1.0
                due[firm] += schedules[firm, 1] if period < schedules[firm, 1] else schedules[firm, 0]
            moves[firm], profile = move, profile * np.uint64(points) + move
        shock = splitmix(shock_key, period) % np.uint64(len(profits)) if shock_key is not None else np.uint64(0)
        for firm in range(firms):
            state, move, older = states[firm], moves[firm], np.uint64(0)
            if sizes is not None:
                older = state % sizes[firm, 1] * sizes[firm, 0]
            states[firm] = following = older + np.uint64(sights[shock, profile, firm])
            if rules is not None and rates[firm][0] == 0:
                continue
            alpha, delta, reward = rates[firm][0], rates[firm][2], profits[shock, profile, firm]
            if noise is not None:
                luck = np.int64(splitmix(noise_keys[firm], period) >> np.uint64(11)) * 2.0**-52 - 1
                reward += luck * amplitudes[firm, move]
            if schedules is not None:
                earned[firm], weight[firm] = earned[firm] + weight[firm] * reward, weight[firm] * delta
                if due[firm] != period + 1:
                    continue
                state, reward, delta = origin[firm], earned[firm], weight[firm]
            if bandits is not None and is_bandit[firm]:
                if schedules is not None:
                    reward /= period + 1 - turn[firm]
                arms[firm, move, 0] += 1
                arms[firm, move, 1] += reward
                arms[firm, move, 2] += reward * reward
                progress[firm, ucb.PULLS] += 1
                progress[firm, ucb.LEAD] += reward - progress[firm, ucb.NEXT]
                continue
            was = _move(best[firm, state])
            if synchronous is not None and synchronous[firm]:
                step = np.uint64(points ** (firms - 1 - firm))
                for point in range(points):
                    instead = profile - move * step + np.uint64(point) * step
                    target = profits[shock, instead, firm] + delta * best[firm, older + sights[shock, instead, firm]]
                    if noise is not None:
                        target += luck * amplitudes[firm, point]
                    value = values[firm, state, point]
                    value += alpha * (target - value)
                    values[firm, state, point] = _tagged(value if abs(value) > _TINY else _TINY, point)
            else:
                value = values[firm, state, move]
                value += alpha * (reward + delta * best[firm, following] - value)
                values[firm, state, move] = value = _tagged(value, move)
                if move == was and value > rest[firm, state]:
                    best[firm, state] = value
                    continue
                if move != was and value < best[firm, state]:
                    rest[firm, state] = max(rest[firm, state], value)
                    continue
            top, rest[firm, state] = _two_best(values, firm, state)
            changed, best[firm, state] = max(changed, (period + 1) * (_move(top) != was) - 1), top
        if period - changed >= patience:
            periods = period + 1
            break
    for firm, row in np.ndindex(greedy.shape):
        greedy[firm, row] = _move(best[firm, row])
    return periods, periods - 1 - changed >= patience
