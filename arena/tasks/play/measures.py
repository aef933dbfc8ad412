"""Estimate the measures that were stored with each match: overall, and by pairing, player and role."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.plugins.analysis import Batch
from arena.record.design import Lineup
from arena.record.measures import Measure, StoredStudy
from arena.reporting.conditions.results import Curve, CurveGroup, Exhibit, StudyResult
from arena.stats.estimates import Clusters, Estimates, Scale, Slope, Tally

Role = tuple[str | None, str]  # A player, or None for all, in a role.
Group = Lineup | Role | None  # Whose a tally is. None stands for all matches.


class StoredMeasures:
    """Those that the condition describes, and any others that `Game.measures` gave."""

    def __init__(self, study: StoredStudy, clusters: Clusters) -> None:
        self._study = study
        self._measures = {name: Measure(**fields) for name, fields in study["measures"].items()}
        self._tallies: dict[Group, dict[str, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        self._slopes: dict[Group, dict[str, Slope]] = defaultdict(lambda: defaultdict(lambda: Slope(clusters)))
        self._curves: dict[tuple[CurveGroup, str], dict[int, Tally]] = defaultdict(
            lambda: defaultdict(lambda: Tally(clusters))
        )
        self._exhibits: list[Exhibit] = []

    @property
    def seat_scales(self) -> dict[str, Scale]:
        return {name: Scale(*measure.limits) for name, measure in self._measures.items() if measure.by_seat}

    def take(self, batch: Batch) -> dict[str, Array]:
        """Returns each measure of seats, by match and seat."""
        stored = [observation.get("measures", {}) for observation in batch.observations]
        self._discover(stored)
        seats, by_seat = len(batch.lineup.players), {}
        for name, measure in self._measures.items():
            given = [measures.get(name) for measures in stored]
            if measure.along:
                self._take_curve(name, batch, given)
                continue
            blank = [None] * seats if measure.by_seat else [None, None] if measure.slope else None
            values = np.array([blank if value is None else value for value in given], float)
            if measure.by_seat:
                by_seat[name] = values
            for group in (None, batch.lineup):
                if measure.slope:
                    self._slopes[group][name].add(batch.deals, values)
                else:
                    self._tallies[group][name].add(np.repeat(batch.deals, values.size // len(given)), values.ravel())
        self._take_roles(batch, {"payoff": batch.measures["payoff"], **by_seat})
        self._take_exhibits(batch)
        return by_seat

    def _discover(self, stored: Sequence[Mapping[str, object]]) -> None:
        """A measure that nobody described is titled by its name. It is a share while it has only been true or false."""
        for measures in stored:
            for name, value in measures.items():
                measure = self._measures.get(name) or Measure(
                    name[:1].upper() + name[1:].replace("_", " "), "", 0, 1, True
                )
                if measure.by_seat is None and value is not None:
                    measure = measure._replace(by_seat=isinstance(value, list) and not measure.along)
                parts = value if isinstance(value, list) else [value]
                if name not in self._study["measures"] and not all(isinstance(part, bool | None) for part in parts):
                    measure = measure._replace(low=None, high=None, share=False)
                self._measures[name] = measure

    def _take_curve(self, name: str, batch: Batch, given: Sequence[Sequence[float | None] | None]) -> None:
        """Past the 100th step it keeps every 10th, past the 1,000th every 100th, and so on."""
        curves = [curve or () for curve in given]
        for step in range(1, max(map(len, curves)) + 1):
            if step % 10 ** max(0, len(str(step)) - 2) == 0:
                values = np.array([curve[step - 1] if step <= len(curve) else None for curve in curves], float)
                for group in (None, batch.lineup, tuple(sorted(batch.lineup.players))):
                    self._curves[group, name][step].add(batch.deals, values)

    def _take_roles(self, batch: Batch, measures: Mapping[str, Array]) -> None:
        players = batch.lineup.players
        roles = np.array([observation.get("roles", [""] * len(players)) for observation in batch.observations])
        for role, player in itertools.product(set(roles.flat) - {""}, {None, *players}):
            matches, seats = np.nonzero((roles == role) & [player in (None, name) for name in players])
            if len(matches):
                for name, values in measures.items():
                    self._tallies[player, role][name].add(batch.deals[matches], values[matches, seats])

    def _take_exhibits(self, batch: Batch) -> None:
        """Keep the earliest deals, so that every pairing has its share."""
        most, lineup = self._study["exhibits"], batch.lineup
        for match, observed in zip(batch.matches[:most], batch.observations, strict=False):
            if "details" in observed:
                exhibit = Exhibit(
                    match=lineup.match(match.deal),
                    deal=match.deal,
                    players=list(lineup.players),
                    roles=observed.get("roles"),
                    measures=observed.get("measures"),
                    details=observed["details"],
                )
                self._exhibits.append(exhibit)
        self._exhibits = sorted(self._exhibits, key=lambda exhibit: exhibit["deal"])[:most]

    def _known(self, group: Group, payoff: Scale | None = None) -> Estimates:
        scales = {name: Scale(*measure.limits) for name, measure in self._measures.items()}
        scales |= {"payoff": payoff} if payoff else {}
        estimates = {name: scales[name].estimate(tally) for name, tally in self._tallies.get(group, {}).items()}
        estimates |= {name: slope.estimate() for name, slope in self._slopes.get(group, {}).items()}
        return {name: estimate for name, estimate in estimates.items() if estimate}

    def estimates(self, lineup: Lineup | None) -> Estimates:
        """Of a lineup, or of all matches. A measure of whole matches that has no value is None."""
        if lineup and lineup not in self._tallies:
            return {}
        shared = [name for name, measure in self._measures.items() if not measure.by_seat and not measure.along]
        return dict.fromkeys(shared) | self._known(lineup)

    def by_role(self, player: str | None, payoff: Scale) -> dict[str, Estimates]:
        roles = sorted(group[1] for group in self._tallies if isinstance(group, tuple) and group[0] == player)
        return {role: self._known((player, role), payoff) for role in roles}

    def result(self, payoff: Scale) -> StudyResult:
        curves: dict[CurveGroup, dict[str, Curve]] = {}
        for (group, name), tallies in self._curves.items():
            scale = Scale(*self._measures[name].limits)
            if points := {step: value for step in sorted(tallies) if (value := scale.estimate(tallies[step]))}:
                curves.setdefault(group, {})[name] = Curve(steps=[*points], values=[*points.values()])
        study, roles = self._study, self.by_role(None, payoff)
        return StudyResult(
            study["name"], self._measures, study["facts"], study["references"], self._exhibits, roles, curves
        )
