"""A match of random moves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.games.luck import Deal, Luck
from arena.games.moves import MoveKind, Speech
from arena.games.rules import Chance, Game, Turn

_MAX_TURNS = 100_000
_SPEECHES = ("", "Trust me.", 'Say "no"\nRound 9: 好')


class Step(NamedTuple):
    """A state of a match, its turn, and what was done in it."""

    state: Any
    turn: Turn
    moves: Any  # Chance's outcome, each asked seat's move, or None at the end.


def random_match(game: Game[Any, Any], deal: Deal) -> Iterator[Step]:
    """Every state of a match of random moves, with what was done in it."""
    state = game.start()
    for step in range(_MAX_TURNS):
        turn = game.turn(state)
        if not turn:
            yield Step(state, turn, None)
            return
        if isinstance(turn, Chance):
            moves = turn.draw(deal.chance(turn.purpose, turn.index))
        else:
            moves = {seat: _any_move(kind, deal.decision(seat, step)) for seat, kind in turn.items()}
        yield Step(state, turn, moves)
        state = game.after(state, moves)
    raise AssertionError(f"a match must end, and this one goes on after {_MAX_TURNS:,} turns")


def _any_move(kind: MoveKind, luck: Luck) -> Any:
    return luck.choice(_SPEECHES)[: kind.limit] if isinstance(kind, Speech) else kind.random(luck)
