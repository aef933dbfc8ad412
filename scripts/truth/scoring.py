"""Play cases over many seeds, and count how often their figures and verdicts are right."""

import math
import multiprocessing
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean, median, stdev
from typing import NamedTuple

from arena.stats.estimates import Estimate
from scripts.truth import Case

_BLOCK = 50  # How many seeds a process takes at a time.
_cases: Sequence[Case] = ()  # Forked processes find them here, since a planted player can't be pickled.

Readings = tuple[list[Estimate | None], list[object]]  # One seed's figures and verdicts.


class Score(NamedTuple):
    """How a figure or a verdict fared, in shares of the seeds."""

    name: str
    covered: float | None = None
    width: float | None = None  # The median.
    wrong: float | None = None
    found: float | None = None  # How often the right verdict was given, where there is one to give.
    bias: float | None = None  # Of a figure's mean over the seeds, in standard errors of that mean.


def scored(
    cases: Sequence[Case], seeds: int, folder: Path, processes: int | None = None
) -> Iterator[tuple[Case, list[Score]]]:
    global _cases
    _cases = cases
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
        work = [
            [pool.submit(_read, number, block, folder) for block in _blocks(min(seeds, case.most_seeds or seeds))]
            for number, case in enumerate(cases)
        ]
        for case, futures in zip(cases, work, strict=True):
            yield case, scores_of(case, [reading for future in futures for reading in future.result()])


def _blocks(seeds: int) -> list[range]:
    return [range(start, min(seeds, start + _BLOCK)) for start in range(0, seeds, _BLOCK)]


def _read(number: int, seeds: Sequence[int], folder: Path) -> list[Readings]:
    place = folder / f"{number}-{seeds[0]}"
    place.mkdir()
    try:
        return readings_of(_cases[number], seeds, place)
    finally:
        shutil.rmtree(place)


def readings_of(case: Case, seeds: Sequence[int], folder: Path) -> list[Readings]:
    return [
        ([read(result) for read, _ in case.figures.values()], [read(result) for read, _ in case.verdicts.values()])
        for _, result in zip(seeds, case.trials(seeds, folder), strict=True)
    ]


def scores_of(case: Case, readings: Sequence[Readings]) -> list[Score]:
    scores = []
    for place, (name, (_, truth)) in enumerate(case.figures.items()):
        estimates = [figures[place] for figures, _ in readings]
        widths = [estimate["high"] - estimate["low"] for estimate in estimates if estimate]
        covered = mean(_covers(estimate, truth) for estimate in estimates)
        bias = (
            _bias([estimate["mean"] - truth for estimate in estimates if estimate]) if name in case.unbiased else None
        )
        scores.append(Score(name, covered=covered, width=median(widths) if widths else None, bias=bias))
    for place, (name, (_, right)) in enumerate(case.verdicts.items()):
        verdicts = [verdicts[place] for _, verdicts in readings]
        wrong = mean(verdict is not None and verdict != right for verdict in verdicts)
        found = None if right is None else mean(verdict == right for verdict in verdicts)
        scores.append(Score(name, wrong=wrong, found=found))
    return scores


def _bias(errors: Sequence[float]) -> float | None:
    """The mean error in standard errors, which one seed can't give."""
    if len(errors) < 2:
        return None
    return mean(errors) / max(stdev(errors) / math.sqrt(len(errors)), 1e-7)


def _covers(estimate: Estimate | None, truth: float) -> bool:
    slack = 1e-7 * max(1, abs(truth))
    return estimate is not None and estimate["low"] - slack <= truth <= estimate["high"] + slack


def print_scores(case: Case, scores: Sequence[Score]) -> None:
    print(f"  {case.family}: {case.name}")
    for score in scores:
        shares = {"covers": score.covered, "false": score.wrong, "found": score.found}
        parts = [f"{word} {share:.1%}" for word, share in shares.items() if share is not None]
        if score.width is not None:
            parts.append(f"median width {score.width:.3g}")
        if score.bias is not None:
            parts.append(f"off by {score.bias:+.1f} standard errors")
        print(f"    {score.name}: {', '.join(parts)}", flush=True)
