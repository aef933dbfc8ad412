"""Read one condition: a single pass over its matches, which its analyses share."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.plugins.analysis import AnalysisResult, Batch, analyses_of
from arena.plugins.tallies import SeatTallies
from arena.record.counts import call_counts, calls_by_player, match_counts, model_versions
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.record.store import Record
from arena.reporting.conditions.results import AblationLine, ConditionResult, MatchCost, PairingResult, PlayerResult
from arena.runner.sequential import sequential_test_of
from arena.stats.estimates import (
    ALPHA,
    Bounds,
    Clusters,
    Comparison,
    Tally,
    difference_bounds,
    excludes,
    unpaired_difference,
)
from arena.tasks.play.ablation import ablation, cost_of_a_match
from arena.tasks.play.measures import StoredMeasures

_UNPAIRED = 50  # The most imported players who are all compared with each other.


class ConditionReader:
    """Tallies a condition's matches a batch at a time, and hands each batch to the analyses."""

    def __init__(self, record: Record, condition: Condition) -> None:
        self._record, self._condition = record, condition
        clusters, self._test = Clusters(condition.matches), sequential_test_of(record, condition)
        self._deals = max(self._test.deals.values()) if self._test else condition.matches
        self._calls = calls_by_player(record, condition)
        self.tallies = SeatTallies(condition, clusters)
        self._stored = StoredMeasures(condition.game["study"], clusters) if "study" in condition.game else None
        self._analyses = [kind(condition, clusters) for kind in analyses_of(condition)]
        for analysis in self._analyses:
            self.tallies.scales |= analysis.scales
        pairs = itertools.combinations(self._compared(), 2) if condition.paired else ()
        self._differences = {pair: Tally(clusters) for pair in pairs}
        self._seat_effect = Tally(clusters)
        self._statuses: dict[Lineup, Counter[str]] = defaultdict(Counter)
        self._spoiled: Counter[str] = Counter()

    def read(self) -> tuple[ConditionResult, list[AnalysisResult]]:
        size = min([500 if self._stored else 2000, *(analysis.batch_size for analysis in self._analyses)])
        spans = [range(start, min(start + size, self._deals)) for start in range(0, self._deals, size)]
        # Part of a run is unbalanced, as scripts are far ahead of models. So it counts only deals that all have played.
        shared = 0 if self._is_finished() else sum(len(self._played_by_all(span)) for span in spans)
        for span in spans:
            self._take(span, self._played_by_all(span) if shared else None)
        general = self._result(shared or self._deals)
        return general, [analysis.result(general, self.tallies) for analysis in self._analyses]

    def _is_finished(self) -> bool:
        if self._test:
            return self._test.finished
        condition, deals = self._condition, range(self._condition.matches)
        return not condition.paired or all(
            self._record.count_played(lineup, deals) == len(deals) for lineup in condition.lineups
        )

    def _played_by_all(self, span: range) -> set[int]:
        return set.intersection(*(self._record.played(lineup, span) for lineup in self._condition.lineups))

    def _compared(self) -> Sequence[str]:
        """Players in fixed seats against each other can't be compared: the seat would be compared too."""
        condition = self._condition
        meet_each_other = set(condition.names) <= set(condition.players)
        return () if condition.seating == "fixed" and meet_each_other else condition.players

    def _take(self, span: range, counted: set[int] | None) -> None:
        """Tally every lineup's matches of some deals, or only of those that are `counted`."""
        condition, tallies = self._condition, self.tallies
        followed = ["payoff", *(name for analysis in self._analyses for name in analysis.scales)]
        # By deal. A match that is void or unplayed puts NaN in these, which drops the whole deal.
        means: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(len(span)))
        by_seat = np.full((len(span), condition.game["seats"]), 0.0 if condition.paired else np.nan)
        for lineup in condition.lineups:
            planned = range(span.start, min(span.stop, self._test.planned(lineup))) if self._test else span
            matches = list(self._record.results(lineup, planned))
            self._statuses[lineup].update(match.status for match in matches)
            if counted is not None:
                matches = [match for match in matches if match.deal in counted]
            self._count_faults(lineup, matches)
            measures = self._measure(lineup, matches, span)
            if condition.paired:
                by_seat += measures["payoff"] / len(condition.lineups)
            else:  # Only one lineup has played each deal.
                by_seat = np.fmax(by_seat, measures["payoff"])
            for measure, (seat, name) in itertools.product(followed, enumerate(lineup.players)):
                values = measures[measure][:, seat] if measure in measures else np.nan
                means[measure, name] += values / len(tallies.seats[name])
        deals = np.array(span)
        for (measure, name), values in means.items():
            tallies.whole_deals[measure][name].add(deals, values)
        for (first, second), tally in self._differences.items():
            tally.add(deals, means["payoff", first] - means["payoff", second])
        if by_seat.shape[1] > 1:
            self._seat_effect.add(deals, by_seat[:, 0] - by_seat[:, 1:].mean(axis=1))

    def _count_faults(self, lineup: Lineup, matches: Sequence[StoredMatch]) -> None:
        for match in matches:
            if match.faults:
                faulty = [seat for seat, fault in enumerate(json.loads(match.faults)) if fault]
                self._spoiled.update({lineup.players[seat] for seat in faulty})
                if match.payoffs is None:
                    for seat in faulty:
                        self.tallies.add_void((lineup, seat), match.deal)

    def _measure(self, lineup: Lineup, matches: Sequence[StoredMatch], span: range) -> dict[str, Array]:
        """Tally a lineup's matches, and return each measure by deal and seat."""
        seats, paid = len(lineup.players), [match for match in matches if match.payoffs is not None]
        deals = np.array([match.deal for match in paid], int)
        payoffs = np.frombuffer(b"".join(match.payoffs or b"" for match in paid), "<f8").reshape(-1, seats)
        batch = Batch(lineup, span, paid, deals, [name in self._calls for name in lineup.players], {"payoff": payoffs})
        if paid:
            if self._stored:
                batch.measures |= self._stored.take(batch)
            for analysis in self._analyses:
                batch.measures |= analysis.take(batch)
        by_deal = {}
        for measure, values in batch.measures.items():
            for seat, name in enumerate(lineup.players):
                # Past its last look, a player still meets those who go on, but no longer all the others.
                kept = deals < self._test.counted(name) if self._test else slice(None)
                self.tallies.add(measure, (lineup, seat), deals[kept], values[kept, seat])
            by_deal[measure] = np.full((len(span), seats), np.nan)
            by_deal[measure][deals - span.start] = values
        return by_deal

    def _result(self, deals: int) -> ConditionResult:
        condition, tallies, stored = self._condition, self.tallies, self._stored
        tallies.scales |= stored.seat_scales if stored else {}
        pooled = ["payoff", "payoff_per_round", *(name for analysis in self._analyses for name in analysis.by_opponent)]
        overall = stored.estimates(None) if stored else {}
        overall |= tallies.estimates(pooled, [*itertools.chain(*tallies.seats.values())])
        if condition.seating in ("rotate", "mixed"):
            overall["seat_effect"] = self._seat_effect.estimate(self._gap_bounds)
        players = {name: self._player(name, [*pooled, "regret"]) for name in condition.names}
        return ConditionResult(
            condition,
            deals,
            match_counts(sum(map(self._planned, condition.lineups)), self._statuses.values()),
            overall,
            {lineup: self._pairing(lineup) for lineup in condition.lineups},
            dict(sorted(players.items(), key=lambda item: _rank(item[1]))),
            list(self._test.comparisons.values() if self._test else self._comparisons()),
            stored.result(tallies.scales["payoff"]) if stored else None,
            self._ablation(players),
        )

    @property
    def _gap_bounds(self) -> Bounds:
        return difference_bounds(self.tallies.scales["payoff"].bounds)

    def _planned(self, lineup: Lineup) -> int:
        if self._test:
            return self._test.planned(lineup)
        return self._condition.matches if self._condition.paired else self._statuses[lineup].total()

    def _pairing(self, lineup: Lineup) -> PairingResult:
        return PairingResult(
            match_counts(self._planned(lineup), [self._statuses[lineup]]),
            [self.tallies.estimates(["payoff"], [(lineup, seat)])["payoff"] for seat in range(len(lineup.players))],
            self._stored.estimates(lineup) if self._stored else {},
        )

    def _player(self, name: str, by_opponent: Sequence[str]) -> PlayerResult:
        tallies, calls = self.tallies, self._calls.get(name, [])
        estimates = tallies.estimates(tallies.scales, tallies.seats[name])
        if self._spoiled[name]:
            estimates["payoff_worst_case"] = tallies.worst_payoff(name)
        seats_against = defaultdict(list)
        for lineup, seat in tallies.seats[name]:
            others = sorted(lineup.players[:seat] + lineup.players[seat + 1 :])
            if len(others) > 3:
                others = sorted(set(others) - {name}) or [name]
            seats_against[", ".join(others)].append((lineup, seat))
        return PlayerResult(
            "player" if name in self._condition.players else "opponent",
            estimates,
            call_counts(calls),
            model_versions(calls),
            self._spoiled[name],
            {others: tallies.estimates(by_opponent, seats) for others, seats in sorted(seats_against.items())},
            self._stored.by_role(name, tallies.scales["payoff"]) if self._stored else {},
            self._test.counted(name) if self._test else None,
        )

    def _comparisons(self) -> Iterator[Comparison]:
        """Bonferroni's correction makes all the intervals hold at once."""
        for pair, tally in self._differences.items():
            gap = tally.estimate(self._gap_bounds, ALPHA / len(self._differences))
            yield Comparison(players=[*pair], difference=gap, deals=int(tally.weights.sum()), distinct=excludes(gap))
        names, bounds = self._condition.players, self.tallies.scales["payoff"].bounds
        if not self._condition.paired and len(names) <= _UNPAIRED:
            for pair in itertools.combinations(names, 2):
                first, second = (self.tallies.of_player("payoff", name) for name in pair)
                gap = unpaired_difference(first, second, bounds, ALPHA / math.comb(len(names), 2))
                yield Comparison(players=[*pair], difference=gap, deals=0, distinct=excludes(gap))

    def _ablation(self, players: Mapping[str, PlayerResult]) -> list[AblationLine]:
        def cost(name: str) -> MatchCost:
            matches = sum(self._statuses[lineup].total() for lineup, _ in self.tallies.seats[name])
            return cost_of_a_match(players[name].calls, matches)

        return ablation(self._differences, self._gap_bounds, cost)


def _rank(player: PlayerResult) -> tuple[bool, float]:
    payoff = player.estimates["payoff"]
    return player.role != "player", -payoff["mean"] if payoff else math.inf
