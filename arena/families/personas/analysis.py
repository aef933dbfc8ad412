"""Each measure of a model, split by the columns of its population of personas."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.record.design import Lineup
from arena.record.history import StoredMatch, decode
from arena.stats.estimates import Bounds, Clusters, Tally


class PersonaSplits:
    def __init__(self, levels: Mapping[str, Sequence[str]], clusters: Clusters) -> None:
        self._levels = {column: np.array(["", *own]) for column, own in levels.items()}  # 0 is no persona.
        self._tallies: dict[tuple[str, str, str], dict[str, Tally]] = defaultdict(
            lambda: defaultdict(lambda: Tally(clusters))
        )

    def take(self, lineup: Lineup, results: Sequence[StoredMatch], deals: Array, measures: Mapping[str, Array]) -> None:
        none = [None] * len(lineup.players)
        stored = [
            none if each.packed else decode(each.history).get("study", {}).get("personas", none) for each in results
        ]
        personas = np.nan_to_num(np.array(stored, float)).astype(int)
        for column, levels in self._levels.items():
            for seat, player in enumerate(lineup.players):
                own = levels[personas[:, seat]]
                for level in set(own.tolist()) - {""}:
                    for name, values in measures.items():
                        self._tallies[player, column, level][name].add(deals[own == level], values[own == level, seat])

    def of(self, player: str, bounds: Mapping[str, Bounds]) -> dict[str, Any]:
        """By column, level and measure."""
        found: dict[str, Any] = {}
        for column, levels in self._levels.items():
            for level in sorted(set(levels.tolist()), key=_in_order):
                if tallies := self._tallies.get((player, column, level)):
                    estimates = {name: own.estimate(bounds[name]) for name, own in tallies.items() if name in bounds}
                    found.setdefault(column, {})[level] = {name: own for name, own in estimates.items() if own}
        return {"personas": found} if found else {}


def _in_order(level: str) -> tuple[float, str]:
    try:
        return float(level.split()[0]), level
    except (ValueError, IndexError):
        return np.inf, level.casefold()
