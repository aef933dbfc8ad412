"""A market's benchmarks, as JSON."""

from typing import Any, NotRequired, TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.games.pricing.market import Market
from arena.solvers.mechanisms.markets import benchmarks, best_reply, profit_gain, with_action


class Benchmark(TypedDict):
    """One period at Nash or in the cartel. Lists are by firm, and with several goods, then by good."""

    prices: list[Any]
    quantities: list[Any]
    profits: list[float]
    consumer_surplus: float | None
    herfindahl: float | None
    market_division: NotRequired[float | None]


class MarketSolution(TypedDict):
    benchmarks: dict[str, Benchmark]
    grid: list[float] | None
    least_discount: float | None  # From which grim triggers sustain the cartel.
    random_profit_gain: float | None


def solution(market: Market) -> MarketSolution:
    nash, cartel = benchmarks(market)
    return {
        "benchmarks": {"nash": _benchmark(market, nash), "monopoly": _benchmark(market, cartel)},
        "grid": market.points().tolist() if market.grid else None,
        "least_discount": _least_discount(market, nash, cartel),
        "random_profit_gain": random_gain(market),
    }


def _least_discount(market: Market, nash: Array, cartel: Array) -> float | None:
    reward, punishment = market.profits(cartel), market.profits(nash)
    if market.firms == 1 or not (reward > punishment + 1e-12).all():
        return None
    deviations = [with_action(cartel, seat, best_reply(market, cartel, seat)) for seat in range(market.firms)]
    temptation = np.array([market.profits(actions)[seat] for seat, actions in enumerate(deviations)])
    return max(0.0, float(((temptation - reward) / (temptation - punishment)).max()))


def _benchmark(market: Market, actions: Array) -> Benchmark:
    prices, quantities = market.prices_and_quantities(actions)
    if market.goods == 1:
        prices, quantities = prices.squeeze(-1), quantities.squeeze(-1)
    known = {name: float(value) if np.isfinite(value) else None for name, value in structure(market, actions).items()}
    benchmark = Benchmark(
        prices=prices.tolist(),
        quantities=quantities.tolist(),
        profits=market.profits(actions).tolist(),
        consumer_surplus=known["consumer_surplus"],
        herfindahl=known["herfindahl"],
    )
    if market.goods > 1:
        benchmark["market_division"] = known["market_division"]
    return benchmark


def structure(market: Market, actions: Array) -> dict[str, Array]:
    """Consumer surplus, the Herfindahl index and, with several goods, how far firms keep to their own.

    The last is the coefficient of variation of a firm's quantities, scaled so that making one good only gives 1.
    """
    _, quantities = market.prices_and_quantities(actions)
    all_compete = market.rivals.sum() == market.firms * (market.firms - 1)

    def mean(values: Array, weights: Array) -> Array:
        """The mean over the firms or goods with anything sold."""
        return np.asarray(np.where(weights > 0, values, 0).sum(axis=-1) / (weights > 0).sum(axis=-1))

    with np.errstate(invalid="ignore", divide="ignore"):
        by_good, by_firm = quantities.sum(axis=-2), quantities.sum(axis=-1)
        measures = {
            "consumer_surplus": np.where(all_compete, market.surplus(actions), np.nan),
            "herfindahl": mean((quantities**2).sum(axis=-2) / by_good**2, by_good),
        }
        if market.goods > 1:
            variation = mean(quantities.std(axis=-1) / quantities.mean(axis=-1), by_firm)
            measures["market_division"] = variation / np.sqrt(market.goods - 1)
    return measures


def random_gain(market: Market) -> float | None:
    """The profit gain of firms that draw uniformly from the grid: exactly, or from many draws if it is large."""
    points, generator = market.points(), np.random.default_rng(0)
    if market.goods > 1:  # Uniform within the capacity.
        actions = market.most * generator.dirichlet([1] * (market.goods + 1), (20_000, market.firms))[..., 1:]
    elif len(points) ** market.firms <= 100_000:
        actions = points[np.indices((len(points),) * market.firms).reshape(market.firms, -1).T, None]
    else:
        actions = generator.choice(points, (100_000, market.firms, 1))
    gain = float(profit_gain(market, market.profits(actions).mean(axis=0)))
    return gain if np.isfinite(gain) else None
