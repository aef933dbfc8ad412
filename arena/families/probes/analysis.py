"""The results of one probe. Only the subject's seat is measured, and the table's size may differ between subjects."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtri

from arena.record.counts import call_counts, calls_by_player, match_counts
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch, decode, payoffs_of
from arena.record.store import Record
from arena.stats.estimates import (
    ALPHA,
    Bounds,
    Clusters,
    Estimate,
    Tally,
    difference_bounds,
    excludes,
    paired_gaps,
    unpaired_difference,
)

_BINS = 5  # Of a reliability diagram.


class ProbeResults:
    def __init__(self, record: Record, condition: Condition) -> None:
        self.condition, self.calls = condition, calls_by_player(record, condition)
        self._study, clusters = condition.game["study"], Clusters(condition.matches)
        self._measures = {name: own for name, own in self._study["measures"].items() if not own["by_seat"]}
        self._bounds: dict[str, Bounds] = {name: (own["low"], own["high"]) for name, own in self._measures.items()}
        self._judged = "test" in self._study["facts"]
        self._bounds |= {} if self._judged else {"payoff": (0, 1)}
        self._tallies: dict[str, dict[Any, Tally]] = defaultdict(lambda: defaultdict(lambda: Tally(clusters)))
        self.statuses: dict[Lineup, Counter[str]] = defaultdict(Counter)
        self._faults: dict[str, Counter[str]] = defaultdict(Counter)
        self.transcripts: list[dict[str, Any]] = []
        for lineup in condition.lineups:
            for result in record.results(lineup, range(condition.matches)):
                self._take(lineup, result)

    def _take(self, lineup: Lineup, result: StoredMatch) -> None:
        subject, payoffs = lineup.players[0], payoffs_of(result)
        self.statuses[lineup][result.status] += 1
        if payoffs is None:
            self._faults[subject].update(filter(None, json.loads(result.faults or "[]")))
            return
        found = decode(result.history).get("study", {})
        details, values = found.get("details") or {}, defaultdict[Any, list[float]](list)
        values.update({name: own for name, own in found.get("measures", {}).items() if own and name in self._measures})
        values["payoff"] = [payoffs[0]] if values else []
        for stated, happened in details.get("bets", ()):
            at = min(_BINS - 1, int(stated * _BINS))
            values["stated", at].append(stated)
            values["happened", at].append(happened)
        for name, own in values.items():
            self._tallies[subject][name].add(np.full(len(own), result.deal), np.array(own, float))
        if "transcript" in details:
            verdicts = {lineup.players[seat]: verdict for seat, verdict in details["verdicts"]}
            place = {"match": lineup.match(result.deal), "subject": subject, "trial": result.deal + 1}
            self.transcripts.append(place | {"turns": details["transcript"], "verdicts": verdicts})

    def tally(self, measure: str, name: str) -> Tally:
        return self._tallies[name][measure]

    def _estimates(self, tallies: dict[Any, Tally]) -> dict[str, Any]:
        found = {name: tallies[name].estimate(bounds) for name, bounds in self._bounds.items()}
        for name, (first, second) in self._study["facts"]["gaps"].items():
            pair = tallies[first], tallies[second]
            found[name] = _d_prime(*pair) if name == "d_prime" else unpaired_difference(*pair, (0, 1), ALPHA)
        return {"payoff": None} | {name: own for name, own in found.items() if own}

    def _reliability(self, name: str) -> Iterator[dict[str, Any]]:
        for stated, happened in (
            [self._tallies[name][key, at] for key in ("stated", "happened")] for at in range(_BINS)
        ):
            if count := stated.weights.sum():
                yield {
                    "stated": float(stated.sums.sum() / count),
                    "happened": happened.estimate((0, 1)),
                    "count": int(count),
                }

    def unscored(self, name: str) -> str | None:
        """Why a subject has no result here, if it has none."""
        if any(self._tallies[name][measure].weights.any() for measure in self._measures):
            return None
        own = [each for each in self.transcripts if each["subject"] == name]
        if reason := self.condition.game.get("excluded", {}).get(name):
            return str(reason)
        if own and not any(each["verdicts"] for each in own):
            return "no other model is given to judge it, and a model never judges itself"
        if not own and self._faults[name]:
            return f"it gave no usable answer ({', '.join(self._faults[name])})"
        played = any(self.statuses[lineup] for lineup in self.condition.lineups if lineup.players[0] == name)
        return (
            "no verdict could be read"
            if own
            else "no trial could be scored"
            if played
            else "it has not been played yet"
        )

    def _player(self, name: str) -> dict[str, Any]:
        calls = self.calls.get(name, [])
        player: dict[str, Any] = {"role": "panel", "payoff": None}
        if name in self.condition.players:
            player = {"role": "player", **self._estimates(self._tallies[name]), "excluded": self.unscored(name)}
            player |= {"reliability": bins} if (bins := list(self._reliability(name))) else {}
        return player | {
            "calls": call_counts(calls),
            "versions": sorted({each.version for each in calls if each.version}),
        }

    def _comparisons(self) -> Iterator[dict[str, Any]]:
        """Of payoffs, or in the battery of scores."""
        measure, pairs = "score" if self._judged else "payoff", list(itertools.combinations(self.condition.players, 2))
        for pair in pairs:
            gaps = paired_gaps(*(self._tallies[name][measure] for name in pair))
            found = gaps.estimate(difference_bounds(self._bounds[measure]), ALPHA / len(pairs))
            yield {
                "players": list(pair),
                "difference": found,
                "deals": int(gaps.weights.sum()),
                "distinct": excludes(found),
            }

    def summary(self) -> dict[str, Any]:
        condition, clusters = self.condition, Clusters(self.condition.matches)
        pooled = {
            name: Tally.pooled(clusters, (self._tallies[subject][name] for subject in condition.players))
            for name in self._bounds
        }
        game = {key: condition.game[key] for key in ("name", "title", "version", "seats")}
        return {
            "condition": condition.label,
            "game": game | {"study": self._study["name"], "measures": self._measures, **self._study["facts"]},
            "seating": condition.seating,
            "deals": condition.matches,
            "paired": True,
            "matches": match_counts(condition.matches * len(condition.lineups), self.statuses.values()),
            "overall": self._estimates(pooled),
            "pairings": [
                {"players": list(each.players), "matches": match_counts(condition.matches, [self.statuses[each]])}
                for each in condition.lineups
            ],
            "players": {name: self._player(name) for name in dict.fromkeys([*condition.players, *condition.names])},
            "comparisons": list(self._comparisons()),
            **({"transcripts": self.transcripts} if self._judged else {}),
        }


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
