"""A field before and after the replicator dynamics have worked on it."""

from collections.abc import Sequence
from typing import Literal, TypedDict

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.families.selection.population import FieldGame
from arena.solvers.normal_form.replicator import fastest_growth, replicator
from arena.stats.estimates import Estimate

_TIMES = 40  # At which shares are reported.
_MAX_WORK = 2 * 10**10  # Payoffs times generations.
_AT_REST = 0.01  # The most that a share would grow, relatively, in as many generations again.


class SharesOverTime(TypedDict):
    generations: list[int]
    shares: dict[str, list[Estimate]]  # By player.


class Selection(TypedDict):
    """What the replicator dynamics make of a field."""

    form: Literal["linear", "exponential"]
    rate: float | None
    fitness: str  # The measure that is selected for.
    generations: int
    settled: bool  # Whether the shares have come to rest, under the mean payoffs.
    shares: dict[str, Estimate]  # In the end, from the largest.
    before: dict[str, Estimate]  # By measure: the mean of the field at the first shares.
    after: dict[str, Estimate]
    change: dict[str, Estimate]
    over_time: SharesOverTime


def select(population: FieldGame, generations: int, start: Sequence[float] | None = None) -> Selection:
    """Run the dynamics from shares in the proportions of `start`, or from equal ones."""
    games, names, rate = population.games, population.names, population.rate
    if (most := _MAX_WORK // games.payoffs.size) < generations:
        raise TooLargeError(f"for a field of this size, generations can be at most {most:,}")
    times = [0, *sorted({round(time) for time in np.geomspace(1, generations, _TIMES).tolist()})]
    course = replicator(games, np.array(start or [1.0] * len(names)), times, rate)
    over_time = {
        name: [population.estimate(shares) for shares in course[:, place].round(9)] for place, name in enumerate(names)
    }

    def of_cells(shares: Array) -> Array:
        return np.asarray((shares[:, None] * games.chances(shares)).reshape(-1, len(games)))

    def of_field(weights: Array) -> dict[str, Estimate]:
        return {measure: population.weighted(measure, weights) for measure in population.drawn}

    return Selection(
        form="linear" if rate is None else "exponential",
        rate=rate,
        fitness=population.fitness,
        generations=generations,
        settled=bool(fastest_growth(games, course[-1], rate)[0] * generations < _AT_REST),
        shares={name: over_time[name][-1] for name in sorted(names, key=lambda name: -over_time[name][-1]["mean"])},
        before=of_field(of_cells(course[0])),
        after=of_field(of_cells(course[-1])),
        change=of_field(of_cells(course[-1]) - of_cells(course[0])),
        over_time=SharesOverTime(generations=times, shares=over_time),
    )
