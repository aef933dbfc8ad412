"""The measures of one match as they are stored: those of its study, and those of the game itself, checked."""

import math
import numbers
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.errors import InputError, brief
from arena.engine.match import Match
from arena.games.rules import Game
from arena.record.measures import PLAIN, Measure

MAX_STEPS = 100_000  # Of a curve.
# The fields that a summary has beside the measures.
_TAKEN = {
    "against", "best_reply_gain", "best_reply_gains", "calls", "curves", "deals", "equilibrium", "expected_payoffs",
    "matches", *PLAIN,
    "payoff", "payoff_per_round", "payoff_worst_case", "payoffs",
    "personas", "players", "role", "roles", "seat_effect", "spoiled", "versions", "voided",
}  # fmt: skip
Values = float | list[float | None] | None


def has_own_measures(game: Game[Any, Any]) -> bool:
    return game.overrides(Game, "measures")


class Measuring:
    """Takes the measures of a game's matches. `declared` are those that its study describes."""

    def __init__(self, declared: Mapping[str, Measure], reserved: Collection[str]) -> None:
        self._declared, self._reserved = declared, {*reserved, *_TAKEN}
        self._by_seat = {name: measure.by_seat for name, measure in declared.items() if measure.by_seat is not None}

    def values(self, observed: Mapping[str, Values], match: Match) -> dict[str, Values]:
        """A finished match's measures. Of what rests on a move that was made for a seat, only outcomes are kept."""
        values = {name: observed.get(name) for name in self._declared}
        for name, value in self.of_game(match.game, match.environment.position).items():
            if values.get(name) is not None:
                raise InputError(f"{match.game.title} already has a measure {name!r}; give yours another name")
            values[name] = value
        if replaced := match.replaced:
            for name, value in values.items():
                if name not in self._declared or not self._declared[name].outcome:
                    values[name] = self._without(replaced, name, value)
        return values

    def of_game(self, game: Game[Any, Any], end: object) -> dict[str, Values]:
        return self.checked(game.measures(end), game)

    def checked(self, given: object, game: Game[Any, Any]) -> dict[str, Values]:
        """A user's measures as plain numbers. Raises InputError for any that a report would get wrong."""
        if not isinstance(given, Mapping):
            raise InputError(f"the measures of {game.title} are {brief(given)}; return a dict from names to numbers")
        values = {}
        for name, value in given.items():
            try:
                values[name] = self._checked(name, value, game.seats)
            except InputError as error:
                raise InputError(f"the measure {name!r} of {game.title} {error}") from None
        return values

    def _checked(self, name: object, value: object, seats: int) -> Values:
        if not isinstance(name, str) or not name or "." in name:
            raise InputError("needs a name that is text without a full stop")
        if name in self._reserved:
            raise InputError("has the name of another field of the summary; give it another")
        measure = self._declared.get(name, Measure(name))
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if value is None:
            return None
        if not isinstance(value, Sequence) or isinstance(value, str):
            if measure.along:
                raise InputError(f"is a curve, so it takes a list with a number for each {measure.along.lower()}")
            self._check_shape(name, by_seat=False)
            return _number(value, measure)
        if measure.along:
            if len(value) > MAX_STEPS:
                raise InputError(f"has {len(value):,} steps, and the limit is {MAX_STEPS:,}")
        elif len(value) == seats:
            self._check_shape(name, by_seat=True)
        else:
            raise InputError(
                f"is a list of {len(value)}, but the game has {seats} seats; give one number, or one for each seat, "
                'or make it a curve in a Study, with Measure(title, along="Round")'
            )
        return [_number(part, measure) for part in value]

    def _check_shape(self, name: str, by_seat: bool) -> None:
        if self._by_seat.setdefault(name, by_seat) != by_seat:
            wanted = "a list with a number for each seat" if self._by_seat[name] else "a single number"
            raise InputError(f"must be {wanted} in every match, or None")

    def _without(self, replaced: Collection[int], name: str, value: Values) -> Values:
        if not self._by_seat.get(name) or not isinstance(value, Sequence):
            return None
        return [None if seat in replaced else part for seat, part in enumerate(value)]


def _number(value: Any, measure: Measure) -> float | None:
    """NaN, like None, stands for no value."""
    if value is not None and not isinstance(value, numbers.Real | np.bool_):
        raise InputError(f"holds {brief(value)}, which is not a number")
    if value is None or math.isnan(number := float(value)):
        return None
    if abs(number) > 1e100:
        raise InputError(f"is {number:g}, of which no mean can be taken; give None where it has no value")
    slack = 1e-9 * max(1, abs(number))
    if measure.low is not None and number < measure.low - slack:
        raise InputError(f"is {number:g}, below the {measure.low:g} that its Measure gives as low")
    if measure.high is not None and number > measure.high + slack:
        raise InputError(f"is {number:g}, above the {measure.high:g} that its Measure gives as high")
    return bool(value) if isinstance(value, bool | np.bool_) else number
