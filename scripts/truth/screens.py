"""Planted histories of prices: some with a marker to find, and impostors that only look as if they had one."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from arena.common.arrays import Array
from arena.families.screens.screen import MarketSeries
from arena.families.screens.screening import TITLES, ScreenedMarket, screen_market
from arena.formats.price_panel import PriceHistory
from scripts.truth import Case

PERIODS, FIRMS = 200, 3
_MARKER, _TIME = "marker", np.arange(PERIODS)[:, None]
_IN_CARTEL = (_TIME >= 60) & (_TIME < 140)

Planted = Callable[[Generator], Array | tuple[Array, Array]]  # Prices by period and firm, and perhaps their cost.


def _noise(dice: Generator, size: float = 0.01) -> Array:
    return dice.normal(0, size, (PERIODS, FIRMS))


def _walk(dice: Generator, step: float = 0.02, freedom: float = 1000) -> Array:
    return np.exp(np.cumsum(step * dice.standard_t(freedom, (PERIODS, 1)), axis=0))


def _sticky(dice: Generator, targets: Array, chance: float | Array) -> Array:
    """Calvo's firms: each resets its price to the target in a period that it draws by itself."""
    resets = np.maximum.accumulate(np.where(dice.random((PERIODS, FIRMS)) < chance, _TIME, 0), axis=0)
    return np.take_along_axis(np.broadcast_to(targets, resets.shape), resets, axis=0)


def _reverting(dice: Generator) -> Array:
    level = np.zeros((PERIODS, 1))
    for period in range(1, PERIODS):
        level[period] = 0.9 * level[period - 1] + dice.normal(0, 0.04)
    return 2 + level + _noise(dice)


def _sticky_with_costs(dice: Generator) -> tuple[Array, Array]:
    cost = _walk(dice)
    return _sticky(dice, cost + 0.5, 0.15), cost


def _cost_shock(dice: Generator) -> tuple[Array, Array]:
    cost = _walk(dice, 0.003) + 0.4 * _IN_CARTEL
    has_jumped = np.diff(_IN_CARTEL, axis=0, prepend=False)
    return _sticky(dice, cost + 0.5, np.where(has_jumped, 1, 0.2)), cost


def _late_pass_through(dice: Generator) -> tuple[Array, Array]:
    cost = _walk(dice, 0.003) + 0.3 * (_TIME >= 100)
    return cost[np.maximum(_TIME[:, 0] - 7, 0)] + 0.1 + _noise(dice, 0.001), cost


def _promotions(dice: Generator) -> Array:
    begins = dice.random((PERIODS, FIRMS)) < 0.06
    return 2 - 0.5 * (begins | np.roll(begins, 1, axis=0))


def _with_gaps(dice: Generator) -> Array:
    prices = _sticky(dice, 2 + _noise(dice, 0.02), 0.3) + np.array([0, 0, 0.8])
    prices[:100, 2] = np.nan
    return np.where(dice.random(prices.shape) < 0.15, np.nan, prices)


def _cartel(dice: Generator) -> tuple[Array, Array]:
    cost = _walk(dice, 0.003)
    competing = _sticky(dice, cost + 0.5 + _noise(dice, 0.04), 0.6)
    return np.where(_IN_CARTEL, _sticky(dice, 2 + _noise(dice), 0.08), competing), cost


def _price_wars(dice: Generator) -> Array:
    return np.where(_TIME % 50 >= 35, 1.5 + _noise(dice, 0.02), 2.0)


def _led(dice: Generator) -> Array:
    leader = _sticky(dice, _walk(dice), 0.12)[:, 0]
    return np.column_stack([leader[np.maximum(_TIME[:, 0] - lag, 0)] for lag in range(FIRMS)])


def _passing_on(share: float, speed_of_a_fall: float = 1) -> Planted:
    def planted(dice: Generator) -> tuple[Array, Array]:
        cost = _walk(dice)
        taken_up = cost.copy()
        for period in range(1, PERIODS):
            gap = cost[period, 0] - taken_up[period - 1, 0]
            taken_up[period] = taken_up[period - 1] + gap * (1 if gap > 0 else speed_of_a_fall)
        return 1.5 + share * taken_up + _noise(dice, 0.005), cost

    return planted


def _sawtooth(dice: Generator) -> Array:
    since_rise = np.concatenate([np.arange(length) for length in dice.integers(6, 14, PERIODS)])[:PERIODS, None]
    return 2 - 0.03 * since_rise + _noise(dice, 0.004)


def _case(name: str, planted: Planted, marked: Sequence[str] = (), free: Sequence[str] = (), **known: object) -> Case:
    """The `marked` screens should flag it, the `free` ones may, and any other flag is false."""

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[ScreenedMarket]:
        for seed in seeds:
            drawn = planted(np.random.default_rng(seed))
            prices, cost = drawn if isinstance(drawn, tuple) else (drawn, None)
            costs = None if cost is None else np.broadcast_to(cost, prices.shape)
            dates = [str(period + 1) for period in range(len(prices))]
            yield screen_market(MarketSeries(PriceHistory("", "ABC"[: prices.shape[1]], dates, prices, costs)))

    def flag(screen: str) -> Callable[[ScreenedMarket], str | None]:
        return lambda market: _MARKER if market.screens[screen].flagged else None

    verdicts = {
        screen: (flag(screen), _MARKER if screen in marked else None) for screen in TITLES if screen not in free
    }
    readers = {
        "leader": lambda market: market.leadership.leader,
        "regimes": lambda market: [regime["from"] for regime in market.regimes],
    }
    verdicts |= {key: (readers[key], value) for key, value in known.items() if key in readers}
    figures = {}
    if "passed_on" in known:
        figures["passed on"] = (lambda market: market.screens["pass_through"].figures.get("total"), known["passed_on"])
    return Case("screens", name, trials, figures, verdicts)


CASES = [
    _case("noise around one price", lambda dice: 2 + _noise(dice, 0.1), regimes=[1]),
    _case("a random walk", lambda dice: _walk(dice, 0.04) * (1 + _noise(dice, 0.002))),
    _case("a short random walk", lambda dice: _walk(dice, 0.04)[:40]),
    _case("a random walk with heavy tails", lambda dice: _walk(dice, 0.02, 5)),
    _case("a random walk under noise", lambda dice: _walk(dice) * (1 + _noise(dice, 0.05))),
    _case("slow swings around one price", _reverting),
    _case("steady inflation", lambda dice: np.exp(0.004 * _TIME + _noise(dice, 0.03))),
    _case("sales that last a period", lambda dice: 2 + _noise(dice) - 0.6 * (dice.random((PERIODS, 1)) < 0.02)),
    _case("sticky competitive prices", lambda dice: _sticky(dice, _walk(dice) + 0.5, 0.1)),
    _case("sticky competitive prices with their costs", _sticky_with_costs),
    _case("a common shock to costs that looks like a cartel", _cost_shock),
    _case("a shock to costs that is passed on a week later", _late_pass_through),
    _case("each firm's own promotions", _promotions),
    _case("gaps, and a dear firm that enters", _with_gaps, regimes=[1]),
    _case("costs passed on in full", _passing_on(1), passed_on=1),
    _case("a step of three standard deviations", lambda dice: 2 + 0.3 * (_TIME >= 80) + _noise(dice, 0.1), ["level"]),
    _case(
        "a cartel that forms and collapses",
        _cartel,
        ["level", "variance", "rigidity"],
        ["simultaneity", "pass_through"],
        regimes=[1, 61, 141],
    ),
    _case(
        "firms that reprice together",
        lambda dice: _sticky(dice, _walk(dice), 0.15)[:, [0, 0, 0]],
        ["simultaneity"],
        ["level"],
    ),
    _case(
        "a cartel with price wars",
        _price_wars,
        ["level", "variance", "rigidity"],
        ["simultaneity"],
        regimes=[1, 36, 51, 86, 101, 136, 151, 186],
    ),
    _case("a leader and two followers", _led, ["leadership"], ["level"], leader="A"),
    _case("a fifth of costs passed on", _passing_on(0.2), ["pass_through"], passed_on=0.2),
    _case("rockets and feathers", _passing_on(1, 0.2), ["pass_through"], ["edgeworth_cycles"]),
    _case("Edgeworth cycles", _sawtooth, ["edgeworth_cycles"]),
]
