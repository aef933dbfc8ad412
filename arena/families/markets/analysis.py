"""The measures of a market's matches."""

import functools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.actions import actions_of
from arena.families.markets.controls import controls
from arena.families.markets.deviations import Deviations, Rivalry, courses
from arena.families.markets.passages import Passages
from arena.families.markets.regression import Regression
from arena.families.markets.solution import solution, structure
from arena.families.markets.verdict import across, verdict
from arena.games.pricing.market import Market
from arena.record.design import Lineup
from arena.record.history import StoredMatch, decode
from arena.solvers.mechanisms.markets import benchmarks, profit_gain
from arena.stats.estimates import Bounds, Clusters, Tally

SHARED = ("profit_gain", "price", "consumer_surplus", "herfindahl", "market_division")  # The same for every seat.
_PLOTTED = 150  # The most points in a path.
_CYCLES = ("1", "2", "3+")


class _Evidence:
    """Of one lineup, or of all."""

    def __init__(self, market: Market, clusters: Clusters, discount: float) -> None:
        self.tallies: dict[str, Tally] = defaultdict(lambda: Tally(clusters))
        self.deviations, self.regression = Deviations(Rivalry.of(market), clusters, discount), Regression(clusters)
        self.certain = True
        self.trials: Counter[str] = Counter()


class MarketMeasures:
    """Outcomes are means over the window, or over the limit cycle where all firms are learners.

    They follow from the actions at mean demand, so shocks add no noise to them.
    """

    def __init__(self, market: Market, clusters: Clusters, facts: Mapping[str, Any]) -> None:
        self._market, self._facts = market, facts
        self.batch = max(1, 100_000 // (market.rounds * market.firms))
        self._evidence = functools.partial(_Evidence, market, clusters, facts["discount"])
        self._all, self._by_lineup = self._evidence(), dict[Lineup, _Evidence]()
        self._paths: dict[Lineup, Array] = {}
        self._passages = Passages()
        # Outcomes have no tight bounds. These are the ranges that the allowance for unseen outcomes spans.
        at_benchmarks = [self._outcomes(each[None]) for each in benchmarks(market)]
        self.bounds: dict[str, Bounds] = {
            name: (
                float(np.min([each[name] for each in at_benchmarks])),
                float(np.max([each[name] for each in at_benchmarks])),
            )
            for name in at_benchmarks[0]
        }
        self.bounds |= dict.fromkeys(("herfindahl", "market_division"), (0.0, 1.0))
        self.bounds["payoff_per_round"] = self.bounds["profit"]
        self.open_ended = set(self.bounds) - {"herfindahl", "market_division"}

    def _outcomes(self, actions: Array) -> dict[str, Array]:
        market = self._market
        profits, prices = market.profits(actions).mean(axis=0), _prices(market, actions)
        shared = {name: each[np.isfinite(each)] for name, each in structure(market, actions).items()}
        own = np.nansum(prices, axis=0) / np.maximum(np.isfinite(prices).sum(axis=0), 1)
        return {
            "profit_gain": profit_gain(market, profits),
            "price": np.nanmean(prices),
            **{name: each.mean() if each.size else np.array(np.nan) for name, each in shared.items()},
            "profit": profits,
            "own_price": own,
        }

    def take(
        self, lineup: Lineup, results: Sequence[StoredMatch], deals: Array, payoffs: Array, models: Sequence[bool]
    ) -> dict[str, Array]:
        market, rows = self._market, []
        if lineup not in self._by_lineup:
            self._by_lineup[lineup], self._paths[lineup] = self._evidence(), np.zeros((2, market.rounds, market.firms))
        both = self._all, self._by_lineup[lineup]
        for result in results:
            history = decode(result.history)
            study, actions = history.get("study", {}), actions_of(market, history["moves"])
            learning = study.get("learning") or {}
            cycle = learning.get("cycle")
            rows.append(self._outcomes(np.array(cycle)[..., None] if cycle else actions[-market.window :]))
            prices = _prices(market, actions)
            self._paths[lineup][:, : len(actions)] += np.nan_to_num(prices), np.isfinite(prices)
            self._passages.take(lineup, result.deal, history["moves"])
            effects = self._all.deviations.effects([*courses(market, actions, study.get("deviations", []))])
            moments = Regression.moments(actions.sum(axis=-1)[market.arrival - 1 :])
            for evidence in both:
                evidence.certain &= study.get("certain", False)
                evidence.deviations.take(result.deal, effects)
                evidence.regression.take(result.deal, moments)
                if learning.get("periods"):
                    evidence.trials.update(trials=1, converged=learning["converged"], periods=learning["periods"])
            rows[-1] |= {
                name: np.array(min(len(cycle), 3) == at if cycle else np.nan, float)
                for at, name in enumerate(_CYCLES, 1)
            }
        measures = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        for evidence in both:
            for name in (name for name in (*SHARED, *_CYCLES) if name in measures):
                evidence.tallies[name].add(deals, measures[name])
        measures["payoff_per_round"] = payoffs / [[result.rounds] for result in results]
        by_seat = {
            name: own if own.ndim == 2 else np.repeat(own[:, None], market.firms, axis=1)
            for name, own in measures.items()
        }
        return {name: by_seat[name] for name in ("profit_gain", "profit", "own_price", "payoff_per_round")}

    def summary(self) -> tuple[dict[str, Any], dict[Lineup, dict[str, Any]]]:
        """What goes under `overall`, and under each pairing."""
        pairings = {lineup: self._found(own) | {"path": self._path(lineup)} for lineup, own in self._by_lineup.items()}
        pooled = self._found(self._all)
        return pooled | across(pooled, [*pairings.values()]) | {"passages": self._passages.summary()}, pairings

    def _found(self, evidence: _Evidence) -> dict[str, Any]:
        found: dict[str, Any] = {
            name: evidence.tallies[name].estimate(self.bounds[name], open_ended=name in self.open_ended)
            for name in SHARED
            if name != "market_division" or self._market.goods > 1
        }
        found |= {"deviation": evidence.deviations.summary(), "regression": evidence.regression.summary()}
        if trials := evidence.trials["trials"]:
            cycles = {name: share for name in _CYCLES if (share := evidence.tallies[name].estimate((0, 1)))}
            counts = {"trials": trials, "converged": evidence.trials["converged"]}
            found["learning"] = counts | {"periods": evidence.trials["periods"] / trials, "cycles": cycles}
        found["certain"], matches = (
            evidence.certain and bool(found["price"]),
            int(evidence.tallies["price"].weights.sum()),
        )
        return found | verdict(found, self.bounds["price"][1] * (1 + 1e-6), matches, self._facts.get("imported", False))

    def _path(self, lineup: Lineup) -> dict[str, Any]:
        """Each firm's mean price, in at most so many runs of periods."""
        starts = np.arange(0, self._market.rounds, -(-self._market.rounds // _PLOTTED))
        totals, counts = np.add.reduceat(self._paths[lineup], starts, axis=1)
        prices = [
            [total / n if n else None for total, n in zip(*own, strict=True)]
            for own in zip(totals.T, counts.T, strict=True)
        ]
        return {"periods": (starts + 1).tolist(), "prices": prices}

    def about(self) -> dict[str, Any]:
        market = self._market
        keys = {
            "rounds": market.rounds,
            "window": min(market.window, market.rounds),
            "decides": market.decides,
            "talk": market.talk,
        }
        return keys | {"benchmarks": solution(market)["benchmarks"], "as_published": self._facts.get("as_published")}

    def controls(self) -> dict[str, Any]:
        return controls(self._market)


def _prices(market: Market, actions: Array) -> Array:
    """By period and firm, as a mean over goods."""
    return np.where(np.isnan(actions[..., 0]), np.nan, market.prices_and_quantities(actions)[0].mean(axis=-1))
