"""What is measured in each family of games, beside its theory. A `Study` with `games`, in any module here, is found."""

import functools
from typing import Any

from arena.games.registry import discover
from arena.games.rules import Game
from arena.studies.study import Study


@functools.cache
def _studies() -> dict[str, type[Study[Any]]]:
    return discover(__name__, Study, "name")


@functools.lru_cache(maxsize=256)
def study_of(game: Game[Any, Any]) -> Study[Any] | None:
    """That of the game's nearest class."""
    by_game = {study.games: study for study in _studies().values()}
    return next((by_game[kind](game) for kind in type(game).__mro__ if kind in by_game), None)
