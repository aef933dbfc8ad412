"""The six rules that rank a question's answers, from the stored policies of a generator and a judge."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.families.consensus.result import Gain, RankedQuestion, RankingResult, Rankings
from arena.games.conversations.consensus import GENERATOR, JUDGE
from arena.plugins.analysis import Analysis, Batch
from arena.plugins.tallies import SeatTallies
from arena.record.design import Condition, Lineup
from arena.reporting.conditions.results import ConditionResult
from arena.solvers.learning.pikl import RULES, Policies, scores
from arena.stats.estimates import ALPHA, SHARE, Clusters, Scale, Tally, excludes
from arena.stats.samples import Sample

_AGREEMENTS = {"agreement_before": ("sc", "d"), "agreement_after": ("er_g", "er_d")}
_GAIN = Scale(-1.0, 1.0)
# The rules that read one seat's policy alone, with the other seat, whose player isn't credited with them.
_NO_PART_IN = {"accuracy_g": JUDGE, "accuracy_sc": JUDGE, "accuracy_d": GENERATOR}


class RankingAnalysis(Analysis):
    """Ranks answers by each rule. Where its best candidates tie, a rule gets the share of them that is right."""

    order = 10
    scales = dict.fromkeys([*(f"accuracy_{rule}" for rule in RULES), *_AGREEMENTS], SHARE)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "pikl" in condition.game

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        self._tallies: dict[Lineup, dict[str, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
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
        for name, values in (measures | gains).items():
            self._tallies[lineup][name].add(deals, values)
        for at, (deal, asked) in enumerate(zip(deals.tolist(), questions, strict=True)):
            answers = {rule: asked["candidates"][pick[at].argmax()] for rule, pick in picks.items()}
            rights = asked["right"] and [*itertools.compress(asked["candidates"], asked["right"])]
            self._answers[lineup].append(RankedQuestion(deal, asked["question"], rights, answers))
        by_seat = {name: np.column_stack([values, values]) for name, values in measures.items()}
        for name, seat in _NO_PART_IN.items():
            by_seat[name][:, seat] = np.nan
        return by_seat

    def result(self, general: ConditionResult, tallies: SeatTallies) -> RankingResult:
        answered = [lineup for lineup in general.pairings if lineup in self._answers]
        pairings = {lineup: self._rankings([lineup], tallies, ALPHA / len(answered)) for lineup in answered}
        return RankingResult(general, self._rankings([*general.pairings], tallies, ALPHA), pairings, self._answers)

    def _rankings(self, lineups: Sequence[Lineup], tallies: SeatTallies, alpha: float) -> Rankings:
        """Over some lineups, however their void questions would have gone. `alpha` is for all the gains together."""

        def sample(name: str, scale: Scale) -> Sample:
            finished = {lineup: Sample.of(self._tallies[lineup][name], scale) for lineup in lineups}
            whole = [tallies.with_voids((lineup, GENERATOR), finished[lineup]) for lineup in lineups]
            return Sample.pooled(self.clusters, whole)

        gains = {rule: sample(rule, _GAIN).estimate(alpha / len(RULES[1:])) for rule in RULES[1:]}
        return Rankings(
            {name: sample(name, SHARE).estimate() for name in self.scales},
            {rule: Gain(gain=gain, distinct=excludes(gain)) for rule, gain in gains.items() if gain},
        )
