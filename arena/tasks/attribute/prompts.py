"""A prompt cut into parts, any of which can be left out."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from arena.agents.llm.messages import Messages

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
    """A stretch of one message of a prompt."""

    message: int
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


def assembled(messages: Messages, pieces: Sequence[Piece], absent: Collection[int]) -> Messages:
    """The messages without some pieces. A line that keeps any text keeps its end."""
    texts = [""] * len(messages)
    for index, (message, text, _) in enumerate(pieces):
        ending = text[len(text.rstrip()) :]
        if index not in absent:
            texts[message] += text
        elif "\n" in ending and texts[message].rpartition("\n")[2].strip():
            texts[message] = texts[message].rstrip(" ") + ending
    return [*_filled(messages, texts)]


def _filled(messages: Messages, texts: Sequence[str]) -> Iterator[dict[str, str]]:
    for message, text in zip(messages, texts, strict=True):
        if text.strip() or text == message.get("content"):
            yield {**message, "content": text}
        elif message["role"] != "system":
            yield {**message, "content": "..."}  # Some providers refuse an empty message.
