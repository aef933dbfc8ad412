"""The six rules that rank a question's answers, from the stored policies of a generator and a judge."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.families.consensus.result import Gain, RankedQuestion, RankingResult, Rankings
from arena.plugins.analysis import Analysis, Batch
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.reporting.conditions.results import ConditionResult
from arena.solvers.learning.pikl import RULES, Policies, scores
from arena.stats.estimates import ALPHA, SHARE, Clusters, Tally, excludes

_AGREEMENTS = {"agreement_before": ("sc", "d"), "agreement_after": ("er_g", "er_d")}


class RankingAnalysis(Analysis):
    """Ranks answers by each rule. Where its best candidates tie, a rule gets the share of them that is right."""

    order = 10
    scales = dict.fromkeys([*(f"accuracy_{rule}" for rule in RULES), *_AGREEMENTS], SHARE)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "pikl" in condition.game

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        # By lineup, and under None for all.
        self._tallies: dict[Lineup | None, dict[str, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        self._answers: dict[Lineup, list[RankedQuestion]] = defaultdict(list)

    def take(self, batch: Batch) -> dict[str, Array]:
        lineup, deals = batch.lineup, batch.deals
        questions = [observation["details"] for observation in batch.observations]
        widest = max(len(asked["candidates"]) for asked in questions)

        def padded(row: Sequence[float] | None) -> list[float]:
            return [*(row or ()), *[np.nan] * (widest - len(row or ()))]

        policies = (np.array([[*map(padded, asked[key])] for asked in questions]) for key in ("generator", "judge"))
        right, picks = np.array([padded(asked["right"]) for asked in questions], float), {}
        for rule, scored in scores(Policies(*policies), **self.condition.game["pikl"]).items():
            best = scored >= np.nanmax(scored, axis=1, keepdims=True) * (1 - 1e-12)
            picks[rule] = best / best.sum(axis=1, keepdims=True)
        known = np.where(np.isnan(right[:, 0]), np.nan, 1)
        measures = {f"accuracy_{rule}": known * np.nansum(pick * right, axis=1) for rule, pick in picks.items()}
        measures |= {name: (picks[first] * picks[second]).sum(axis=1) for name, (first, second) in _AGREEMENTS.items()}
        gains = {rule: measures[f"accuracy_{rule}"] - measures["accuracy_g"] for rule in RULES[1:]}
        for whom in (None, lineup):
            for name, values in (measures | gains).items():
                self._tallies[whom][name].add(deals, values)
        for at, (deal, asked) in enumerate(zip(deals.tolist(), questions, strict=True)):
            answers = {rule: asked["candidates"][pick[at].argmax()] for rule, pick in picks.items()}
            rights = asked["right"] and [*itertools.compress(asked["candidates"], asked["right"])]
            self._answers[lineup].append(RankedQuestion(deal, asked["question"], rights, answers))
        return {name: np.column_stack([values, values]) for name, values in measures.items()}

    def result(self, general: ConditionResult, tallies: SeatTallies) -> RankingResult:
        pairings = {lineup: self._rankings(lineup) for lineup in general.pairings if lineup in self._answers}
        return RankingResult(general, self._rankings(None), pairings, self._answers)

    def _rankings(self, group: Lineup | None) -> Rankings:
        tallies = self._tallies[group]
        gains = {rule: tallies[rule].estimate((-1, 1), ALPHA / len(RULES[1:])) for rule in RULES[1:]}
        return Rankings(
            {name: SHARE.estimate(tallies[name]) for name in self.scales},
            {rule: Gain(gain=gain, distinct=excludes(gain)) for rule, gain in gains.items() if gain},
        )
