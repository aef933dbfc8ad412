"""Players that follow a rule. A class with a `name`, in any module here or in a family's package, is listed."""

import functools

from arena.agents.player import Player
from arena.games.registry import discover


@functools.cache
def scripted_players() -> dict[str, type[Player]]:
    packages = (__name__, "arena.agents.pricing", "arena.agents.hidden_roles", "arena.agents.theory")
    return {name: player for package in packages for name, player in discover(package, Player, "name").items()}
