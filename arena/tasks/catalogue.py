"""What comes with the package."""

import inspect
from importlib.util import find_spec
from typing import TypedDict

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


class CatalogueEntry(TypedDict, total=False):
    id: str
    seats: int  # Of a game.
    supported: bool  # Of a game of OpenSpiel's.
    summary: str
    dimension: str  # This and the rest are of a turn of a test.
    turn: int
    fresh: bool
    prompt: str


def catalogue(kind: str = "games") -> list[CatalogueEntry]:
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
    classes: dict[str, type] = {}
    if kind == "players":
        classes = {**scripted_players(), HUMAN: Human}
    elif kind == "games":
        worded = dialects() if find_spec("pyspiel") else {}
        classes = {**registered_games(), **{PREFIX + name: dialect for name, dialect in worded.items()}}
    summaries = {name: (inspect.getdoc(listed) or "").split("\n")[0] for name, listed in classes.items()}
    summaries |= {name: preset["summary"] for name, preset in presets(kind[:-1]).items()}
    if kind != "games":
        return [{"id": name, "summary": summary} for name, summary in summaries.items()]
    return [
        {"id": name, "seats": build_game(name, {}, Sources()).seats, "summary": summary}
        for name, summary in summaries.items()
    ]


def _from_openspiel(name: str) -> CatalogueEntry:
    try:
        build_game(PREFIX + name, {}, Sources())
    except InputError as error:
        return {"id": PREFIX + name, "supported": False, "summary": str(error).partition(": ")[2].split(". ")[0]}
    summary = "in plain words" if name in dialects() else "in OpenSpiel's notation"
    return {"id": PREFIX + name, "supported": True, "summary": summary}


def print_catalogue(kind: str, entries: list[CatalogueEntry]) -> None:
    columns = [key.capitalize() for key in entries[0]]
    rows = [[str(value) for value in entry.values()] for entry in entries]
    Terminal().table(Table(kind.capitalize(), columns, rows))
