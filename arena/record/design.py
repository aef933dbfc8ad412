"""What a record says of its own design. Statistics, exports and reports need nothing else, and run no user code."""

import functools
import json
import math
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
    readings: Sequence[Lineup] = ()  # Under `evaluate=exact`: one for each model, under which its calls are stored.

    @property
    def is_exact(self) -> bool:
        """Whether its figures are computed from policies. Its matches are then only replays, drawn from those."""
        return "exact" in self.game

    @property
    def payoff_range(self) -> tuple[float, float] | None:
        """The least and the most that a match pays, if they are finite and differ."""
        low, high = self.game["bounds"]
        return (low, high) if -math.inf < low < high < math.inf else None

    @property
    def called(self) -> list[tuple[Lineup, range]]:
        """The lineups, each with the deals whose calls count."""
        played = [(lineup, range(self.matches)) for lineup in self.lineups]
        return played + [(lineup, range(2**62)) for lineup in self.readings]

    @functools.cached_property
    def names(self) -> list[str]:
        return sorted({name for lineup in self.lineups for name in lineup.players})

    @property
    def chain(self) -> int:
        """How many consecutive deals build on each other."""
        return min(self.game.get("chain") or self.matches, self.matches) if self.game.get("reflects") else 1

    @property
    def size(self) -> tuple[int, int] | None:
        """What conditions must have in common to be compared deal by deal. An exact one has no deals."""
        return None if self.is_exact else (self.matches, self.chain)

    @property
    def lacks_label_orders(self) -> bool:
        """Whether it has fewer deals than its game has label orders."""
        return bool(self.game.get("has_label_orders") and self.matches < self.game["presentations"])

    def is_chained(self, lineup: Lineup) -> bool:
        """Whether a player of a lineup carries lessons from deal to deal. Format 1 doesn't say which do."""
        reflecting = self.game.get("reflects", ())
        return reflecting is True or any(name in reflecting for name in lineup.players)

    def counts_for(self, name: str, lineup: Lineup) -> bool:
        """Whether a lineup counts for a player's figures. One who is an opponent too is judged on the same field."""
        opponents = self.game.get("opponents")
        return not opponents or name not in self.players or set(lineup.players) <= {name, *opponents}

    def known(self, lineup: Lineup) -> Sequence["KnownSeat"]:
        seats: Sequence[KnownSeat] | None = self.game.get("known", {}).get(lineup.key)
        return seats or [KnownSeat() for _ in lineup.players]


class KnownSeat(TypedDict, total=False):
    """What follows for one seat of a lineup from the strategies that are known. A condition has these under `known`."""

    range: list[float]  # The least and the most that it can get in a match.
    best: float  # What the best reply to the other seats earns, if all of their strategies are known.
    worst: float
    most_lost: float  # The most that its moves can give away in one match, where luck makes that more than on average.
    value: float  # What it earns itself, if its own is known too.
    rates: dict[str, float]  # And then, in a matrix game with luck, the means of its other measures.
    mix: list[float]  # In a matrix game: its probabilities, if they are the same in every round.
    luck: list[int | str]  # In a matrix game: the sources of luck that bear on it, as a history has them.
    moves: list[int]  # In a matrix game: those that it can come to choose, if its strategy is known.


class AnchorPayoffs(TypedDict):
    """What a condition's two anchors earn. It has these under `anchor_payoffs`, if they could be worked out."""

    low: float
    high: float
    deals: int  # How many free deals they rest on; 0 if they are exact.
    are_apart: bool  # Whether the second clearly earns more.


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
        "has_label_orders": game.usual_matches is None,  # Or else its presentations are cases, such as questions.
        "winners": game.has_winners,
        "constant_sum": game.constant_sum is not None,
    }
