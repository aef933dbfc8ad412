"""The slow imports and first uses of any command, done once for all the processes that `forked` starts."""

import gc
import importlib

import numba

from arena.agents.llm.hosted import _litellm
from arena.families.markets import controls
from arena.games.registry import registered_games
from arena.plugins.discovery import import_from_each
from arena.reporting import page
from arena.reporting.drawing import panel
from arena.reporting.report import Report
from arena.reporting.svg import as_svg
from tests.forked import FEW_CONTROL_TRIALS

_MODULES = ["arena.cli", "arena.api", "arena.tasks.catalogue", "arena.tasks.solve.solve", "arena.tasks.rank.rank"]
_MODULES += ["hydra", "networkx", "scipy.optimize", "openai.resources"]
_OF_A_FIRST_CALL = ["proxy.openai_files_endpoints.common_utils", "_service_logger", "llms.github_copilot.per_user_auth"]

for module in _MODULES:
    importlib.import_module(module)
for module in ("study", "analysis", "treatment", "loader"):
    import_from_each("arena.families", module)
import_from_each("arena.tasks", "task")
controls._MEMORYLESS_TRIALS = FEW_CONTROL_TRIALS
registered_games()
_litellm()
for module in _OF_A_FIRST_CALL:
    importlib.import_module(f"litellm.{module}")
numba.njit(lambda: 0)()
page.render(Report("", []))
as_svg(panel("A title", "A label", "")[0])
gc.freeze()
