"""What a replay shows at one moment, as plain data that the page's script draws.

A *place* is a seat's position in the order in which the viewer lists the seats. It gives a name and a colour.
"""

import json
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from arena.reporting.text import plain

GOOD_TONE, BAD_TONE = range(2)  # The other tones say nothing of what is good.
_PLAIN_TONES = range(2, 6)
_LONG_DECIMAL = re.compile(r"\d+\.\d{5,}(?:e-?\d+)?")


class LogLine(NamedTuple):
    """One thing that happened, or that was said."""

    text: str
    place: int | None = None  # Whom it is about.
    is_speech: bool = False
    audience: str = ""  # If not everyone learns it, who does: "to the wolves".
    is_decisive: bool = False


class SceneLevel(NamedTuple):
    """A labelled line across a chart."""

    label: str
    value: float


class GridPart(NamedTuple):
    """A table. With `places`, the first picks the row and the second the column, and a cell has a text for each."""

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[tuple[str, ...], ...], ...]
    places: tuple[int, ...] = ()
    marked: tuple[int, int] | None = None


class Square(NamedTuple):
    piece: str = ""
    place: int | None = None
    is_changed: bool = False


class BoardPart(NamedTuple):
    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    squares: tuple[tuple[Square, ...], ...]


class HistoryCell(NamedTuple):
    place: int
    text: str
    note: str = ""
    tone: int | None = None  # Cells with the same tone have the same colour.
    total: str = ""


class HistoryPart(NamedTuple):
    """The column `at` of a table with a row for each place. The page adds the earlier ones that have this title."""

    title: str
    at: int
    cells: tuple[HistoryCell, ...]


class LinesPart(NamedTuple):
    """The point `at` of a line for each place, or of a single line. The page adds the earlier ones with this title."""

    title: str
    axis: str  # What `at` counts.
    at: int
    points: tuple[tuple[int | None, float], ...]  # Each place with its value.
    levels: tuple[SceneLevel, ...] = ()


class SceneBar(NamedTuple):
    label: str
    pieces: tuple[tuple[int | None, float], ...]  # Each place with its length, end to end.
    text: str
    is_marked: bool = False
    is_pale: bool = False


class BarsPart(NamedTuple):
    title: str
    bars: tuple[SceneBar, ...]
    most: float = 0  # The least length of the scale.
    levels: tuple[SceneLevel, ...] = ()


class Tile(NamedTuple):
    """A person or a thing. A person has a `place`."""

    name: str
    place: int | None = None
    badge: str = ""
    text: str = ""
    tone: int | None = None  # Of the badge.
    is_marked: bool = False
    is_out: bool = False


class TilesPart(NamedTuple):
    title: str
    tiles: tuple[Tile, ...]


class CardHand(NamedTuple):
    name: str
    cards: tuple[str, ...]  # An empty one lies face down.
    text: str = ""
    place: int | None = None


class CardsPart(NamedTuple):
    title: str
    hands: tuple[CardHand, ...]


class ChatPart(NamedTuple):
    title: str
    place: int
    messages: tuple[tuple[bool, str], ...]  # Each text, after whether it is that place's own.


class TextPart(NamedTuple):
    title: str
    text: str
    is_fixed_width: bool = False


ScenePart = GridPart | BoardPart | HistoryPart | LinesPart | BarsPart | TilesPart | CardsPart | ChatPart | TextPart


class Picture(NamedTuple):
    """How things stand, and the `lines` on what has happened since the picture before."""

    caption: str = ""
    parts: tuple[ScenePart, ...] = ()
    lines: tuple[LogLine, ...] = ()
    is_night: bool = False


def bar(label: str, place: int | None, value: float, text: str = "", *, is_marked: bool = False) -> SceneBar:
    """A bar of one piece. Its text is its value, unless another is given."""
    return SceneBar(label, ((place, drawn(value)),), text or plain(value), is_marked)


def plain_tone(index: int) -> int:
    """A tone that only tells one of several things from the next."""
    return _PLAIN_TONES[index % len(_PLAIN_TONES)]


def drawn(value: float) -> float:
    """A number with no more digits than a chart can show."""
    return float(f"{value:.5g}") if math.isfinite(value) else 0.0


def rounded_text(text: str) -> str:
    """A text with its long decimals rounded."""
    return _LONG_DECIMAL.sub(lambda decimal: plain(float(decimal[0])), text)


def written(value: object) -> str:
    """A move or an outcome of chance, in a form for reading."""
    match value:
        case str():
            return value
        case bool() | None:
            return json.dumps(value)
        case int():
            return str(value)
        case float():
            return plain(value)
        case Mapping():
            return ", ".join(f"{name}: {written(part)}" for name, part in value.items())
        case list() | tuple():
            return ", ".join(map(written, value))
    return str(value)
