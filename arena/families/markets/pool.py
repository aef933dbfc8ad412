"""What the matches of one lineup of a market, or of all, have shown."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.deviations import Deviations, MatchEffects, Rivalry
from arena.families.markets.evidence import CYCLES, MarketTests
from arena.families.markets.forcing import LASTING, RISE, UNDERCUT
from arena.families.markets.regression import Regression
from arena.families.markets.stored import StoredTrial
from arena.stats.estimates import SHARE, Clusters, Estimate, Scale, Tally, certain, clipped, negated
from arena.stats.samples import Sample

_USUAL = Scale(0, 1, open_ended=True)


class Pool:
    def __init__(self, rivalry: Rivalry, clusters: Clusters, discount: float) -> None:
        self._clusters, self._firms = clusters, len(rivalry.rivals)
        self.tallies: dict[str, Tally] = defaultdict(lambda: Tally(clusters))
        self.deviations = {kind: Deviations(rivalry, clusters, discount) for kind in (UNDERCUT, LASTING, RISE)}
        self.regression = Regression(clusters)
        self.had_luck = False
        self.trials: Counter[str] = Counter()
        self._hidden: dict[str, Array] = defaultdict(lambda: np.zeros(clusters.count))  # By sign: by void forks.

    @property
    def has_void_forks(self) -> bool:
        return any(deviations.has_voids for deviations in self.deviations.values())

    def take_tests(self, deal: int, effects: Mapping[str, MatchEffects], signs: Mapping[str, float | None]) -> None:
        """Take in a match's `effects` by kind of test, and its other figures. None is one that a void fork hides."""
        for kind, of_kind in effects.items():
            self.deviations[kind].take(deal, of_kind)
        for name, value in signs.items():
            if value is None:
                self._hidden[name][deal // self._clusters.size] += 1
            else:
                self.tallies[name].sums[deal // self._clusters.size] += value
                self.tallies[name].weights[deal // self._clusters.size] += 1

    def take_trial(self, deal: int, trial: StoredTrial) -> None:
        if trial["periods"]:
            self.trials.update(trials=1, converged=trial["converged"], periods=trial["periods"])
        if cycle := trial["cycle"]:
            for length, name in enumerate(CYCLES, start=1):
                self.tallies[name].add(np.array([deal]), np.array([min(len(cycle), len(CYCLES)) == length], float))

    def tests(self, void_matches: Array, is_certain: bool) -> MarketTests | None:
        """The summary of all its tests. `void_matches` are counted by cluster."""

        def share(name: str) -> Estimate | None:
            estimate = Sample.of(self.tallies[name], SHARE).with_missing(void_matches + self._hidden[name]).estimate()
            return certain(estimate["mean"]) if estimate and is_certain else estimate

        undercut, lasting, rise = (pooled.summary(void_matches, is_certain) for pooled in self.deviations.values())
        if not (first := undercut or lasting):
            return None
        gains = self.tallies["best_reply_gain"]
        gain = certain(gains.mean) if is_certain and gains.weights.any() else _USUAL.estimate(gains)
        return MarketTests(
            **first,
            lasting=lasting,
            rise=rise,
            rise_response=negated(rise["depth"]) if rise else None,
            holds_back=[share(f"holds_back.{seat}") for seat in range(self._firms)],
            several=share("several"),
            led=share("led"),
            follows=share("follows"),
            copies=share("copies"),
            best_reply_gain=clipped(gain, (0, np.inf)) if gain else None,
            best_replying=share("best_replying"),
            strangers=_USUAL.estimate(self.tallies["strangers"]),
        )
