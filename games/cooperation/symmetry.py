"""Whether all seats of a table are alike."""

import numpy as np

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.matrix.table import PayoffTable, Profile


def symmetric(table: PayoffTable) -> PayoffTable:
    """The table with the first seat's moves in every seat. Raises InputError, with the reason, if seats differ.

    Moves are matched by their labels where seats have the same ones, and else by their order.
    """
    if table.seats < 2:
        raise InputError("it has one seat")
    if len(set(table.shape)) > 1:
        raise InputError(f"its seats have {', '.join(map(str, table.shape))} moves")
    labels = table.actions[0]
    orders = [
        [own.index(label) for label in labels] if set(own) == set(labels) else [*range(len(labels))]
        for own in table.actions
    ]
    payoffs = table.exact[np.ix_(*orders)]

    def cell(profile: Profile, seat: int) -> str:
        moves = [own[order[move]] for own, order, move in zip(table.actions, orders, profile, strict=True)]
        return f"{'/'.join(moves)} pays seat {seat + 1} {number(payoffs[(*profile, seat)])}"

    # Swaps of neighbours make up every order of the seats.
    for first in range(table.seats - 1):
        swap = [*range(table.seats)]
        swap[first], swap[first + 1] = first + 1, first
        swapped = payoffs.swapaxes(first, first + 1)[..., swap]
        for *profile, seat in np.argwhere(payoffs != swapped)[:1].tolist():
            mirrored = tuple(profile[other] for other in swap)
            raise InputError(f"{cell(tuple(profile), seat)}, but {cell(mirrored, swap[seat])}")
    return PayoffTable((labels,) * table.seats, tuple(map(tuple, payoffs.reshape(-1, table.seats))))
