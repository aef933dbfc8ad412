"""Who meets whom, and in which seats."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from arena.common.errors import InputError
from arena.games.rules import Game

if TYPE_CHECKING:
    from arena.plugins.roster import Roster

MAX_LINEUPS = 100_000
_MAX_ORDERS = 24

Seats = tuple[str, ...]


@dataclass(frozen=True)
class Seating:
    """The tables of a condition."""

    name: str  # As the key `seating` has it, or a study's own.
    game: Game[Any, Any]
    tables: Mapping[Seats, Game[Any, Any]]  # The players of each by seat, with the game as it is played there.
    excluded: Mapping[str, str] = field(default_factory=dict)  # Why each player that has no table has none.


def usual_seating(game: Game[Any, Any], roster: "Roster") -> Seating:
    name = roster.design.seating
    if name == "sides":
        raise InputError(f"{game.title} has no sides; use seating=rotate")
    return Seating(name, game, dict.fromkeys(lineups(roster, game.seats, name, roster.self_play), game))


def lineups(roster: "Roster", seats: int, seating: str, self_play: bool) -> list[Seats]:
    """Every seating to be played, in an order that doesn't depend on the order of the lists."""
    players, opponents, rotate = roster.players, roster.opponents, seating != "fixed"
    if not players:
        raise InputError("no players; name them, as in players=[tit_for_tat,openai/gpt-5.4-mini]")
    if seating == "alone":
        if opponents:
            raise InputError("with seating=alone each player fills every seat, so there can be no opponents")
        return [(player,) * seats for player in sorted(set(players))]
    if seating == "all":
        return _every_lineup(sorted({*players, *opponents}), seats)
    if seating == "mixed" and not opponents and len(players) < seats:
        return _mixed(sorted(players), seats) + [(player,) * seats for player in players if self_play and players[1:]]
    return _lineups(players, opponents, seats, self_play, rotate)


def _every_lineup(names: Sequence[str], seats: int) -> list[Seats]:
    """Every table that the names can fill, with repeats, in its seat orders."""
    is_rotated = math.factorial(seats) > _MAX_ORDERS
    if (seats * math.comb(len(names) + seats - 1, seats) if is_rotated else len(names) ** seats) > MAX_LINEUPS:
        raise InputError(f"with seating=all these players make more than {MAX_LINEUPS:,} seatings; name fewer")
    tables = itertools.combinations_with_replacement(names, seats)
    return sorted({order for table in tables for order in seat_orders(table)})


def _mixed(players: Sequence[str], seats: int) -> list[Seats]:
    """The players go round the table in turn, and each starts once."""
    return sorted(
        {tuple(players[(first + seat) % len(players)] for seat in range(seats)) for first in range(len(players))}
    )


def _lineups(
    players: Sequence[str], opponents: Sequence[str], seats: int, self_play: bool, rotate: bool
) -> list[Seats]:
    tables = list(_tables(players, opponents, seats, rotate))
    if self_play or (len(players) == 1 and not opponents and not rotate):
        tables += [(player,) * seats for player in players]
    if not tables or (not opponents and 1 < len(players) < seats):
        raise InputError(
            f"this game has {seats} seats, but {len(players)} player{'s are' if players[1:] else ' is'} given; "
            f"name {seats} or more, add opponents=[...], repeat them with seating=mixed, "
            "or let each fill every seat with seating=alone"
        )
    return sorted({order for table in tables for order in (seat_orders(table) if rotate else [table])})


def _tables(players: Sequence[str], opponents: Sequence[str], seats: int, rotate: bool) -> Iterator[Seats]:
    count = len(players) * math.comb(len(opponents), seats - 1) if opponents else math.comb(len(players), seats)
    if count * (min(math.factorial(seats), _MAX_ORDERS) if rotate else 1) > MAX_LINEUPS:
        raise InputError(f"these players make more than {MAX_LINEUPS:,} seatings; name fewer, or use opponents")
    if not opponents:
        yield from itertools.combinations(players, seats)
    elif not rotate and len(players) + len(opponents) == seats:
        yield (*players, *opponents)
    else:
        enough = len(opponents) >= seats - 1
        others = (
            itertools.combinations(opponents, seats - 1) if enough else [(name,) * (seats - 1) for name in opponents]
        )
        yield from ((player, *rest) for player, rest in itertools.product(players, others))


def seat_orders(table: Seats) -> Iterator[Seats]:
    """Every seat order; or, where there are too many, rotations that put each player in each seat once."""
    table = tuple(sorted(table))
    if math.factorial(len(table)) <= _MAX_ORDERS:
        return itertools.permutations(table)
    return (table[shift:] + table[:shift] for shift in range(len(table)))
