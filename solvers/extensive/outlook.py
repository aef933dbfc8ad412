"""The least and the most that each seat can still get, from some state on."""

import itertools
import math
from typing import Any

from arena.games.rules import Chance, Game

_MAX_STATES = 1000


def outlook(game: Game[Any, Any], state: Any) -> list[list[float]]:
    """By seat, the two ends over all ways in which play can go on. Where those are too many, the game's bounds."""
    waiting, seen, ends = [state], 1, []
    while waiting:
        state = waiting.pop()
        turn = game.turn(state)
        if not turn:
            ends.append(game.payoffs(state))
            continue
        following = _following(turn, _MAX_STATES - seen)
        if following is None:
            return [[*game.bounds] for _ in range(game.seats)]
        seen += len(following)
        waiting += [game.after(state, moves) for moves in following]
    return [[float(min(payoffs)), float(max(payoffs))] for payoffs in zip(*ends, strict=True)]


def _following(turn: Any, most: int) -> list[Any] | None:
    """All that can happen in a turn, or None if that is more than `most` things or can't be listed."""
    if isinstance(turn, Chance):
        if turn.consults or callable(turn.outcomes) or len(turn.outcomes) > most:
            return None
        return [outcome for outcome, probability in turn.outcomes if probability]
    options = [kind.options for kind in turn.values()]
    if None in options or math.prod(map(len, options)) > most:
        return None
    return [dict(zip(turn, moves, strict=True)) for moves in itertools.product(*options)]
