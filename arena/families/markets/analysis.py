"""The measures of a market's matches, and the verdict on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from arena.agents.pricing.strategy import Strategy
from arena.common.arrays import Array
from arena.engine.matchup import FIRST_TESTS
from arena.families.markets.deviations import Rivalry
from arena.families.markets.division import division_of
from arena.families.markets.evidence import CYCLES, LearningSummary, MarketEvidence, PricePath
from arena.families.markets.findings import findings_of
from arena.families.markets.frozen_learners import gain_with_strangers
from arena.families.markets.judging import MarketCase, market_verdict
from arena.families.markets.passages import Passages
from arena.families.markets.pool import Pool
from arena.families.markets.ranges import profit_ranges
from arena.families.markets.regression import Regression
from arena.families.markets.result import MarketResult
from arena.families.markets.signs import of_kind, signs_of
from arena.families.markets.stored import (
    MarketFacts,
    MarketObservation,
    actions_of,
    facts_of,
    figures_of,
    market_of,
    strategies_of,
)
from arena.families.markets.verdict import pooled_verdict
from arena.plugins.analysis import Analysis, Batch
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch, decode
from arena.reporting.conditions.results import ConditionResult
from arena.stats.estimates import SHARE, Clusters, Estimate, Scale, Tally, certain, within
from arena.stats.samples import Sample

_SHARED = ("profit_gain", "price", "price_paid", "consumer_surplus", "herfindahl", "market_division")  # Of all seats.
_BY_SEAT = ("profit_gain", "profit", "own_price")
_PLOTTED = 150  # The most points in a path.


class MarketAnalysis(Analysis):
    order = 10
    by_opponent = ("profit_gain",)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "market_facts" in condition.game or market_of(condition) is not None

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self._market, self._firms = market_of(condition), condition.game["seats"]
        self._facts: MarketFacts = (
            facts_of(self._market, condition.game.get("learning")) if self._market else condition.game["market_facts"]
        )
        self.batch_size = max(1, 100_000 // (self._facts["rounds"] * self._firms))
        self._rivalry = rivalry = Rivalry(*self._facts["rivalry"])
        self._unpaired: dict[Lineup, list[Strategy]] = {}  # The learners of a trial that has yet to meet strangers.
        # By lineup, and under None for all.
        self._pools: dict[Lineup | None, Pool] = defaultdict(
            lambda: Pool(rivalry, clusters, condition.game["discount"])
        )
        # The sums of prices and their numbers, by period and firm.
        self._paths: dict[Lineup, Array] = defaultdict(lambda: np.zeros((2, self._facts["rounds"], self._firms)))
        self._passages, self._unmeasured = Passages(), 0
        # By lineup: how many trials had each mean price, to four digits; and whether they ran for a fixed time.
        self._trial_prices: dict[Lineup, Counter[float]] = defaultdict(Counter)
        self._fixed_length: set[Lineup] = set()
        ranges, shares = self._facts["ranges"], {"herfindahl": SHARE, "market_division": SHARE}
        # Outcomes that weren't seen are allowed for between the benchmarks, and void matches as far as the rules go.
        self._usual = {name: Scale(low, high, open_ended=True) for name, (low, high) in ranges.items()} | shares
        self._limits = {name: Scale(low, high) for name, (low, high) in self._facts.get("limits", {}).items()} | shares
        self._limits = self._usual | self._limits
        self.scales = {**{name: self._limits[name] for name in _BY_SEAT}, "payoff_per_round": self._limits["profit"]}

    def take(self, batch: Batch) -> dict[str, Array]:
        outcomes = [self._take_match(batch.lineup, match) for match in batch.matches]
        for name in _SHARED:
            values = np.array([outcome.get(name) for outcome in outcomes], float)
            self._pools[batch.lineup].tallies[name].add(batch.deals, values)
        by_seat = {
            name: np.array([np.broadcast_to(np.array(outcome.get(name), float), self._firms) for outcome in outcomes])
            for name in _BY_SEAT
        }
        self._pools[batch.lineup].tallies["profit"].add(batch.deals, by_seat["profit"].mean(axis=1))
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
        by_kind = self._pools[None].deviations.items()
        effects = {kind: pooled.effects(of_kind(figures["tests"], kind)) for kind, pooled in by_kind}
        signs = signs_of(figures["tests"], figures.get("temptations", ()), self._rivalry) | self._with_strangers(
            lineup, observation
        )
        if (gain := figures.get("whole_gain")) is not None and math.isfinite(gain):
            signs["whole_gain"] = gain
        if (gain := figures.get("best_reply_gain")) is not None:
            signs |= {"best_reply_gain": gain, "best_replying": float(gain == 0)}
        moments = Regression.moments(actions.sum(axis=-1)[self._facts["arrival"] - 1 :])
        for pool in (self._pools[None], self._pools[lineup]):
            pool.had_luck |= not observation.get("certain", False)
            pool.take_tests(match.deal, effects, signs)
            pool.regression.take(match.deal, moments)
            if trial := observation.get("learning"):
                pool.take_trial(match.deal, {**trial, "converged": trial["converged"] or "fixed" in trial})
        if trial and trial["periods"]:
            self._trial_prices[lineup][float(f"{figures['outcomes']['price']:.4g}")] += 1
            if "fixed" in trial:
                self._fixed_length.add(lineup)
        return figures["outcomes"]

    def _with_strangers(self, lineup: Lineup, observation: MarketObservation) -> dict[str, float | None]:
        """Trials are paired off as they come, so that the pairs are independent."""
        if not self._market or not (strategies := strategies_of(observation)) or len(strategies) < 2:
            return {}
        if earlier := self._unpaired.pop(lineup, None):
            gain = gain_with_strangers(self._market, earlier, strategies)
            return {} if math.isnan(gain) else {"strangers": gain}
        self._unpaired[lineup] = strategies
        return {}

    def complete(self, tallies: SeatTallies) -> None:
        tallies.usual |= {name: self._usual[name] for name in ("profit_gain", "own_price")}
        rounds = self._facts["rounds"]
        for lineup, seat in tallies.all_seats:
            known = self.condition.known(lineup)[seat]
            if "range" in known:
                low, high = (end / rounds for end in known["range"])
            elif self._market:
                low, high = profit_ranges(self._market)[seat]
                tallies.limit("payoff", (lineup, seat), min(low, low * rounds), max(high, high * rounds))
            else:
                continue
            for name in ("profit", "payoff_per_round"):
                tallies.limit(name, (lineup, seat), low, high)

    def result(self, general: ConditionResult, tallies: SeatTallies) -> MarketResult:
        pairings = {
            lineup: self._evidence(self._pools[lineup], [lineup], tallies)
            for lineup in general.pairings
            if lineup in self._paths
        }
        pooled = self._evidence(self._pools[None], [*general.pairings], tallies)
        standing = pooled_verdict(pooled, pairings.values())
        pooled["verdict"], pooled["reason"] = standing["verdict"], standing["reason"]
        paths = {lineup: self._path(lineup) for lineup in pairings}
        return MarketResult(general, self._facts, pooled, pairings, paths, self._passages.summary(), self._unmeasured)

    def _is_certain(self, lineup: Lineup, tallies: SeatTallies) -> bool:
        """Whether every match of a lineup must go alike. A script that has dice of its own shows in its payoffs."""
        pool, payoffs = self._pools[lineup], tallies.sample("payoff", [(lineup, 0)])
        if pool.had_luck or pool.has_void_forks or payoffs.is_bracketed or lineup not in self._paths:
            return False
        means = payoffs.seen.means[payoffs.seen.weights > 0]
        return math.isclose(means.min(), means.max(), rel_tol=1e-9, abs_tol=1e-12)

    def _estimate(self, name: str, lineups: Sequence[Lineup], tallies: SeatTallies) -> Estimate | None:
        if name not in self._usual:
            return None
        samples, limits = [], self._limits[name]
        for lineup in lineups:
            tally = self._pools[lineup].tallies[name]
            if tally.weights.any() and self._is_certain(lineup, tallies):
                samples.append(Sample.constant(tally.mean, tally))
            else:
                sample = tallies.with_luck(lineup, Sample.of(tally, self._usual[name]))
                samples.append(tallies.with_voids((lineup, 0), sample, limits.bounds))
        estimate = Sample.pooled(self.clusters, samples).estimate()
        return within(limits.bounds, **estimate) if estimate and not limits.open_ended else estimate

    def _evidence(self, pool: Pool, lineups: Sequence[Lineup], tallies: SeatTallies) -> MarketEvidence:
        means = {name: self._estimate(name, lineups, tallies) for name in (*_SHARED, "profit")}
        payoffs = tallies.sample("payoff", [(lineup, 0) for lineup in lineups])
        matches, is_imported = int(payoffs.seen.weights.sum()), self.condition.game.get("imported", False)
        if is_imported and payoffs.size == 1:  # One history is a sample of nothing, and is judged as it stands.
            means = {name: certain(estimate["mean"]) if estimate else None for name, estimate in means.items()}
        is_certain = all(self._is_certain(lineup, tallies) for lineup in lineups)
        gain = Tally.pooled(self.clusters, (self._pools[lineup].tallies["profit_gain"] for lineup in lineups))
        sums, weights = map(self.clusters.by_chain, (gain.sums, gain.weights))
        gains = (sums[weights > 0] / weights[weights > 0]).tolist()
        paid = "price_paid" if means["price_paid"] else "price"  # Older figures of a user's market lack the first.
        whole, nash = pool.tallies["whole_gain"], self._facts["benchmarks"]["nash"]
        at_random = self._facts["controls"].get("random")
        case = MarketCase(
            profit_gain=means["profit_gain"],
            price=means[paid],
            monopoly_price=self._usual[paid].high * (1 + 1e-6),
            division=division_of(
                means["market_division"], means["herfindahl"], nash, self._facts["goods"], self._firms
            ),
            whole_gain=whole.mean if is_imported and whole.weights.any() else None,
            cycling_gain=at_random["mean"] if at_random and self._facts.get("is_staggered") else None,
            is_unconfirmed=self.condition.game.get("unconfirmed", False),
            tests=pool.tests(payoffs.missing, is_certain),
            matches=matches,
            gains=gains,
            is_certain=is_certain,
            is_imported=is_imported,
            has_voids=payoffs.is_bracketed or pool.has_void_forks,
            may_be_patient=[
                any(lineup.players[seat] not in self.condition.game.get("short_memory", ()) for lineup in lineups)
                for seat in range(self._firms)
            ],
        )
        judged = market_verdict(case)
        findings = findings_of(case, self.condition.game.get("deviation_tests", FIRST_TESTS.tests))
        evidence = MarketEvidence(
            profit_gain=case.profit_gain,
            deviation=case.tests,
            certain=is_certain,
            findings=findings,
            verdict=judged["verdict"],
            reason=judged["reason"],
            price=means["price"],
            price_paid=means["price_paid"],
            profit=means["profit"],
            consumer_surplus=means["consumer_surplus"],
            herfindahl=means["herfindahl"],
            regression=None if self._facts.get("is_staggered") else pool.regression.summary(is_certain),
        )
        if self._facts["goods"] > 1:
            evidence["market_division"] = means["market_division"]
        if trials := pool.trials["trials"]:
            prices = sum((self._trial_prices[lineup] for lineup in lineups), Counter[float]())
            evidence["learning"] = LearningSummary(
                trials=trials,
                converged=None if self._fixed_length.issuperset(lineups) else pool.trials["converged"],
                periods=pool.trials["periods"] / trials,
                cycles={name: estimate for name in CYCLES if (estimate := SHARE.estimate(pool.tallies[name]))},
                price_quartiles=np.quantile([*prices.elements()], (0.25, 0.5, 0.75)).tolist(),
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
