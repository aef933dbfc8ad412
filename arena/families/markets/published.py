"""The published figures of the studies of learners, and whether a condition is the one that they are about."""

import functools
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict

from arena.agents.pricing.learning_firm import LearningFirm
from arena.config import layers
from arena.config.files import Sources
from arena.config.presets import defaults, presets
from arena.games.rules import Game
from arena.plugins.entrant import Entrant
from arena.plugins.games import build_game
from arena.plugins.players import build_entrant
from arena.reporting.cells import Cell, Interval, Joined, Value, formatted
from arena.reporting.conditions.results import ConditionResult
from arena.reporting.tables import Table
from arena.stats.estimates import Estimate

Figures = Mapping[str, Estimate | float | None]  # Ours, by name.
_Reported = Mapping[str, float | str]  # A paper's, by name. A text is a finding that has no number.
_INCIDENTAL = ("rounds", "window", "history")  # Parameters that don't bear on what is learned.


class PublishedFigures(TypedDict):
    source: str
    figures: _Reported


def _quartiles(lower: float, median: float, upper: float) -> _Reported:
    return {"lower quartile of price": lower, "median price": median, "upper quartile of price": upper}


# By experiment: its source, and the figures by the name of each condition.
_STUDIES: Mapping[str, tuple[str, Mapping[str, _Reported]]] = {
    "calvano_monitoring": (
        "Calvano, Calzolari, Denicolò and Pastorello (2021).",
        {
            "imperfect monitoring": {"profit gain": 0.7625},
            "price, no shocks": {"profit gain": 0.8960},
            "quantities, shocks": {"profit gain": 0.7972},
            "quantities, no shocks": {"profit gain": 0.8416},
        },
    ),
    "asker": (
        "Asker, Fershtman and Pakes (2021).",
        {"asynchronous": _quartiles(7.28, 8.39, 9.29), "synchronous": _quartiles(2.13, 2.13, 2.13)},
    ),
    "klein": (
        "Klein (2021), read off a chart. A cartel earns 0.125 a firm. The competitive benchmark is not one-period Nash "
        "but the lowest Edgeworth cycle, which earns 0.0611 with 7 prices.",
        {
            "7 prices": {"profit": 0.108, "share that are equilibria": 0.67},
            "13 prices": {"profit": 0.101, "share that are equilibria": 0.2},
            "25 prices": {"profit": 0.104, "share that are equilibria": 0},
        },
    ),
    "learning_to_bid": (
        "Banchio and Skrzypacz (2022). Their revenue depends on first values that we don't know, so compare the order.",
        {
            "first price": {"revenue": 0.24},
            "second price": {"revenue": "Competitive"},
            "first price, told what would win": {"revenue": "Competitive"},
        },
    ),
    "bandit_pricing": (
        "Hansen, Misra and Pai (2021), of whom only the direction is given. Nash is 0.4, and the cartel 0.8.",
        {
            "signal to noise 10": {"median price": "Towards the cartel's"},
            "signal to noise 1": {"median price": "In between"},
            "signal to noise 0.1": {"median price": "Near Nash"},
        },
    ),
}


def published_figures(game: Game[Any, Any], entrants: Collection[Entrant]) -> PublishedFigures | None:
    """The figures for this game and these players, if they are those of a condition of one of the studies."""
    if not all(isinstance(entrant.player, LearningFirm) for entrant in entrants):
        return None
    return next((figures for setting, figures in _conditions() if setting == _setting(game, entrants)), None)


@functools.cache
def _conditions() -> list[tuple[object, PublishedFigures]]:
    return [condition for experiment in _STUDIES for condition in _conditions_of(experiment)]


def _conditions_of(experiment: str) -> Iterator[tuple[object, PublishedFigures]]:
    (source, by_name), sources = _STUDIES[experiment], Sources()
    for label, config in layers.conditions(layers.layered(defaults(), presets("experiment")[experiment])):
        if figures := by_name.get(label["name"]):
            parameters = dict(config["game"])
            game = build_game(parameters.pop("id"), parameters, sources)
            entrants = [build_entrant(entry, config, sources) for entry in config["players"]]
            yield _setting(game, entrants), PublishedFigures(source=source, figures=figures)


def _setting(game: Game[Any, Any], entrants: Iterable[Entrant]) -> object:
    parameters = {key: value for key, value in game.parameters().items() if key not in _INCIDENTAL}
    return type(game), parameters, {json.dumps(entrant.identity, sort_keys=True) for entrant in entrants}


def _to_three_digits(figure: Estimate) -> Cell:
    """As many as the papers give."""
    return Joined([("", Interval(figure))], "{mean:.3g} [{low:.3g}, {high:.3g}]".format(**figure))


def published_table(results: Sequence[tuple[ConditionResult, Figures]]) -> list[Table]:
    """One table for all the conditions that have published figures, or none."""
    rows: list[list[Cell]] = []
    sources: dict[str, None] = {}
    for result, ours in results:
        if published := result.condition.game.get("published"):
            sources[published["source"]] = None
            for name, theirs in published["figures"].items():
                figure = ours.get(name)
                shown = _to_three_digits(figure) if isinstance(figure, dict) else formatted(figure, "{:.3g}")
                reported = theirs if isinstance(theirs, str) else Value(theirs, str)
                rows.append([result.label or result.game, name.capitalize(), shown, reported])
    columns = ["Condition", "Figure", "Ours", "Published"]
    return [Table("Beside the published figures", columns, rows, " ".join(sources), keys=2)] if rows else []
