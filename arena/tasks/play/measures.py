"""The measures that were stored with each match: overall, and by pairing, player and role."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.record.design import Lineup
from arena.record.history import StoredMatch, decode
from arena.stats.estimates import Bounds, Clusters, Estimate, Slope, Tally


class StoredMeasures:
    batch = 500

    def __init__(self, study: Mapping[str, Any], clusters: Clusters) -> None:
        self._study, self._measures = study, study["measures"]
        self.bounds: dict[str, Bounds] = {
            name: (own["low"], own["high"]) for name, own in self._measures.items() if own["by_seat"]
        }
        # By whom it is of, and measure. Whom is nobody for all, a lineup, or a player or None with a role.
        self._tallies: dict[Any, dict[str, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        self._slopes: dict[Any, dict[str, Slope]] = defaultdict(lambda: defaultdict(lambda: Slope(clusters)))
        self._exhibits: list[dict[str, Any]] = []

    def take(
        self, lineup: Lineup, results: Sequence[StoredMatch], deals: Array, payoffs: Array, models: Sequence[bool]
    ) -> dict[str, Array]:
        """Each measure of seats, by match and seat."""
        found = [{} if result.packed else decode(result.history).get("study", {}) for result in results]
        seats, by_seat = len(lineup.players), {}
        for name, own in self._measures.items():
            blank = [None] * seats if own["by_seat"] else [None, None] if own["slope"] else None
            stored = [each.get("measures", {}).get(name) for each in found]
            values = np.array([blank if each is None else each for each in stored], float)
            if own["by_seat"]:
                by_seat[name] = values
            for whom in (None, lineup):
                if own["slope"]:
                    self._slopes[whom][name].add(deals, values)
                else:
                    self._tallies[whom][name].add(np.repeat(deals, values.size // len(deals)), values.ravel())
        roles = np.array([each.get("roles", [""] * seats) for each in found])
        for role in set(roles.flat) - {""}:
            for player in {None, *lineup.players}:
                rows, columns = np.nonzero((roles == role) & [player in (None, each) for each in lineup.players])
                for name, values in {"payoff": payoffs, **by_seat}.items() if len(rows) else ():
                    self._tallies[player, role][name].add(deals[rows], values[rows, columns])
        self._exhibit(lineup, results, found)
        return by_seat

    def _exhibit(self, lineup: Lineup, results: Sequence[StoredMatch], found: Sequence[Any]) -> None:
        """Keep the earliest deals, so that every pairing has its share."""
        for result, each in zip(results[: self._study["exhibits"]], found, strict=False):
            if "details" in each:
                place = {"match": lineup.match(result.deal), "deal": result.deal, "players": list(lineup.players)}
                self._exhibits.append(place | {key: each.get(key) for key in ("roles", "measures", "details")})
        self._exhibits = sorted(self._exhibits, key=lambda each: each["deal"])[: self._study["exhibits"]]

    def _estimates(self, whom: Any, payoff: Bounds = (0, 0)) -> dict[str, Estimate]:
        bounds = {"payoff": payoff} | {name: (own["low"], own["high"]) for name, own in self._measures.items()}
        found = {name: own.estimate(bounds[name]) for name, own in self._tallies.get(whom, {}).items()}
        found |= {name: own.estimate() for name, own in self._slopes.get(whom, {}).items()}
        return {name: own for name, own in found.items() if own}

    def by_role(self, player: str | None, payoff: Bounds) -> dict[str, Any]:
        roles = sorted(whom[1] for whom in self._tallies if isinstance(whom, tuple) and whom[0] == player)
        return {"roles": {role: self._estimates((player, role), payoff) for role in roles}} if roles else {}

    def summary(self) -> tuple[dict[str, Any], dict[Lineup, dict[str, Any]]]:
        """What goes under `overall`, and under each pairing."""
        shared = dict.fromkeys(name for name, own in self._measures.items() if not own["by_seat"])
        pairings = {whom: shared | self._estimates(whom) for whom in self._tallies if isinstance(whom, Lineup)}
        return shared | self._estimates(None), pairings

    def about(self) -> dict[str, Any]:
        return {"study": self._study["name"], "measures": self._measures, **self._study["facts"]}

    def beside(self) -> dict[str, Any]:
        """What else goes into a condition's results."""
        beside = {"controls": self._study["references"], "exhibits": self._exhibits}
        return {key: value for key, value in beside.items() if value}
