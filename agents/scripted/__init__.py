"""Players that follow a rule. A class with a `name`, in any module here or in a family's package, is listed."""

import functools
import pkgutil

from arena import agents
from arena.agents.player import Player
from arena.games.registry import discover


@functools.cache
def scripted_players() -> dict[str, type[Player]]:
    modules = [module.name for module in pkgutil.iter_modules(agents.__path__, "arena.agents.")]
    modules.remove("arena.agents.llm")  # It holds no script, and some of it needs torch.
    players = {name: player for module in modules for name, player in discover(module, Player, "name").items()}
    return dict(sorted(players.items()))
