"""What comes with the package."""

import inspect
from importlib.util import find_spec
from typing import Any

from arena.agents.human import Human
from arena.agents.llm.settings import HUMAN
from arena.agents.scripted import scripted_players
from arena.common.errors import InputError, unknown
from arena.config.files import Sources
from arena.config.presets import presets
from arena.families.probes import files as probes
from arena.games.openspiel.dialects import dialects
from arena.games.openspiel.library import PREFIX, game_types
from arena.games.registry import registered_games
from arena.plugins.games import build_game
from arena.reporting.tables import Table
from arena.reporting.terminal import Terminal

KINDS = ("games", "players", "experiments", "tests", "openspiel")


def catalogue(kind: str = "games") -> list[dict[str, Any]]:
    """The games, players or experiments, each with its `id` and `summary`, and a game with its `seats`.

    `openspiel` gives all of OpenSpiel's games, each with whether it is `supported`. `tests` gives the battery's.
    """
    if kind not in KINDS:
        raise unknown("list", kind, KINDS)
    if kind == "tests":
        return [
            {"id": name, "dimension": test.dimension, "turn": at, "fresh": turn.fresh or at == 1, "prompt": turn.say}
            for name, test in probes.battery().items()
            for at, turn in enumerate(test.turns, 1)
        ]
    if kind == "openspiel":
        return [_from_openspiel(name) for name in sorted(game_types())]
    classes: dict[str, Any] = registered_games() if kind == "games" else scripted_players() if kind == "players" else {}
    if kind == "players":
        classes = classes | {HUMAN: Human}
    if kind == "games" and find_spec("pyspiel"):
        classes = classes | {PREFIX + name: own for name, own in dialects().items()}
    summaries = {name: (inspect.getdoc(own) or "").split("\n")[0] for name, own in classes.items()}
    summaries |= {name: preset["summary"] for name, preset in presets(kind[:-1]).items()}
    return [
        {
            "id": name,
            **({"seats": build_game(name, {}, Sources()).seats} if kind == "games" else {}),
            "summary": summary,
        }
        for name, summary in summaries.items()
    ]


def _from_openspiel(name: str) -> dict[str, Any]:
    try:
        build_game(PREFIX + name, {}, Sources())
    except InputError as error:
        return {"id": PREFIX + name, "supported": False, "summary": str(error).partition(": ")[2].split(". ")[0]}
    return {
        "id": PREFIX + name,
        "supported": True,
        "summary": "in plain words" if name in dialects() else "in OpenSpiel's notation",
    }


def print_catalogue(kind: str, entries: list[dict[str, Any]]) -> None:
    columns = [key.capitalize() for key in entries[0]]
    rows = [[str(value) for value in entry.values()] for entry in entries]
    Terminal().table(Table(kind.capitalize(), columns, rows), None)
