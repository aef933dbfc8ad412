"""How a game of OpenSpiel is put into words. Without a dialect of its own, it is shown in OpenSpiel's notation."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from arena.common.errors import IllegalMoveError, brief
from arena.common.numbers import number
from arena.common.text import normal
from arena.games.labels import label_key
from arena.games.moves import Choice

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER_WORD = re.compile(rf"\b({'|'.join(_NUMBERS)})(?:e?s)?\b")


class Dialect:
    """The words for a game of OpenSpiel. This class uses OpenSpiel's notation; a subclass gives one game its own."""

    game: ClassVar[str] = ""  # OpenSpiel's name for it.
    # The ways in which people write a move. Each pattern's named groups fill its template, which gives a label.
    forms: ClassVar[Mapping[str, str]] = {}

    def __init__(self, inner: Any) -> None:
        self.inner, self.settings = inner, inner.get_parameters()
        self._recalls = inner.get_type().provides_information_state_string

    def check(self) -> None:
        """Raise InputError for settings that the words don't cover."""

    @property
    def hides(self) -> bool:
        """Whether these settings hide something in a game that OpenSpiel lists as of perfect information."""
        return bool(self.settings.get("imp_info"))

    @property
    def is_small(self) -> bool:
        """Whether its positions can be listed, and tell all that bears on the rest of the game."""
        return False

    @property
    def bounds(self) -> tuple[float, float]:
        return self.inner.min_utility(), self.inner.max_utility()

    @functools.cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(self.label, range(self.inner.num_distinct_actions())))

    def label(self, move: int) -> str:
        return str(move)

    def introduced(self, seat: int) -> str:
        return f"There are {self.inner.num_players()} players, counted from 0. You are player {seat}."

    def rules(self, seat: int) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in sorted(self.settings.items()))
        in_brackets = f" ({settings})" if settings else ""
        low, high = map(number, self.bounds)
        return (
            f"You are playing {self.inner.get_type().long_name}{in_brackets}. "
            f"{self.introduced(seat)} Your aim is the highest payoff, on a scale from {low} to {high}."
        )

    def who(self, player: int, seat: int) -> str:
        return "You" if player == seat else "The other player" if self.inner.num_players() == 2 else f"Player {player}"

    def event(self, before: Any, move: Any, seat: int) -> str:
        """The line that tells a seat of a move that everyone sees."""
        if before.is_chance_node():
            return f"Chance: {before.action_to_string(move)}."
        made = enumerate(move) if isinstance(move, tuple) else [(before.current_player(), move)]
        return " ".join(
            f"{self.who(player, seat)}: {self.labels[part] if self.game else before.action_to_string(player, part)}."
            for player, part in made
            if part >= 0
        )

    def situation(self, state: Any, seat: int) -> str:
        """The position, in a game that hides nothing."""
        observed = self.inner.get_type().provides_observation_string and not state.is_chance_node()
        return f"The position:\n{(state.observation_string(seat) if observed else str(state)).rstrip()}"

    def known(self, state: Any, seat: int) -> str:
        """What a seat is shown, in a game that hides something."""
        return str(state.information_state_string(seat) if self._recalls else state.observation_string(seat)).rstrip()

    def recalled(self, trail: Sequence[str], seat: int) -> tuple[Sequence[str], str]:
        """The events and the situation, from all that a seat has been shown."""
        earlier = () if self._recalls else [f"You saw:\n{shown}" for shown in trail[:-1]]
        return earlier, f"What you know:\n{trail[-1]}"

    def understood(self, text: str) -> tuple[str, str] | None:
        """The label that a text begins with, however it is written, and the rest of the text."""
        plain = _NUMBER_WORD.sub(lambda word: str(_NUMBERS.index(word[1])), normal(text).casefold())
        for pattern, template in self.forms.items():
            if match := re.match(rf"(?:{pattern})(?!\w|[.,]\d)", plain):
                return template.format(**match.groupdict()), plain[match.end() :]
        return None


@dataclass(frozen=True)
class DialectChoice(Choice):
    """A choice that also reads the other ways in which its dialect lets a move be written."""

    dialect: Dialect | None = field(default=None, compare=False, repr=False)

    def from_json(self, value: Any) -> int:
        text = ", ".join(map(str, value)) if isinstance(value, list) else value
        text = " ".join(f"{key} {part}" for key, part in value.items()) if isinstance(value, Mapping) else text
        led = self.dialect and self.dialect.understood(str(text).strip(" \"'*`"))
        label = led[0] if led and not re.search(r"\w", led[1]) else None
        if label and label_key(label) not in map(label_key, self.offered):
            raise IllegalMoveError(f"{brief(value)} is not a legal move in this position")
        return super().from_json(label or value)

    def named(self, name: Any) -> int:
        return self.from_json(name)

    def lead(self, text: str) -> tuple[str, str] | None:
        return (self.dialect and self.dialect.understood(text)) or super().lead(text)
