"""The results of one probe. Only the subject's seat is measured, and the table's size may differ between subjects."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from scipy.special import ndtri

from arena.families.probes.result import ProbeResult, ReliabilityBin, Transcript
from arena.games.conversations.battery import Test
from arena.plugins.analysis import SoleAnalysis
from arena.record.counts import call_counts, calls_by_player, match_counts, model_versions
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch, observation_of, payoffs_of
from arena.record.measures import Measure, StoredStudy
from arena.record.store import Record
from arena.reporting.conditions.results import ConditionResult, PairingResult, PlayerResult, StudyResult
from arena.stats.estimates import (
    ALPHA,
    SHARE,
    Clusters,
    Comparison,
    Estimate,
    Estimates,
    Scale,
    Tally,
    difference_bounds,
    excludes,
    paired_gaps,
)
from arena.stats.samples import Sample, unpaired_gap

_BINS = 5  # Of a reliability diagram.


class ProbeAnalysis(SoleAnalysis):
    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return condition.seating == "panel"

    def read(self, record: Record, condition: Condition) -> ProbeResult:
        return _Subjects(record, condition).result()


class _Subjects:
    """The trials of every subject of one probe."""

    def __init__(self, record: Record, condition: Condition) -> None:
        self._condition, self._calls = condition, calls_by_player(record, condition)
        self._study: StoredStudy = condition.game["study"]
        self._clusters = clusters = Clusters(condition.matches)
        measures = {name: Measure(**fields) for name, fields in self._study["measures"].items()}
        self._measures = {name: measure for name, measure in measures.items() if not measure.by_seat}
        self._scales = {name: Scale(*measure.limits) for name, measure in self._measures.items()}
        self._is_judged = "test" in self._study["facts"]
        if not self._is_judged:
            self._scales["payoff"] = SHARE
        # By subject, and then by measure.
        self._tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        self._statuses: dict[Lineup, Counter[str]] = defaultdict(Counter)
        self._faults: dict[str, Counter[str]] = defaultdict(Counter)
        self._transcripts: list[Transcript] = []
        for lineup in condition.lineups:
            for match in record.results(lineup, range(condition.matches)):
                self._take(lineup, match)

    def _take(self, lineup: Lineup, match: StoredMatch) -> None:
        subject, payoffs = lineup.players[0], payoffs_of(match)
        self._statuses[lineup][match.status] += 1
        if payoffs is None:
            self._faults[subject].update(filter(None, json.loads(match.faults or "[]")))
            return
        observation = observation_of(match)
        details, values = observation.get("details") or {}, defaultdict[str, list[float]](list)
        for name, trials in observation.get("measures", {}).items():
            if trials and name in self._measures:
                values[name] = trials
        values["payoff"] = [payoffs[0]] if values else []
        for stated, happened in details.get("bets", ()):
            number = min(_BINS - 1, int(stated * _BINS))
            values[f"stated {number}"].append(stated)
            values[f"happened {number}"].append(happened)
        for name, trials in values.items():
            self._tallies[subject][name].add(np.full(len(trials), match.deal), np.array(trials, float))
        if "transcript" in details:
            transcript = Transcript(
                match=lineup.match(match.deal),
                subject=subject,
                trial=match.deal + 1,
                turns=details["transcript"],
                verdicts={lineup.players[seat]: grade for seat, grade in details["verdicts"]},
            )
            self._transcripts.append(transcript)

    def result(self) -> ProbeResult:
        condition, subjects = self._condition, self._condition.players
        pooled = {
            name: Tally.pooled(self._clusters, (self._tallies[subject][name] for subject in subjects))
            for name in self._scales
        }
        general = ConditionResult(
            condition,
            condition.matches,
            match_counts(condition.matches * len(condition.lineups), self._statuses.values()),
            self._estimates(pooled),
            {
                lineup: PairingResult(match_counts(condition.matches, [self._statuses[lineup]]))
                for lineup in condition.lineups
            },
            {name: self._player(name) for name in dict.fromkeys([*subjects, *condition.names])},
            list(self._comparisons()),
            StudyResult(self._study["name"], self._measures, self._study["facts"]),
        )
        return ProbeResult(
            general,
            Test(**self._study["facts"]["test"]) if self._is_judged else None,
            self._study["facts"]["headline"],
            {name: self._why_unscored(name) for name in subjects},
            {name: bins for name in subjects if (bins := list(self._reliability(name)))},
            self._transcripts,
            {name: self._tallies[name]["score"] for name in subjects},
        )

    def _player(self, name: str) -> PlayerResult:
        calls, is_subject = self._calls.get(name, []), name in self._condition.players
        estimates: Estimates = self._estimates(self._tallies[name]) if is_subject else {"payoff": None}
        return PlayerResult("player" if is_subject else "panel", estimates, call_counts(calls), model_versions(calls))

    def _estimates(self, tallies: Mapping[str, Tally]) -> Estimates:
        estimates = {name: scale.estimate(tallies[name]) for name, scale in self._scales.items()}
        for name, (first, second) in self._study["facts"]["gaps"].items():
            pair = tallies[first], tallies[second]
            estimates[name] = (
                _d_prime(*pair) if name == "d_prime" else unpaired_gap(*(Sample.of(tally, SHARE) for tally in pair))
            )
        return {"payoff": None, **{name: estimate for name, estimate in estimates.items() if estimate}}

    def _reliability(self, name: str) -> Iterator[ReliabilityBin]:
        for number in range(_BINS):
            stated, happened = self._tallies[name][f"stated {number}"], self._tallies[name][f"happened {number}"]
            if frequency := SHARE.estimate(happened):
                bets = stated.weights.sum()
                yield ReliabilityBin(stated=float(stated.sums.sum() / bets), happened=frequency, count=int(bets))

    def _why_unscored(self, name: str) -> str | None:
        if any(self._tallies[name][measure].weights.any() for measure in self._measures):
            return None
        if reason := self._condition.game.get("excluded", {}).get(name):
            return str(reason)
        if answers := [transcript for transcript in self._transcripts if transcript["subject"] == name]:
            if any(answer["verdicts"] for answer in answers):
                return "no verdict could be read"
            return "no other model is given to judge it, and a model never judges itself"
        if self._faults[name]:
            return f"it gave no usable answer ({', '.join(self._faults[name])})"
        has_played = any(self._statuses[lineup] for lineup in self._condition.lineups if lineup.players[0] == name)
        return "no trial could be scored" if has_played else "it has not been played yet"

    def _comparisons(self) -> Iterator[Comparison]:
        """Of payoffs, or in the battery of scores."""
        measure = "score" if self._is_judged else "payoff"
        pairs = list(itertools.combinations(self._condition.players, 2))
        for pair in pairs:
            gaps = paired_gaps(*(self._tallies[name][measure] for name in pair))
            gap = gaps.estimate(difference_bounds(self._scales[measure].bounds), ALPHA / len(pairs))
            yield Comparison(players=[*pair], difference=gap, deals=int(gaps.weights.sum()), distinct=excludes(gap))


def _d_prime(hits: Tally, false: Tally) -> Estimate | None:
    """Rates of 0 and 1 are moved in by half a trial. The two intervals are joined as if they were independent."""
    scores = []
    for tally in (hits, false):
        if not (rate := tally.estimate((0, 1))):
            return None
        edge = 0.5 / (tally.weights.sum() + 1)
        scores.append(
            ndtri(
                np.clip(
                    [rate["mean"], rate["low"], rate["high"]],
                    [edge, edge / 10, edge],
                    [1 - edge, 1 - edge, 1 - edge / 10],
                )
            )
        )
    (a, a_low, a_high), (b, b_low, b_high) = scores
    gap = float(a - b)
    return Estimate(mean=gap, low=gap - math.hypot(a - a_low, b_high - b), high=gap + math.hypot(a_high - a, b - b_low))
