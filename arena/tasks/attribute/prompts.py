"""A prompt cut into parts, any of which can be left out."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.agents.llm.messages import ChatMessage, Messages

Cutter = Callable[[str], Sequence[int]]  # Where, in a text, a part begins.

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_NO_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in ("Mr", "Ms", "Dr", "St", "vs", "Mrs", r"e\.g", r"i\.e"))
_ENDS = {
    "paragraphs": r"\n[^\S\n]*\n\s*",
    "lines": r"\n\s*",
    "sentences": rf"""(?<=[.!?]){_NO_ABBREVIATION}["'”’)]*\s+|(?<=[。！？])[”」]?\s*|\n\s*""",
    "words": rf"\s+|(?<=[{_HAN}，。！？、：；])(?=\w)|(?<=\w)(?=[{_HAN}])",
}


class Piece(NamedTuple):
    message: int  # The index of the message that it is a stretch of.
    text: str  # With the space that follows it.
    kind: str | None = "text"  # A piece of no kind is never left out.


def cutter(by: str) -> Cutter:
    """A cutter into paragraphs, lines, sentences or words."""
    return lambda text: [boundary.end() for boundary in re.finditer(_ENDS[by], text)]


def cut(piece: Piece, where: Cutter) -> list[Piece]:
    """The smaller pieces that a piece is cut into. Those that are only space are never left out."""
    if piece.kind is None:
        return [piece]
    ends = sorted({0, *where(piece.text), len(piece.text)})
    texts = [piece.text[start:end] for start, end in itertools.pairwise(ends)]
    return [Piece(piece.message, text, piece.kind if text.strip() else None) for text in texts]


def removable(pieces: Sequence[Piece]) -> list[int]:
    """The indices of the pieces that can be left out."""
    return [index for index, piece in enumerate(pieces) if piece.kind]


class CutPrompt(NamedTuple):
    """A prompt as it is cut at one level."""

    messages: Messages
    by: str
    pieces: Sequence[Piece]
    players: Sequence[int]  # The indices of the pieces that coalitions are made of. The others stay in the prompt.
    values: dict[int, float]  # By the index of a piece, as far as they are known.

    def without(self, absent_players: Iterable[int]) -> Messages:
        """The messages without some of the players. A line that keeps any text keeps its end."""
        absent, texts = {self.players[player] for player in absent_players}, [""] * len(self.messages)
        for index, (message, text, _) in enumerate(self.pieces):
            ending = text[len(text.rstrip()) :]
            if index not in absent:
                texts[message] += text
            elif "\n" in ending and texts[message].rpartition("\n")[2].strip():
                texts[message] = texts[message].rstrip(" ") + ending
        return [*_filled(self.messages, texts)]

    def finer(self, by: str, threshold: float, room: int) -> "CutPrompt":
        """Cut the players that are worth at least `threshold` of the best into new players, `room` of them at most."""
        least, opened = threshold * max((self.values[index] for index in self.players), default=0), {}
        for index in sorted(self.players, key=lambda index: -self.values[index]):
            parts = cut(self.pieces[index], cutter(by))
            if self.values[index] > 0 and self.values[index] >= least and len(parts) <= room:
                opened[index], room = parts, room - len(parts)
        origins = [(old, part) for old, piece in enumerate(self.pieces) for part in opened.get(old, [piece])]
        old_index = {new: old for new, (old, part) in enumerate(origins) if part.kind}
        players = [new for new, old in old_index.items() if old in opened]
        values = {new: self.values[old] for new, old in old_index.items() if old in self.values}
        return CutPrompt(self.messages, by, [part for _, part in origins], players, values)


def _filled(messages: Messages, texts: Sequence[str]) -> Iterator[ChatMessage]:
    for message, text in zip(messages, texts, strict=True):
        if text.strip() or text == message.get("content"):
            yield {**message, "content": text}
        elif message["role"] != "system":
            yield {**message, "content": "..."}  # Some providers refuse an empty message.
