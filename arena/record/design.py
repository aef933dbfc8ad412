"""What a record says of its own design. Statistics, exports and reports need nothing else, and run no user code."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from arena.games.matrix.custom import MatrixGame
from arena.games.matrix.repeated import RepeatedGame
from arena.games.pricing.market import Market
from arena.games.registry import registered_games
from arena.games.rules import Game

HOUSE = -1  # The seat under which calls are stored that the rules make.


@dataclass(frozen=True)
class Lineup:
    """Players in seats, under one condition."""

    key: str  # A digest of the game, the condition, the seated players and the seed.
    players: tuple[str, ...]

    def name(self, seat: int) -> str:
        return "the house" if seat == HOUSE else self.players[seat]

    def match(self, deal: int) -> str:
        return f"{self.key}-{deal}"


@dataclass(frozen=True)
class Condition:
    label: Mapping[str, Any]
    game: Mapping[str, Any]  # From `describe`.
    matches: int
    seed: int
    seating: str
    players: Sequence[str]  # Those who are compared, as opposed to their opponents.
    lineups: Sequence[Lineup]
    paired: bool = True  # Whether every lineup plays every deal. An imported match is a deal of its own.

    @functools.cached_property
    def names(self) -> list[str]:
        return sorted({name for lineup in self.lineups for name in lineup.players})

    @functools.cached_property
    def matrix(self) -> RepeatedGame | None:
        """The game, if it is a matrix game."""
        return MatrixGame(**self.game["matrix"]) if "matrix" in self.game else None

    @functools.cached_property
    def market(self) -> Market | None:
        game = registered_games()[self.game["name"]](**self.game["market"]) if "market" in self.game else None
        return game if isinstance(game, Market) else None


class ConditionIdentity(TypedDict):
    """What a condition's matches have in common, and must have in common with any that join them."""

    settings: dict[str, Any]
    players: dict[str, dict[str, Any]]  # The settings of each, by its name.


def identity_key(label: Mapping[str, Any]) -> str:
    """Under which the note `identity` keeps a condition."""
    return json.dumps(label, sort_keys=True)


def describe(game: Game[Any, Any]) -> dict[str, Any]:
    """The facts of a game that statistics need."""
    facts: dict[str, Any] = {
        "name": game.id or game.title,
        "title": game.title,
        "version": game.version,
        "seats": game.seats,
        "bounds": list(game.bounds),
        "presentations": game.presentations,
        "winners": game.has_winners,
    }
    if isinstance(game, RepeatedGame):
        table = game.base_table()
        facts["matrix"] = game.model_dump(mode="json", include=set(RepeatedGame.model_fields)) | {
            "actions": table.actions,
            "payoffs": table.written(),
            "rounds": None if game.continuation is not None else game.longest,
        }
        facts["shown"] = [choice.shown for choice in game.presented(0).framing.choices]
    if isinstance(game, Market) and registered_games().get(game.id) is type(game):
        facts["market"] = game.parameters()
    if family := getattr(game, "family", None):
        facts["family"] = family
    return facts
