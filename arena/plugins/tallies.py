"""The measures of a condition's seats, summed by deal."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from arena.common.arrays import Array
from arena.plugins.lineup_luck import LineupLuck
from arena.plugins.luck import LuckModel
from arena.record.design import Condition, Lineup
from arena.record.history import CHANCE, LABELS, SAMPLE, StoredMatch, decode
from arena.record.measures import EXPECTED, PLAIN
from arena.stats.estimates import Bounds, Clusters, Estimate, Estimates, Scale, Tally, clipped, excludes
from arena.stats.samples import Sample

Seat = tuple[Lineup, int]
_SEARCHED = 8  # How many of a lineup's matches are searched for its sources of luck.
_BELIED = 1e-6  # The level at which play is taken to belie the strategies that its scripts have stated.


class _Voids:
    """The void matches of one seat: the least and the most that it could still have got in each."""

    def __init__(self, clusters: Clusters) -> None:
        self.least, self.most = Tally(clusters), Tally(clusters)
        self.as_victim = Tally(clusters)  # Has a value for those in which its rival's worst is its own best.
        self.worst_case = Tally(clusters)
        self.luck = Tally(clusters)  # In their play up to the void.


class SeatTallies:
    """A tally for each measure in each seat of each lineup, which can be pooled over any of them.

    A measure's name in `EXPECTED` gives it without its luck, as far as the lineups' `luck_models` tell that.
    """

    def __init__(self, condition: Condition, clusters: Clusters, luck_models: Mapping[Lineup, LuckModel]) -> None:
        self._lineup_luck = {lineup: LineupLuck(model, condition) for lineup, model in luck_models.items()}
        self._is_as_stated: dict[Lineup, bool] = {}
        self._is_certain: dict[Lineup, bool] = {}
        self.condition, self.clusters = condition, clusters
        self.scales = {"payoff": Scale(*condition.game["bounds"])}
        # The measures whose sum over a table's seats is always the same.
        self.constant_sums = {"payoff"} if condition.game.get("constant_sum") else set()
        # By measure: how far outcomes that weren't seen are allowed for, where its whole range would leave nothing to
        # say. Void matches may still be anywhere in the whole range.
        self.usual: dict[str, Scale] = {}
        self.all_seats = [(lineup, seat) for lineup in condition.lineups for seat in range(len(lineup.players))]
        self.seats: dict[str, list[Seat]] = defaultdict(list)  # By player: those that count for its own figures.
        self._ranges: dict[tuple[str, Seat], Scale] = {}
        for lineup in condition.lineups:
            for seat, (name, known) in enumerate(zip(lineup.players, condition.known(lineup), strict=True)):
                if condition.counts_for(name, lineup):
                    self.seats[name].append((lineup, seat))
                if "range" in known:
                    self.limit("payoff", (lineup, seat), *known["range"])
        self.spoiled: dict[str, int] = defaultdict(int)  # By player: the matches in which it made no move.
        self._tallies: dict[str, dict[Seat, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        self._given: dict[tuple[str, Seat], Sample] = {}
        self._voids: dict[Seat, _Voids] = defaultdict(lambda: _Voids(clusters))
        self._forfeited: set[Lineup] = set()
        self._luck: dict[Lineup, set[Hashable]] = {}
        self._presented: dict[Lineup, Counter[int]] = defaultdict(Counter)  # For those on which the labels bear.

    # Taking matches in.

    def take(self, lineup: Lineup, matches: Sequence[StoredMatch], limits: Sequence[float] = ()) -> Array:
        """Tally the payoffs, the voids and the luck of some matches. Returns the payoffs by finished match and seat.

        `limits` gives for each seat the first deal that no longer counts for it.
        """
        seats, paid = len(lineup.players), [match for match in matches if match.payoffs is not None]
        limits = limits or [math.inf] * seats
        payoffs = np.frombuffer(b"".join(match.payoffs or b"" for match in paid), "<f8").reshape(-1, seats)
        self._is_as_stated.pop(lineup, None)
        if lineup in self._lineup_luck:
            self._lineup_luck[lineup].take(matches)
        deals = np.array([match.deal for match in matches], int)
        values = np.full((len(matches), seats), np.nan)
        values[[match.payoffs is not None for match in matches]] = payoffs
        for seat, limit in enumerate(limits):
            self.add("payoff", (lineup, seat), deals[deals < limit], values[deals < limit, seat])
        for match in matches:
            if match.faults or match.payoffs is None:
                self._take_fault(lineup, match, limits)
        if matches and lineup not in self._luck:
            self._luck[lineup] = self._luck_in(lineup, matches[:_SEARCHED])
        if LABELS in self._luck.get(lineup, ()):
            self._presented[lineup].update((deals % self.condition.game["presentations"]).tolist())
        return payoffs

    def add(self, measure: str, seat: Seat, deals: Array, values: Array) -> None:
        """Tally a measure of the matches that were last taken in. NaN marks one that has no value."""
        self._is_certain.pop(seat[0], None)
        self._tallies[measure][seat].add(deals, values)
        known = self._lineup_luck.get(seat[0])
        if known and (luck := known.of(measure, seat[1], deals, values)) is not None:
            self._tallies[EXPECTED[measure]][seat].add(deals, values - luck)
            if measure == "payoff" and (is_void := np.isnan(values)).any():
                self._voids[seat].luck.add(deals[is_void], luck[is_void])

    def put(self, measure: str, seat: Seat, sample: Sample) -> None:
        """Give a seat's finished matches a measure that could only be worked out from all of them."""
        self._given[measure, seat] = sample

    def limit(self, measure: str, seat: Seat, low: float, high: float) -> None:
        """Narrow what a measure can be in one seat."""
        self._ranges[measure, seat] = Scale(low, high)

    def _take_fault(self, lineup: Lineup, match: StoredMatch, limits: Sequence[float]) -> None:
        culprits = {lineup.players[seat] for seat, fault in enumerate(json.loads(match.faults or "[]")) if fault}
        for name in culprits:
            self.spoiled[name] += 1
        if match.payoffs is not None:
            self._forfeited.add(lineup)
            return
        outlook, facts, deal = decode(match.history).get("outlook"), self.condition.game, np.array([match.deal])
        is_opposed = facts.get("constant_sum", True) or facts.get("winners")
        for seat, name in enumerate(lineup.players):
            if match.deal < limits[seat]:
                scale = self._range("payoff", (lineup, seat))
                least, most = np.clip(outlook[seat], *scale.bounds) if outlook else scale.bounds
                voids = self._voids[lineup, seat]
                voids.least.add(deal, np.array([least]))
                voids.most.add(deal, np.array([most]))
                is_victim = bool(is_opposed and culprits and name not in culprits)
                voids.worst_case.add(deal, np.array([most if is_victim else least]))
                voids.as_victim.add(deal, np.array([float(is_victim)]))

    def _luck_in(self, lineup: Lineup, matches: Sequence[StoredMatch]) -> set[Hashable]:
        """The sources of luck in a lineup's matches. Where the record doesn't tell, it may be any."""
        anything: list[int | str] = [CHANCE, *range(len(lineup.players))]
        sources = {source for seat in self.condition.known(lineup) for source in seat.get("luck", anything)}
        if not matches[0].packed:
            sources = {source for match in matches for source in decode(match.history).get("luck", sources)}
        return {lineup.key if source == SAMPLE else source for source in sources}

    # Reading them out.

    def is_certain(self, lineup: Lineup) -> bool:
        """Whether every match of a lineup must go alike. A script that has dice of its own shows in its payoffs."""
        if lineup not in self._is_certain:
            self._is_certain[lineup] = self._all_go_alike(lineup)
        return self._is_certain[lineup]

    def _all_go_alike(self, lineup: Lineup) -> bool:
        if lineup not in self._luck or self._luck[lineup] - {LABELS} or self._unpresented(lineup):
            return False
        seats = [(lineup, seat) for seat in range(len(lineup.players))]
        return all(seat not in self._voids and _is_constant(self._tallies["payoff"][seat]) for seat in seats)

    def _unpresented(self, lineup: Lineup) -> int:
        """How many of the presentations a lineup hasn't played, if they bear on it."""
        if lineup not in self._presented:
            return 0
        return int(self.condition.game["presentations"] - len(self._presented[lineup]))

    def orders_played(self, lineup: Lineup) -> Counter[int]:
        """How often a lineup has played under each label order. It is empty if they don't bear on the lineup."""
        has_orders = self.condition.paired and self.condition.game.get("has_label_orders")
        return self._presented.get(lineup, Counter()) if has_orders else Counter()

    def with_luck(self, lineup: Lineup, sample: Sample) -> Sample:
        """A sample of one lineup's finished matches, with what is known of their luck."""
        sample = replace(sample, is_chained=self.condition.is_chained(lineup))
        if self.is_certain(lineup) and all(map(_is_constant, {sample.lower, sample.upper})):
            return replace(sample, scale=Scale(sample.lower.mean, sample.upper.mean))
        sources = self._luck.get(lineup, set()) if self.condition.paired else set()
        unplayed = self._unpresented(lineup) / self.condition.game["presentations"]
        if unplayed and not self.orders_played(lineup):
            # The cases that were played stand for the rest, and each is a draw that a deal's matches share.
            return replace(sample, sources=dict.fromkeys(sources, 1.0))
        # Label orders come in a fixed sequence. They are no draw, so those that were played can't stand for the rest.
        return replace(sample, sources=dict.fromkeys(sources - {LABELS}, 1.0), unplayed=unplayed)

    def with_voids(self, seat: Seat, sample: Sample, bounds: Bounds | None = None) -> Sample:
        """A sample of a seat's finished matches, with its void ones anywhere in the range of the measure."""
        return sample.with_missing(self._voids[seat].least.weights, bounds) if seat in self._voids else sample

    def part(self, measure: str, seat: Seat, tally: Tally, voids: Array) -> Sample:
        """A measure over some of a seat's matches: the finished ones of a tally, and so many voids in each cluster."""
        whole = self._range(measure, seat)
        sample = Sample.of(tally, self.usual.get(measure, whole))
        is_its_measure = self._tallies[measure][seat].weights.any() or not self._tallies["payoff"][seat].weights.any()
        return sample.with_missing(voids, whole.bounds) if is_its_measure else sample

    def sample(self, measure: str, seats: Iterable[Seat]) -> Sample:
        """A measure over some seats, with their void matches."""
        samples: list[Sample] = []
        by_company: dict[tuple[str, ...], list[Sample]] = defaultdict(list)
        for lineup, group in itertools.groupby(sorted(seats, key=lambda seat: seat[0].key), lambda seat: seat[0]):
            table = [self._of_seat(measure, seat) for seat in group]
            if (
                PLAIN.get(measure, measure) in self.constant_sums
                and len(table) == len(lineup.players)
                and table[0].seen.weights.any()
            ):
                mean = Tally.pooled(self.clusters, (sample.seen for sample in table)).mean
                table = [Sample.constant(mean, sample.lower) for sample in table]
            samples += table
            by_company[tuple(sorted(lineup.players))] += table
        if measure not in PLAIN:
            return Sample.pooled(self.clusters, samples)
        if any(sample.size and not sample.seen.weights.any() for sample in samples):
            # Where all of a seat's matches are void, the other seats against the same opponents stand in for it.
            companies = (table for table in by_company.values() if any(sample.size for sample in table))
            samples = [Sample.pooled_as_planned(self.clusters, table) for table in companies]
        return Sample.pooled_as_planned(self.clusters, samples)

    def of_player(self, measure: str, name: str, among: Callable[[Lineup], bool] = bool) -> Sample:
        """Over a player's seats, in all lineups or in some."""
        return self.sample(measure, [(lineup, seat) for lineup, seat in self.seats[name] if among(lineup)])

    def is_given(self, measure: str, seat: Seat) -> bool:
        return (measure, seat) in self._given

    def has_forfeits(self, seat: Seat) -> bool:
        return seat[0] in self._forfeited

    def has_voids(self, seats: Iterable[Seat]) -> bool:
        return any(seat in self._voids for seat in seats)

    def worst_case(self, measure: str, seats: Iterable[Seat]) -> Sample:
        """A measure over some seats, if each void match had ended as badly for them as it still could.

        Where one side's loss is the other's gain, a void that a rival made ends as badly as it could for that rival.
        """
        samples = []
        for seat in seats:
            sample = self._of_seat(measure, seat)
            if (voids := self._voids.get(seat)) and sample.is_bracketed:
                filled = voids.worst_case
                if PLAIN.get(measure, measure) == "payoff":
                    filled = self._as_measured(measure, seat, filled)
                else:
                    filled = Tally(self.clusters)
                    low, high = sample.scale.bounds
                    filled.weights = voids.as_victim.weights
                    filled.sums = low * filled.weights + (high - low) * voids.as_victim.sums
                whole = Tally.pooled(self.clusters, [sample.seen, filled])
                sample = replace(sample, seen=whole, lower=whole, upper=whole)
            elif self.condition.is_exact:  # All that wasn't seen of the policies goes against it.
                sample = replace(sample, seen=sample.lower, upper=sample.lower)
            samples.append(sample)
        return Sample.pooled(self.clusters, samples)

    def estimate(self, measure: str, seats: Iterable[Seat]) -> Estimate | None:
        plain = PLAIN.get(measure, measure)
        estimate, scale = self.sample(measure, seats).estimate(), self.scales[plain]
        if (
            estimate is None or scale.open_ended or (plain == "payoff" and not self.condition.is_exact)
        ):  # A user's game may pay more than it says.
            return estimate
        return clipped(estimate, scale.bounds)

    def estimates(self, measures: Iterable[str], seats: Sequence[Seat]) -> Estimates:
        """The measures that have values, also without their luck. Payoffs are there even if every match was void."""
        estimates: Estimates = {}
        for name in measures:
            if name in self.scales and (
                (estimate := self.estimate(name, seats)) or name in ("payoff", "payoff_per_round")
            ):
                estimates[name] = estimate
                if name in EXPECTED:
                    estimates[EXPECTED[name]] = self.estimate(EXPECTED[name], seats)
        return estimates

    def _range(self, measure: str, seat: Seat) -> Scale:
        return self._ranges.get((measure, seat)) or self.scales[measure]

    def _of_seat(self, measure: str, seat: Seat) -> Sample:
        if measure in PLAIN:
            return self._expected(PLAIN[measure], seat)
        sample = self._given.get((measure, seat))
        if sample is None:
            tally = self._tallies.get(measure, {}).get(seat) or Tally(self.clusters)
            whole = self._range(measure, seat) if measure in self.scales else Scale(0, 0)
            sample = Sample.of(tally, self.usual.get(measure, whole))
        sample = self.with_luck(seat[0], sample)
        if seat not in self._voids:
            return sample
        if measure == "payoff":
            return self._with_outlooks(measure, seat, sample)
        is_its_measure = sample.size or not self._tallies["payoff"][seat].weights.any()
        bounds = self._range(measure, seat).bounds if measure in self.usual else None
        return self.with_voids(seat, sample, bounds) if is_its_measure else sample

    def _with_outlooks(self, measure: str, seat: Seat, sample: Sample) -> Sample:
        """Payoffs, with each void match at the least and at the most that it could still have come to."""
        ends = (self._as_measured(measure, seat, end) for end in (self._voids[seat].least, self._voids[seat].most))
        lower, upper = (Tally.pooled(self.clusters, [sample.seen, end]) for end in ends)
        return replace(sample, lower=lower, upper=upper)

    def _as_measured(self, measure: str, seat: Seat, payoffs: Tally) -> Tally:
        """Some payoffs for a seat's void matches, without the luck so far if the measure is without it."""
        if measure == "payoff" or not self._has_luck_taken_out("payoff", seat):
            return payoffs
        return Tally.of_sums(self.clusters, payoffs.sums - self._voids[seat].luck.sums, payoffs.weights)

    def _expected(self, measure: str, seat: Seat) -> Sample:
        """A measure without its luck: exact if all the strategies are known, and else as far as the luck is."""
        (lineup, place), sample = seat, self._of_seat(measure, seat)
        if not sample.size or sample.scale.low == sample.scale.high:
            return sample
        known = self.condition.known(lineup)[place]
        value = known.get("value") if measure == "payoff" else known.get("rates", {}).get(measure)
        if value is not None and not self.condition.is_exact and self._plays_as_stated(lineup):
            return Sample.constant(value, sample.seen)
        if self._has_luck_taken_out(measure, seat):
            tally = self._tallies[EXPECTED[measure]][seat]
            sample = replace(sample, seen=tally, lower=tally, upper=tally)
            if seat in self._voids:
                sample = self._with_outlooks(EXPECTED[measure], seat, sample)
        is_stratified = self.condition.paired and LABELS in self._luck.get(lineup, ())
        return replace(sample, strata=self.condition.game["presentations"]) if is_stratified else sample

    def _has_luck_taken_out(self, measure: str, seat: Seat) -> bool:
        """Luck is 0 on average only over all matches, and one that ends early has no rates."""
        known = self._lineup_luck.get(seat[0])
        is_whole = measure == "payoff" or not (seat in self._voids or self.has_forfeits(seat))
        return bool(known and known.is_known and is_whole and seat in self._tallies.get(EXPECTED[measure], ()))

    def _plays_as_stated(self, lineup: Lineup) -> bool:
        """Whether a lineup's payoffs fit what its scripts' own word for their strategies implies."""
        if lineup not in self._is_as_stated:
            samples = [self._of_seat("payoff", (lineup, seat)) for seat in range(len(lineup.players))]
            self._is_as_stated[lineup] = lineup not in self._forfeited and not any(
                sample.is_bracketed or excludes(sample.estimate(_BELIED), known["value"])
                for sample, known in zip(samples, self.condition.known(lineup), strict=True)
                if sample.scale.low < sample.scale.high
            )
        return self._is_as_stated[lineup]


def _is_constant(tally: Tally) -> bool:
    is_seen = tally.weights > 0
    means = tally.sums[is_seen] / tally.weights[is_seen]
    return len(means) > 0 and math.isclose(means.min(), means.max(), rel_tol=1e-9, abs_tol=1e-12)
