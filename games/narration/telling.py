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

import functools
import operator
import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from string import Formatter
from typing import Any, Generic, TypeVar

from arena.common.numbers import number
from arena.games.narration.moderator import Event
from arena.games.text import quoted

T = TypeVar("T")

_REMEMBERED = 4000


class Remembered(Generic[T]):
    """A function with a cache of its latest results. Unlike one from `functools.lru_cache`, it can be pickled."""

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


Writer = Callable[[Any, int], str]  # Takes a value, and the place of whoever reads it.


def compiled(game: Any, template: str) -> Callable[[Event, int], str]:
    """A template as a function of an event and its reader. It is parsed once, since most lines are new."""
    parts = [
        (text, _field(game, name, form or "") if name else None) for text, name, form, _ in Formatter().parse(template)
    ]

    def line(event: Event, reader: int) -> str:
        text = "".join([text + write(event, reader) if write else text for text, write in parts])
        return text[:1].upper() + text[1:]

    return line


def _field(game: Any, name: str, form: str) -> Writer:
    if name == "who":
        return lambda event, reader: str(game.addressed(event.who, reader))
    if name.startswith("game."):
        return lambda event, reader: str(getattr(game, name.removeprefix("game.")))
    write, path = _writer(game, form), [*map(int, re.findall(r"\d+", name))]
    if not path:
        return lambda event, reader: write(event.what, reader)
    return lambda event, reader: write(functools.reduce(operator.getitem, path, event.what), reader)


def _writer(game: Any, form: str) -> Writer:
    head, _, rest = form.partition(" ")
    seats, addressed = game.seats, game.addressed

    def name(place: int, reader: int) -> str:
        return str(addressed(place, reader)) if 0 <= place < seats else str(game.say("nobody"))

    match head:
        case "":
            return lambda value, reader: value if isinstance(value, str) else number(value)
        case "name":
            return name
        case "names":
            return lambda places, reader: str(
                game.phrasebook.series("and", [name(who, reader) for who in places or [-1]])
            )
        case "quote":
            return lambda text, reader: quoted(text)
        case "by":
            return lambda value, reader: str(getattr(game, rest)(value))
        case "each":
            write = _writer(game, rest)
            return lambda pairs, reader: "; ".join(
                [f"{name(who, reader)}: {write(move, reader)}" for who, move in pairs]
            )
        case _:
            return lambda index, reader: form.split("|")[index]


def digest(data: bytes) -> tuple[int, int]:
    """Two numbers that fit a float32, and differ for different data."""
    return zlib.crc32(data) >> 8, zlib.adler32(data) % 2**24


def _flatten(parts: Iterable[Any], numbers: list[float]) -> list[float]:
    for part in parts:
        if type(part) in (int, float, bool):
            numbers.append(part)
        elif isinstance(part, str):
            numbers += (len(part), *digest(part.encode(errors="replace")))
        elif part is not None:
            _flatten(part, numbers)
    return numbers


def packed(value: Any) -> bytes:
    """The numbers in a value, as doubles. Text counts as its length and its digest."""
    return array("d", _flatten((value,), [])).tobytes()


def packed_event(kinds: Sequence[str], event: Event) -> bytes:
    return array("d", _flatten(event[1:], [kinds.index(event.kind) + 1])).tobytes()
