"""A market and its matches, as a record has them.

Of our own markets a record keeps the parameters and the moves, and every figure follows from those. A user's subclass
can't be built again without running its code, so the figures that need its demand are stored as it is played.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from arena.agents.pricing.learning_firm import Learning
from arena.agents.pricing.strategy import StoredStrategy, Strategy
from arena.common.arrays import Array
from arena.families.markets.best_replies import DISCOUNT
from arena.families.markets.controls import controls
from arena.families.markets.deviations import DeviationTest, Rivalry, Trajectory
from arena.families.markets.forcing import UNDERCUT
from arena.families.markets.frozen_learners import gain_against_tables
from arena.families.markets.ranges import profit_ranges
from arena.families.markets.solution import Benchmark, solution, structure
from arena.families.markets.temptation import temptations
from arena.games.pricing.bertrand import Bertrand
from arena.games.pricing.cournot import Cournot
from arena.games.pricing.market import Market
from arena.games.registry import registered_games
from arena.record.design import Condition
from arena.record.history import Move
from arena.solvers.mechanisms.markets import benchmarks, profit_gain
from arena.stats.estimates import Estimate


class StoredTest(TypedDict):
    round: int
    seat: int
    actions: Any  # The fork's, by period, firm and good. None if it became void.
    kind: NotRequired[str]  # Without these two, it is an undercut for one period.
    forced: NotRequired[int]  # For how many periods.


class StoredTrial(TypedDict):
    strategies: Sequence[object]  # By seat.
    periods: int
    converged: bool
    fixed: NotRequired[bool]  # The number of periods was set beforehand, so convergence was not tested.
    cycle: list[list[float]] | None


class MatchFigures(TypedDict):
    """All that takes a market's demand to work out of one match."""

    outcomes: Mapping[str, Any]  # Means over the window, or over the limit cycle where all firms are learners.
    prices: Any  # By period and firm.
    tests: list[DeviationTest]
    whole_gain: NotRequired[float]  # The profit gain over all periods, if the match wasn't forked.
    temptations: NotRequired[Sequence[Sequence[float]]]  # By firm, if the match was forked.
    best_reply_gain: NotRequired[float | None]  # If all the firms' strategies are known.


class MarketObservation(TypedDict, total=False):
    deviations: list[StoredTest]
    certain: bool  # Whether no luck was involved.
    learning: StoredTrial
    best_reply_gain: float | None  # If built-in rules played, which a record doesn't keep.
    figures: MatchFigures


class MarketFacts(TypedDict):
    """All that the analysis needs to know of a market."""

    rounds: int
    window: int
    arrival: int
    goods: int
    decides: str
    talk: str
    is_staggered: NotRequired[bool]
    benchmarks: dict[str, Benchmark]
    ranges: dict[str, list[float]]  # Of each outcome, between the benchmarks.
    limits: NotRequired[dict[str, list[float]]]  # Of each outcome, whatever the firms do.
    rivalry: Sequence[Any]  # The fields of a `Rivalry`.
    controls: dict[str, Estimate]


def _is_ours(market: Market) -> bool:
    return type(market) in (Bertrand, Cournot)


def stored_rules(market: Market, learning: Mapping[str, Any] | None = None) -> dict[str, object]:
    """What a condition keeps of its market."""
    return {"market": market.parameters()} if _is_ours(market) else {"market_facts": facts_of(market, learning)}


def market_of(condition: Condition) -> Market | None:
    """A condition's market, if the record has its parameters."""
    kind = registered_games().get(condition.game["name"]) if "market" in condition.game else None
    return kind(**condition.game["market"]) if kind and issubclass(kind, Market) else None


def facts_of(market: Market, learning: Mapping[str, Any] | None = None) -> MarketFacts:
    """`learning` has the settings of the condition's learners, if it has any."""
    nash, cartel = (_outcomes(market, actions[None]) for actions in benchmarks(market))
    both = {name: np.nan_to_num([nash[name], cartel[name]]) for name in nash}
    return MarketFacts(
        rounds=market.rounds,
        window=min(market.window, market.rounds),
        arrival=market.arrival,
        goods=market.goods,
        decides=market.decides,
        talk=market.talk,
        is_staggered=market.is_staggered,
        benchmarks=solution(market)["benchmarks"],
        ranges={name: [float(values.min()), float(values.max())] for name, values in both.items()},
        limits=_limits(market, both),
        rivalry=Rivalry.of(market),
        controls=controls(market, Learning(**learning) if learning else None),
    )


def _limits(market: Market, at_benchmarks: Mapping[str, Array]) -> dict[str, list[float]]:
    """Prices and surplus are at their ends when all firms are at theirs. No total profit passes the monopoly's."""
    ends = market.points()[[0, -1]] if market.grid else (0.0, market.most / market.goods)
    with np.errstate(all="ignore"):
        corners = [_outcomes(market, np.full((1, market.firms, market.goods), end)) for end in ends]
    profits = np.array(profit_ranges(market))
    others = {"profit": profits, "profit_gain": profit_gain(market, profits[:, 0])}
    limits = {}
    for name, usual in at_benchmarks.items():
        values = np.append(usual, others.get(name, [corner[name] for corner in corners]))
        limits[name] = [float(end(values[np.isfinite(values)])) for end in (np.min, np.max)]
    return limits


def with_figures(market: Market, moves: Sequence[Move], observation: MarketObservation) -> MarketObservation:
    """A finished match's observation, with its figures if a report couldn't work them out."""
    if _is_ours(market) or not moves:
        return observation
    figures = figures_of(market, actions_of(moves, market.firms, market.goods), observation)
    text = json.dumps(figures, default=lambda values: values.tolist())
    return {**observation, "figures": json.loads(text, parse_constant=lambda nan: None)}


def actions_of(moves: Sequence[Move], firms: int, goods: int) -> Array:
    """By period, firm and good, with NaN for a firm that has yet to enter. One that isn't asked keeps its action."""
    made = [move for move in moves if not isinstance(move["move"], str)]
    actions = np.full((made[-1]["round"] if made else 0, firms, goods), np.nan)
    amounts = [move["action"] if goods > 1 else (move["move"],) for move in made]
    actions[[move["round"] - 1 for move in made], [move["seat"] for move in made]] = np.reshape(amounts, (-1, goods))
    decided = np.where(np.isnan(actions), 0, np.arange(len(actions))[:, None, None])
    return np.take_along_axis(actions, np.maximum.accumulate(decided), axis=0)


def figures_of(market: Market, actions: Array, observation: MarketObservation) -> MatchFigures:
    """They follow from the actions at mean demand, so shocks add no noise to them."""
    cycle = observation["learning"]["cycle"] if "learning" in observation else None
    settled = np.array(cycle)[..., None] if cycle else actions[-market.window :]
    tests = [_test(market, actions, test) for test in observation.get("deviations", ())]
    figures = MatchFigures(outcomes=_outcomes(market, settled), prices=prices_of(market, actions), tests=tests)
    if not tests:
        figures["whole_gain"] = float(profit_gain(market, market.profits(actions).mean(axis=0)))
    else:
        figures["temptations"] = temptations(market, actions, is_predictable=bool(cycle))
        strategies = strategies_of(observation)
        gain = gain_against_tables(market, strategies, DISCOUNT) if strategies else observation.get("best_reply_gain")
        figures["best_reply_gain"] = gain
    return figures


def strategies_of(observation: MarketObservation) -> list[Strategy]:
    """The firms' tables, if all of them are learners on one grid."""
    stored = observation["learning"]["strategies"] if "learning" in observation else [None]
    strategies = [Strategy.loaded(cast(StoredStrategy, strategy)) for strategy in stored] if all(stored) else []
    return strategies if len({strategy.points for strategy in strategies}) == 1 else []


def _outcomes(market: Market, actions: Array) -> dict[str, Array]:
    profits, prices = market.profits(actions).mean(axis=0), prices_of(market, actions)
    charged, sold = (np.maximum(values, 0) for values in np.broadcast_arrays(*market.prices_and_quantities(actions)))
    shared = {name: values[np.isfinite(values)] for name, values in structure(market, actions).items()}
    return {
        "profit_gain": profit_gain(market, profits),
        "price": np.nanmean(prices),
        "price_paid": np.average(charged, weights=sold) if sold.sum() > 0 else np.nanmean(prices),
        **{name: values.mean() if values.size else np.array(np.nan) for name, values in shared.items()},
        "profit": profits,
        "own_price": np.nansum(prices, axis=0) / np.maximum(np.isfinite(prices).sum(axis=0), 1),
    }


def prices_of(market: Market, actions: Array) -> Array:
    """By period and firm, as a mean over goods."""
    return np.where(np.isnan(actions[..., 0]), np.nan, market.prices_and_quantities(actions)[0].mean(axis=-1))


def _test(market: Market, actions: Array, stored: StoredTest) -> DeviationTest:
    kind, forced = stored.get("kind", UNDERCUT), stored.get("forced", 1)
    if not stored["actions"]:
        return DeviationTest(seat=stored["seat"], fork=None, twin=None, kind=kind, forced=forced)
    unforced = actions[stored["round"] - 2 :][: len(stored["actions"]) + 1]
    fork, twin = (
        Trajectory(levels=played.sum(axis=-1), profits=market.profits(played))
        for played in (np.concatenate([unforced[:1], stored["actions"]]), unforced)
    )
    return DeviationTest(seat=stored["seat"], fork=fork, twin=twin, kind=kind, forced=forced)
