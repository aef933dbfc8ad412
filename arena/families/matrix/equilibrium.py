"""How far observed play is from equilibrium: NashConv, its interval, and what sampling alone would give."""

import functools
from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import nash
from arena.solvers.normal_form.best_response import gains, nash_conv
from arena.solvers.normal_form.vertex_enumeration import Equilibrium
from arena.stats.estimates import ALPHA, Clusters, Estimate, critical, design_effect, unseen_share, within

_DRAWS = 1000
_SOLVED_MOVES = 24  # For both seats together. A report doesn't wait for a larger game to be solved.
_SOLVED_CELLS = 32  # The same with more seats.


@functools.lru_cache(maxsize=256)
def known_equilibria(table: PayoffTable) -> Sequence[Equilibrium] | None:
    try:
        small = sum(table.shape) <= _SOLVED_MOVES if table.seats <= 2 else len(table.cells) <= _SOLVED_CELLS
        return nash.solve(table).equilibria if small else None
    except TooLargeError:
        return None


class LineupMoves:
    """The moves of one lineup: for each seat, counts by cluster and move."""

    def __init__(self, table: PayoffTable, clusters: Clusters, counts: Sequence[Array]) -> None:
        self._table, self._clusters = table, clusters
        self._seen = counts[0].sum(axis=1) > 0
        self._counts = [moves[self._seen] for moves in counts]
        self.rounds = int(counts[0].sum())
        self.frequencies = [moves.sum(axis=0) / self.rounds for moves in counts]
        self.nash_conv = _zero_if_tiny(float(nash_conv(table.floats, self.frequencies)), table)

    @functools.cached_property
    def errors(self) -> tuple[Array, Array]:
        """Draws of how much the observed NashConv might overstate the truth, and of how much understate it.

        Each move's gain is a smooth function of the frequencies, so its error is drawn by a multiplier
        bootstrap of its jackknife values. NashConv takes the best gain, and so overstates by the largest error
        among the moves that might be best (after Romano, Shaikh and Wolf, 2014).
        """
        count = int(self._seen.sum())
        if count < 2:
            return np.full(_DRAWS, np.inf), np.full(_DRAWS, np.inf)
        left_one_out = [moves.sum(axis=0) - moves for moves in self._counts]
        jackknife = gains(self._table.floats, [moves / moves.sum(axis=1, keepdims=True) for moves in left_one_out])
        kept = slice(None) if self._seen.all() else self._seen  # A slice spares a large copy.
        multipliers = _multipliers(self._clusters.count)[:, kept]
        widening = critical(count) / critical(10**9)
        over, under = np.zeros(_DRAWS), np.zeros(_DRAWS)
        for observed, values in zip(gains(self._table.floats, self.frequencies), jackknife, strict=True):
            errors = multipliers @ (values - values.mean(axis=0)) * np.sqrt((count - 1) / count) * widening
            best = observed.argmax()
            behind = observed[best] - observed - 2 * (errors - errors[:, [best]]).std(axis=0)
            over += (errors - np.maximum(behind, 0)).max(axis=1)
            under -= errors[:, best]
        return over, under

    @property
    def deals(self) -> int:
        return int(self._seen.sum()) * self._clusters.size

    def sampling_alone(self, draws: int) -> Array:
        """The NashConv that equilibrium players would show in as many rounds, drawn so many times."""
        payoffs, rounds = self._table.floats, max(1, round(self.rounds / design_effect(self._counts)))
        if known_equilibria(self._table) is not None and nash.solve(self._table).complete:
            profile: Sequence[Array] = nash.most_likely(self._table, self.frequencies)
        else:
            # Take the nearby game in which the observed play, smoothed, is an equilibrium.
            profile = [(mix * rounds + 0.5) / (rounds + len(mix) / 2) for mix in self.frequencies]
            payoffs = payoffs.copy()
            for seat, move_gains in enumerate(gains(self._table.floats, profile)):
                np.moveaxis(payoffs[..., seat], seat, -1)[...] -= move_gains
        generator = np.random.default_rng(0)
        samples = [generator.multinomial(rounds, mix / mix.sum(), draws) / rounds for mix in profile]
        return np.asarray(nash_conv(payoffs, samples))


def mean_nash_conv(plays: Sequence[LineupMoves], table: PayoffTable) -> Estimate:
    """The mean over lineups. They share deals, so their errors are drawn together."""
    mean = float(np.mean([play.nash_conv for play in plays]))
    over, under = (np.mean(draws, axis=0) for draws in zip(*(play.errors for play in plays), strict=True))
    bounds = 0.0, sum(float(np.ptp(table.floats[..., seat], axis=seat).max()) for seat in range(table.seats))
    if np.isinf(over).any():
        return within(bounds, mean, *bounds)
    below, above = (max(0.0, float(np.quantile(draws, 1 - ALPHA / 2))) for draws in (over, under))
    share = unseen_share(min(play.deals for play in plays))
    below = below if _zero_if_tiny(below, table) else share * mean
    above = above if _zero_if_tiny(above, table) else share * (bounds[1] - mean)
    return within(bounds, mean, mean - below, mean + above)


def equilibrium_tests(plays: Sequence[LineupMoves], table: PayoffTable) -> list[tuple[Estimate, bool]]:
    """For each lineup, what sampling alone would give, and whether play exceeds it, with Holm's correction."""
    draws = min(max(2000, 100 * len(plays)), 20_000)
    floors, p_values = [], []
    for play in plays:
        null = play.sampling_alone(draws)
        low, high = np.quantile(null, [0, 1 - ALPHA], method="higher")
        mean, low, high = (_zero_if_tiny(float(value), table) for value in (null.mean(), low, max(high, null.mean())))
        floors.append(Estimate(mean=mean, low=low, high=high))
        p_values.append(np.mean(null >= play.nash_conv - _tolerance(table)))
    order = np.argsort(p_values, kind="stable")
    rejected = np.logical_and.accumulate(np.array(p_values)[order] < ALPHA / np.arange(len(plays), 0, -1))
    return list(zip(floors, rejected[np.argsort(order)].tolist(), strict=True))


@functools.lru_cache(maxsize=1)
def _multipliers(clusters: int) -> Array:
    return np.random.default_rng(0).standard_normal((_DRAWS, clusters))


def _tolerance(table: PayoffTable) -> float:
    return 1e-10 * float(np.abs(table.floats).max())


def _zero_if_tiny(value: float, table: PayoffTable) -> float:
    return value if value > _tolerance(table) else 0.0
