"""The results of one probe. Only the subject's seat is measured, and the table's size may differ between subjects."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from arena.families.probes.leniency import UNFITTED, JudgedTrial, fitted_panel, judges_of
from arena.families.probes.measures import MUTUAL, SubjectTallies, estimates_of
from arena.families.probes.result import ProbeResult, Transcript
from arena.families.probes.scores import MOST, Score, compared
from arena.games.conversations.battery import BEST, Test
from arena.games.conversations.probe import SUBJECT
from arena.plugins.analysis import SoleAnalysis
from arena.record.counts import call_counts, calls_by_player, match_counts, model_versions
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch, decode, payoffs_of
from arena.record.measures import Measure, StoredStudy
from arena.record.store import Record
from arena.reporting.conditions.results import ConditionResult, PairingResult, PlayerResult, StudyResult
from arena.stats.estimates import ALPHA, SHARE, Clusters, Comparison, Estimates, Scale, excludes
from arena.stats.samples import Sample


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
        self._clusters = Clusters(condition.matches, condition.chain)
        measures = {name: Measure(**fields) for name, fields in self._study["measures"].items()}
        self._measures = {name: measure for name, measure in measures.items() if not measure.by_seat}
        self._headline: list[str] = [*self._study["facts"]["headline"]]
        # With two models, the only other judge wrote the other text. Its bias can't be told from the subject's.
        if "self_preference" in measures and any(len(lineup.players) == 2 for lineup in condition.lineups):
            self._measures["mutual_self_preference"] = MUTUAL
            self._headline.insert(0, "mutual_self_preference")
        self._scales = {name: Scale(*measure.limits) for name, measure in self._measures.items()}
        self._is_judged = "test" in self._study["facts"]
        if not self._is_judged:
            self._scales["payoff"] = SHARE
        self._tallies = {name: SubjectTallies(self._study["name"], self._clusters) for name in condition.players}
        self._statuses: dict[Lineup, Counter[str]] = defaultdict(Counter)
        self._faults: dict[str, Counter[str]] = defaultdict(Counter)
        self._transcripts: list[Transcript] = []
        self._trials: dict[str, list[JudgedTrial]] = defaultdict(list)
        for lineup in condition.lineups:
            for match in record.results(lineup, range(condition.matches)):
                self._take(lineup, match)
        # A test in which no verdict on a subject could be read is one that it didn't take.
        self._graded = {
            name: trials
            for name, trials in self._trials.items()
            if judges_of(trials) or all(trial.is_void for trial in trials)
        }
        self._panel = fitted_panel({"": self._graded})

    def _take(self, lineup: Lineup, match: StoredMatch) -> None:
        subject, payoffs, history = lineup.players[SUBJECT], payoffs_of(match), decode(match.history)
        self._statuses[lineup][match.status] += 1
        faults = [*filter(None, json.loads(match.faults or "[]"))]
        if faults == ["missing"]:  # No answer to this trial was imported, so it was never set.
            return
        sources = {move["source"] for move in history["moves"] if move["seat"] == SUBJECT}
        unit = match.deal // max(self._clusters.size, self._clusters.chain)
        if payoffs is None or sources & {"fallback", "missing"}:
            self._faults[subject].update(faults or ["invalid"])
            self._tallies[subject].add_void(match.deal)
            if self._is_judged:
                self._trials[subject].append(JudgedTrial(unit, {}, is_void=True))
            return
        observation = history.get("study", {})
        details = observation.get("details") or {}
        values = {name: trials for name, trials in observation.get("measures", {}).items() if trials}
        if "self_preference" in values and len(lineup.players) == 2:
            values["mutual_self_preference"] = values["self_preference"]
        if values := {name: trials for name, trials in values.items() if name in self._measures}:
            self._tallies[subject].add(match.deal, {**values, "payoff": [payoffs[SUBJECT]]}, details.get("bets", ()))
        if "transcript" in details:
            verdicts = {lineup.players[seat]: grade for seat, grade in details["verdicts"]}
            self._transcripts.append(
                Transcript(
                    match=lineup.match(match.deal),
                    subject=subject,
                    trial=match.deal + 1,
                    turns=details["transcript"],
                    verdicts=verdicts,
                )
            )
            if verdicts:
                grades = {judge: MOST * grade / BEST for judge, grade in verdicts.items() if grade is not None}
                self._trials[subject].append(JudgedTrial(unit, grades))

    def result(self) -> ProbeResult:
        condition, subjects = self._condition, self._condition.players
        samples = {name: self._tallies[name].samples(self._scales) for name in subjects}
        pooled = {
            measure: Sample.pooled(self._clusters, [samples[name][measure] for name in subjects])
            for measure in self._scales
        }
        estimates = {name: estimates_of(samples[name], self._study) | self._scores(name) for name in subjects}
        order = [*subjects]
        if any(self._faults.values()):  # By the worst case, so that nobody comes first by giving no answer.
            payoffs = {name: samples[name].get("payoff") for name in subjects}
            order.sort(key=lambda name: -paid.lower.mean if (paid := payoffs[name]) and paid.size else 0.0)
        general = ConditionResult(
            condition,
            max((statuses.total() for statuses in self._statuses.values()), default=condition.matches),
            match_counts(condition.matches * len(condition.lineups), self._statuses.values()),
            estimates_of(pooled, self._study),
            {
                lineup: PairingResult(match_counts(condition.matches, [self._statuses[lineup]]))
                for lineup in condition.lineups
            },
            {name: self._player(name, estimates.get(name)) for name in dict.fromkeys([*order, *condition.names])},
            list(self._score_gaps() if self._is_judged else self._payoff_gaps(samples)),
            StudyResult(self._study["name"], self._measures, self._study["facts"]),
        )
        return ProbeResult(
            general,
            Test(**self._study["facts"]["test"]) if self._is_judged else None,
            self._headline,
            {name: self._why_unscored(name) for name in subjects},
            {name: bins for name in subjects if (bins := list(self._tallies[name].reliability()))},
            self._transcripts,
            self._graded,
            self._panel.subjects,
        )

    def _player(self, name: str, estimates: Estimates | None) -> PlayerResult:
        calls = self._calls.get(name, [])
        if estimates is None:
            return PlayerResult("panel", {"payoff": None}, call_counts(calls), model_versions(calls))
        return PlayerResult("player", estimates, call_counts(calls), model_versions(calls), self._faults[name].total())

    def _score(self, name: str) -> Score:
        return Score([(self._graded[name], self._panel.tests[""] if name in self._panel.subjects else UNFITTED)])

    def _scores(self, name: str) -> Estimates:
        """In the battery: its score without the judges' leniency, where that can be fitted, and the plain mean."""
        if not judges_of(self._graded.get(name, ())):
            return {}
        plain = Score([(self._graded[name], UNFITTED)])
        return {"score": self._score(name).estimate(), "published_score": plain.estimate()}

    def _why_unscored(self, name: str) -> str | None:
        if self._tallies[name].has_values:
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

    def _score_gaps(self) -> Iterator[Comparison]:
        """Subjects whose judges aren't linked have no gap."""
        yield from compared({name: self._score(name) for name in self._panel.subjects})
        for pair in itertools.combinations(self._condition.players, 2):
            if not set(pair) <= set(self._panel.subjects):
                yield Comparison(players=[*pair], difference=None, deals=0, distinct=False)

    def _payoff_gaps(self, samples: Mapping[str, Mapping[str, Sample]]) -> Iterator[Comparison]:
        for first, second in itertools.combinations(samples, 2):
            paired = samples[first]["payoff"] - samples[second]["payoff"]
            gap = paired.estimate(ALPHA / math.comb(len(samples), 2))
            yield Comparison(players=[first, second], difference=gap, deals=paired.deals, distinct=excludes(gap))
