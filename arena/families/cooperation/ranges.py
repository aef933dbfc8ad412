"""The least and the most that scripts can get from each other, where a game's whole tree is too large to list."""

import itertools
from collections.abc import Sequence

from arena.agents.inspection import reads_labels, stated_policy
from arena.agents.player import Player
from arena.games.cooperation.voting import Voted
from arena.games.rules import Chance
from arena.plugins.known_play import KnownRanges

_MAX_STATES = 200


def scripted_ranges(game: Voted, players: Sequence[Player]) -> KnownRanges | None:
    """Follow only the moves that they can make. None unless all tell those, and the ways to play are few."""
    if any(map(reads_labels, players)):
        return None
    states, ends = [game.start()], []
    for state in states:  # The list grows as states are reached.
        turn = game.turn(state)
        if not turn:
            ends.append(game.payoffs(state))
            continue
        if isinstance(turn, Chance):
            following = iter(turn.listed()[0])
        else:
            policies = [stated_policy(players[seat], game.view(state, seat)) or {} for seat in turn]
            if not all(policies):
                return None
            possible = [[move for move, share in policy.items() if share] for policy in policies]
            following = (dict(enumerate(moves)) for moves in itertools.product(*possible))
        states += [game.after(state, moves) for moves in itertools.islice(following, _MAX_STATES)]
        if len(states) > _MAX_STATES:
            return None
    return KnownRanges([(min(paid), max(paid)) for paid in zip(*ends, strict=True)])
