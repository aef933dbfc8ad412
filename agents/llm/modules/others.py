"""The others' next decisions, as far as a seat can picture them from its own view."""

import contextlib
import json
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Speech
from arena.games.rules import Chance, View

_HORIZON = 200  # Turns.


class Other(NamedTuple):
    name: str
    asked: MoveKind
    view: View | None  # None where the seat doesn't know the rules well enough to picture it.
    after: str | None = None  # The seat's own move, if that was supposed on the way.


def others(view: View, luck: Luck) -> list[Other]:
    """Play on at random from a state that fits the view, until each other seat has a move that is no speech.

    Turns of which it is a secret who has them are passed over.
    """
    game = view.game
    if not game.withheld:
        with contextlib.suppress(InputError):
            return _pictured(view, view.sample(luck), luck)
    return [
        Other(game.called(game.start(), seat), kind, None)
        for seat in game.known_seats(view.facts)
        for kind in [kind for kind in game.kinds(seat).values() if not isinstance(kind, Speech)][:1]
        if seat != view.seat
    ]


def _pictured(view: View, state: Any, luck: Luck) -> list[Other]:
    game, mine = view.game, None
    found: dict[int, Other] = {}
    for step in range(_HORIZON):
        turn = game.turn(state)
        if isinstance(turn, Chance):
            state = game.after(state, turn.draw(luck))
            continue
        asked = (
            {} if game.covert(state) else {seat: kind for seat, kind in turn.items() if not isinstance(kind, Speech)}
        )
        if view.seat in asked and not asked.keys() <= {view.seat, *found} and found:
            break  # Those who are left would move in a later round.
        for seat in asked.keys() - {view.seat, *found}:
            found[seat] = Other(game.called(state, seat), asked[seat], game.view(state, seat), mine)
        if not turn or len(found) == game.seats - 1 or (view.seat in asked and len(asked) > 1):
            break
        moves = {seat: kind.random(luck) for seat, kind in turn.items()}
        if not step and view.seat in asked:
            mine = shown(asked[view.seat], moves[view.seat])
        state = game.after(state, moves)
    return sorted(found.values(), key=lambda other: other.name)


def shown(kind: MoveKind, move: Any) -> str:
    return json.dumps(kind.show(move), ensure_ascii=False)
