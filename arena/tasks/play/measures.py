"""Estimate the measures that were stored with each match: overall, and by pairing, player and role."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.plugins.analysis import Batch
from arena.plugins.exact import sample_of
from arena.plugins.tallies import SeatTallies
from arena.record.design import Lineup
from arena.record.exact import ExactPairing
from arena.record.measures import Measure, StoredStudy
from arena.reporting.conditions.results import Curve, CurveGroup, Exhibit, StudyResult
from arena.stats.estimates import Clusters, Estimates, Scale, Slope, Tally, certain, clipped
from arena.stats.samples import Sample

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
        self._exact: dict[tuple[Lineup, str], Sample] = {}
        self._exhibits: list[Exhibit] = []
        self._lineups: set[Lineup] = set()  # Those that have finished a match.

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
            elif measure.slope:
                for group in (None, batch.lineup):
                    self._slopes[group][name].add(batch.deals, values)
            else:
                self._tallies[batch.lineup][name].add(batch.deals, values)
        self._lineups.add(batch.lineup)
        self._take_roles(batch, {"payoff": batch.measures["payoff"], **by_seat})
        self._take_exhibits(batch)
        return by_seat

    def take_exact(self, lineup: Lineup, pairing: ExactPairing, others: Collection[str]) -> None:
        """Take in a pairing's figures, except `others` than the study's. The tallies hold those of seats."""
        figures = {**pairing["overall"], **pairing["by_seat"]}
        named = [name for name in figures if name in self._measures or ("." not in name and name not in others)]
        self._discover([{name: [0.5] if name in pairing["by_seat"] else 0.5 for name in named}])
        self._lineups.add(lineup)
        self._exact |= {(lineup, name): sample_of(figure) for name, figure in pairing["overall"].items() if figure}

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
                for group in _curve_groups(batch.lineup):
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

    def _sample(self, name: str, lineup: Lineup, tallies: SeatTallies) -> Sample:
        """A measure of one lineup's matches, over all of its seats."""
        if self._measures[name].by_seat:
            return tallies.sample(name, [(lineup, seat) for seat in range(len(lineup.players))])
        if (lineup, name) in self._exact:
            return self._exact[lineup, name]
        tally = self._tallies.get(lineup, {}).get(name) or Tally(tallies.clusters)
        limits = self._measures[name].limits
        sample = tallies.with_luck(lineup, Sample.of(tally, tallies.usual.get(name, Scale(*limits))))
        return tallies.with_voids((lineup, 0), sample, limits if name in tallies.usual else None)

    def estimates(self, lineup: Lineup | None, tallies: SeatTallies) -> Estimates:
        """Of a lineup, or of all matches. A measure of whole matches that has no value is None."""
        if lineup and lineup not in self._lineups:
            return {}
        estimates: Estimates = {}
        for name, measure in self._measures.items():
            if measure.along:
                continue
            if measure.slope:
                estimate = self._slopes[lineup][name].estimate()
            else:
                lineups = [lineup] if lineup else tallies.condition.lineups
                samples = [self._sample(name, seated, tallies) for seated in lineups]
                estimate = Sample.pooled(tallies.clusters, samples).estimate()
                if estimate and tallies.condition.is_exact:
                    estimate = clipped(estimate, measure.limits)
            if estimate or not measure.by_seat:
                estimates[name] = estimate
        return estimates

    def by_role(self, player: str | None, tallies: SeatTallies) -> dict[str, Estimates]:
        """A role is as a rule drawn by lot, so that of a void match isn't known, and it may be any."""
        seats = tallies.seats[player] if player else tallies.all_seats
        voids = tallies.sample("payoff", seats).missing
        is_certain = all(tallies.is_certain(lineup) for lineup in {lineup for lineup, _ in seats})
        roles: dict[str, Estimates] = {}
        for role in sorted(group[1] for group in self._tallies if isinstance(group, tuple) and group[0] == player):
            roles[role] = {}
            for name, tally in self._tallies[player, role].items():
                if estimate := Sample.of(tally, tallies.scales[name]).with_missing(voids).estimate():
                    roles[role][name] = certain(estimate["mean"]) if is_certain else estimate
        return roles

    def result(self, tallies: SeatTallies) -> StudyResult:
        lucky = [lineup for lineup in tallies.condition.lineups if not tallies.is_certain(lineup)]
        uncertain: set[CurveGroup] = {group for lineup in lucky for group in _curve_groups(lineup)}
        voids: dict[CurveGroup, Array] = defaultdict(lambda: np.zeros(tallies.clusters.count))
        for lineup in lucky if self._curves else ():
            for group in _curve_groups(lineup):
                voids[group] += tallies.sample("payoff", [(lineup, 0)]).missing
        curves: dict[CurveGroup, dict[str, Curve]] = {}
        for (group, name), by_step in self._curves.items():
            scale = Scale(*self._measures[name].limits)
            samples = {step: Sample.of(by_step[step], scale).with_missing(voids[group]) for step in sorted(by_step)}
            if points := {step: value for step, sample in samples.items() if (value := sample.estimate())}:
                values = [value if group in uncertain else certain(value["mean"]) for value in points.values()]
                curves.setdefault(group, {})[name] = Curve(steps=[*points], values=values)
        study, roles = self._study, self.by_role(None, tallies)
        return StudyResult(
            study["name"], self._measures, study["facts"], study["references"], self._exhibits, roles, curves
        )


def _curve_groups(lineup: Lineup) -> list[CurveGroup]:
    return [None, lineup, tuple(sorted(lineup.players))]
