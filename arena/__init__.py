"""Nash Arena: language models play games, and solvers say how far from equilibrium they are.

The names here are the public interface. Everything in the modules beneath is private.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout, games/, solvers/, agents/ and conf/ lie beside this package. A wheel has them inside it.
if not Path(__file__).with_name("games").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

if TYPE_CHECKING:
    from arena.agents.player import Player as Player
    from arena.api import annotate as annotate
    from arena.api import attribute as attribute
    from arena.api import audit as audit
    from arena.api import dry_run as dry_run
    from arena.api import export as export
    from arena.api import fork as fork
    from arena.api import formalize as formalize
    from arena.api import implant as implant
    from arena.api import import_play as import_play
    from arena.api import misreport as misreport
    from arena.api import report as report
    from arena.api import run as run
    from arena.api import train as train
    from arena.api import verify as verify
    from arena.calls.stopping import StoppedError as StoppedError
    from arena.common.errors import IllegalMoveError as IllegalMoveError
    from arena.common.errors import InputError as InputError
    from arena.games.luck import Luck as Luck
    from arena.games.matrix.custom import MatrixGame as MatrixGame
    from arena.games.moves import Choice as Choice
    from arena.games.moves import Number as Number
    from arena.games.moves import Speech as Speech
    from arena.games.parts import Division as Division
    from arena.games.parts import Subset as Subset
    from arena.games.pricing.bertrand import Bertrand as Bertrand
    from arena.games.pricing.cournot import Cournot as Cournot
    from arena.games.rules import Chance as Chance
    from arena.games.rules import Game as Game
    from arena.games.rules import View as View
    from arena.games.rules import Words as Words
    from arena.plugins.study import Study as Study
    from arena.record.measures import Measure as Measure
    from arena.tasks.attribute.values import shapley as shapley
    from arena.tasks.catalogue import catalogue as catalogue
    from arena.tasks.conformance import check_game as check_game
    from arena.tasks.environments import make as make
    from arena.tasks.environments import make_parallel as make_parallel
    from arena.tasks.evolve.evolve import evolve as evolve
    from arena.tasks.rank.rank import rank as rank
    from arena.tasks.solve.solve import solve as solve
    from arena.tasks.wording import wording as wording

# Imported on first use, so that the command starts at once.
_MODULES = {
    "agents.player": ["Player"],
    "tasks.attribute.values": ["shapley"],
    "tasks.conformance": ["check_game"],
    "tasks.environments": ["make", "make_parallel"],
    "common.errors": ["IllegalMoveError", "InputError"],
    "games.luck": ["Luck"],
    "games.matrix.custom": ["MatrixGame"],
    "games.moves": ["Choice", "Number", "Speech"],
    "games.parts": ["Division", "Subset"],
    "games.pricing.bertrand": ["Bertrand"],
    "games.pricing.cournot": ["Cournot"],
    "plugins.study": ["Study"],
    "record.measures": ["Measure"],
    "games.rules": ["Chance", "Game", "View", "Words"],
    "tasks.catalogue": ["catalogue"],
    "tasks.rank.rank": ["rank"],
    "tasks.wording": ["wording"],
    "tasks.evolve.evolve": ["evolve"],
    "calls.stopping": ["StoppedError"],
    "api": [
        "annotate",
        "attribute",
        "audit",
        "dry_run",
        "export",
        "fork",
        "implant",
        "formalize",
        "import_play",
        "misreport",
        "report",
        "run",
        "train",
        "verify",
    ],
    "tasks.solve.solve": ["solve"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        return getattr(importlib.import_module(f"arena.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
