"""How wide a chart's texts are, and how they are wrapped and abridged to fit. Widths are in points."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags

from arena.common.text import printable

_UNKNOWN_WIDTH = 1.3  # In ems, of a character that the font lacks. The reader's browser finds one that has it.
_LONGEST_WORD = 25  # The characters that are kept of a word, in a name that is too long.
_LONGEST_TEXT = 1000  # No chart has room for more characters.
# Where a line may end, the best first: at a space, after punctuation, anywhere.
_BREAKS = tuple(map(re.compile, (r"\S+ ?", r"[^-/_:+,=@]*[-/_:+,=@]+ ?|.+", r".")))


class Font(NamedTuple):
    """A size and weight of DejaVu Sans. Few fonts are wider, so what fits in it fits in a browser's own."""

    size: float
    weight: str = "normal"

    @property
    def leading(self) -> float:
        """The distance from one line to the next."""
        return 1.25 * self.size

    def width(self, *lines: str) -> float:
        """The width of the widest line."""
        return self.size * max((sum(_ems(letter, self.weight) for letter in line) for line in lines), default=0)

    def wrapped(self, text: str, room: float, most_lines: int) -> list[str]:
        """The text as lines no wider than `room`. What `most_lines` can't hold gives way to an ellipsis."""
        return self.told_apart([text], room, most_lines)[0]

    def told_apart(self, names: Sequence[str], room: float, most_lines: int) -> list[list[str]]:
        """Each name wrapped. Names that are too long are abridged, so that no two that differ look alike."""
        plain = {name: " ".join(printable(name).split()) for name in names}
        lines = {name: self._lines(text, room) for name, text in plain.items()}
        if too_long := [name for name in plain if len(lines[name]) > most_lines]:
            short_words = _abridged([word for name in too_long for word in plain[name].split()])
            for name in too_long:
                plain[name] = " ".join(short_words.get(word, word) for word in plain[name].split())
                lines[name] = self._cut(plain[name], room, most_lines)
        uses = Counter(map(tuple, lines.values()))
        for number, name in enumerate([name for name in plain if uses[tuple(lines[name])] > 1], start=1):
            lines[name] = self._cut(f"({number}) {plain[name]}", room, most_lines)
        return [lines[name] for name in names]

    def _lines(self, text: str, room: float) -> list[str]:
        lines = [""]
        for piece in self._pieces(text[:_LONGEST_TEXT], room):
            if lines[-1] and self.width((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
        return [line.rstrip() for line in lines if line]

    def _pieces(self, text: str, room: float, level: int = 0) -> list[str]:
        """The text in parts that each fit on a line, broken at the best places that allow it."""
        if level == len(_BREAKS) or self.width(text.rstrip()) <= room:
            return [text]
        return [piece for part in _BREAKS[level].findall(text) for piece in self._pieces(part, room, level + 1)]

    def _cut(self, text: str, room: float, most_lines: int) -> list[str]:
        """The text's lines, with its middle left out if they are too many. Names often differ only at the end."""
        kept = min(len(text), int(most_lines * room / (0.4 * self.size)))
        while True:
            head, tail = text[: kept - kept // 3].rstrip(), text[len(text) - kept // 3 :].lstrip()
            lines = self._lines(text if kept == len(text) else f"{head}…{tail}", room)
            if len(lines) <= most_lines or not kept:
                return lines
            kept -= 1 + kept // 20


def _abridged(words: Sequence[str]) -> dict[str, str]:
    """A short form of each long word: its two ends, or if others have those too, the place where it differs."""
    ends = {word: f"{word[:10]}…{word[-14:]}" for word in words if len(word) > _LONGEST_WORD}
    uses, short = Counter(ends.values()), dict(ends)
    for word in (word for word in ends if uses[ends[word]] > 1):
        alike = (other for other in ends if other != word and ends[other] == ends[word])
        shared = max(_shared_start(word, other) for other in alike)
        short[word] = f"{word[:6]}…{word[shared - 4 : shared + 7]}…{word[-5:]}"
    return short


def _shared_start(first: str, second: str) -> int:
    """How many characters two words have in common before they differ."""
    differences = (at for at, (own, other) in enumerate(zip(first, second, strict=False)) if own != other)
    return next(differences, min(len(first), len(second)))


@functools.cache
def _font_file(weight: str) -> str:
    return findfont(FontProperties(family=["DejaVu Sans"], weight=weight))


@functools.cache
def _ems(letter: str, weight: str) -> float:
    font = get_font(_font_file(weight))
    if not font.get_char_index(ord(letter)) or unicodedata.east_asian_width(letter) in "WF":
        return _UNKNOWN_WIDTH
    font.set_size(100, 72)
    return font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
