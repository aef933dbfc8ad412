"""What a record says of its own design. Statistics, exports and reports need nothing else, and run no user code."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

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


@dataclass(frozen=True, eq=False)
class Condition:
    """One game under one set of settings, with the lineups that play it."""

    label: Mapping[str, Any]
    game: Mapping[str, Any]  # From `describe`, with what its study and its treatments add.
    matches: int
    seed: int
    seating: str
    players: Sequence[str]  # Those who are compared, as opposed to their opponents.
    lineups: Sequence[Lineup]
    paired: bool = True  # Whether every lineup plays every deal. An imported match is a deal of its own.

    @functools.cached_property
    def names(self) -> list[str]:
        return sorted({name for lineup in self.lineups for name in lineup.players})


class ConditionIdentity(TypedDict):
    """What a condition's matches have in common, and must have in common with any that join them."""

    settings: dict[str, Any]
    players: dict[str, dict[str, Any]]  # The settings of each, by its name.


def identity_key(label: Mapping[str, Any]) -> str:
    """Under which the note `identity` keeps a condition."""
    return json.dumps(label, sort_keys=True)


def describe(game: Game[Any, Any]) -> dict[str, object]:
    """The facts that statistics need of any game."""
    return {
        "name": game.id or game.title,
        "title": game.title,
        "version": game.version,
        "seats": game.seats,
        "bounds": list(game.bounds),
        "presentations": game.presentations,
        "winners": game.has_winners,
    }
