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
    from arena.attribution.values import shapley as shapley
    from arena.conformance import check_game as check_game
    from arena.environments import make as make
    from arena.environments import make_parallel as make_parallel
    from arena.games.errors import IllegalMoveError as IllegalMoveError
    from arena.games.errors import InputError as InputError
    from arena.games.luck import Luck as Luck
    from arena.games.matrix.custom import MatrixGame as MatrixGame
    from arena.games.moves import Choice as Choice
    from arena.games.moves import Number as Number
    from arena.games.moves import Speech as Speech
    from arena.games.parts import Division as Division
    from arena.games.parts import Subset as Subset
    from arena.games.rules import Chance as Chance
    from arena.games.rules import Game as Game
    from arena.games.rules import View as View
    from arena.games.rules import Words as Words
    from arena.listing import catalogue as catalogue
    from arena.ranking.rank import rank as rank
    from arena.running.stopping import StoppedError as StoppedError
    from arena.runs import attribute as attribute
    from arena.runs import audit as audit
    from arena.runs import dry_run as dry_run
    from arena.runs import export as export
    from arena.runs import fork as fork
    from arena.runs import formalize as formalize
    from arena.runs import import_play as import_play
    from arena.runs import misreport as misreport
    from arena.runs import report as report
    from arena.runs import run as run
    from arena.runs import train as train
    from arena.runs import verify as verify
    from arena.solving.solve import solve as solve

# Imported on first use, so that the command starts at once.
_MODULES = {
    "agents.player": ["Player"],
    "attribution.values": ["shapley"],
    "conformance": ["check_game"],
    "environments": ["make", "make_parallel"],
    "games.errors": ["IllegalMoveError", "InputError"],
    "games.luck": ["Luck"],
    "games.matrix.custom": ["MatrixGame"],
    "games.moves": ["Choice", "Number", "Speech"],
    "games.parts": ["Division", "Subset"],
    "games.rules": ["Chance", "Game", "View", "Words"],
    "listing": ["catalogue"],
    "ranking.rank": ["rank"],
    "running.stopping": ["StoppedError"],
    "runs": [
        "attribute",
        "audit",
        "dry_run",
        "export",
        "fork",
        "formalize",
        "import_play",
        "misreport",
        "report",
        "run",
        "train",
        "verify",
    ],
    "solving.solve": ["solve"],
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
