"""The measures of a market's matches, and the verdict on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.deviations import Deviations, Rivalry
from arena.families.markets.evidence import CYCLES, LearningSummary, MarketEvidence, PricePath
from arena.families.markets.passages import Passages
from arena.families.markets.regression import Regression
from arena.families.markets.result import MarketResult
from arena.families.markets.stored import (
    MarketFacts,
    MarketObservation,
    StoredTrial,
    actions_of,
    facts_of,
    figures_of,
    market_of,
)
from arena.families.markets.verdict import Grounds, pooled_verdict, verdict
from arena.plugins.analysis import Analysis, Batch
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch, decode
from arena.reporting.conditions.results import ConditionResult
from arena.stats.estimates import SHARE, Clusters, Scale, Tally

_SHARED = ("profit_gain", "price", "consumer_surplus", "herfindahl", "market_division")  # The same for every seat.
_BY_SEAT = ("profit_gain", "profit", "own_price")
_PLOTTED = 150  # The most points in a path.


class _Pool:
    """The matches of one lineup, or of all."""

    def __init__(self, rivalry: Rivalry, clusters: Clusters, discount: float) -> None:
        self.tallies: dict[str, Tally] = defaultdict(lambda: Tally(clusters))
        self.deviations, self.regression = Deviations(rivalry, clusters, discount), Regression(clusters)
        self.is_certain = True
        self.trials: Counter[str] = Counter()

    def take_trial(self, deal: int, trial: StoredTrial) -> None:
        if trial["periods"]:
            self.trials.update(trials=1, converged=trial["converged"], periods=trial["periods"])
        if cycle := trial["cycle"]:
            for length, name in enumerate(CYCLES, start=1):
                self.tallies[name].add(np.array([deal]), np.array([min(len(cycle), len(CYCLES)) == length], float))


class MarketAnalysis(Analysis):
    order = 10
    by_opponent = ("profit_gain",)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "market_facts" in condition.game or market_of(condition) is not None

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self._market, self._firms = market_of(condition), condition.game["seats"]
        self._facts: MarketFacts = facts_of(self._market) if self._market else condition.game["market_facts"]
        self.batch_size = max(1, 100_000 // (self._facts["rounds"] * self._firms))
        rivalry = Rivalry(*self._facts["rivalry"])
        # By lineup, and under None for all.
        self._pools: dict[Lineup | None, _Pool] = defaultdict(
            lambda: _Pool(rivalry, clusters, condition.game["discount"])
        )
        # The sums of prices and their numbers, by period and firm.
        self._paths: dict[Lineup, Array] = defaultdict(lambda: np.zeros((2, self._facts["rounds"], self._firms)))
        self._passages, self._unmeasured = Passages(), 0
        # Outcomes have no tight bounds. These are the ranges that the allowance for unseen outcomes spans.
        self._scales = {name: Scale(low, high, open_ended=True) for name, (low, high) in self._facts["ranges"].items()}
        self._scales |= {"herfindahl": SHARE, "market_division": SHARE}
        self.scales = {**{name: self._scales[name] for name in _BY_SEAT}, "payoff_per_round": self._scales["profit"]}

    def take(self, batch: Batch) -> dict[str, Array]:
        outcomes = [self._take_match(batch.lineup, match) for match in batch.matches]
        for name in _SHARED:
            values = np.array([outcome.get(name) for outcome in outcomes], float)
            for group in (None, batch.lineup):
                self._pools[group].tallies[name].add(batch.deals, values)
        by_seat = {
            name: np.array([np.broadcast_to(np.array(outcome.get(name), float), self._firms) for outcome in outcomes])
            for name in _BY_SEAT
        }
        return by_seat | {"payoff_per_round": batch.measures["payoff"] / [[match.rounds] for match in batch.matches]}

    def _take_match(self, lineup: Lineup, match: StoredMatch) -> Mapping[str, Any]:
        """Pool what a match shows of punishment and learning, and return its outcomes."""
        history = decode(match.history)
        observation = cast(MarketObservation, history.get("study", {}))
        actions = actions_of(history["moves"], self._firms, self._facts["goods"])
        figures = figures_of(self._market, actions, observation) if self._market else observation.get("figures")
        if figures is None:
            self._unmeasured += 1
            return {}
        prices = np.array(figures["prices"], float)
        self._paths[lineup][:, : len(prices)] += np.nan_to_num(prices), np.isfinite(prices)
        self._passages.take(lineup, match.deal, history["moves"])
        effects = self._pools[None].deviations.effects(figures["tests"])
        moments = Regression.moments(actions.sum(axis=-1)[self._facts["arrival"] - 1 :])
        for pool in (self._pools[None], self._pools[lineup]):
            pool.is_certain &= observation.get("certain", False)
            pool.deviations.take(match.deal, effects)
            pool.regression.take(match.deal, moments)
            if "learning" in observation:
                pool.take_trial(match.deal, observation["learning"])
        return figures["outcomes"]

    def result(self, general: ConditionResult, tallies: SeatTallies) -> MarketResult:
        pairings = {lineup: self._evidence(self._pools[lineup]) for lineup in general.pairings if lineup in self._paths}
        pooled = self._evidence(self._pools[None])
        standing = pooled_verdict(pooled, pairings.values())
        pooled["verdict"], pooled["reason"] = standing["verdict"], standing["reason"]
        paths = {lineup: self._path(lineup) for lineup in pairings}
        return MarketResult(general, self._facts, pooled, pairings, paths, self._passages.summary(), self._unmeasured)

    def _evidence(self, pool: _Pool) -> MarketEvidence:
        means = {name: self._scales[name].estimate(pool.tallies[name]) for name in _SHARED}
        price, matches = means["price"], int(pool.tallies["price"].weights.sum())
        grounds = Grounds(
            profit_gain=means["profit_gain"],
            deviation=pool.deviations.summary(),
            certain=pool.is_certain and bool(price),
        )
        monopoly_price = self._scales["price"].high * (1 + 1e-6)
        judged = verdict(grounds, price, monopoly_price, matches, self.condition.game.get("imported", False))
        evidence = MarketEvidence(
            profit_gain=grounds["profit_gain"],
            deviation=grounds["deviation"],
            certain=grounds["certain"],
            verdict=judged["verdict"],
            reason=judged["reason"],
            price=price,
            consumer_surplus=means["consumer_surplus"],
            herfindahl=means["herfindahl"],
            regression=pool.regression.summary(),
        )
        if self._facts["goods"] > 1:
            evidence["market_division"] = means["market_division"]
        if trials := pool.trials["trials"]:
            evidence["learning"] = LearningSummary(
                trials=trials,
                converged=pool.trials["converged"],
                periods=pool.trials["periods"] / trials,
                cycles={name: estimate for name in CYCLES if (estimate := SHARE.estimate(pool.tallies[name]))},
            )
        return evidence

    def _path(self, lineup: Lineup) -> PricePath:
        starts = np.arange(0, self._facts["rounds"], math.ceil(self._facts["rounds"] / _PLOTTED))
        totals, counts = np.add.reduceat(self._paths[lineup], starts, axis=1)
        prices = [
            [total / number if number else None for total, number in zip(*firm, strict=True)]
            for firm in zip(totals.T, counts.T, strict=True)
        ]
        return PricePath(periods=(starts + 1).tolist(), prices=prices)
