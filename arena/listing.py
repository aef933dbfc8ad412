"""What comes with the package."""

import inspect
from typing import Any

from arena.agents.scripted import scripted_players
from arena.config.files import Sources
from arena.config.games import build_game
from arena.config.presets import presets
from arena.games.errors import unknown
from arena.games.registry import registered_games

KINDS = ("games", "players", "experiments")


def catalogue(kind: str = "games") -> list[dict[str, Any]]:
    """The games, players or experiments, each with its `id` and `summary`, and a game with its `seats`."""
    if kind not in KINDS:
        raise unknown("list", kind, KINDS)
    classes = registered_games() if kind == "games" else scripted_players() if kind == "players" else {}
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
