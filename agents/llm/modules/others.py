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
    """Another seat at its next decision."""

    name: str
    asked: MoveKind
    view: View | None  # None where the seat doesn't know the rules well enough to picture it.
    after: str | None = None  # The seat's own move, if that was supposed on the way.


def others(view: View, luck: Luck) -> list[Other]:
    """Each other seat at its next move that is no speech, found by random play from a state that fits the view.

    Turns of which it is a secret who has them are passed over.
    """
    game = view.game
    if not game.withheld:
        with contextlib.suppress(InputError):
            return _pictured(view, view.sample(luck), luck)
    guessed = []
    for seat in game.known_seats(view.facts):
        kinds = [kind for kind in game.kinds(seat).values() if not isinstance(kind, Speech)]
        if kinds and seat != view.seat:
            guessed.append(Other(game.called(game.start(), seat), kinds[0], None))
    return guessed


def _pictured(view: View, state: Any, luck: Luck) -> list[Other]:
    game = view.game
    my_move = None
    pictured: dict[int, Other] = {}
    for step in range(_HORIZON):
        turn = game.turn(state)
        if isinstance(turn, Chance):
            state = game.after(state, turn.draw(luck))
            continue
        overt = {} if game.covert(state) else turn
        asked = {seat: kind for seat, kind in overt.items() if not isinstance(kind, Speech)}
        if view.seat in asked and not asked.keys() <= {view.seat, *pictured} and pictured:
            break  # Those who are left would move in a later round.
        for seat in asked.keys() - {view.seat, *pictured}:
            pictured[seat] = Other(game.called(state, seat), asked[seat], game.view(state, seat), my_move)
        if not turn or len(pictured) == game.seats - 1 or (view.seat in asked and len(asked) > 1):
            break
        moves = {seat: kind.random(luck) for seat, kind in turn.items()}
        if not step and view.seat in asked:
            my_move = shown(asked[view.seat], moves[view.seat])
        state = game.after(state, moves)
    return sorted(pictured.values(), key=lambda other: other.name)


def shown(kind: MoveKind, move: Any) -> str:
    """A move as JSON, under the label that the player sees."""
    return json.dumps(kind.show(move), ensure_ascii=False)
