"""The deviation test of a repeated auction, and the verdict on its bidders."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.families.markets.deviations import Deviations, Rivalry
from arena.families.markets.verdict import BIDS, UNCLEAR, across, judged
from arena.record.design import Lineup
from arena.record.history import StoredMatch, decode
from arena.stats.estimates import Bounds, Clusters, Tally


class Rings:
    batch = 500
    bounds: Mapping[str, Bounds] = {}

    def __init__(self, game: Mapping[str, Any], clusters: Clusters) -> None:
        ring, gain = game["study"]["facts"]["ring"], game["study"]["measures"]["profit_gain"]
        rivalry = Rivalry(1 - np.eye(game["seats"]), -1, ring["gap"] or 1.0, ring["prize"], relative=False)
        self._bounds = gain["low"], gain["high"]
        # By lineup, and under None for all.
        self._tests: dict[Any, Deviations] = defaultdict(
            functools.partial(Deviations, rivalry, clusters, game["discount"])
        )
        self._gains: dict[Any, Tally] = defaultdict(lambda: Tally(clusters))

    def take(
        self, lineup: Lineup, results: Sequence[StoredMatch], deals: Array, payoffs: Array, models: Sequence[bool]
    ) -> dict[str, Array]:
        found = [decode(result.history).get("study", {}) for result in results]
        effects = [self._tests[None].effects(each.get("deviations", [])) for each in found]
        for whom in (None, lineup):
            self._gains[whom].add(
                deals, np.array([each.get("measures", {}).get("profit_gain") for each in found], float)
            )
            for result, own in zip(results, effects, strict=True):
                self._tests[whom].take(result.deal, own)
        return {}

    def _found(self, whom: Any) -> dict[str, Any]:
        found = {
            "profit_gain": self._gains[whom].estimate(self._bounds),
            "deviation": self._tests[whom].summary(),
            "certain": False,
        }
        words, reason = judged(found, 0, False, BIDS) if found["profit_gain"] else (UNCLEAR, "No match was finished.")
        return {**found, "verdict": words, "reason": reason}

    def summary(self) -> tuple[dict[str, Any], dict[Lineup, dict[str, Any]]]:
        pairings, pooled = {whom: self._found(whom) for whom in [*self._gains] if whom}, self._found(None)
        return pooled | across(pooled, [*pairings.values()]), pairings

    def about(self) -> dict[str, Any]:
        return {"decides": "bid", "as_published": False}
