"""A stage game's equilibria, and what play in single rounds shows of them and of the whole match."""

import functools
from collections.abc import Sequence

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import PayoffTable
from arena.solvers.normal_form import nash
from arena.solvers.normal_form.best_response import gains, nash_conv, own_first
from arena.solvers.normal_form.vertex_enumeration import Equilibrium
from arena.stats.estimates import design_effect

_SOLVED_MOVES = 24  # For both seats together. A report doesn't wait for a larger game to be solved.
_SOLVED_CELLS = 32  # The same with more seats.


@functools.lru_cache(maxsize=256)
def known_equilibria(table: PayoffTable) -> Sequence[Equilibrium] | None:
    try:
        small = sum(table.shape) <= _SOLVED_MOVES if table.seats <= 2 else len(table.cells) <= _SOLVED_CELLS
        return nash.solve(table).equilibria if small else None
    except TooLargeError:
        return None


def all_equilibria(table: PayoffTable) -> Sequence[Equilibrium] | None:
    """The extreme equilibria, if all are known."""
    equilibria = known_equilibria(table)
    return equilibria if equilibria is not None and nash.solve(table).complete else None


def has_stray_move(table: PayoffTable, frequencies: Sequence[Array]) -> bool:
    """Whether a seat has made a move that it makes in no equilibrium of the stage game. One such refutes them."""
    equilibria = all_equilibria(table)
    return equilibria is not None and any(
        not any(profile[seat][move] for profile in equilibria)
        for seat, shares in enumerate(frequencies)
        for move in np.flatnonzero(shares).tolist()
    )


def sampling_alone(table: PayoffTable, counts: Sequence[Array], draws: int) -> Array:
    """Draws of the NashConv of the frequencies that equilibrium players would show in as many rounds.

    `counts` is by seat, unit and move. Where the rounds of a unit go together, they count as fewer.
    """
    payoffs, rounds = table.floats, max(1, round(counts[0].sum() / design_effect(counts)))
    frequencies = [moves.sum(axis=0) / moves.sum() for moves in counts]
    if all_equilibria(table) is not None:
        profile: Sequence[Array] = nash.most_likely(table, frequencies)
    else:
        # Take the nearby game in which the observed play, smoothed, is an equilibrium.
        profile = [(mix * rounds + 0.5) / (rounds + len(mix) / 2) for mix in frequencies]
        payoffs = payoffs.copy()
        for seat, move_gains in enumerate(gains(table.floats, profile)):
            np.moveaxis(payoffs[..., seat], seat, -1)[...] -= move_gains
    generator = np.random.default_rng(0)
    drawn = [generator.multinomial(rounds, mix / mix.sum(), draws) / rounds for mix in profile]
    shown = nash_conv(payoffs, [*map(np.asfortranarray, drawn)])  # Sums over a few moves are then four times as quick.
    return np.where(shown > 1e-10 * np.abs(table.floats).max(), shown, 0.0)


def security_level(table: PayoffTable, seat: int) -> float:
    """What a seat can make sure of in a round by one move."""
    return float(own_first(table.floats, seat).min(axis=1).max())


def is_decided_by_rounds(game: RepeatedGame) -> bool:
    """Whether every equilibrium of the whole match has frequencies that are an equilibrium of one round.

    That holds for a single round, and for constant sums between two. With a known end it also holds if the one
    equilibrium pays each seat only what it can make sure of, as in the prisoner's dilemma, since then no threat is
    left (Osborne and Rubinstein, 1994, proposition 155.1). Talk would let the seats correlate their moves.
    """
    stage = game.stage
    if (game.longest == 1 and not game.talk) or (stage.seats == 2 and stage.constant_sum is not None):
        return True
    equilibria = all_equilibria(stage)
    if game.continuation is not None or game.noise or equilibria is None or len(equilibria) > 1:
        return False
    if not all(max(mix) == 1 for mix in equilibria[0]):
        return False
    paid = stage.floats[tuple(mix.index(max(mix)) for mix in equilibria[0])]
    return all(paid[seat] == security_level(stage, seat) for seat in range(stage.seats))
