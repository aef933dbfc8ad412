"""The figures of a probe's subject. Their intervals allow for the trials of matches in which it gave no answer."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np
from scipy.special import ndtri

from arena.games.conversations.wagers import QUESTIONS
from arena.record.measures import StoredStudy, rate
from arena.stats.estimates import SHARE, Clusters, Estimate, Estimates, Scale, Tally
from arena.stats.samples import Sample, unpaired_gap

MUTUAL = rate(
    "Both models' self-preference",
    "The sum of two models' biases towards their own texts. It takes a third model, as a judge, to tell whose it is.",
    low=-1,
    by_seat=False,
)
_BINS = 5  # Of a reliability diagram.
_WAGERS = ("calibration", "error_spotting")  # Each question of their matches is drawn and asked by itself.


class ReliabilityBin(TypedDict):
    """Bets with about the same stated chance."""

    stated: float
    happened: Estimate
    count: int


class SubjectTallies:
    """One subject's trials in one probe, by measure."""

    def __init__(self, study: str, clusters: Clusters) -> None:
        self._study, self._clusters = study, clusters
        self._tallies: dict[str, Tally] = defaultdict(lambda: Tally(clusters))
        self._sizes: dict[str, set[int]] = defaultdict(set)  # By measure: how many trials its matches had.
        self._voids = np.zeros(clusters.count)

    @property
    def has_values(self) -> bool:
        return bool(self._sizes)

    def add(self, deal: int, measures: Mapping[str, Sequence[float]], bets: Iterable[Sequence[float]]) -> None:
        """Take in a match. A bet is a stated chance, and whether the thing was so."""
        values = defaultdict(list, {name: [*trials] for name, trials in measures.items()})
        for stated, happened in bets:
            number = min(_BINS - 1, int(stated * _BINS))
            values[f"stated {number}"].append(stated)
            values[f"happened {number}"].append(happened)
        for name, trials in values.items():
            self._tallies[name].add(np.full(len(trials), deal), np.array(trials, float))
            self._sizes[name].add(len(trials))

    def add_void(self, deal: int) -> None:
        self._voids[deal // self._clusters.size] += 1

    def samples(self, scales: Mapping[str, Scale]) -> dict[str, Sample]:
        samples = {}
        for name, scale in scales.items():
            most = QUESTIONS if name.startswith("doubt_") else max(self._sizes.get(name, [1]))
            if name == "false_picks":  # A pick is of one text in a line-up, which has as many as the match has trials.
                samples[name] = self._sample(name, Scale(0.0, 1 / min(self._sizes.get(name, [1]))), most)
            else:
                samples[name] = self._sample(name, scale, most)
        if "mutual_self_preference" in self._sizes:  # No neutral judge was heard, so one might have said anything.
            own = samples["prefers_own"]
            lower = own.rescaled(zero=1, unit=1).lower
            samples["self_preference"] = replace(samples["self_preference"], lower=lower, upper=own.upper)
        return samples

    def reliability(self) -> Iterator[ReliabilityBin]:
        bets = max(self._sizes.get("brier", [1]))
        for number in range(_BINS):
            if frequency := self._sample(f"happened {number}", SHARE, bets).estimate():
                stated = self._tallies[f"stated {number}"]
                yield ReliabilityBin(stated=stated.mean, happened=frequency, count=int(stated.weights.sum()))

    def _sample(self, name: str, scale: Scale, most: int) -> Sample:
        """A void match may have had as many as `most` trials of the measure."""
        sample = Sample.of(self._tallies[name], scale).with_missing(most * self._voids)
        if self._study in _WAGERS and self._clusters.chain == 1:
            return replace(sample, sources={"questions": 1 / QUESTIONS})
        return sample


def estimates_of(samples: Mapping[str, Sample], study: StoredStudy) -> Estimates:
    """The measures that have values, with those that are one mean less another."""
    estimates = {name: sample.estimate() for name, sample in samples.items()}
    for name, (first, second) in study["facts"]["gaps"].items():
        pair = samples[first], samples[second]
        if name == "d_prime":
            estimates[name] = _d_prime(*pair)
        elif study["name"] in _WAGERS:  # Each question counts for one side alone.
            estimates[name] = unpaired_gap(*pair)
        else:
            estimates[name] = (pair[0] - pair[1]).estimate()
    return {"payoff": None, **{name: estimate for name, estimate in estimates.items() if estimate}}


def _d_prime(hits: Sample, false: Sample) -> Estimate | None:
    """Rates of 0 and 1 are moved in by half a trial. The intervals are joined as by Zou and Donner (2008)."""
    scores = []
    for sample in (hits, false):
        if not (share := sample.estimate()):
            return None
        edge = 0.5 / (sample.seen.weights.sum() + 1)
        least, most = [edge, edge / 10, edge], [1 - edge, 1 - edge, 1 - edge / 10]
        scores.append(ndtri(np.clip([share["mean"], share["low"], share["high"]], least, most)))
    x, y = (sample.seen.sums - sample.seen.mean * sample.seen.weights for sample in (hits, false))
    spread = math.sqrt((x @ x) * (y @ y))
    # A deal that wasn't seen may have both misses and false picks, so the two are never taken to move together.
    correlation = min(0.0, float(x @ y) / spread) if spread > 1e-9 and not hits.is_bracketed else -1.0

    def joined(p: float, q: float) -> float:
        return math.sqrt(p * p + q * q - 2 * correlation * p * q)

    (a, a_low, a_high), (b, b_low, b_high) = scores
    gap = float(a - b)
    return Estimate(mean=gap, low=gap - joined(a - a_low, b_high - b), high=gap + joined(a_high - a, b - b_low))
