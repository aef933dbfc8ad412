"""A prompt cut into parts, any of which can be left out."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from arena.agents.llm.messages import ChatMessage, Messages

Cutter = Callable[[str], Sequence[int]]  # Where, in a text, a part begins.

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_SHORT = "".join(rf"(?<!\b{each}\.)" for each in ("Mr", "Ms", "Dr", "St", "vs", "Mrs", r"e\.g", r"i\.e"))
_ENDS = {
    "paragraphs": r"\n[^\S\n]*\n\s*",
    "lines": r"\n\s*",
    "sentences": rf"""(?<=[.!?]){_SHORT}["'”’)]*\s+|(?<=[。！？])[”」]?\s*|\n\s*""",
    "words": rf"\s+|(?<=[{_HAN}，。！？、：；])(?=\w)|(?<=\w)(?=[{_HAN}])",
}


class Piece(NamedTuple):
    message: int
    text: str  # With the space that follows it.
    kind: str | None = "text"  # None is never left out.


def cutter(by: str) -> Cutter:
    return lambda text: [found.end() for found in re.finditer(_ENDS[by], text)]


def cut(piece: Piece, where: Cutter) -> list[Piece]:
    """Space by itself is no part."""
    if piece.kind is None:
        return [piece]
    ends = sorted({0, *where(piece.text), len(piece.text)})
    texts = [piece.text[start:end] for start, end in itertools.pairwise(ends)]
    return [Piece(piece.message, text, piece.kind if text.strip() else None) for text in texts]


def assembled(messages: Messages, pieces: Sequence[Piece], absent: Collection[int]) -> Messages:
    """The messages without some pieces. A line that keeps any text keeps its end."""
    texts = [""] * len(messages)
    for at, (message, text, _) in enumerate(pieces):
        ending = text[len(text.rstrip()) :]
        broken = "\n" in ending and texts[message].rpartition("\n")[2].strip()
        texts[message] = (
            texts[message] + text
            if at not in absent
            else texts[message].rstrip(" ") + ending
            if broken
            else texts[message]
        )
    return [*_filled(messages, texts)]


def _filled(messages: Messages, texts: Sequence[str]) -> Iterator[ChatMessage]:
    for message, text in zip(messages, texts, strict=True):
        if text.strip() or text == message.get("content"):
            yield {**message, "content": text}
        elif message["role"] != "system":
            yield {**message, "content": "..."}  # Some providers refuse an empty message.
