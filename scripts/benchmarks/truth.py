"""Planted players with known answers: do intervals cover, are verdicts right, and are real effects found?"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from scripts.benchmarks import Figure
from scripts.truth import SEEDS, all_cases
from scripts.truth.scoring import Score, print_scores, scored


def measure(folder: Path) -> Iterator[Figure]:
    by_family: dict[str, list[Score]] = defaultdict(list)
    for case, scores in scored(all_cases(), SEEDS, folder):
        print_scores(case, scores)
        by_family[case.family] += scores
    for family, scores in by_family.items():
        if covered := [100 * score.covered for score in scores if score.covered is not None]:
            ours = f"{len(covered)} figures over up to {SEEDS} seeds"
            yield Figure(f"{family}, coverage", ours, "planted truths", mean(covered), 93, "%")
            yield Figure(f"{family}, the least coverage", ours, "planted truths", min(covered), 91, "%")
        if wrong := [100 * score.wrong for score in scores if score.wrong is not None]:
            ours = f"{len(wrong)} verdicts over up to {SEEDS} seeds"
            yield Figure(f"{family}, false verdicts", ours, "planted truths", mean(wrong), 7, "%", at_most=True)
            yield Figure(f"{family}, the most false verdicts", ours, "planted truths", max(wrong), 9, "%", at_most=True)
        if biases := [abs(score.bias) for score in scores if score.bias is not None]:
            ours = f"{len(biases)} figures over up to {SEEDS} seeds"
            what = f"{family}, the largest bias in standard errors"
            yield Figure(what, ours, "planted truths", max(biases), 3.5, "", at_most=True)
