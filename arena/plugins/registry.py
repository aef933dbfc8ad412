"""What is measured in each family of games, beside its theory. A `Study` with `games`, in any module here, is found."""

import functools
from collections.abc import Mapping
from typing import Any

from arena.games.registry import discover
from arena.games.rules import Game
from arena.plugins.study import Measure, Published, Study


@functools.cache
def _studies() -> dict[str, type[Study[Any]]]:
    return discover("arena.families", Study, "name")


@functools.lru_cache(maxsize=256)
def study_of(game: Game[Any, Any]) -> Study[Any] | None:
    """That of the game's nearest class."""
    by_game = {study.games: study for study in _studies().values()}
    return next((by_game[kind](game) for kind in type(game).__mro__ if kind in by_game), None)


def declared(game: Game[Any, Any], more: Mapping[str, Measure]) -> dict[str, Any]:
    """What a record says of the measures that are stored with each match: the study's, and `more`."""
    study = study_of(game) or Study(game)
    measures = study.measures() | dict(more)
    references = {
        source: {name: _reference(figure) for name, figure in figures.items() if name in measures}
        for source, figures in study.references().items()
    }
    facts = {
        "name": study.name,
        "measures": {name: own._asdict() for name, own in measures.items()},
        "references": {source: figures for source, figures in references.items() if figures},
        "exhibits": study.exhibits,
        "facts": {"chart": study.chart, "theory": study.theory(), **study.facts()},
    }
    return {"study": facts} if measures else {}


def _reference(figure: Any) -> Any:
    """As an estimate."""
    if isinstance(figure, Published):
        low, high = figure.range or (figure.mean, figure.mean)
        return {"mean": figure.mean, "low": low, "high": high, "source": figure.source}
    return figure if isinstance(figure, dict) else dict.fromkeys(("mean", "low", "high"), float(figure))
