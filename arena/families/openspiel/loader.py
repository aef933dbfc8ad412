"""Load one of OpenSpiel's games by its name there."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import validated
from arena.config.files import Sources
from arena.games.openspiel.dialects import dialects
from arena.games.openspiel.game import OpenSpielGame
from arena.games.openspiel.library import PREFIX, game_types
from arena.games.rules import Game
from arena.plugins.games import GameLoader


class OpenSpielLoader(GameLoader):
    def load(self, name: str, parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any] | None:
        if not name.startswith(PREFIX) or Path(name).suffix:
            return None
        return validated(OpenSpielGame, OpenSpielGame.fields_for(name, parameters), "game.")

    def parameters(self, name: str) -> Collection[str] | None:
        kind = game_types().get(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else None
        return ["rules", *kind.parameter_specification] if kind else None

    def names(self) -> Iterable[str]:
        return (PREFIX + name for name in dialects())
