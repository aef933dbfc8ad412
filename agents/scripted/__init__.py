"""Players that follow a rule. A class with a `name`, in any module here or in `pricing`, is listed."""

import functools

from arena.agents.player import Player
from arena.games.registry import discover


@functools.cache
def scripted_players() -> dict[str, type[Player]]:
    return discover(__name__, Player, "name") | discover("arena.agents.pricing", Player, "name")
