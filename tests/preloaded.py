"""Importing this does the slow imports of any command, once for all the processes that `forked` starts."""

import gc
import importlib

from arena.agents.llm.hosted import _litellm
from arena.games.registry import registered_games
from arena.plugins.discovery import import_from_each

_MODULES = ["arena.cli", "arena.api", "arena.tasks.catalogue", "arena.tasks.solve.solve", "arena.tasks.rank.rank"]
_MODULES += ["hydra", "numba", "networkx", "scipy.optimize", "openai.resources"]

for module in _MODULES:
    importlib.import_module(module)
for module in ("study", "analysis", "treatment", "loader"):
    import_from_each("arena.families", module)
import_from_each("arena.tasks", "task")
registered_games()
_litellm()
gc.freeze()
