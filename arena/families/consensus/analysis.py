"""The six rules that rank a question's answers, from the stored policies of a generator and a judge."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.record.design import Lineup
from arena.record.history import StoredMatch, decode
from arena.solvers.learning.pikl import RULES, Policies, scores
from arena.stats.estimates import ALPHA, Clusters, Tally, excludes

_AGREEMENTS = {"agreement_before": ("sc", "d"), "agreement_after": ("er_g", "er_d")}


class AnswerRankings:
    """Where a rule's best candidates tie, it gets the share of them that is right, so that their order can't matter."""

    batch = 1000
    bounds = dict.fromkeys([*(f"accuracy_{rule}" for rule in RULES), *_AGREEMENTS], (0.0, 1.0))

    def __init__(self, settings: Mapping[str, Any], clusters: Clusters) -> None:
        self._settings = settings
        self._tallies: dict[Any, dict[str, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        self._answers: dict[Lineup, list[dict[str, Any]]] = defaultdict(list)

    def take(
        self, lineup: Lineup, results: Sequence[StoredMatch], deals: Array, payoffs: Array, models: Sequence[bool]
    ) -> dict[str, Array]:
        found = [decode(result.history)["study"]["details"] for result in results]
        widest = max(len(each["candidates"]) for each in found)

        def padded(row: Sequence[float] | None) -> list[float]:
            return [*(row or ()), *[np.nan] * (widest - len(row or ()))]

        given = Policies(*(np.array([[*map(padded, each[key])] for each in found]) for key in ("generator", "judge")))
        right, picks = np.array([padded(each["right"]) for each in found], float), {}
        for rule, own in scores(given, **self._settings).items():
            best = own >= np.nanmax(own, axis=1, keepdims=True) * (1 - 1e-12)
            picks[rule] = best / best.sum(axis=1, keepdims=True)
        known = np.where(np.isnan(right[:, 0]), np.nan, 1)
        measures = {f"accuracy_{rule}": known * np.nansum(own * right, axis=1) for rule, own in picks.items()}
        measures |= {name: (picks[first] * picks[second]).sum(axis=1) for name, (first, second) in _AGREEMENTS.items()}
        gains = {rule: measures[f"accuracy_{rule}"] - measures["accuracy_g"] for rule in RULES[1:]}
        for whom in (None, lineup):
            for name, values in (measures | gains).items():
                self._tallies[whom][name].add(deals, values)
        for at, (deal, each) in enumerate(zip(deals.tolist(), found, strict=True)):
            answers = {rule: each["candidates"][own[at].argmax()] for rule, own in picks.items()}
            rights = each["right"] and [
                own for own, flag in zip(each["candidates"], each["right"], strict=True) if flag
            ]
            self._answers[lineup].append({"deal": deal, "question": each["question"], "right": rights, **answers})
        return {name: np.column_stack([values, values]) for name, values in measures.items()}

    def _found(self, whom: Any) -> dict[str, Any]:
        own = self._tallies[whom]
        gains = {rule: own[rule].estimate((-1, 1), ALPHA / len(RULES[1:])) for rule in RULES[1:]}
        return {name: own[name].estimate(bounds) for name, bounds in self.bounds.items()} | {
            "gains": {rule: {"gain": gain, "distinct": excludes(gain)} for rule, gain in gains.items() if gain}
        }

    def summary(self) -> tuple[dict[str, Any], dict[Lineup, dict[str, Any]]]:
        return self._found(None), {
            lineup: self._found(lineup) | {"answers": own} for lineup, own in self._answers.items()
        }

    def about(self) -> dict[str, Any]:
        return {"pikl": self._settings}
