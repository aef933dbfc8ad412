"""Who can invade whom: in a large population (Maynard Smith and Price, 1973), and by chance in a small one."""

import itertools
from collections.abc import Iterator
from typing import Literal, TypedDict

import numpy as np

from arena.common.errors import TooLargeError
from arena.families.selection.population import FieldGame
from arena.solvers.normal_form.moran import fixation_chance
from arena.solvers.normal_form.symmetric_nash import TOLERANCE
from arena.stats.estimates import Estimate, certain, excludes, is_certain
from arena.stats.samples import Sample, unpaired_gap

_MAX_WORK = 10**9  # Pairs of players, times draws, times individuals.


class Invasion(TypedDict):
    advantage: Estimate  # How much more a rare mutant earns than the residents. All the intervals hold at once.
    verdict: Literal["invades", "repelled", "neutral"] | None  # None if the matches can't tell.


def invasions(population: FieldGame) -> dict[str, dict[str, Invasion]]:
    """By mutant and resident. Where they are certain to tie among residents, tables with more mutants decide."""
    names, seats = population.names, population.meetings.seats
    samples = dict(zip(population.meetings.cells, population.samples[population.fitness], strict=True))
    alpha = population.alpha / (len(names) * (len(names) - 1))
    rounding = TOLERANCE * float(np.abs(population.games.first.payoffs).max())

    def advantages(mutant: int, resident: int) -> Iterator[Estimate]:
        for mutants in range(seats):
            company = tuple(sorted([mutant] * mutants + [resident] * (seats - 1 - mutants)))
            gap = _gap(samples[mutant, company], samples[resident, company], alpha)
            yield certain(0) if is_certain(gap) and abs(gap["mean"]) <= rounding else gap

    table: dict[str, dict[str, Invasion]] = {name: {} for name in names}
    for mutant, resident in itertools.permutations(range(len(names)), 2):
        later = advantages(mutant, resident)
        invasion = table[names[mutant]][names[resident]] = Invasion(advantage=next(later), verdict=None)
        deciding = next((gap for gap in itertools.chain([invasion["advantage"]], later) if gap != certain(0)), None)
        if deciding is None:
            invasion["verdict"] = "neutral"
        elif excludes(deciding):
            invasion["verdict"] = "invades" if deciding["low"] > 0 else "repelled"
    return table


def _gap(first: Sample, second: Sample, alpha: float) -> Estimate:
    """Deal by deal, if both are of the same deals."""
    is_paired = np.array_equal(first.lower.weights > 0, second.lower.weights > 0)
    gap = (first - second).estimate(alpha) if is_paired else unpaired_gap(first, second, alpha)
    assert gap is not None
    return gap


def fixation_chances(population: FieldGame, individuals: int) -> dict[str, dict[str, Estimate]]:
    """By mutant and resident: the chance that one mutant's line takes over, in the Moran process."""
    names, games = population.names, population.games
    if (most := _MAX_WORK // (len(names) ** 2 * len(games))) < individuals:
        raise TooLargeError(f"for a field of this size, population can be at most {most:,}")
    return {
        name: {
            other: population.estimate(fixation_chance(games, mutant, resident, individuals, population.rate))
            for resident, other in enumerate(names)
            if resident != mutant
        }
        for mutant, name in enumerate(names)
    }
