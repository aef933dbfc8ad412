"""Read one condition: a single pass over its matches, which its analyses share."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from arena.plugins.analysis import AnalysisResult, Batch, analyses_of
from arena.record.counts import call_counts, calls_by_player, match_counts, model_versions
from arena.record.design import Condition, Lineup
from arena.record.exact import pairings_of
from arena.record.measures import EXPECTED, EXPECTED_PAYOFF
from arena.record.store import Record
from arena.reporting.conditions.results import (
    GAIN,
    AblationLine,
    ConditionResult,
    MatchCost,
    PairingResult,
    PlayerResult,
    sharpest,
)
from arena.runner.sequential import sequential_test_of
from arena.runner.stored_design import tallies_of
from arena.stats.estimates import (
    ALPHA,
    Comparison,
    excludes,
)
from arena.stats.samples import Sample, unpaired_gap
from arena.tasks.play.ablation import ablation, cost_of_a_match
from arena.tasks.play.best_replies import BestReplies, equilibrium_verdicts, gain_of
from arena.tasks.play.measures import StoredMeasures

_NOTABLE = 0.01  # With so much of an exact pairing unseen, its players are ordered by their worst case.
_UNPAIRED = 50  # The most imported players who are all compared with each other.


class ConditionReader:
    """Tallies a condition's matches a batch at a time, and hands each batch to the analyses."""

    def __init__(self, record: Record, condition: Condition) -> None:
        self._record, self._condition = record, condition
        self._test = sequential_test_of(record, condition)
        self._deals = max(self._test.deals.values()) if self._test else condition.matches
        self._calls = calls_by_player(record, condition)
        self.tallies = tallies_of(record, condition)
        clusters = self.tallies.clusters
        self._stored = StoredMeasures(condition.game["study"], clusters) if "study" in condition.game else None
        self._analyses = [kind(condition, clusters) for kind in analyses_of(condition)]
        for analysis in self._analyses:
            self.tallies.scales |= analysis.scales
        self._best_replies = BestReplies(condition, clusters)
        self._statuses: dict[Lineup, Counter[str]] = defaultdict(Counter)
        self.is_balanced = True  # Whether all lineups have played the deals that count, so that they can be compared.

    def read(self) -> tuple[ConditionResult, list[AnalysisResult]]:
        general = self._result(self._take_exact() if self._condition.is_exact else self._take_matches())
        return general, [analysis.result(general, self.tallies) for analysis in self._analyses]

    def _take_exact(self) -> int:
        """Take in the figures that the tallies don't hold. They rest on no deal, so replays are only counted."""
        pairings = pairings_of(self._condition)
        self.is_balanced = bool(pairings)
        for lineup, pairing in pairings.items():
            self._statuses[lineup]["finished"] = self._record.count_played(lineup, range(self._condition.matches))
            if self._stored:
                self._stored.take_exact(lineup, pairing, self.tallies.scales.keys() | {GAIN, "nash_conv"})
        return 0

    def _take_matches(self) -> int:
        """Tally the matches, and return how many deals count."""
        size = min([500 if self._stored else 2000, *(analysis.batch_size for analysis in self._analyses)])
        spans = [range(start, min(start + size, self._deals)) for start in range(0, self._deals, size)]
        # Part of a run is unbalanced, as scripts are far ahead of models. So it counts only deals that all have played.
        is_finished = self._is_finished()
        shared = 0 if is_finished else sum(len(self._played_by_all(span)) for span in spans)
        self.is_balanced = is_finished or shared > 0
        for span in spans:
            counted = self._played_by_all(span) if shared else None
            for lineup in self._condition.lineups:
                self._take(lineup, span, counted)
        self._best_replies.complete(self.tallies)
        for analysis in self._analyses:
            analysis.complete(self.tallies)
        return shared or self._deals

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
        return () if condition.paired and condition.seating == "fixed" and meet_each_other else condition.players

    def _take(self, lineup: Lineup, span: range, counted: set[int] | None) -> None:
        """Tally a lineup's matches of some deals, or only of those that are `counted`."""
        planned = range(span.start, min(span.stop, self._test.planned(lineup))) if self._test else span
        matches = list(self._record.results(lineup, planned))
        self._statuses[lineup].update(match.status for match in matches)
        if counted is not None:
            matches = [match for match in matches if match.deal in counted]
        # Past its last look, a player still meets those who go on, but no longer all the others.
        limits = [self._test.counted(name) if self._test else math.inf for name in lineup.players]
        payoffs = self.tallies.take(lineup, matches, limits)
        if not (paid := [match for match in matches if match.payoffs is not None]):
            return
        deals, models = np.array([match.deal for match in paid], int), [name in self._calls for name in lineup.players]
        batch = Batch(lineup, span, paid, deals, models, {"payoff": payoffs})
        self._best_replies.take(batch)
        if self._stored:
            batch.measures |= self._stored.take(batch)
        for analysis in self._analyses:
            batch.measures |= analysis.take(batch)
        for measure, values in batch.measures.items():
            for seat, limit in enumerate(limits) if measure != "payoff" else ():
                self.tallies.add(measure, (lineup, seat), deals[deals < limit], values[deals < limit, seat])

    def _result(self, deals: int) -> ConditionResult:
        condition, tallies, stored = self._condition, self.tallies, self._stored
        tallies.scales |= stored.seat_scales if stored else {}
        pooled = ["payoff", "payoff_per_round", *(name for analysis in self._analyses for name in analysis.by_opponent)]
        seats = tallies.all_seats
        overall = stored.estimates(None, tallies) if stored else {}
        overall |= tallies.estimates(pooled, seats)
        if condition.seating in ("rotate", "mixed", "all"):
            first = tallies.sample(EXPECTED_PAYOFF, [seat for seat in seats if seat[1] == 0])
            others = tallies.sample(EXPECTED_PAYOFF, [seat for seat in seats if seat[1] > 0])
            overall["seat_effect"] = (first - others).estimate() if self.is_balanced else None
        players = {name: self._player(name, [*pooled, "regret"]) for name in condition.names}
        verdicts = equilibrium_verdicts(tallies)
        payoffs = (
            {name: tallies.of_player(EXPECTED_PAYOFF, name) for name in self._compared()} if self.is_balanced else {}
        )
        return ConditionResult(
            condition,
            deals,
            match_counts(sum(map(self._planned, condition.lineups)), self._statuses.values()),
            overall,
            {lineup: self._pairing(lineup, verdicts[lineup]) for lineup in condition.lineups},
            dict(sorted(players.items(), key=lambda item: _rank(item[1]))),
            list(self._test.comparisons.values() if self._test else self._comparisons(payoffs)),
            stored.result(tallies) if stored else None,
            self._ablation(payoffs if condition.paired else {}, players),
        )

    def _planned(self, lineup: Lineup) -> int:
        if self._test:
            return self._test.planned(lineup)
        return self._condition.matches if self._condition.paired else self._statuses[lineup].total()

    def _pairing(self, lineup: Lineup, is_equilibrium: bool | None) -> PairingResult:
        seats = [(lineup, seat) for seat in range(len(lineup.players))]
        return PairingResult(
            match_counts(self._planned(lineup), [self._statuses[lineup]]),
            [self.tallies.estimate("payoff", [seat]) for seat in seats],
            self._stored.estimates(lineup, self.tallies) if self._stored else {},
            [gain_of(self.tallies, [seat]) for seat in seats],
            is_equilibrium,
            [self.tallies.estimate(EXPECTED_PAYOFF, [seat]) for seat in seats],
        )

    def _player(self, name: str, by_opponent: Sequence[str]) -> PlayerResult:
        tallies, calls = self.tallies, self._calls.get(name, [])
        estimates = tallies.estimates(tallies.scales, tallies.seats[name])
        estimates[GAIN] = gain_of(tallies, tallies.seats[name])
        pairings = pairings_of(self._condition)
        is_partly_unseen = any(pairings[lineup]["unseen"] > _NOTABLE for lineup, _ in tallies.seats[name] if pairings)
        if tallies.spoiled[name] or tallies.has_voids(tallies.seats[name]) or is_partly_unseen:
            for measure, payoff in (("payoff_worst_case", "payoff"), (EXPECTED["payoff_worst_case"], EXPECTED_PAYOFF)):
                estimates[measure] = tallies.worst_case(payoff, tallies.seats[name]).estimate()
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
            tallies.spoiled[name],
            {
                others: {**tallies.estimates(by_opponent, seats), GAIN: gain_of(tallies, seats)}
                for others, seats in sorted(seats_against.items())
            },
            self._stored.by_role(name, tallies) if self._stored else {},
            self._test.counted(name) if self._test else None,
        )

    def _comparisons(self, payoffs: Mapping[str, Sample]) -> Iterator[Comparison]:
        """Bonferroni's correction makes all the intervals hold at once."""
        names, is_paired = self._compared(), self._condition.paired
        for first, second in itertools.combinations(names, 2) if is_paired or len(names) <= _UNPAIRED else ():
            alpha, gap, deals = ALPHA / math.comb(len(names), 2), None, 0
            if not is_paired:
                have_met = any({first, second} <= {*lineup.players} for lineup in self._condition.lineups)
                gap = unpaired_gap(payoffs[first], payoffs[second], alpha, have_met)
            elif payoffs:
                paired = payoffs[first] - payoffs[second]
                gap, deals = paired.estimate(alpha), 0 if self._condition.is_exact else paired.deals
            yield Comparison(players=[first, second], difference=gap, deals=deals, distinct=excludes(gap))

    def _ablation(self, payoffs: Mapping[str, Sample], players: Mapping[str, PlayerResult]) -> list[AblationLine]:
        def cost(name: str) -> MatchCost:
            matches = sum(
                self._statuses[lineup].total() * lineup.players.count(name) for lineup in self._condition.lineups
            )
            return cost_of_a_match(players[name].calls, 0 if self._condition.is_exact else matches)

        return ablation(payoffs, cost)


def _rank(player: PlayerResult) -> tuple[bool, float]:
    """Players are ordered by their worst case, so that nobody rises by making a match void."""
    payoff = sharpest(player.estimates, "payoff_worst_case") or player.estimates[EXPECTED_PAYOFF]
    return player.role != "player", -payoff["mean"] if payoff else math.inf
