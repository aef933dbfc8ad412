"""Events as words and as numbers.

A template may use `{game.NAME}`, `{who}` and `{what}`, or a part such as `{what[0]}`, in these formats:

    {what}             a number
    {what:name}        a place, or nobody
    {what:names}       several places
    {what:quote}       text from a player
    {what:No|Yes}      one of these words, by index
    {what:by METHOD}   whatever that method of the game makes of it
    {what:each FORMAT} (place, move) pairs
"""

import zlib
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from arena.games.narration.moderator import Event
from arena.games.numbers import number
from arena.games.text import quoted, series

T = TypeVar("T")

_REMEMBERED = 20_000


class Remembered(Generic[T]):
    """A function's latest results. Unlike those of `functools.lru_cache`, they don't keep it from being pickled."""

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._results: dict[Any, T] = {}

    def __call__(self, *arguments: Any) -> T:
        result = self._results.get(arguments)
        if result is None:
            if len(self._results) >= _REMEMBERED:
                self._results = {}
            result = self._results[arguments] = self._function(*arguments)
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return Remembered, (self._function,)


def line(game: Any, template: str, event: Event, reader: int) -> str:
    text = template.format(game=game, who=game.addressed(event.who, reader), what=_Value(game, reader, event.what))
    return text[:1].upper() + text[1:]


class _Value:
    def __init__(self, game: Any, reader: int, value: Any) -> None:
        self._game, self._reader, self._value = game, reader, value

    def __getitem__(self, index: int) -> "_Value":
        return _Value(self._game, self._reader, self._value[index])

    def __format__(self, form: str) -> str:
        return self._written(self._value, form)

    def _written(self, value: Any, form: str) -> str:
        head, _, rest = form.partition(" ")
        match head:
            case "":
                return value if isinstance(value, str) else number(value)
            case "name":
                return str(self._game.addressed(value, self._reader)) if 0 <= value < self._game.seats else "nobody"
            case "names":
                return series("en", "and", [self._written(each, "name") for each in value] or ["nobody"])
            case "quote":
                return quoted(value)
            case "by":
                return str(getattr(self._game, rest)(value))
            case "each":
                return "; ".join(f"{self._written(who, 'name')}: {self._written(move, rest)}" for who, move in value)
            case _:
                return str(form.split("|")[value])


def digest(value: Any) -> tuple[int, int]:
    """Two numbers that fit a float32, and differ for different values."""
    text = repr(value).encode(errors="replace")
    return zlib.crc32(text) >> 8, zlib.adler32(text) % 2**24


def numbers(value: Any) -> list[float]:
    """Text counts as its length and its digest."""
    if isinstance(value, tuple):
        return [each for part in value for each in numbers(part)]
    return [] if value is None else [len(value), *digest(value)] if isinstance(value, str) else [value]


def event_numbers(kinds: Sequence[str], event: Event) -> list[float]:
    return [kinds.index(event.kind) + 1, event.who, *numbers(event.what)]
